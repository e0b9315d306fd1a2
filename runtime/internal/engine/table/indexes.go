package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// An Unindexed is a column that calls use and no index holds.
type Unindexed struct {
	Table, Column string
	// Use says what a call does with it, such as "sorts by it".
	Use string
	// Statements create an index. There are none if the column's type allows none.
	Statements []string
	// Derived is true if Column is the name of a field with sql= or json=.
	Derived bool
}

// Unindexed returns the columns that need an index. One counts wherever it stands
// in an index, since the columns before it may be the scope's. Each relation's
// table is looked for in its own session.
func (t *Table) Unindexed(s Session, targets []Session) ([]Unindexed, error) {
	indexes, err := t.Dialect.Indexes(s.DB(), t.Schema.Table, t.Quote)
	if err != nil {
		return nil, err
	}
	var list []Unindexed
	for i, c := range t.Columns {
		ordered := t.orders(c.Field)
		if !ordered && (!c.Field.Filterable || c.Field.Kind == resource.Bool) {
			continue
		}
		u := Unindexed{Table: t.Schema.Table, Column: c.Field.Name, Use: map[bool]string{true: "sorts by it", false: "filters by it"}[ordered], Derived: c.Derived()}
		f, key := t.fields[i], c.Indexed(ordered)
		if f != nil {
			u.Column = f.DBName
		}
		keys := t.withTies(c, key)
		switch {
		case key.SQL == "":
		case key.Expression && indexes.Compute(key.SQL, indexName(u.Table, keys)), !key.Expression && (f.PrimaryKey || indexes.Hold(f.DBName, key.Inverted)):
			continue
		default:
			u.Statements = t.createIndex(u.Table, keys, key.Inverted)
		}
		list = append(list, u)
	}
	links, err := t.unindexedLinks(s, targets)
	return append(list, links...), err
}

func (t *Table) orders(f *resource.Field) bool {
	return f.Sortable || slices.Contains(t.Spec.Order, f.Name) || slices.Contains(t.Spec.Order, "-"+f.Name)
}

// withTies follows a column's key with those that break its ties in a list.
func (t *Table) withTies(c *dialect.Column, key dialect.IndexKey) []string {
	keys := []string{key.SQL}
	for _, tie := range t.Identity {
		if next := tie.Indexed(true); tie != c && next.SQL != "" && !key.Inverted {
			keys = append(keys, next.SQL)
		}
	}
	return keys
}

func (t *Table) unindexedLinks(s Session, targets []Session) (list []Unindexed, err error) {
	check := func(s Session, table string, f *schema.Field, use string) {
		indexes, failed := t.Dialect.Indexes(s.DB(), table, t.Quote)
		if err = cmp.Or(err, failed); !indexes.Hold(f.DBName, false) {
			list = append(list, Unindexed{Table: table, Column: f.DBName, Use: use, Statements: t.createIndex(table, []string{t.Quote(f.DBName)}, false)})
		}
	}
	for i, r := range t.Relations {
		name := t.Spec.Includes[i].Name
		switch {
		case r.through != nil:
			check(targets[i], r.through.Table, r.toOwn[0], "includes "+name)
			if offer.Lists(t.Spec) {
				check(targets[i], r.through.Table, r.toRelated[0], "filters through "+name)
			}
		case !r.Related[0].PrimaryKey:
			check(targets[i], r.targetTable, r.Related[0], "includes "+name)
		case offer.Lists(t.Spec) && !r.Own[0].PrimaryKey:
			check(s, t.Schema.Table, r.Own[0], "filters through "+name)
		}
	}
	return list, err
}

func indexName(table string, keys []string) string { return dialect.IndexName(table, "idx", keys) }

func (t *Table) createIndex(table string, keys []string, inverted bool) []string {
	method := ""
	if inverted {
		method = "USING gin "
	}
	return []string{fmt.Sprintf("CREATE INDEX %s ON %s %s(%s)", t.Quote(indexName(table, keys)), t.Quote(table), method, strings.Join(keys, ", "))}
}
