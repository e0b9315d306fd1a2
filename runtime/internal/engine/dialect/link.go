package dialect

import (
	"database/sql/driver"
	"strconv"
	"time"

	"github.com/agentkit/agentkit/resource"
)

// Joins returns the condition under which two linked columns hold the same key. Each
// is read from its expression. The database compares them as it would in a join.
func Joins(a *Column, left string, b *Column, right string) string {
	switch d := a.dialect; {
	case !d.Traits().Strict, a.textual() == b.textual():
	case a.textual():
		right = d.convert(right, resource.String)
	default:
		left = d.convert(left, resource.String)
	}
	return left + " = " + right
}

// KeyName names a column of a link in a derived table.
func KeyName(i int) string { return "agentkit_key" + strconv.Itoa(i) }

// Ordinal names the column of [Keys] that numbers its rows from 0.
const Ordinal = "agentkit_ordinal"

// KeyColumn returns the column in whose type a key of own is bound, to be joined to
// related. That is own, as in a join of the two tables, unless own is in another
// database or a number would hide the index of a text column.
func KeyColumn(own, related *Column, sameDatabase bool) *Column {
	if !sameDatabase || related.textual() && !own.textual() {
		return related
	}
	return own
}

// Keys writes a query that gives the keys as rows, in the types of the columns.
func Keys(s *SQL, columns []*Column, keys [][]driver.Value) {
	names := []string{Ordinal}
	for j := range columns {
		names = append(names, KeyName(j))
	}
	columns[0].dialect.rows(s, names, len(keys), func(i, j int) {
		if j == 0 {
			s.Write(strconv.Itoa(i))
			return
		}
		c := columns[j-1]
		c.write(s, c.dialect.key(c, keys[i][j-1]))
	})
}

// A StoredKey is a link's key as [Column.StoredKey] gave it.
type StoredKey struct{ Value driver.Value }

// StoredKey returns what to select so as to bind the column's value again unchanged.
// A Go field may round it, respell it, or read NULL as zero.
func (c *Column) StoredKey() string {
	if c.family == integers {
		return c.Ref
	}
	return c.dialect.storedKey(c)
}

// Is writes the condition that the column holds a key: a [StoredKey], or a value as an
// INSERT bound it.
func (c *Column) Is(s *SQL, key driver.Value) {
	switch key.(type) {
	case nil:
		s.Write(c.Ref, " IS NULL")
	case StoredKey:
		c.write(s.Write(c.Ref, " = "), c.dialect.key(c, key))
	default:
		s.Write(c.Ref, " = ").Bind(Var, key)
	}
}

// Copy returns what to select for a copy of the column's value. Two copies are equal if the
// same is stored.
func (c *Column) Copy() string { return c.dialect.copyOf(c) }

// PutBack returns the expression that stores a copy again.
func (c *Column) PutBack(copied driver.Value) *SQL {
	s := new(SQL)
	if copied == nil {
		return s.Write("NULL")
	}
	c.write(s, c.dialect.putBack(c, copied))
	return s
}

// keyValue returns a key in a form that every driver sends unchanged.
func (c *Column) keyValue(key driver.Value) driver.Value {
	switch v := key.(type) {
	case StoredKey:
		return v.Value
	case uint64:
		return strconv.FormatUint(v, 10)
	case int64:
		if c.textual() {
			return strconv.FormatInt(v, 10)
		}
	case time.Time:
		if c.Wall != nil {
			return v.In(c.Zone).Format(wallLayout)
		}
	}
	return key
}

// Among writes a bracketed term that holds for the records at these positions of
// the column.
func (c *Column) Among(s *SQL, positions []driver.Value) {
	if s.Write("("); len(positions) == 0 {
		s.Write(never)
	} else {
		oneOf(s, c.sought, len(positions), func(i int) { c.bindPosition(s, positions[i]) })
	}
	s.Write(")")
}
