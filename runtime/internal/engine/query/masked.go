package query

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/names"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

// The database compares and orders stored values, which would tell what a mask has taken
// away. The generator sees to that for a hook, whose code it can read. A callback may
// mask any field, so this file refuses a query on those that are not declared unmasked.

// mayMask returns the wire names of those of the fields and columns that a callback may mask.
// An auto-increment key is not among them, since the order of any list tells it.
func (a *Access) mayMask(fields []int, columns ...*schema.Field) (masked []string) {
	if len(a.callbacks) == 0 {
		return nil
	}
	spec, key := a.source.Spec, a.model.Schema.PrioritizedPrimaryField
	counts := key != nil && key.AutoIncrement
	declared := func(name string) bool { return slices.Contains(spec.Unmasked, name) }
	for _, f := range columns {
		if i := a.model.Exposes(f); i >= 0 {
			fields = append(slices.Clip(fields), i)
		} else if (!counts || f.DBName != key.DBName) && !declared(names.Snake(f.BindName())) {
			masked = append(masked, names.Snake(f.Name))
		}
	}
	for _, i := range fields {
		if !counts || a.model.Exposes(key) != i {
			masked = append(masked, spec.Fields[i].Name)
		}
	}
	slices.Sort(masked)
	return slices.DeleteFunc(slices.Compact(masked), declared)
}

// refuseMasked fails if a callback may mask any of the fields or columns.
func (a *Access) refuseMasked(fields []int, columns ...*schema.Field) error {
	masked := a.mayMask(fields, columns...)
	if len(masked) == 0 {
		return nil
	}
	return core.PublicError(fmt.Sprintf(
		"the GORM callback %q may mask %s of %s, but a query would see what is stored; "+
			"the application must name the callback in runtime.WithHarmlessCallbacks if it changes no record, "+
			"or declare unmasked=%s if it hides nothing of that",
		a.callbacks[0], strings.Join(masked, ", "), a.source.Spec.ID(), strings.Join(masked, ",")))
}

// refuseMaskedIn is [Access.refuseMasked] for a request's own fields. Go sees to its totals, and
// to its conditions on related records.
func (a *Access) refuseMaskedIn(r *arguments.Request) error {
	if len(a.callbacks) == 0 {
		return nil
	}
	fields := r.Filter.Fields()
	if r.Ability == resource.List || r.Ability == resource.Search {
		fields = append(fields, a.ordering(r.Sort)...)
	}
	for i, f := range a.source.Spec.Fields {
		if f.Searchable && r.Query != nil {
			fields = append(fields, i)
		}
	}
	return a.refuseMasked(fields)
}

// ordering returns the exposed fields that order the records under some sort keys, or the default ones.
func (a *Access) ordering(keys []arguments.SortKey) (fields []int) {
	if len(keys) == 0 {
		keys = a.source.order
	}
	for _, k := range keys {
		fields = append(fields, k.Index)
	}
	spec, primary := a.source.Spec, a.model.Schema.PrimaryFields
	for i, f := range spec.Fields {
		inKey := slices.ContainsFunc(primary, func(key *schema.Field) bool { return a.model.Exposes(key) == i })
		keyless := len(primary)+len(spec.Key) == 0 && f.Method == "" && !a.hides(i)
		if inKey || keyless || slices.Contains(spec.Key, f.Name) {
			fields = append(fields, i)
		}
	}
	return fields
}

// queryable returns the fields that calls are declared to have the database compare or order.
func (a *Access) queryable() []int {
	fields := a.ordering(nil)
	for i, f := range a.source.Spec.Fields {
		if f.Filterable || f.Sortable || f.Searchable {
			fields = append(fields, i)
		}
	}
	return fields
}

// storedShows reports whether an order by a field would tell no more than a query may.
func (a *Access) storedShows(field int) bool {
	return !a.masks() || slices.Contains(a.queryable(), field) && len(a.mayMask([]int{field})) == 0
}

// Masked returns the errors that the source's calls at a site would get, because of callbacks.
func (s *Source) Masked(site Site) (refusals []error) {
	harmless := s.engine.Harmless
	a := &Access{source: s, model: site.Model, shown: s.all, callbacks: site.Session.MaskingCallbacks(harmless)}
	refusals = append(refusals, a.refuseMasked(a.queryable()))
	for i, source := range s.targets {
		target := &Access{source: source, model: source.model, callbacks: site.Targets[i].MaskingCallbacks(harmless)}
		refusals = append(refusals, target.refuseMasked(nil, site.Model.Relations[i].Related...))
	}
	return slices.DeleteFunc(refusals, func(err error) bool { return err == nil })
}
