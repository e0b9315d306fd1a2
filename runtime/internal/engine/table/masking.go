package table

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// maskingSample is how many records [Table.ChangedByCallbacks] looks at.
const maskingSample = 1000

// Queryable reports whether a call can make the database test or order by the field. Records
// without a key are ordered by all their fields.
func (t *Table) Queryable(f *resource.Field) bool {
	ordered := slices.ContainsFunc(t.Spec.Order, func(term string) bool { return strings.TrimPrefix(term, "-") == f.Name })
	ordered = ordered || t.Identity == nil && f.Method == ""
	return f.Filterable || f.Sortable || f.Searchable || ordered || slices.Contains(t.Spec.Key, f.Name)
}

// ChangedByCallbacks returns the exposed fields that a GORM callback changes in a sample
// of records, but for those declared unmasked. It reads without a scope, so only doctor may use it.
func (t *Table) ChangedByCallbacks(s Session) (changed []*resource.Field, err error) {
	scanned := &snapshots{table: t, of: map[Record][]string{}}
	err = s.DB().Session(&gorm.Session{SkipHooks: true}).Model(reflect.New(t.Type).Interface()).
		Clauses(clause.Select{Expression: scanned}).Limit(maskingSample).Find(t.NewSlice(0)).Error
	differs := make([]bool, len(t.Spec.Fields))
	for record, before := range scanned.of {
		for i, after := range t.snapshot(s.ctx, record) {
			differs[i] = differs[i] || after != before[i]
		}
	}
	for i := range differs {
		if differs[i] && !slices.Contains(t.Spec.Unmasked, t.Spec.Fields[i].Name) {
			changed = append(changed, &t.Spec.Fields[i])
		}
	}
	return changed, err
}

// snapshot returns each exposed field of a record as text. For a field that the database
// works out, that is the text of its sources.
func (t *Table) snapshot(ctx context.Context, record Record) []string {
	texts := make([]string, len(t.Spec.Fields))
	for i := range texts {
		var text []byte
		if t.Read[i] != nil {
			text, _ = value.Append(nil, &t.Spec.Fields[i], t.Read[i](record))
		}
		for _, source := range t.origins[i].sources {
			text = append(append(text, document(ctx, source, record)...), 0)
		}
		texts[i] = string(text)
	}
	return texts
}

// snapshots is a SELECT list that keeps each record as it was scanned, before any callback.
type snapshots struct {
	table *Table
	of    map[Record][]string
}

// Build ends the list with an extra column, whose setter takes the snapshot.
func (s *snapshots) Build(b clause.Builder) {
	stmt, ok := b.(*gorm.Statement)
	if !ok {
		return
	}
	last := extraNames[0]
	stmt.Schema = shadow(s.table.Schema)
	stmt.Schema.FieldsByDBName[last] = &schema.Field{
		Name: last, DBName: last, Readable: true, NewValuePool: &extraPool,
		Set: func(ctx context.Context, record reflect.Value, _ any) error {
			s.of[record.Interface()] = s.table.snapshot(ctx, record.Interface())
			return nil
		},
	}
	dialect.Build(b, s.table.whole+",NULL AS "+last)
}
