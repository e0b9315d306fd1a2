package table

// This file and callbacks.go hold all that leans on what GORM does not promise. Each part
// fails closed, and internals_test.go fails if a release of GORM changes under it.

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

const (
	// resolverCallback is the callback by which gorm.io/plugin/dbresolver picks a pool.
	resolverCallback = "gorm:db_resolver"
	// resolverPrefix starts the names under which it keeps Clauses(dbresolver.Write), Read
	// and Use on a handle.
	resolverPrefix = resolverCallback + ":"
)

// resolved reports whether dbresolver picks a pool for each query on the handle, whatever
// its table. One that is registered only for some tables leaves the others on the handle's pool.
func resolved(db *gorm.DB) bool {
	probe := db.WithContext(db.Statement.Context)
	probe.Statement.ConnPool = nil
	if resolve := db.Callback().Query().Get(resolverCallback); resolve != nil {
		resolve(probe)
	}
	return probe.Statement.ConnPool != nil
}

// hasScopes reads an unexported field. Should GORM rename it, the answer is yes.
func hasScopes(s *gorm.Statement) bool {
	scopes := reflect.ValueOf(s).Elem().FieldByName("scopes")
	return scopes.Kind() != reflect.Slice || scopes.Len() > 0
}

// droppedClause returns an error if a plugin has added something that GORM would
// write into the query and we would not. It may be there to hide records.
func droppedClause(stmt *gorm.Statement) error {
	dropped := ""
	for _, name := range stmt.DB.Callback().Query().Clauses {
		if _, added := stmt.Clauses[name]; added && !slices.Contains(stmt.BuildClauses, name) {
			dropped = name
		}
	}
	switch stmt.Clauses["SELECT"].Expression.(type) {
	case *selection, *dialect.SQL: // ours
	default:
		dropped = "SELECT"
	}
	if len(stmt.Selects) > 0 || stmt.Distinct {
		dropped = "SELECT"
	}
	if dropped == "" {
		return nil
	}
	return fmt.Errorf("a GORM plugin adds a %s clause, which a tool's query cannot keep; have it skip this model, or give the tools a handle without it", dropped)
}

var (
	quotedName    = regexp.MustCompile("\"[^\"]*\"|`[^`]*`")
	moreThanAName = regexp.MustCompile(`(?i)[(,]|\b(straight_)?join\b`)
	errKeyless    = errors.New("a GORM plugin adds a join or a derived table, which needs a model with a key; " +
		"give it a primary key or a key= that cannot be null, or have the plugin add a condition such as EXISTS")
)

// joined reports whether a plugin has made the statement read from more than one named table.
func joined(stmt *gorm.Statement) bool {
	theirs := func(j clause.Join) bool {
		_, ours := j.Expression.(*dialect.SQL)
		return !ours
	}
	from, usual := stmt.Clauses["FROM"].Expression.(clause.From)
	if !usual || slices.ContainsFunc(from.Joins, theirs) {
		return true
	}
	tables := &gorm.Statement{DB: stmt.DB, Table: stmt.Table, TableExpr: stmt.TableExpr}
	clause.From{Tables: from.Tables}.Build(tables)
	return moreThanAName.MatchString(quotedName.ReplaceAllString(tables.SQL.String(), " "))
}

// buildBare writes a query as GORM's own callback would, with the model's soft delete,
// but without any plugin.
func buildBare(db *gorm.DB) error {
	if err := db.Statement.Parse(db.Statement.Model); err != nil {
		return err
	}
	if db.Statement.BuildClauses == nil {
		db.Statement.BuildClauses = db.Callback().Query().Clauses
	}
	callbacks.BuildQuerySQL(db)
	return db.Error
}

// LiftSoftDelete tells soft delete that it has already added its condition to the statement.
// Unscoped would also switch off the tenancy plugins that heed it.
func LiftSoftDelete(stmt *gorm.Statement) { stmt.Clauses["soft_delete_enabled"] = clause.Clause{} }

// sameIndex compares steps of a field's index. GORM marks an embedded pointer by
// writing its index i as -i-1.
func sameIndex(theirs, ours int) bool { return theirs == ours || theirs == -ours-1 }

// behindPointer reports whether the field is within an embedded pointer.
func behindPointer(f *schema.Field) bool {
	return slices.ContainsFunc(f.StructField.Index, func(step int) bool { return step < 0 })
}

// Find scans only into fields that the statement's schema names. So the statement
// gets a shadow of the schema, with a field for each extra column.
var extraPool = sync.Pool{New: func() any { return new(any) }}

var extraFields = func() map[string]*schema.Field {
	fields := map[string]*schema.Field{}
	for i, name := range extraNames {
		fields[name] = &schema.Field{Name: name, DBName: name, Readable: true, NewValuePool: &extraPool, Set: setExtra(i == 0)}
	}
	return fields
}()

func setExtra(first bool) func(context.Context, reflect.Value, any) error {
	return func(ctx context.Context, record reflect.Value, scanned any) error {
		s, _ := ctx.Value(sinkKey{}).(*sink)
		v, _ := scanned.(*any)
		if s == nil || v == nil {
			return errors.New("a plugin replaced the statement's context")
		}
		if first {
			s.add(record.Interface(), weigh(record.Elem(), 0))
		}
		s.values, *v = append(s.values, *v), nil
		return nil
	}
}

// shadow has what Find and the callbacks after it read of a schema.
func shadow(s *schema.Schema) *schema.Schema {
	byDBName := maps.Clone(extraFields)
	for name, f := range s.FieldsByDBName {
		byDBName[name] = withCell(f)
	}
	return &schema.Schema{
		Name: s.Name, ModelType: s.ModelType, Table: s.Table, AfterFind: s.AfterFind, QueryClauses: s.QueryClauses,
		PrioritizedPrimaryField: s.PrioritizedPrimaryField, PrimaryFields: s.PrimaryFields, PrimaryFieldDBNames: s.PrimaryFieldDBNames,
		DBNames: s.DBNames, Fields: s.Fields, FieldsByName: s.FieldsByName, FieldsByBindName: s.FieldsByBindName, FieldsByDBName: byDBName,
		Relationships: schema.Relationships{Relations: s.Relationships.Relations},
	}
}

// A cell receives one column of one row. GORM scans into a **T, for which
// database/sql allocates every value and converts it by reflection. A cell is
// reused, and hands the field's own setter the same **T.
type cell[T any] struct {
	held sql.Null[T]
	at   *T
}

func (c *cell[T]) Scan(src any) error {
	if c.held.V, c.held.Valid = src.(T); c.held.Valid {
		return nil
	}
	if n, ok := src.(int64); ok && n >= 0 && n <= math.MaxInt32 {
		switch v := any(&c.held.V).(type) {
		case *int:
			*v, c.held.Valid = int(n), true
		case *uint:
			*v, c.held.Valid = uint(n), true
		case *uint64:
			*v, c.held.Valid = uint64(n), true
		}
		if c.held.Valid {
			return nil
		}
	}
	return c.held.Scan(src)
}

var cells = map[reflect.Type]func(*schema.Field) *schema.Field{
	reflect.TypeFor[int](): through[int], reflect.TypeFor[int64](): through[int64],
	reflect.TypeFor[uint](): through[uint], reflect.TypeFor[uint64](): through[uint64],
	reflect.TypeFor[bool](): through[bool], reflect.TypeFor[float64](): through[float64],
	reflect.TypeFor[string](): through[string], reflect.TypeFor[time.Time](): through[time.Time],
}

// withCell returns a field that scans through a cell, if f is of a common type.
func withCell(f *schema.Field) *schema.Field {
	if wrap := cells[f.FieldType]; wrap != nil && f.Serializer == nil {
		return wrap(f)
	}
	return f
}

func through[T any](f *schema.Field) *schema.Field {
	if _, usual := f.NewValuePool.Get().(**T); !usual {
		return f
	}
	copied := *f
	copied.NewValuePool = &sync.Pool{New: func() any { return new(cell[T]) }}
	copied.Set = func(ctx context.Context, record reflect.Value, v any) error {
		c, ok := v.(*cell[T])
		if !ok { // a plugin is setting the field
			return f.Set(ctx, record, v)
		}
		if c.held.Valid {
			c.at = &c.held.V
		}
		err := f.Set(ctx, record, &c.at)
		*c = cell[T]{}
		return err
	}
	return &copied
}
