package dialect

import (
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// A Key is one column of an [Order].
type Key struct {
	*Column
	Descending bool
}

// An Order is a list's order, with nulls last in either direction.
type Order []Key

// Constant returns a column in which all records tie.
func (d Dialect) Constant() *Column { return d.whole("(0+0)", Connection{}) }

// whole returns the column of an integer expression that is no field's.
func (d Dialect) whole(expr string, c Connection) *Column {
	stored := Stored{Type: d.typeOf(resource.Int), Connection: c}
	return d.complete(&Column{Stored: stored, Field: &resource.Field{Kind: resource.Int}, Ref: expr})
}

// By returns the ORDER BY list for the whole order.
func (o Order) By() string { return o.by(0) }

// Stable is [Order.By] for records without a key, which are paged by offset. Records that
// tie are ordered by how they print, in the order's text and in the lists.
//
// Some databases move even the remaining ties about as the limit changes. There the loaded
// columns settle them, and so a hidden one decides only among records that look alike.
func (o Order) Stable(lists, loaded []*Column) string {
	var printed []string
	for _, k := range o {
		if k.Field.Kind == resource.String {
			printed = append(printed, k.Group())
		}
	}
	for _, c := range lists {
		printed = append(printed, c.list.array)
	}
	by, d := o.By(), o[0].dialect
	if printed != nil {
		by += "," + d.digest(printed)
	}
	if d.product(o[0].Version).movesTies {
		by += "," + d.Digest(loaded)
	}
	return by
}

// Digest returns expressions that tell apart rows which differ in the columns. None is NULL.
func (d Dialect) Digest(columns []*Column) string {
	refs := make([]string, len(columns))
	for i, c := range columns {
		refs[i] = c.Ref
	}
	return d.digest(refs)
}

// by leaves NULLs unplaced in the first skip keys.
func (o Order) by(skip int) string {
	if len(o) == 1 && !o[0].Descending && (skip > 0 || !o[0].MayBeNull) {
		return o[0].Order
	}
	terms := make([]string, len(o))
	for i, k := range o {
		terms[i] = k.dialect.OrderTerm(k.Order, k.Descending, k.MayBeNull && i >= skip)
	}
	return strings.Join(terms, ",")
}

// after leads with a range on the first key, the only form that every
// database answers from an index.
func (o Order) after(s *SQL, position []driver.Value, withNulls bool) {
	if len(o) == 0 {
		s.Write(never)
		return
	}
	k, beyond := o[0], " >"
	if k.Descending {
		beyond = " <"
	}
	s.Write("(")
	switch {
	case position[0] == nil:
		o[1:].after(s.Write(k.Order, " IS NULL AND "), position[1:], true)
		withNulls = false
	case len(o) == 1:
		k.approach(s, position[0])
		k.seek(s, beyond+" ", position[0])
	case o.comparesAsRow():
		s.Write("(").Join(len(o), ",", func(i int) { s.Write(o[i].sought) })
		s.Write(")", beyond, " (").Join(len(o), ",", func(i int) { o[i].bindPosition(s, position[i]) }).Write(")")
	default:
		k.approach(s, position[0])
		k.seek(s, beyond+"= ", position[0])
		k.seek(s.Write(" AND ("), beyond+" ", position[0])
		o[1:].after(s.Write(" OR "), position[1:], true)
		s.Write(")")
	}
	if withNulls && k.MayBeNull {
		s.Write(" OR ", k.Order, " IS NULL")
	}
	s.Write(")")
}

// comparesAsRow reports whether a row comparison says the same, and lets the database
// seek straight to it, even among a million ties.
func (o Order) comparesAsRow() bool {
	return o[0].dialect.Traits().seeksRows && !slices.ContainsFunc(o[1:], func(k Key) bool {
		return k.MayBeNull || k.Descending != o[0].Descending
	})
}

// At adds the terms that find the record at a position by some of the order's
// columns, or by all if those are nil.
func (o Order) At(s *SQL, columns []*Column, position []driver.Value) {
	for i, k := range o {
		switch {
		case columns != nil && !slices.Contains(columns, k.Column):
		case position[i] == nil:
			s.And().Write(k.Order, " IS NULL")
		default:
			k.seek(s.And(), " = ", position[i])
		}
	}
}

// seek writes a comparison with a position.
func (c *Column) seek(s *SQL, symbol string, position driver.Value) {
	left, b := c.dialect.position(c, position)
	c.write(s.Write(left, symbol), b)
}

func (c *Column) bindPosition(s *SQL, position driver.Value) {
	_, b := c.dialect.position(c, position)
	c.write(s, b)
}

// approach writes the key's [Column.near], if it has one.
func (k Key) approach(s *SQL, position driver.Value) {
	if k.near != nil && k.sentinels == nil {
		k.near(s, k, position)
	}
}
