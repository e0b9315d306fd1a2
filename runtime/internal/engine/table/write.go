package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A Pin is the condition that holds for one record alone.
type Pin = *dialect.SQL

// Pin names a row by its primary key. If the row was loaded with [Load.Pinned], that is
// the key as it is stored, which its Go field may spell otherwise.
func (t *Table) Pin(ctx context.Context, row Row) (Pin, error) {
	fields, pin := t.Identifying(), new(dialect.SQL)
	if fields == nil {
		return nil, fmt.Errorf("GORM does not read the primary key of %s, so no record can be written", t.Type.Name())
	}
	for _, f := range fields {
		key, err := row.key(ctx, f)
		if err != nil {
			return nil, err
		}
		t.Column(f).Is(pin.And(), key)
	}
	return pin, nil
}

// respelled returns the parts of the key that may not be stored as their Go fields hold them.
func (t *Table) respelled() []*schema.Field {
	return slices.DeleteFunc(slices.Clone(t.Identifying()), func(f *schema.Field) bool {
		return f.GORMDataType == schema.Int || f.GORMDataType == schema.Uint
	})
}

// Bare loads a record as it is stored, past any hook or plugin. It returns nil if the record
// is deleted, or if one of the columns in notNull is NULL.
func (t *Table) Bare(s Session, pin Pin, notNull []*schema.Field, lock bool) (Record, error) {
	p, err := t.locate(s)
	if err != nil {
		return nil, err
	}
	where, record := &condition{deleted: s.deleted}, reflect.New(t.Type).Interface()
	where.asked.Append(pin)
	for _, f := range notNull {
		where.asked.And().Write(t.Column(f).Ref, " IS NOT NULL")
	}
	db := s.DB().Table(p.name).Model(record).Clauses(clause.Select{Expression: new(dialect.SQL).Write(t.whole)})
	where.addTo(db.Statement)
	if err := buildBare(db); err != nil {
		return nil, err
	}
	if lock {
		db.Statement.SQL.WriteString(t.Dialect.Traits().ForUpdate)
	}
	rows, err := p.pool.QueryContext(s.ctx, db.Statement.SQL.String(), db.Statement.Vars...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if !rows.Next() {
		return nil, rows.Err()
	}
	return record, s.DB().ScanRows(rows, record)
}

// ReportsKey reports whether an INSERT through db tells what the database put in a part of the key.
func (t *Table) ReportsKey(db *gorm.DB, f *schema.Field) bool {
	counted := t.Column(f).Rules.Counter || f.AutoIncrement && !t.Column(f).Rules.Filled
	return returns(db) || counted && f.HasDefaultValue && f == t.Schema.PrioritizedPrimaryField
}

// drawsKey reports whether a create knows its whole key beforehand, because the row may go to another table.
func (t *Table) drawsKey() bool {
	return !slices.ContainsFunc(t.Schema.PrimaryFields, func(f *schema.Field) bool {
		rules := t.Column(f).Rules
		return !rules.Diverted || rules.Filled && rules.Default == ""
	})
}

func returns(db *gorm.DB) bool { return slices.Contains(db.Callback().Create().Clauses, "RETURNING") }

// WriteProblems returns what would make the resource's writes fail.
func (t *Table) WriteProblems(s Session, primary *gorm.DB) (list []Problem, err error) {
	p, err := t.locate(s)
	if err != nil {
		return nil, err
	}
	fresh := &sql.TxOptions{Isolation: t.Dialect.Holding().Fresh}
	for _, noOp := range t.noOps(p.name, returns(primary)) {
		// MariaDB misses a NOT NULL column even for no row, but only once it has checked privileges.
		if err := try(primary, noOp.statement); err != nil && t.Dialect.Violation(err).Broke == dialect.NoConstraint {
			const problem = "the database refuses %s, so writes fail; a privilege may be missing: %v"
			list = append(list, fatal(problem, noOp.what, err))
		} else if err == nil && list == nil && fresh.Isolation != sql.LevelDefault {
			if err := try(primary, noOp.statement, fresh); err != nil {
				const problem = "a write fails if it sets a foreign key or a link, or its scope has a subquery; " +
					"binlog_format must be ROW or MIXED: %v"
				list = append(list, fatal(problem, err))
			}
		}
	}
	for i, f := range t.fields {
		if spec := &t.Spec.Fields[i]; f != nil && t.Column(f).Rules.Generated && (spec.Creatable || spec.Updatable) {
			const problem = "%s.%s is generated, so no write can set it; do not make it creatable or updatable"
			list = append(list, fatal(problem, p.name, f.DBName))
		} else if err := t.UnguardedKey(i); err != nil {
			list = append(list, fatal("%v", err))
		}
	}
	if !t.Spec.Can(resource.Create) {
		return list, nil
	}
	return slices.Concat(list, t.createProblems(p.name, primary), t.undecidedDefaults(p.name, primary)), nil
}

// UnguardedKey fails for a writable field whose column has a foreign key in the database,
// if no included relation holds it to the records that a caller sees. The generator cannot
// know of such a key.
func (t *Table) UnguardedKey(i int) error {
	spec, f := &t.Spec.Fields[i], t.fields[i]
	if !spec.Creatable && !spec.Updatable || spec.Unchecked || spec.Values != nil ||
		!t.Column(f).Rules.Refers || t.leadsToOne(f) {
		return nil
	}
	return fmt.Errorf("%s.%s is a foreign key, and a write could point it at a hidden record; include a relation "+
		"through it, or give the field the unchecked option to allow any record", t.Schema.Table, f.DBName)
}

func fatal(format string, args ...any) Problem {
	return Problem{Message: fmt.Sprintf(format, args...), Fatal: true}
}

func (t *Table) createProblems(table string, primary *gorm.DB) (list []Problem) {
	for _, name := range t.unfilled() {
		const problem = "%s.%s is NOT NULL and has no default, but GORM does not write it, so every create fails; " +
			"give it a default, or a field in %s"
		list = append(list, fatal(problem, table, name, t.Type.Name()))
	}
	for _, column := range slices.Sorted(maps.Keys(t.stored)) {
		if t.stored[column].Rules.Barred {
			const problem = "the database's user may not use the sequence of %s.%s, so creates fail; grant it USAGE"
			list = append(list, fatal(problem, table, column))
		}
	}
	for _, f := range t.Identifying() {
		i := t.Exposes(f)
		chosen := t.Schema.BeforeCreate || t.Schema.BeforeSave || i >= 0 && t.Spec.Fields[i].Required
		if t.Column(f).Rules.Filled && f.DefaultValueInterface == nil && !t.ReportsKey(primary, f) && !chosen &&
			(t.Column(f).Rules.Default == "" || try(primary, "SELECT "+t.Column(f).Rules.Default) != nil) {
			const problem = "the database makes the key %s.%s but cannot report it, so a create that leaves it out fails; " +
				"set it in a BeforeCreate hook"
			list = append(list, fatal(problem, table, f.DBName))
		}
	}
	return list
}

// unfilled returns the columns that need a value, and that no INSERT of the model has.
func (t *Table) unfilled() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.stored)), func(name string) bool {
		s := t.stored[name]
		return s.MayBeNull || s.Rules.Filled || s.Rules.Triggered || slices.ContainsFunc(t.Schema.Fields,
			func(f *schema.Field) bool { return strings.EqualFold(f.DBName, name) && t.mayInsert(f) })
	})
}

// mayInsert is false of a read-only field, and of one whose tag leaves it to a default of the table.
func (t *Table) mayInsert(f *schema.Field) bool {
	left := f.DefaultValue != "" && f.DefaultValueInterface == nil && f.AutoCreateTime+f.AutoUpdateTime == 0
	return f.Creatable && (!left || t.Column(f).Field.Creatable || t.Schema.BeforeCreate || t.Schema.BeforeSave)
}

// A noOp is a statement that needs the privileges of a write, and matches no row.
type noOp struct{ what, statement string }

func (t *Table) noOps(name string, returns bool) (list []noOp) {
	add := func(verb, table string, columns ...string) {
		quoted, same := make([]string, len(columns)), make([]string, len(columns))
		for i, column := range columns {
			quoted[i] = t.Quote(column)
			same[i] = quoted[i] + " = " + quoted[i]
		}
		from, names := t.Quote(table), strings.Join(quoted, ", ")
		insert := "INSERT INTO " + from + " (" + names + ") SELECT " + names + " FROM " + from + " WHERE 1=0"
		if made := t.Schema.FieldsWithDefaultDBValue; returns && table == name && len(made) > 0 && !t.drawsKey() {
			insert += " RETURNING " + t.Quote(made[0].DBName) // as GORM adds, and a view's rules may forbid
		}
		list = append(list, noOp{verb + " on " + table, map[string]string{
			"INSERT":            insert,
			"UPDATE":            "UPDATE " + from + " SET " + strings.Join(same, ", ") + " WHERE 1=0",
			"DELETE":            "DELETE FROM " + from + " WHERE 1=0",
			"SELECT FOR UPDATE": "SELECT 1 FROM " + from + " WHERE 1=0" + t.Dialect.Traits().ForUpdate,
		}[verb]})
	}
	for verb, ability := range map[string]resource.Ability{"INSERT": resource.Create, "UPDATE": resource.Update} {
		if columns := t.settableColumns(ability); t.Spec.Can(ability) && columns != nil {
			add(verb, name, columns...)
		}
	}
	remove := func(s *schema.Schema, table string) {
		if mark := DeletionMark(s); mark != nil {
			add("UPDATE", table, mark.DBName)
		} else {
			add("DELETE", table)
		}
	}
	if t.Spec.Can(resource.Delete) {
		remove(t.Schema, name)
	}
	unlinks := offer.Links(t.Spec, resource.Update)
	for _, i := range slices.Concat(offer.Links(t.Spec, resource.Create), unlinks) {
		r := t.Relations[i]
		if add("INSERT", r.through.Table, r.toOwn[0].DBName, r.toRelated[0].DBName); slices.Contains(unlinks, i) {
			remove(r.through, r.through.Table)
		}
		if DeletionMark(r.through) != nil { // whose deleted rows may be in a link's way
			add("DELETE", r.through.Table)
		}
	}
	if t.Spec.Can(resource.Delete) || len(t.Spec.Actions) > 0 {
		add("SELECT FOR UPDATE", name)
	}
	add("INSERT", "agentkit_changes", "id")
	add("UPDATE", "agentkit_changes", "made_at")
	add("INSERT", "agentkit_change_records", "change_id")
	slices.SortFunc(list, func(a, b noOp) int { return strings.Compare(a.what, b.what) })
	return slices.Compact(list)
}

// DeletionMark returns the field that marks a record as soft-deleted, or nil.
func DeletionMark(s *schema.Schema) *schema.Field {
	for _, name := range s.DBNames {
		f := s.FieldsByDBName[name]
		if _, soft := reflect.New(f.IndirectFieldType).Interface().(schema.DeleteClausesInterface); soft {
			return f
		}
	}
	return nil
}

func (t *Table) settableColumns(ability resource.Ability) (columns []string) {
	for _, name := range offer.Settable(t.Spec, ability) {
		if f := t.fields[t.Index(name)]; f != nil && !t.Column(f).Rules.Generated {
			columns = append(columns, f.DBName)
		}
	}
	return columns
}

// try rolls the statement back, since a trigger may run even for no row.
func try(db *gorm.DB, statement string, options ...*sql.TxOptions) error {
	tx := db.Begin(options...)
	if tx.Error != nil {
		return tx.Error
	}
	return errors.Join(tx.Exec(statement).Error, tx.Rollback().Error)
}

// Stored returns GORM's field behind an exposed one, or nil if that is derived.
func (m *Model) Stored(field int) *schema.Field { return m.fields[field] }

// Among reports whether one of the Go paths leads to the field.
func (m *Model) Among(paths []string, f *schema.Field) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		found := m.find(path)
		return found != nil && found.DBName == f.DBName
	})
}
