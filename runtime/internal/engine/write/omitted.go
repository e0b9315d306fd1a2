package write

import (
	"cmp"
	"reflect"
	"slices"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A source is where a column of a new record gets its value.
type source uint8

const (
	// fromRecord is what the record holds, even if that is a zero which nobody gave.
	fromRecord source = iota
	// fromDefault is a default of the table that the permit has not seen.
	fromDefault
	// fromTable is NULL, or else a key, a generated value or the work of a trigger.
	fromTable
	// fromSentinel is the value that stands for null.
	fromSentinel
	// fromCaller means that the call must give a value, and has not.
	fromCaller
)

// sourceOf decides on a column once the hooks have run. A field that no call can set is the
// application's own affair, and so keeps its zero where GORM's own create would store a valid one.
func (m *mutation) sourceOf(f *schema.Field) source {
	t := m.table()
	c := t.Column(f)
	filled := c.Rules.Filled || f.HasDefaultValue
	key := f.PrimaryKey || slices.Contains(t.Spec.Key, c.Field.Name)
	switch {
	case !m.unset(f):
		return fromRecord
	case filled && (f.PrimaryKey || c.Rules.Generated):
		return fromTable
	case key && !filled && c.Rules.Triggered:
		return fromTable
	case t.HookMayZero(f) && t.Among(t.Spec.HookKeeps, f):
		return fromRecord
	case filled:
		return fromDefault
	case c.Field.Creatable && key:
		return fromCaller
	case c.Field.Creatable && (!m.isLink || table.LacksZero(c.Field)):
		return m.sourceOfOmitted(f)
	case t.ZeroIsNoValue(f) && c.MayBeNull && !key:
		return fromTable
	}
	return fromRecord
}

// unset reports whether neither the call, the permit, a hook nor a tag has given the field a value.
func (m *mutation) unset(f *schema.Field) bool {
	return !slices.Contains(m.given, f) && f.DefaultValueInterface == nil && isZero(m.saved, f)
}

// sourceOfOmitted decides on a creatable field that has neither a value nor a default.
func (m *mutation) sourceOfOmitted(f *schema.Field) source {
	t := m.table()
	switch c := t.Column(f); {
	case f.Serializer != nil: // which has its own way to store nothing, and may read no NULL
		return fromRecord
	case m.startsAsSentinel(f):
		return fromSentinel
	case !c.MayBeNull && !c.Rules.Triggered:
		return fromCaller
	case !c.Field.Nullable && table.LacksZero(c.Field) && !c.Rules.Triggered:
		return fromCaller
	case !c.MayBeNull, t.ZeroIsNoValue(f), table.LacksZero(c.Field), c.Field.Unchecked, c.Field.Kind == resource.Time:
	case f.FieldType.Kind() == reflect.Bool, !mirrorsTable(t.Schema):
		// Go would read a NULL as the zero, but "WHERE NOT done" would miss it, and "views + 1" leave it NULL.
		return fromRecord
	}
	return fromTable
}

// mirrorsTable reports whether each field names its column, as in a model that was generated
// from a table. Only there has someone chosen which columns may be NULL: under AutoMigrate all may.
func mirrorsTable(s *schema.Schema) bool {
	return !slices.ContainsFunc(s.Fields, func(f *schema.Field) bool {
		return f.DBName != "" && f.TagSettings["COLUMN"] == ""
	})
}

// startsAsSentinel reports whether a create that leaves the field out gives it its first null= value.
func (op *operation) startsAsSentinel(f *schema.Field) bool {
	c := op.table().Column(f)
	return c.Field.Creatable && c.Field.Null != nil && !op.holdsNull(f) && !c.Rules.Filled && !f.HasDefaultValue
}

// holdsNull reports whether both the Go field and its column can be null.
func (op *operation) holdsNull(f *schema.Field) bool {
	return value.Nullable(f.FieldType) && op.table().Column(f).MayBeNull
}

// learnDefaults gives the saved record the defaults that the table filled in, and forgets
// those that are zeros. It fails if one may have replaced a hook's zero.
func (m *mutation) learnDefaults(now table.Record) (err error) {
	if m.defaulted != nil && m.access.Masks() {
		if now, err = m.bare(); err != nil || now == nil {
			return cmp.Or(err, errLost)
		}
	}
	m.defaulted = slices.DeleteFunc(m.defaulted, func(f *schema.Field) bool { return isZero(now, f) })
	for _, f := range m.defaulted {
		if err := m.table().Undecided(f); err != nil {
			return err
		}
		assign(m.saved, now, f)
	}
	return nil
}

// withoutNulls drops the fields that a create has left NULL, though they print as a zero.
func (m *mutation) withoutNulls(fields []FieldChange, now table.Record) []FieldChange {
	if m.tool.Ability != resource.Create {
		return fields
	}
	t := m.table()
	return slices.DeleteFunc(fields, func(change FieldChange) bool {
		f := t.Stored(t.Index(change.Name))
		return f != nil && m.mayHideNull(now, f) && !t.Column(f).Rules.Filled && m.sourceOf(f) != fromRecord
	})
}
