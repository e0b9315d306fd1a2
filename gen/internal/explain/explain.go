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
	"github.com/agentkit/agentkit/gen/internal/emit"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/invisible"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/resource/surface"
)

// Resource describes a listed resource.
func Resource(r *declare.Resource) string {
	s := emit.Describe(r)
	facts := []string{fmt.Sprintf("at most %d rows", s.MaxResults), "denied=" + string(s.Denied)}
	if len(s.Order) > 0 {
		facts = append(facts, "order="+strings.Join(s.Order, ","))
	}
	if len(s.Requires) > 0 {
		facts = append(facts, "requires="+strings.Join(s.Requires, ","))
	}
	if len(s.Writes) > 0 {
		facts = append(facts, fmt.Sprintf("maxWrites=%d", s.MaxWrites))
	}
	if len(s.WriteRequires) > 0 {
		facts = append(facts, "writeRequires="+strings.Join(s.WriteRequires, ","))
	}
	if s.Table != "" {
		s.Tools = append(s.Tools, "the SQL table "+s.Table)
	}
	heading := fmt.Sprintf("%s (%s): %s; %s", r.Type.Name(), model.ShortName(r.Model.Type), strings.Join(s.Tools, ", "), strings.Join(facts, ", "))
	var rows [][]string
	for _, f := range r.Model.Fields {
		rows = append(rows, append([]string{f.Path}, declared(r, &s, f)...))
	}
	for i, f := range r.Fields {
		if source := f.Source(); source != "" {
			rows = append(rows, append([]string{source}, exposed(f.Field, &s, &s.Fields[i])...))
		}
	}
	for _, inc := range s.Includes {
		if inc.On != "" {
			rows = append(rows, append([]string{"on=" + inc.On}, included(inc)...))
		}
	}
	return table(heading, rows) + writes(s.Writes)
}

func declared(r *declare.Resource, s *surface.Resource, f *model.Field) []string {
	if i := slices.IndexFunc(r.Fields, func(d *declare.Field) bool { return d.Field == f }); i >= 0 {
		return exposed(f, s, &s.Fields[i])
	}
	if i := slices.IndexFunc(s.Includes, func(inc surface.Include) bool { return inc.Path == f.Path }); i >= 0 {
		return included(s.Includes[i])
	}
	var readers []string
	for i, d := range r.Fields {
		if slices.Contains(d.Sources, f) {
			readers = append(readers, s.Fields[i].Name)
		}
	}
	for _, inc := range r.Spec.Includes {
		if strings.Contains(","+inc.On, ","+f.Path+":") {
			readers = append(readers, inc.Name)
		}
	}
	row := hidden(r.Model, f)
	if len(readers) > 0 {
		row[2], row[3] = "hidden", "read by "+strings.Join(readers, ", ")
	}
	return row
}

func included(inc surface.Include) []string {
	return []string{inc.Name, "relation", "included", "through the policy and allowlist of " + inc.Target}
}

func writes(all []surface.Write) (text string) {
	for _, w := range all {
		line := "  " + w.Tool + " is permitted by " + w.Policy
		var inputs []string
		for _, in := range w.Inputs {
			inputs = append(inputs, in.Name+" ("+typeText(&in)+")")
		}
		if len(inputs) > 0 {
			line += ", and takes " + strings.Join(inputs, ", ")
		}
		if related := slices.Concat(w.Children, w.Links); related != nil {
			line += ", and also writes " + strings.Join(related, ", ")
		}
		text += invisible.AsGo(line) + "\n"
	}
	return text
}

// Unlisted describes a model that no config exposes.
func Unlisted(t *types.TypeName, m *model.Model) string {
	var rows [][]string
	for _, f := range m.Fields {
		rows = append(rows, append([]string{f.Path}, hidden(m, f)...))
	}
	return table(fmt.Sprintf("%s (%s): not listed in %s, so nothing is exposed", t.Name(), model.ShortName(m.Type), config.File), rows)
}

func table(heading string, rows [][]string) string {
	var b strings.Builder
	b.WriteString(invisible.AsGo(heading) + "\n")
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "  FIELD\tWIRE NAME\tTYPE\tSTATUS\tNOTES")
	for _, cells := range rows {
		for i := range cells {
			cells[i] = invisible.AsGo(cells[i])
		}
		fmt.Fprintln(w, "  "+strings.TrimRight(strings.Join(cells, "\t"), " "))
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
	note(s.Create, "create")
	note(s.Update, "update")
	note(s.Required, "required")
	note(s.Unchecked, "unchecked")
	note(len(notes) == 0, "returned only")
	note(len(s.Null) > 0, fmt.Sprintf("null for %q", s.Null))
	if s.As == "" && f.Scalar != nil && f.UnixUnit() != "" {
		notes = append(notes, unixHint(f))
	}
	status := "exposed"
	if s.Restricted {
		status = "restricted"
	}
	return []string{s.Name, typeText(s), status, strings.Join(notes, "; ")}
}

func hidden(m *model.Model, f *model.Field) []string {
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
	} else if noun, isID := strings.CutSuffix(name, "_id"); isID && f.Scalar.Kind != resource.String && m.RelationThrough(f) == nil {
		why += fmt.Sprintf("; to follow it, write //agentkit:relation %s to=Type on=%s:ID", noun, f.Path)
	}
	return []string{name, typeText(&surface.Field{Kind: f.Scalar.Kind, Nullable: f.Scalar.Nullable}), "hidden", why}
}

func unixHint(f *model.Field) string {
	return fmt.Sprintf("GORM keeps a time here, which as=%s would show", f.UnixUnit())
}

func typeText(f *surface.Field) string {
	text := string(f.Kind)
	if f.List {
		text = "list of " + text
	}
	if f.As != "" {
		text += " as " + string(f.As)
	}
	if f.Nullable {
		text += " or null"
	}
	return text
}
