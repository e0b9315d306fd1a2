package table

import (
	"context"
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A Link is a relation between two tables. The database decides which of their
// records it joins.
type Link struct {
	*Relation
	Target *Table
	// Order ranks the records of one key. A to-one relation takes the first.
	Order dialect.Order
	// SameDatabase says that one statement can read both tables.
	SameDatabase bool

	own, related []*dialect.Column
}

// Link returns one of the table's relations, to the target's records in an order.
func (t *Table) Link(relation int, target *Table, order dialect.Order, sameDatabase bool) *Link {
	l := &Link{Relation: t.Relations[relation], Target: target, Order: order, SameDatabase: sameDatabase}
	for _, f := range l.Own {
		l.own = append(l.own, t.Column(f))
	}
	for _, f := range l.Related {
		l.related = append(l.related, target.Column(f))
	}
	return l
}

// Single reports whether a to-one relation can match only one record.
func (l *Link) Single() bool { return l.unique }

// bindsOwn reports whether keys are bound in the types of the owner's columns, and so
// can be taken from there as they are stored.
func (l *Link) bindsOwn() bool {
	for i, own := range l.own {
		if !l.SameDatabase || l.through == nil && dialect.KeyColumn(own, l.related[i], true) != own {
			return false
		}
	}
	return true
}

// Key returns the values by which a record is linked, or nil if one is NULL.
func (r *Relation) Key(ctx context.Context, record Record) ([]driver.Value, error) {
	return r.key(ctx, Row{Record: record})
}

// KeyOf is [Relation.Key] with the values as they are stored. One that a hook has
// changed is read from the record, so a link that a hook hides stays hidden.
func (l *Link) KeyOf(ctx context.Context, row Row) ([]driver.Value, error) {
	if !l.bindsOwn() {
		row.beside = nil
	}
	return l.key(ctx, row)
}

func (r *Relation) key(ctx context.Context, row Row) ([]driver.Value, error) {
	key := make([]driver.Value, len(r.Own))
	for i, f := range r.Own {
		stored, err := row.key(ctx, f)
		if err != nil || stored == nil {
			return nil, err
		}
		key[i] = stored
	}
	return key, nil
}

func (row Row) key(ctx context.Context, f *schema.Field) (driver.Value, error) {
	keys := row.besides().keys
	if i := slices.IndexFunc(keys, func(k storedKey) bool { return k.field == f }); i >= 0 {
		if keys[i].value == nil {
			return nil, nil
		}
		return dialect.StoredKey{Value: keys[i].value}, nil
	}
	held, _ := f.ValueOf(ctx, reflect.ValueOf(row.Record))
	_, valuer := held.(driver.Valuer)
	if v := reflect.Indirect(reflect.ValueOf(held)); !valuer && v.CanUint() && int64(v.Uint()) < 0 {
		return v.Uint(), nil // which database/sql's own converter refuses
	}
	return store(held)
}

// farEnd is how a query of the target gets the key of each record's owner.
type farEnd struct {
	// refs are the expressions, and columns tell their types.
	refs    []string
	columns []*dialect.Column
	join    *dialect.SQL
}

// reach completes the conditions of a query of the target. A join table is read in a
// subquery with names of its own, so that a scope's bare column names still mean the
// target's. GORM builds it, with that table's own soft delete and plugins.
func (l *Link) reach(s Session, where *dialect.SQL) farEnd {
	for _, ref := range l.constants {
		where.And().Write(l.Target.Column(ref.ForeignKey).Ref, " = ").Bind(dialect.Var, ref.PrimaryValue)
	}
	end := farEnd{columns: l.related, join: new(dialect.SQL)}
	if l.through == nil {
		for _, c := range l.related {
			end.refs = append(end.refs, c.Ref)
		}
		return end
	}
	var selected []string
	var on dialect.SQL
	as := func(f *schema.Field, name string) string {
		selected = append(selected, dialect.Table+"."+l.Target.Quote(f.DBName)+" AS "+name)
		return name
	}
	for i, f := range l.toOwn {
		end.refs = append(end.refs, as(f, "agentkit_own"+strconv.Itoa(i)))
	}
	for i, f := range l.toRelated {
		on.And().Write(as(f, "agentkit_related"+strconv.Itoa(i)), " = ", l.related[i].Ref)
	}
	links := &subquery{session: s, model: l.through, columns: new(dialect.SQL).Write(strings.Join(selected, ","))}
	end.join.Bind("JOIN ("+dialect.Var+") AS agentkit_links ON ", links).Append(&on).Write(" ")
	end.columns = l.own // a join table's columns are made after the keys that they hold
	return end
}

// Families is the plan of a query for the records related to some keys.
type Families struct {
	Load  Load
	Where Where
	Keys  [][]driver.Value
	// Each key's records are ranked from 1. The query is for the Size ranks after From.
	From, Size int
	// Offset, Limit and Bytes cut the whole answer, which is in the order of rank.
	Offset, Limit, Bytes int
}

// A Member is a related record. Its Position tells it from the target's other records,
// if the target has a key.
type Member struct {
	Row
	// Key is an index into the plan's keys.
	Key, Rank int
}

// Find runs the query, and reports whether it stopped at a limit.
func (l *Link) Find(s Session, q *Families) (members []Member, full bool, err error) {
	t := l.Target
	where, err := t.where(s, &q.Where)
	if err == nil && (l.many || !l.unique) {
		err = t.sortable(s, &q.Where, l.Order)
	}
	if err != nil {
		return nil, false, err
	}
	end := l.reach(s, &where.asked)
	typed := make([]*dialect.Column, len(l.own))
	var on dialect.SQL
	for i, own := range l.own {
		typed[i] = dialect.KeyColumn(own, end.columns[i], l.SameDatabase)
		on.And().Write(dialect.Joins(end.columns[i], end.refs[i], typed[i], dialect.KeyName(i)))
	}
	dialect.Keys(end.join.Write("JOIN ("), typed, q.Keys)
	end.join.Write(") AS agentkit_keys ON ").Append(&on)

	// A join table may hold a pair twice, and then both have one rank.
	ranking := "ROW_NUMBER()"
	if l.through != nil && t.Identity != nil {
		ranking = "DENSE_RANK()"
	}
	rank, ordinal := extraNames[0], extraNames[1]
	st := &statement{
		columns: t.columns(&q.Load), load: &q.Load, join: end.join, where: where,
		extras:  []string{ranking + " OVER (PARTITION BY " + dialect.Ordinal + " ORDER BY " + l.Order.By() + ")", dialect.Ordinal},
		layers:  []layer{{"*", new(dialect.SQL).Write(fmt.Sprintf("WHERE %s BETWEEN %d AND %d", rank, q.From+1, q.From+q.Size))}},
		orderBy: rank + "," + ordinal, offset: q.Offset, limit: q.Limit, bytes: q.Bytes,
	}
	for _, c := range t.Identity {
		st.extras = append(st.extras, c.Position)
	}
	batch, err := t.load(s, st)
	members = make([]Member, len(batch.Rows))
	for i, row := range batch.Rows {
		members[i] = Member{Row: row, Rank: int(whole(row.Position[0])), Key: int(whole(row.Position[1]))}
		members[i].Position = row.Position[2:]
	}
	return members, batch.Full, err
}

// whole reads a count, which a driver may give as text.
func whole(v driver.Value) int64 {
	if n, ok := v.(int64); ok {
		return n
	}
	if b, ok := v.([]byte); ok {
		v = string(b)
	}
	n, _ := strconv.ParseInt(fmt.Sprint(v), 10, 64)
	return n
}

// The names by which an owner's query reads a target's subquery.
const (
	rankName  = "agentkit_rank"
	meetsName = "agentkit_meets"
)

// subquery returns a statement of its own that gives the key of each related record's
// owner, and the further columns. So the target's scope names the target's table, even
// where that is also the owner's. It also returns the condition that joins it.
func (target *Target) subquery(s Session, alias string, w *Where, distinct bool, columns *dialect.SQL) (*subquery, string, error) {
	l := target.Link
	where, err := l.Target.where(s, w)
	if err == nil && target.takesFirst() {
		err = l.Target.sortable(s, w, l.Order)
	}
	if err != nil {
		return nil, "", err
	}
	end := l.reach(s, &where.asked)
	var selected, on dialect.SQL
	if distinct {
		selected.Write("DISTINCT ")
	}
	selected.Join(len(l.own), ",", func(i int) {
		selected.Write(end.refs[i], " AS ", dialect.KeyName(i))
		on.And().Write(dialect.Joins(end.columns[i], alias+"."+dialect.KeyName(i), l.own[i], l.own[i].Ref))
	}).Append(columns)
	if target.takesFirst() {
		selected.Write(",ROW_NUMBER() OVER (PARTITION BY ", strings.Join(end.refs, ","), " ORDER BY ", l.Order.By(), ") AS ", rankName)
		on.And().Write(alias, ".", rankName, " = 1")
	}
	return &subquery{session: s, model: l.Target.Schema, columns: &selected, join: end.join, where: where}, on.Text(), nil
}

// takesFirst reports whether only the first of several matches is the related record.
func (target *Target) takesFirst() bool { return !target.Link.many && !target.Link.unique }

// exists writes the term of a some or a none.
func (target *Target) exists(s Session, sql *dialect.SQL, none bool) error {
	const alias = "agentkit_related"
	w, columns, meets := target.Where, new(dialect.SQL), ""
	if target.takesFirst() && w.Filter != nil {
		if err := target.Link.Target.filterable(s, &w); err != nil {
			return err
		}
		// The filter must not choose which record comes first.
		if err := target.Link.Target.filter(s, columns.Write(",CASE WHEN "), w.Filter, nil); err != nil {
			return err
		}
		columns.Write(" THEN 1 ELSE 0 END AS ", meetsName)
		w.Filter, meets = nil, " AND "+alias+"."+meetsName+" = 1"
	}
	db, on, err := target.subquery(s, alias, &w, false, columns)
	if sql.Write("("); none {
		sql.Write("NOT ")
	}
	sql.Bind("EXISTS (SELECT 1 FROM ("+dialect.Var+") AS "+alias, db).Write(" WHERE ", on, meets, "))")
	return err
}

// BuildExists writes into a statement of the link's owner that a record has such a target.
func (target *Target) BuildExists(s Session, b clause.Builder) {
	sql := new(dialect.SQL)
	if err := target.exists(s, sql, false); err != nil {
		_ = b.AddError(err)
		return
	}
	sql.Build(b)
}
