package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

// A resourceView is one card of the Surface page.
type resourceView struct {
	*resource.Spec
	Namespace string
	Tools     []toolView
	Inner     *inspect.Resource
	// Hidden has the columns that no view of the table exposes, and Elsewhere those that only others do.
	Hidden, Elsewhere []string
	// Grant is what the chosen caller gets, and Verdict says so of one record.
	Grant   *grantView
	Verdict *verdictView
}

// Anchor tells the resource from one of the same name in another namespace.
func (r *resourceView) Anchor() string { return strings.TrimPrefix(r.Namespace+"."+r.ID(), ".") }

// Derives reports whether any field is derived.
func (r *resourceView) Derives() bool {
	return slices.ContainsFunc(r.FieldViews(), func(f fieldView) bool { return f.Source() != "" })
}

// words are all that the card shows, and that someone might search for.
func (r *resourceView) words() []string {
	words := slices.Concat([]string{r.ID(), r.Namespace, r.Description, r.Successor}, r.Permissions(), r.Hidden, r.Elsewhere)
	if len(r.Hidden) > 0 {
		words = append(words, "hidden")
	}
	words = append(words, r.Inner.Policy().Name, source(r.Inner.Policy().File), r.Inner.Table())
	for _, f := range r.FieldViews() {
		words = append(append(words, f.Name, f.Description, f.Source()), f.Traits()...)
		for _, value := range f.Values {
			words = append(words, offer.Label(value))
		}
	}
	for _, inc := range r.Includes {
		words = append(words, inc.Name, inc.Target, inc.On)
	}
	for _, t := range r.Tools {
		words = append(append(words, t.Name), t.Requires...)
	}
	for _, w := range r.Writes() {
		words = append(append(words, "writes", w.Policy.Name, source(w.Policy.File)), w.Inputs...)
	}
	return words
}

// Permissions are those that reading takes. They are read from the tools, where
// the server checks them.
func (r *resourceView) Permissions() []string {
	all := slices.Clone(r.Requires)
	for _, t := range r.Tools {
		if t.ReadOnly {
			all = append(all, t.Requires...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (r *resourceView) DeniedMode() resource.DeniedMode {
	return cmp.Or(r.Denied, resource.DeniedCoarse)
}

func (r *resourceView) DeniedMeaning() string {
	return map[resource.DeniedMode]string{
		resource.DeniedNever:    "Withheld records are never counted.",
		resource.DeniedCoarse:   "Withheld records are counted in lists with no filter, or one on an enum or a boolean.",
		resource.DeniedEquality: "Withheld records are counted in lists that filter by equality, which can confirm a guessed value.",
		resource.DeniedAlways:   "Withheld records are counted in every query, which can reveal their values.",
	}[r.DeniedMode()]
}

// A writeView is one of a resource's writes that is served.
type writeView struct {
	toolView
	Policy inspect.Method
	// Sets names the fields that it may set, and Inputs an action's arguments.
	Sets, Inputs []string
	// Children and Links name the relations that it writes.
	Children, Links []string
	Most            int
	NoTransaction   bool
}

func (r *resourceView) Writes() (views []writeView) {
	for _, w := range r.Inner.Writes() {
		i := slices.IndexFunc(r.Tools, func(t toolView) bool { return t.Name == w.Tool })
		if i < 0 {
			continue
		}
		ability := resource.Ability(w.Name)
		view := writeView{toolView: r.Tools[i], Policy: w.Policy, Sets: offer.Settable(r.Spec, ability), Most: offer.MostRecords(r.Spec, ability)}
		view.Children = offer.IncludeNames(r.Spec, offer.Children(r.Spec, ability))
		view.Links = offer.IncludeNames(r.Spec, offer.Links(r.Spec, ability))
		if action := offer.Action(r.Spec, ability); action != nil {
			view.NoTransaction = action.NoTransaction
			for _, input := range action.Inputs {
				view.Inputs = append(view.Inputs, input.Name)
			}
		}
		views = append(views, view)
	}
	return views
}

type fieldView struct {
	*resource.Field
	Key, Groupable, Measurable bool
	Operators                  []offer.Operator
}

func (r *resourceView) FieldViews() []fieldView {
	views := make([]fieldView, len(r.Fields))
	for i := range r.Fields {
		f := &r.Fields[i]
		// A tool's schema offers no total of a foreign key.
		measurable := offer.Measurable(r.Spec, f) && !strings.HasSuffix(f.Name, "_id")
		key := slices.Contains(r.Key, f.Name)
		views[i] = fieldView{f, key, offer.Groupable(r.Spec, f), measurable, offer.Operators(r.Spec, f)}
	}
	return views
}

// Type is the field's type as an agent sees it.
func (f fieldView) Type() string {
	name := string(f.Kind)
	switch {
	case len(f.Values) > 0:
		name = "enum"
	case f.As == resource.AsDate || f.As == resource.AsString:
		name = string(f.As)
	case f.IsTime():
		name = "time"
	}
	if f.List {
		name = "list of " + name
	}
	if f.Nullable {
		name += " or null"
	}
	return name
}

// Source is where a derived field comes from, as it was declared.
func (f fieldView) Source() string {
	switch {
	case f.SQL != "":
		return "sql: " + f.SQL
	case f.JSON != "":
		return "json: " + f.Path + "." + f.JSON
	case f.Method != "":
		return "method: " + f.Method + "()"
	}
	return ""
}

// Traits are the field's badges.
func (f fieldView) Traits() (traits []string) {
	for _, trait := range []struct {
		name string
		has  bool
	}{{"key", f.Key}, {"restricted", f.Restricted}, {"derived", f.Source() != ""}, {"writable", f.Creatable || f.Updatable}, {"unchecked", f.Unchecked}} {
		if trait.has {
			traits = append(traits, trait.name)
		}
	}
	return traits
}
