package declare

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource"
)

// checkMasked refuses queries on what an AfterFind hook may hide. The database compares
// stored values, so a filter, a sort or a link would tell what the hook took away.
func (r *Resource) checkMasked() {
	r.Spec.AfterFind = r.Model.HasMethod("AfterFind")
	changed := r.Model.ChangedAfterFind(r.program.Source)
	mayChange := func(f *model.Field) bool { return slices.Contains(changed, f) }
	var masked []string
	for _, f := range slices.Concat(r.all, r.derived) {
		if f.options.has("unmasked") {
			r.Spec.Unmasked = append(r.Spec.Unmasked, f.name)
		} else if r.queried(f) && (mayChange(f.Field) || slices.ContainsFunc(f.Sources, mayChange)) {
			masked = append(masked, f.name)
		}
	}
	cure := "use no masked field in a filter, sort, search, key or relation"
	if r.keyless() {
		cure = "give the model a key, since its rows are otherwise sorted by every exposed field, and " + cure
	}
	if masked != nil {
		r.found.Errorf(r.pos, cure+"; if the hook hides nothing of it, write unmasked="+strings.Join(masked, ","),
			"the AfterFind hook of %s may mask %s, but queries would see what is stored",
			r.Type.Name(), strings.Join(masked, ", "))
	}
}

func (r *Resource) keyless() bool { return len(r.Model.PrimaryKey) == 0 && len(r.Spec.Key) == 0 }

// queried reports whether a call can have the database compare or order the field.
func (r *Resource) queried(f *Field) bool {
	// Every list is in the key's order, which tells little only if the key is a counter.
	spec := r.Spec.Field(f.name)
	byKey := r.options.has("key") || r.Spec.Can(resource.Get) || r.Spec.Can(resource.SQL) ||
		len(r.Writes()) > 0 || spec != nil && spec.Kind != resource.Int
	if r.keyless() && spec != nil && spec.Method == "" {
		return true
	}
	return f.options.has("filterable") || f.options.has("sortable") || f.options.has("searchable") ||
		slices.Contains(r.Spec.Order, f.name) || slices.Contains(r.Spec.Order, "-"+f.name) ||
		slices.Contains(r.linking, f.Field) || byKey && slices.Contains(r.Spec.Key, f.name)
}
