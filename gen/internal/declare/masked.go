package declare

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource"
)

// checkMasked refuses queries on what an AfterFind hook may hide. The database compares
// stored values, so a filter, a sort or a link would tell what the hook took away.
func (b *builder) checkMasked() {
	b.Spec.AfterFind = b.Model.HasMethod("AfterFind")
	changed := b.Model.ChangedAfterFind(b.program.Source)
	mayChange := func(f *model.Field) bool { return slices.Contains(changed, f) }
	var masked []string
	for _, f := range slices.Concat(b.all, b.derived) {
		if f.options.has("unmasked") {
			b.Spec.Unmasked = append(b.Spec.Unmasked, f.name)
		} else if b.queried(f) && (mayChange(f.Field) || slices.ContainsFunc(f.Sources, mayChange)) {
			masked = append(masked, f.name)
		}
	}
	cure := "use no masked field in a filter, sort, search, key or relation"
	if b.keyless() {
		cure = "give the model a key, since its rows are otherwise sorted by every exposed field, and " + cure
	}
	if masked != nil {
		b.found.Errorf(b.pos, cure+"; if the hook hides nothing of it, write unmasked="+strings.Join(masked, ","),
			"the AfterFind hook of %s may mask %s, but queries would see what is stored",
			b.Type.Name(), strings.Join(masked, ", "))
	}
}

func (b *builder) keyless() bool { return len(b.Model.PrimaryKey) == 0 && len(b.Spec.Key) == 0 }

// queried reports whether a call can have the database compare or order the field.
func (b *builder) queried(f *Field) bool {
	// Every list is in the key's order, which tells little only if the key is a counter.
	spec := b.Spec.Field(f.name)
	byKey := b.options.has("key") || b.Spec.Can(resource.Get) || b.Spec.Can(resource.SQL) ||
		len(b.Writes()) > 0 || spec != nil && spec.Kind != resource.Int
	if b.keyless() && spec != nil && spec.Method == "" {
		return true
	}
	return f.options.has("filterable") || f.options.has("sortable") || f.options.has("searchable") ||
		slices.Contains(b.Spec.Order, f.name) || slices.Contains(b.Spec.Order, "-"+f.name) ||
		slices.Contains(b.linking, f.Field) || byKey && slices.Contains(b.Spec.Key, f.name)
}
