package surface

import (
	"cmp"
	"fmt"
	"slices"
)

func (d differ) diffField(old, now *Field) {
	switch {
	case old == nil && now.Restricted:
		d.add("field-added", widening, "expose", "%s now returns %q%s where a policy reveals it", d.resource, d.field, now.origin())
	case old == nil:
		d.add("field-added", widening, "expose", "%s now returns %q%s", d.resource, d.field, now.origin())
	case now == nil:
		d.add("field-removed", breaking, "fields", "%s no longer returns %q", d.resource, d.field)
		return
	default:
		d.content(old, now)
		d.values(old, now)
		d.nulls(old, now)
	}
	d.uses(cmp.Or(old, &Field{}), now)
	d.writable(cmp.Or(old, &Field{}), now)
}

func (d differ) name() string { return d.resource + "." + d.field }

func (d differ) content(old, now *Field) {
	if old.source() != now.source() {
		d.add("field-source-changed", widening, "source", "%s now comes from %s, not %s", d.name(), now.source(), old.source())
	}
	if old.typeText() != now.typeText() {
		on := breaking
		// Each can show more of the same column.
		if old.Kind != now.Kind || old.List != now.List || old.As == "date" || now.As == "json" {
			on = both
		}
		d.add("field-type-changed", on, "as", "%s is now %s, not %s", d.name(), now.typeText(), old.typeText())
	}
	if old.Marshaller != now.Marshaller && old.Marshaller != "" {
		d.add("marshaller-changed", both, "expose", "%s no longer prints through %s, which may have masked it", d.name(), old.Marshaller)
	} else if old.Marshaller != now.Marshaller {
		d.add("marshaller-changed", breaking, "expose", "%s now prints through %s", d.name(), now.Marshaller)
	}
	if now.Nullable && !old.Nullable {
		d.add("nullable-added", breaking, "expose", "%s can now be null", d.name())
	} else if old.Nullable && !now.Nullable {
		d.add("nullable-removed", neutral, "expose", "%s can no longer be null", d.name())
	}
	if old.Restricted && !now.Restricted {
		d.add("restricted-removed", widening, "expose", "%s is no longer restricted", d.name())
	} else if now.Restricted && !old.Restricted {
		d.add("restricted-added", breaking, "restricted", "%s is now restricted", d.name())
	}
	if old.Description != now.Description {
		d.add("description-changed", neutral, "description", "%s is now described as %q", d.name(), now.Description)
	}
}

func (d differ) values(old, now *Field) {
	switch {
	case len(old.Values) == 0 && len(now.Values) == 0:
		return
	case len(old.Values) == 0:
		d.add("values-declared", breaking, "values", "%s now takes only %s", d.name(), quote(now.Values))
		return
	case len(now.Values) == 0:
		on := widening
		if old.Stored != nil {
			on = both
		}
		d.add("values-dropped", on, "values", "%s is no longer limited to %s", d.name(), quote(old.Values))
		return
	}
	for _, v := range now.Values {
		if !slices.Contains(old.Values, v) {
			d.add("value-added", widening, "values", "%s has the new value %q", d.name(), v)
		} else if old.stored(v) != now.stored(v) {
			d.add("value-changed", both, "values", "the value %q of %s now stands for %q, not %q", v, d.name(), now.stored(v), old.stored(v))
		}
	}
	for _, v := range without(old.Values, now.Values) {
		d.add("value-removed", breaking, "values", "%s no longer has the value %q", d.name(), v)
	}
}

func (d differ) nulls(old, now *Field) {
	if added := without(now.Null, old.Null); len(added) > 0 {
		d.add("null-added", breaking, "null", "%s is now null where it holds %s", d.name(), quote(added))
	}
	if removed := without(old.Null, now.Null); len(removed) > 0 {
		d.add("null-removed", both, "null", "%s now shows %s, where it showed null", d.name(), quote(removed))
	}
}

func (d differ) uses(old, now *Field) {
	if added := without(now.Filter, old.Filter); len(added) > 0 {
		d.add("filter-added", widening, "filterable", "%s can now be filtered with %s", d.name(), quote(added))
	}
	if removed := without(old.Filter, now.Filter); len(removed) > 0 {
		d.add("filter-removed", breaking, "filterable", "%s can no longer be filtered with %s", d.name(), quote(removed))
	}
	d.use("search", "searchable", "searched", old.Search, now.Search)
	d.use("sort", "sortable", "sorted by", old.Sort, now.Sort)
	d.use("group", "filterable", "grouped by", old.Group, now.Group)
	d.use("measure", "expose", "summed and averaged", old.Measure, now.Measure)
}

func (d differ) use(rule, option, verb string, old, now bool) {
	if now && !old {
		d.add(rule+"-added", widening, option, "%s can now be %s", d.name(), verb)
	} else if old && !now {
		d.add(rule+"-removed", breaking, option, "%s can no longer be %s", d.name(), verb)
	}
}

func (f *Field) source() string {
	if f.Column == "" {
		return f.declared()
	}
	return fmt.Sprintf("%s (column %q)", f.declared(), f.Column)
}

// origin names the source of a derived field, which its name does not tell.
func (f *Field) origin() string {
	if f.declared() == f.Path {
		return ""
	}
	return " (" + f.declared() + ")"
}

func (f *Field) typeText() string {
	text := string(f.Kind)
	if f.List {
		text = "a list of " + text
	}
	if f.As != "" {
		text += " as " + string(f.As)
	}
	return text
}

func (f *Field) stored(value string) string {
	if i := slices.Index(f.Values, value); i < len(f.Stored) {
		return f.Stored[i]
	}
	return value
}
