// Package explain prints, for each field of a model, what agents get of it and why.
package explain

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/gen/internal/report"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/resource/surface"
)

// Resource describes a listed resource.
func Resource(r *declare.Resource) string {
	s := surface.Describe(&r.Spec)
	facts := []string{fmt.Sprintf("at most %d rows", s.MaxResults), "denied=" + string(s.Denied)}
	if len(s.Order) > 0 {
		facts = append(facts, "order="+strings.Join(s.Order, ","))
	}
	if len(s.Requires) > 0 {
		facts = append(facts, "requires="+strings.Join(s.Requires, ","))
	}
	heading := fmt.Sprintf("%s (%s): %s; %s", r.Type.Name(), model.ShortName(r.Model.Type), strings.Join(s.Tools, ", "), strings.Join(facts, ", "))
	return table(heading, r.Model, func(f *model.Field) []string {
		if i := slices.IndexFunc(r.Fields, func(d *declare.Field) bool { return d.Field == f }); i >= 0 {
			return exposed(f, &s, &s.Fields[i])
		}
		if i := slices.IndexFunc(s.Includes, func(inc surface.Include) bool { return inc.Path == f.Path }); i >= 0 {
			return []string{s.Includes[i].Name, "relation", "included", "through the policy and allowlist of " + s.Includes[i].Target}
		}
		return hidden(f)
	})
}

// Unlisted describes a model that no config exposes.
func Unlisted(t *types.TypeName, m *model.Model) string {
	return table(fmt.Sprintf("%s (%s): not listed in %s, so nothing is exposed", t.Name(), model.ShortName(m.Type), config.File), m, hidden)
}

func table(heading string, m *model.Model, row func(*model.Field) []string) string {
	var b strings.Builder
	b.WriteString(report.Printable(heading) + "\n")
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "  FIELD\tWIRE NAME\tTYPE\tSTATUS\tNOTES")
	for _, f := range m.Fields {
		cells := append([]string{"  " + f.Path}, row(f)...)
		for i := range cells {
			cells[i] = report.Printable(cells[i])
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), " "))
	}
	// A strings.Builder cannot fail.
	_ = w.Flush()
	return b.String()
}

func exposed(f *model.Field, r *surface.Resource, s *surface.Field) []string {
	var notes []string
	note := func(present bool, text string) {
		if present {
			notes = append(notes, text)
		}
	}
	note(slices.Contains(r.Key, s.Name), "key")
	note(len(s.Filter) > 0, "filter "+strings.Trim(fmt.Sprint(s.Filter), "[]"))
	note(s.Search, "search")
	note(s.Sort, "sort")
	note(s.Group, "group")
	note(s.Measure, "sum avg min max")
	note(len(s.Values) > 0, "values "+strings.Join(s.Values, ","))
	note(len(notes) == 0, "returned only")
	note(s.As == "" && f.UnixUnit() != "", unixHint(f))
	status := "exposed"
	if s.Restricted {
		status = "restricted"
	}
	return []string{s.Name, typeText(s.Kind, s.As, s.Nullable), status, strings.Join(notes, "; ")}
}

func hidden(f *model.Field) []string {
	name := model.Snake(f.Path)
	switch {
	case f.Relation != nil:
		return []string{name, "relation", "hidden", f.Refusal.Fix}
	case f.Refusal != nil:
		return []string{"-", model.ShortName(f.Var.Type()), "refused", "it " + f.Refusal.Reason + "; " + f.Refusal.Fix}
	}
	why := "not in fields="
	if reason := f.Sensitive(name); reason != "" {
		why = "it " + reason + ", so it needs allowSecret too"
	} else if f.MayLackColumn() {
		why += "; it may have no column"
	} else if f.UnixUnit() != "" {
		why += "; " + unixHint(f)
	}
	return []string{name, typeText(f.Scalar.Kind, "", f.Scalar.Nullable), "hidden", why}
}

func unixHint(f *model.Field) string {
	return fmt.Sprintf("GORM keeps a time here, which as=%s would show", f.UnixUnit())
}

func typeText(kind resource.Kind, as resource.Format, nullable bool) string {
	text := string(kind)
	if as != "" {
		text += " as " + string(as)
	}
	if nullable {
		text += " or null"
	}
	return text
}
