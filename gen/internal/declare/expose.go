package declare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource"
)

func (r *Resource) expose(f *Field) {
	spec := resource.Field{Name: f.name}
	if f.derived {
		f.Read = r.derive(f, &spec)
	} else {
		f.Read, spec.Path = r.column(f), f.Path
	}
	if f.Read == nil {
		r.incomplete = true
		return
	}
	r.describe(f, &spec)
	r.Fields, r.Spec.Fields = append(r.Fields, f), append(r.Spec.Fields, spec)
}

// column returns how to read a field of the model, or reports why it cannot be
// exposed and returns nil.
func (r *Resource) column(f *Field) *model.Scalar {
	o := f.options
	pos := o["expose"].Pos
	read, refusal := f.Scalar, f.Refusal
	if o.has("list") {
		if read, refusal = f.List(); refusal != nil {
			r.found.Errorf(o["list"].Pos, refusal.Fix, "%s.%s cannot be a list: it %s", r.Type.Name(), f.Path, refusal.Reason)
			return nil
		}
	}
	if refusal != nil {
		r.found.Errorf(pos, refusal.Fix, "%s.%s cannot be exposed: it %s", r.Type.Name(), f.Path, refusal.Reason)
		return nil
	}
	if read.Kind == "" {
		read.Kind = r.kind(f)
	} else if o.has("type") {
		r.found.Errorf(o["type"].Pos, "remove type=", "the type of %s is its Go type", f.Path)
	}
	if reason := f.Sensitive(f.name); reason != "" && !o.has("allowSecret") {
		r.found.Errorf(pos, fmt.Sprintf("leave it out or, if agents may see it, write //agentkit:field %s allowSecret", f.Path), "%s.%s %s", r.Type.Name(), f.Path, reason)
	}
	if f.MayLackColumn() {
		f.warnf(r.found, pos, "if only a join or a Select fills it, leave it out, or calls will fail",
			`%s.%s may have no column, being tagged gorm:"->;-:migration"`, r.Type.Name(), f.Path)
	}
	f.Sources = []*model.Field{f.Field}
	return read
}

// describe fills in what the field's type and options say.
func (r *Resource) describe(f *Field, spec *resource.Field) {
	o := f.options
	if o.has("values") && f.Read.Underlying != nil {
		f.Read = f.Read.Underlying
	}
	spec.Kind, spec.Encoded, spec.List = f.Read.Kind, f.Read.Encoded, o.has("list")
	spec.Nullable, spec.Null = f.Read.Nullable || o.has("null"), o.texts("null")
	spec.As, spec.Description = resource.Format(o.text("as", "")), o.text("description", "")
	spec.Searchable, spec.Filterable, spec.Sortable = o.has("searchable"), o.has("filterable"), o.has("sortable")
	spec.Creatable, spec.Updatable = o.has("creatable"), o.has("updatable")
	spec.Restricted, spec.Required, spec.Unchecked = o.has("restricted"), o.has("required"), o.has("unchecked")
	spec.Unique = o.has("unique")
	if f.Read.Date && !o.has("as") {
		spec.As = resource.AsDate
	}
	for _, item := range slices.Concat(o["values"].Items, o["null"].Items) {
		if !f.Read.Holds(item.Text) {
			r.found.Errorf(item.Pos, "remove it", "%s cannot hold %s", f.Path, item.Text)
		}
		r.refuseConstant(f, item)
	}
	for _, item := range o["values"].Items {
		spec.Values = append(spec.Values, resource.Choice{Stored: item.Text, Label: item.Label})
	}
}

// readHooks reads what an update is to do with the fields that a hook assigns.
func (r *Resource) readHooks() {
	for _, f := range slices.Concat(r.all, r.derived) {
		switch o := f.options["hook"]; {
		case !f.options.has("hook"):
		case f.derived:
			r.found.Errorf(o.Pos, "remove it", "%s is derived, so no hook can assign it", f.name)
		case f.options.text("hook", "") == "keep":
			r.Spec.HookKeeps = append(r.Spec.HookKeeps, f.Path)
		case f.options.text("hook", "") == "discard":
			r.Spec.HookDiscards = append(r.Spec.HookDiscards, f.Path)
		default:
			r.found.Errorf(o.Pos, "write hook=keep or hook=discard", "hook=%s is unknown", f.options.text("hook", ""))
		}
	}
}

func (r *Resource) refuseUnexposed() {
	const fix = "add it to fields=, or give it the expose option"
	for _, f := range slices.Concat(r.all, r.derived) {
		if f.options.has("expose") {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(f.options)) {
			switch {
			case f.derived && slices.Contains(sources, name):
				r.found.Warnf(f.options[name].Pos, fix, "%s is derived, but is not exposed", f.name)
			case f.derived && name == "type", name == "unmasked", name == "unique", name == "hook":
			case name == "quiet" && r.Model.ImitatesSoftDelete(f.Field):
			default:
				r.incomplete = true
				r.found.Errorf(f.options[name].Pos, fix, "%s.%s has the option %s, but is not exposed", r.Type.Name(), f.Path, name)
			}
		}
	}
}
