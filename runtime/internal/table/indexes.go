package table

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/dialect"
)

// An Unindexed is a column that calls use and no index holds.
type Unindexed struct {
	Table, Column string
	// Use says what a call does with it, such as "sorts by it".
	Use string
	// Statements create an index. There are none if the column's type allows none.
	Statements []string
}

// Unindexed returns the columns that need an index. One counts wherever it stands
// in an index, since the columns before it may be the scope's.
func (t *Table) Unindexed(s Session) ([]Unindexed, error) {
	indexes, err := s.DB().Migrator().GetIndexes(t.Schema.Table)
	if err != nil {
		return nil, err
	}
	var list []Unindexed
	for i, c := range t.Columns {
		f, use := t.fields[i], t.use(c.Field)
		key, expression := c.Indexed()
		name := dialect.IndexName(t.Schema.Table, "idx", []string{f.DBName})
		if use == "" || !expression && (f.PrimaryKey || held(indexes, f)) || expression && s.DB().Migrator().HasIndex(t.Schema.Table, name) {
			continue
		}
		u := Unindexed{Table: t.Schema.Table, Column: f.DBName, Use: use}
		if keys := []string{key}; key != "" {
			for _, tie := range t.Identity {
				if key, _ := tie.Indexed(); tie != c && key != "" {
					keys = append(keys, key)
				}
			}
			u.Statements = []string{t.createIndex(name, t.Schema.Table, keys...)}
		}
		list = append(list, u)
	}
	links, err := t.unindexedLinks(s)
	return append(list, links...), err
}

func (t *Table) use(f *resource.Field) string {
	switch {
	case f.Sortable, slices.Contains(t.Spec.Order, f.Name), slices.Contains(t.Spec.Order, "-"+f.Name):
		return "sorts by it"
	case f.Filterable && f.Kind != resource.Bool:
		return "filters by it"
	}
	return ""
}

func (t *Table) unindexedLinks(s Session) (list []Unindexed, err error) {
	for i, r := range t.Relations {
		f, table := r.Related[0], r.targetTable
		if r.through != nil || f.PrimaryKey {
			continue
		}
		indexes, err := s.DB().Migrator().GetIndexes(table)
		if err != nil {
			return nil, err
		}
		if name := dialect.IndexName(table, "idx", []string{f.DBName}); !held(indexes, f) {
			list = append(list, Unindexed{Table: table, Column: f.DBName, Use: "includes " + t.Spec.Includes[i].Name,
				Statements: []string{t.createIndex(name, table, t.Quote(f.DBName))}})
		}
	}
	return list, nil
}

func held(indexes []gorm.Index, f *schema.Field) bool {
	return f.Unique || slices.ContainsFunc(indexes, func(index gorm.Index) bool { return slices.Contains(index.Columns(), f.DBName) })
}

func (t *Table) createIndex(name, table string, keys ...string) string {
	return fmt.Sprintf("CREATE INDEX %s ON %s (%s)", t.Quote(name), t.Quote(table), strings.Join(keys, ", "))
}
