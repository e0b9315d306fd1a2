package result

import "slices"

// An Overlap counts the rows that two results share, and those that only the
// first or the second has. Undecided rows may be on the other's next page.
type Overlap struct{ Both, First, Second, Undecided int }

// Compare marks the rows and columns that only one of two results has. Rows are
// matched by the key if both have it, and otherwise by every field that both
// have. It returns nil unless both are tables.
func Compare(first, second *View, key []string) *Overlap {
	a, b := first.Table, second.Table
	if a == nil || b == nil {
		return nil
	}
	if len(key) == 0 || slices.ContainsFunc(key, func(name string) bool { return !a.has(name) || !b.has(name) }) {
		key = nil
		for _, column := range a.Columns {
			if b.has(column.Name) {
				key = append(key, column.Name)
			}
		}
	}
	o := new(Overlap)
	o.Both, o.First = a.markAgainst(b, key)
	_, o.Second = b.markAgainst(a, key)
	o.Undecided = len(a.Rows) + len(b.Rows) - 2*o.Both - o.First - o.Second
	return o
}

func (t *Table) markAgainst(other *Table, key []string) (shared, alone int) {
	theirs := map[string]int{}
	for _, row := range other.Rows {
		theirs[row.identity(key)]++
	}
	// Both results are in one order, so the other has got at least as far as the last
	// row that they share.
	reached := 0
	for i, row := range t.Rows {
		if id := row.identity(key); len(key) > 0 && theirs[id] > 0 {
			theirs[id]--
			shared, reached = shared+1, i+1
		} else {
			t.Rows[i].Alone = true
		}
	}
	alone = len(t.Rows) - shared
	if slices.Contains(other.Facts, Fact{"truncated", "true"}) {
		for i := reached; i < len(t.Rows); i++ {
			t.Rows[i].Alone = false
			alone--
		}
	}
	for i, column := range t.Columns {
		t.Columns[i].Alone = len(other.Rows) > 0 && !other.has(column.Name)
	}
	return shared, alone
}

func (r Row) identity(key []string) string {
	var id []byte
	for _, name := range key {
		id = append(append(id, r.members.Get(name)...), 0)
	}
	return string(id)
}
