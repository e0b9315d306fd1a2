package surface

import (
	"cmp"
	"reflect"
	"slices"
)

// required reports the fields that earlier calls could leave out or clear, and now cannot.
func (d differ) required(old, now *Resource) {
	created := slices.ContainsFunc(old.Fields, func(f Field) bool { return f.Create })
	match(old.Fields, now.Fields, func(f *Field) string { return f.Name }, func(name string, old, now *Field) {
		d.field = name
		old = cmp.Or(old, &Field{})
		if now == nil || !now.Required {
			return
		}
		if created && now.Create && (!old.Create || !old.Required) || old.Update && now.Update && !old.Required {
			d.add("required-added", breaking, "required", "%s is now required", d.name())
		}
	})
}

// newWrites names, one by one, what a new resource lets agents change.
func (d differ) newWrites(now *Resource) {
	for i := range now.Fields {
		d.field = now.Fields[i].Name
		d.writable(&Field{}, &now.Fields[i])
	}
	d.writes(&Resource{}, now)
}

func (d differ) writes(old, now *Resource) {
	d.field = ""
	if before := max(old.MaxWrites, 1); now.MaxWrites > before {
		d.add("max-writes-raised", widening, "maxWrites", "one write can now change %d records of %s, not %d", now.MaxWrites, d.resource, before)
	} else if now.MaxWrites > 0 && now.MaxWrites < before {
		d.add("max-writes-lowered", breaking, "maxWrites", "one write can now change %d records of %s, not %d", now.MaxWrites, d.resource, before)
	}
	if len(old.Writes) > 0 && len(now.Writes) > 0 {
		d.each(without(old.WriteRequires, now.WriteRequires), "write-requires-removed", widening, "writeRequires",
			"a write to %s no longer requires the permission %q")
		d.each(without(now.WriteRequires, old.WriteRequires), "write-requires-added", breaking, "writeRequires",
			"a write to %s now requires the permission %q")
	}
	match(old.Writes, now.Writes, func(w *Write) string { return w.Tool }, func(tool string, old, now *Write) {
		d.field = tool
		d.write(old, now)
		if now != nil {
			d.relationWrites(cmp.Or(old, &Write{}), now)
		}
	})
}

func (d differ) relationWrites(old, now *Write) {
	d.each(without(now.Children, old.Children), "children-added", widening, "creatable",
		"%s can now create %q with the record")
	d.each(without(old.Children, now.Children), "children-removed", breaking, "creatable",
		"%s can no longer create %q with the record")
	d.each(without(now.Links, old.Links), "links-added", widening, "include", "%s can now change the links of %q")
	d.each(without(old.Links, now.Links), "links-removed", breaking, "include",
		"%s can no longer change the links of %q")
}

func (d differ) write(old, now *Write) {
	option := "abilities"
	if now != nil && now.Action != "" {
		option = "action"
	}
	switch {
	case now == nil:
		d.add("write-removed", breaking, option, "%s no longer has the tool %q", d.resource, d.field)
		return
	case old == nil && len(now.Inputs) > 0:
		d.add("write-added", widening, option, "%s can now be changed by the tool %q, with the inputs %s", d.resource, d.field, quote(fieldNames(now.Inputs)))
		return
	case old == nil:
		d.add("write-added", widening, option, "%s can now be changed by the tool %q", d.resource, d.field)
		return
	}
	if old.Policy != now.Policy || old.Action != now.Action {
		d.add("policy-changed", widening, option, "%s is now permitted by %s, not %s", d.field, now.decider(), old.decider())
	}
	if now.NoTransaction && !old.NoTransaction {
		d.add("transaction-removed", both, option, "%s now runs outside a transaction: it takes one record, holds no lock and cannot roll back", d.field)
	} else if old.NoTransaction && !now.NoTransaction {
		// It can now take as many records as maxWrites allows.
		d.add("transaction-added", widening, option, "%s now runs in a transaction, on up to maxWrites records", d.field)
	}
	if now.Batch && !old.Batch {
		d.add("batch-added", widening, "maxWrites", "%s now takes up to maxWrites records in one call, not one", d.field)
	} else if old.Batch && !now.Batch {
		d.add("batch-removed", breaking, "maxWrites", "%s now takes only one record in a call", d.field)
	}
	if old.Description != now.Description {
		d.add("description-changed", neutral, option, "%s is now described as %q", d.field, now.Description)
	}
	match(old.Inputs, now.Inputs, func(f *Field) string { return f.Name }, d.input)
}

func (w *Write) decider() string {
	if w.Action == "" {
		return "the policy method " + w.Policy
	}
	return "the policy method " + w.Policy + " with the inputs of " + w.Action
}

func (d differ) input(name string, old, now *Field) {
	switch {
	case old == nil && now.Nullable:
		d.add("input-added", widening, "action", "%s now takes the optional input %q", d.field, name)
		return
	case old == nil:
		d.add("input-added", both, "action", "%s now needs the input %q", d.field, name)
		return
	case now == nil:
		d.add("input-removed", breaking, "action", "%s no longer takes the input %q", d.field, name)
		return
	}
	// An input's values follow the rules of a field's, and are reported at the action.
	var changes []Change
	differ{changes: &changes, resource: d.field, field: name}.values(old, now)
	for _, c := range changes {
		c.Resource, c.Field, c.Option = d.resource, d.field, "action"
		*d.changes = append(*d.changes, c)
	}
	if old.Description != now.Description {
		d.add("description-changed", neutral, "action", "%s.%s is now described as %q", d.field, name, now.Description)
	}
	rest := *old
	rest.Values, rest.Stored, rest.Description = now.Values, now.Stored, now.Description
	if !reflect.DeepEqual(&rest, now) {
		d.add("input-changed", both, "action", "the input %q of %s is now %s, not %s", name, d.field, now.inputText(), old.inputText())
	}
}

func (f *Field) inputText() string {
	text := f.typeText() + " for " + cmp.Or(f.Path, f.Name)
	if f.Nullable {
		return "an optional " + text
	}
	return "a required " + text
}

func (d differ) writable(old, now *Field) {
	d.use("create", "creatable", "set by a create", old.Create, now.Create)
	d.use("update", "updatable", "updated", old.Update, now.Update)
	if now.Unchecked && !old.Unchecked {
		d.add("unchecked-added", widening, "unchecked", "%s can now be set to a record that the caller cannot see", d.name())
	}
	if !now.Create && !now.Update {
		return
	}
	if old.Unchecked && !now.Unchecked {
		d.add("unchecked-removed", breaking, "unchecked", "%s must now name a record that the caller can see", d.name())
	}
	if old.Required && !now.Required {
		d.add("required-removed", widening, "required", "%s is no longer required", d.name())
	}
}

func writeNames(writes []Write) (tools []string) {
	for _, w := range writes {
		tools = append(tools, w.Tool)
	}
	return tools
}
