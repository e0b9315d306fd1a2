package dialect

import (
	"context"
	"strconv"

	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A list is an array of the database's own, or one in a JSON document.
type list struct {
	// array is the list, or NULL where the column holds none.
	array string
	// rows is a FROM item with a row for each element, and element reads it.
	rows    string
	element *Column
	// indexed is what an inverted index of the list holds, if one can serve it. Then
	// overlaps writes the condition, which that index serves, that it has any of the values.
	indexed  string
	overlaps func(s *SQL, c *Column, values []value.Value)
}

const (
	items = "agentkit_items"
	item  = "agentkit_item"
)

// List returns the column of a list field, whose elements are in c.
func (c *Column) List(f *resource.Field) *Column {
	element := &resource.Field{Name: f.Name, Kind: f.Kind, As: f.As, Values: f.Values, Nullable: true}
	column := *c
	column.Field, column.list, column.Misfit = f, c.dialect.list(c, keys(f), element), Misfit{}
	return &column
}

// IsArray reports whether the column is an array of the database's own.
func (c *Column) IsArray() bool { return c.family == arrays }

// has writes the condition that the list holds any of the values. It reads the list once.
func (c *Column) has(ctx context.Context, s *SQL, values []value.Value) error {
	if c.list.overlaps != nil {
		c.list.overlaps(s.Write("("), c, values)
		s.Write(")")
		return nil
	}
	// The rows are counted, since MySQL misplans EXISTS over a JSON_TABLE.
	err := c.list.element.Filter(ctx, s.Write("((SELECT count(*) FROM ", c.list.rows, " WHERE "), offer.In, values)
	s.Write(")>0)")
	return err
}

// Elements returns a join that repeats a record for each of its list's different
// elements, and the expression that groups by them. A record with none has one row,
// in which that is NULL. If only is not nil, it has the elements that make groups.
//
// Without lateral subqueries the elements are joined by the records' key. Then owners must
// return a query for some columns of the records that count, so that no others are expanded.
func (c *Column) Elements(
	ctx context.Context, only []value.Value, key []*Column, owners func(columns *SQL) clause.Expression,
) (join *SQL, group string, err error) {
	const joined = "agentkit_element"
	element := c.list.element.Group()
	distinct := "(SELECT DISTINCT " + element + " AS " + joined
	rest := new(SQL).Write(c.list.rows, " WHERE ", element, " IS NOT NULL")
	if only != nil {
		err = c.list.element.Filter(ctx, rest.Write(" AND "), offer.In, only)
	}
	rest.Write(") AS agentkit_elements ON ")
	if c.dialect.Traits().Lateral {
		return new(SQL).Write("LEFT JOIN LATERAL ", distinct, " FROM ").Append(rest).Write("true"), joined, err
	}
	var on SQL
	join, columns := new(SQL).Write("LEFT JOIN ", distinct), new(SQL).Write(c.Ref)
	for i, k := range key {
		name := "agentkit_owner" + strconv.Itoa(i)
		columns.Write(",", k.Ref, " AS ", name)
		join.Write(",", name)
		on.And().Write(name, c.dialect.Traits().sameAs, k.Ref)
	}
	return join.Bind(" FROM ("+Var+") AS "+Table+",", owners(columns)).Append(rest).Append(&on), joined, err
}

// Element returns the column whose [Column.Decode] reads an element of the list.
func (c *Column) Element() *Column { return c.list.element }
