package write

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// compare makes sure that the permit has judged what was stored. A hook may have turned
// the call's value into another, the database may have respelled text, and the table may
// have filled in a default. The write then stands only if the permit would have decided
// alike, had it seen those values.
func (m *mutation) compare(now table.Record, approved bool) error {
	altered, names, err := m.altered(now)
	if err != nil || altered == nil && m.unseenDefaults() == nil {
		return err
	}
	again := *m
	again.given = nil
	if err := again.check(slices.Concat(m.edits, altered)); err != nil {
		return err
	}
	if (!again.needsApproval || approved) && slices.Equal(again.given, m.given) {
		return nil
	} else if altered == nil {
		return fmt.Errorf("the permit decides differently on the defaults that the table %s gives to %s; "+
			"put each in its field's tag as a plain value, as in gorm:\"default:true\", "+
			"so that the permit sees it first",
			m.schema().Table, strings.Join(m.unseenDefaults(), ", "))
	}
	const respelled = "%s would be stored as another value, on which the application decides differently%s, " +
		"so give the value exactly as it is stored"
	return invalid(respelled, m.name(names, ", "), unchanged)
}

// unseenDefaults names the fields whose defaults the permit has not seen. Those of children
// count, since it may have set one to its zero.
func (m *mutation) unseenDefaults() (names []string) {
	for _, f := range m.defaulted {
		names = append(names, f.Name)
	}
	for _, child := range m.offspring {
		names = append(names, child.unseenDefaults()...)
	}
	return names
}

// altered returns the edits that were not stored as they were checked, with their new values
// and their names. It fails if the database changed more than the spelling of the caller's value.
func (m *mutation) altered(now table.Record) (altered []edit, names []string, err error) {
	t, bare := m.table(), now
	for _, e := range m.edits {
		if m.alike(e.index, m.checked, now) {
			continue
		}
		if bare == now && m.access.Masks() {
			if bare, err = m.bare(); err != nil || bare == nil {
				return nil, nil, cmp.Or(err, errLost)
			}
		}
		f, read := e.field, t.Read[e.index]
		// The permit may have replaced the caller's value, and GORM reads a counter back into saved.
		asked := bytes.Equal(printed(f, e.value), printed(f, read(m.checked)))
		counted := t.Stored(e.index).HasDefaultValue && t.Columns[e.index].Rules.Counter
		switch {
		case m.alike(e.index, m.checked, bare): // it only seems to differ, since it is masked
			continue
		case !counted && !m.alike(e.index, m.checked, m.saved):
			e.value = read(now) // a hook has converted it
		case !asked, respells(read(m.checked), read(bare)):
			e.value = read(bare)
		default:
			const inexact = "%s.%s cannot be stored exactly, since the database would round or replace it%s"
			return nil, nil, invalid(inexact, m.at, f.Name, unchanged)
		}
		altered, names = append(altered, e), append(names, f.Name)
	}
	return altered, names, nil
}

// alike reports whether a field of a record that was read back holds what was written.
func (m *mutation) alike(field int, written, read table.Record) bool {
	t := m.table()
	a, b := t.Value(field, table.Row{Record: written}), t.Value(field, table.Row{Record: read})
	f := &t.Spec.Fields[field]
	switch {
	case bytes.Equal(printed(f, a), printed(f, b)):
		return true
	case a.Form() == value.Float && b.Form() == value.Float: // a float32's digits, which a driver has widened
		single := float64(float32(b.Float()))
		return single == b.Float() && strconv.FormatFloat(single, 'g', -1, 32) == strconv.FormatFloat(a.Float(), 'g', -1, 64)
	}
	// A char(n) is padded.
	return a.Form() == value.Text && b.Form() == value.Text && a.Text() == strings.TrimRight(b.Text(), " ")
}

// respells reports whether one text may stand for another. A column's type or a trigger
// may change case or spacing, as in JSON, but a number must keep its value.
func respells(given, stored value.Value) bool {
	if given.Form() != value.Text || stored.Form() != value.Text {
		return false
	}
	const longest = 1000 // or an exponent could be costly
	a, errA := decimal.NewFromString(given.Text())
	b, errB := decimal.NewFromString(stored.Text())
	if errA != nil || errB != nil {
		return true
	}
	return max(a.Exponent(), -a.Exponent(), b.Exponent(), -b.Exponent()) < longest && a.Equal(b)
}
