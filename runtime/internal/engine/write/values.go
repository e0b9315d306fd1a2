package write

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// mostProblems bounds the bad fields that one error names.
const mostProblems = 50

// An edit is a value that the caller gave for an exposed field, or for an input.
type edit struct {
	field *resource.Field
	// index is that of an exposed field.
	index int
	// value is as the Go field holds it.
	value value.Value
	// clears is true if the value is null, or stands for null.
	clears bool
	// relative is the text of a time such as now-2h, whose value differs at each repeat of the call.
	relative string
}

// A reader gives an operation the request's set, clear and inputs.
type reader struct {
	*operation
	problems []string
}

func (v *reader) fail(format string, args ...any) {
	if len(v.problems) < mostProblems {
		v.problems = append(v.problems, fmt.Sprintf(format, args...))
	}
}

// size is about how many bytes the edits put in a record.
func (op *operation) size() (bytes int) {
	for _, e := range op.edits {
		bytes += len(e.value.Text())
	}
	return bytes
}

// readValues reports every bad field at once.
func (op *operation) readValues(set json.RawMessage, r *request) error {
	t, v := op.tool, &reader{operation: op}
	members, err := jsonx.Members(set)
	if err != nil && !jsonx.Absent(set) {
		const malformed = "%s must be an object that names each field once, with some of: %s"
		return invalid(malformed, op.at, strings.Join(t.settable, ", "))
	}
	v.readSet(members)
	v.readClear(r.args["clear"])
	v.readInputs(r.args)
	v.checkExpect(r.args["expect"])
	if v.problems != nil {
		return core.ArgumentError(strings.Join(v.problems, ". "))
	}
	if t.Ability == resource.Update && len(op.edits) == 0 && r.links == nil {
		problem := "nothing to change; give set with some of: " + strings.Join(t.settable, ", ")
		if t.settable == nil {
			problem = "nothing to change; give link or unlink"
		}
		return core.ArgumentError(strings.Join(append([]string{problem}, op.notes...), ". "))
	}
	slices.SortFunc(op.edits, func(a, b edit) int { return a.index - b.index })
	return nil
}

// checkExpect refuses a null that was likely meant as "is still null". A filter takes it
// for no condition, so the write would go ahead unguarded.
func (v *reader) checkExpect(raw json.RawMessage) {
	expect, _ := jsonx.Object(raw)
	for _, f := range v.tool.expectable.Fields {
		name := f.Name
		if !f.Filterable || !f.Nullable || expect[name] == nil {
			continue
		}
		operands, _ := jsonx.Object(expect[name])
		if jsonx.Null(expect[name]) || slices.ContainsFunc(slices.Collect(maps.Values(operands)), jsonx.Null) {
			v.fail(`expect.%s: null is no condition; write {"is_null": true} or {"is_null": false}, or leave the field out`, name)
		}
	}
	if expect["or"] != nil {
		for _, branch := range jsonx.List(expect["or"]) {
			v.checkExpect(branch)
		}
	}
}

func (v *reader) readSet(set map[string]json.RawMessage) {
	t, columns := v.tool, v.table()
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if !slices.Contains(t.settable, name) && !slices.Contains(t.children, t.relation(name)) {
			v.fail("%s: %s", v.at, arguments.Unknown("writable field", name, t.settable))
		}
	}
	var nulls []string
	for _, name := range t.settable {
		i := columns.Index(name)
		raw, given := set[name]
		switch {
		case !jsonx.Null(raw):
			e, err := readColumn(columns, i, raw)
			if err != nil {
				v.fail("%s.%s must be %s", v.at, name, err)
			}
			v.edits = append(v.edits, e)
		case t.Ability == resource.Create && t.spec.Fields[i].Required:
			v.fail("%s.%s is required", v.at, name)
		case given:
			nulls = append(nulls, name)
		}
	}
	if nulls != nil {
		note := "A null in set leaves its field alone: " + strings.Join(nulls, ", ") + "."
		if slices.ContainsFunc(nulls, func(name string) bool { return slices.Contains(t.clearable, name) }) {
			note += " To make one null, name it in clear."
		}
		v.notes = append(v.notes, note)
	}
}

func readColumn(columns *table.Table, i int, raw json.RawMessage) (edit, error) {
	f, stored := &columns.Spec.Fields[i], columns.Stored(i)
	e, err := read(f, raw, stored.FieldType)
	switch e.index = i; {
	case err != nil:
	case columns.Columns[i].Rules.Generated:
		err = errors.New("left out, since the database works it out")
	case f.Required && e.value.Form() == value.Text && strings.TrimSpace(e.value.Text()) == "":
		err = errors.New("text that is not empty")
	case slices.ContainsFunc(f.Null, func(none string) bool { return value.Compare(sentinel(f, none), e.value) == 0 }):
		err = errors.New("another value, since that one stands for null")
	default:
		e.value, err = columns.Columns[i].Fit(e.value, stored.Size)
	}
	return e, err
}

// read returns a value of f that a Go field of the type can hold. Its error says what
// was expected, as a noun phrase.
func read(f *resource.Field, raw json.RawMessage, into reflect.Type) (e edit, err error) {
	if e.value, err = value.Parse(f, raw, time.UTC); err != nil && f.IsTime() {
		e, err = readRelative(f, raw, err)
	}
	if e.field = f; err == nil {
		e.value, err = settle(f, e.value)
	}
	if err == nil {
		err = value.Set(reflect.New(into).Elem(), f.Kind, e.value)
	}
	return e, err
}

// readRelative takes the times of a filter that name one instant or one day. It refuses
// the unit m, which is as often meant for months as for minutes.
func readRelative(f *resource.Field, raw json.RawMessage, absolute error) (edit, error) {
	text, _ := jsonx.Text(raw)
	text = strings.TrimSpace(text)
	v, ok := value.ParseRelative(f, text, time.Now().UTC().Truncate(time.Second))
	if !ok || v.Until().Sub(v.Time()) > 24*time.Hour || strings.HasSuffix(text, "m") {
		return edit{}, fmt.Errorf("%w, or else now, now-7d or now+12h (min, h, d, w, mo, y), today or tomorrow", absolute)
	}
	return edit{value: v, relative: text}, nil
}

// meaning is equal for two calls that ask for the same.
func (e edit) meaning() string { return cmp.Or(e.relative, string(printed(e.field, e.value))) }

// settle refuses what a filter may name but no write may store, and turns a time into
// the number that a unix field holds.
func settle(f *resource.Field, v value.Value) (value.Value, error) {
	switch {
	case len(f.Values) > 0 && !slices.ContainsFunc(f.Values, func(c resource.Choice) bool { return c.Stored == v.String() }):
		labels := make([]string, len(f.Values))
		for i, c := range f.Values {
			labels[i] = offer.Label(c)
		}
		return v, errors.New("one of: " + strings.Join(labels, ", "))
	case v.Form() == value.Float && !v.Finite():
		return v, errors.New("a finite number")
	case v.Form() != value.Time:
		return v, nil
	}
	switch at := v.Time().UTC(); {
	case at.Year() < 1 || at.Year() > 9999, f.As == resource.AsUnixNano && !time.Unix(0, at.UnixNano()).Equal(at):
		return v, errors.New("a time nearer to the present")
	case f.As == resource.AsUnix:
		return value.OfInt(at.Unix()), nil
	case f.As == resource.AsUnixMilli:
		return value.OfInt(at.UnixMilli()), nil
	case f.As == resource.AsUnixNano:
		return value.OfInt(at.UnixNano()), nil
	case f.As == resource.AsDate && !at.Equal(at.Truncate(24*time.Hour)):
		return v, errors.New(`a date, such as "2026-12-01"`)
	default:
		return value.OfTime(at), nil
	}
}

// sentinel returns one of a field's null= values as the Go field holds it.
func sentinel(f *resource.Field, stored string) value.Value {
	v, _ := value.Parse(&resource.Field{Kind: f.Kind}, jsonx.AppendString(nil, stored), time.UTC)
	if f.Kind == resource.Duration {
		v, _ = value.Parse(&resource.Field{Kind: resource.Int}, json.RawMessage(stored), time.UTC)
	}
	if v.Form() == value.Time {
		return value.OfTime(v.Time().UTC())
	}
	return v
}

func (v *reader) readClear(raw json.RawMessage) {
	if jsonx.Absent(raw) {
		return
	}
	t, columns := v.tool, v.table()
	for _, item := range jsonx.List(raw) {
		name, _ := jsonx.String(item)
		if !slices.Contains(t.clearable, name) {
			v.fail("clear: %s", arguments.Unknown("field that can be null", name, t.clearable))
			continue
		}
		i := columns.Index(name)
		f, none := &t.spec.Fields[i], value.Value{}
		switch earlier := v.edit(i); {
		case earlier != nil && earlier.clears:
			continue
		case earlier != nil:
			v.fail("%s is in both set and clear", name)
		case v.holdsNull(columns.Stored(i)):
		case len(f.Null) > 0:
			none = sentinel(f, f.Null[0])
		default:
			v.fail("clear: %s cannot be null", name)
		}
		v.edits = append(v.edits, edit{field: f, index: i, value: none, clears: true})
	}
}

func (v *reader) readInputs(args map[string]json.RawMessage) {
	if v.tool.action == nil {
		return
	}
	blank := reflect.New(v.tool.Policy.Input)
	for i := range v.tool.action.Inputs {
		f := &v.tool.action.Inputs[i]
		if !jsonx.Null(args[f.Name]) {
			e, err := read(f, args[f.Name], fieldAt(blank, f.Path).Type())
			if err != nil {
				v.fail("%s must be %s", f.Name, err)
			}
			v.inputs = append(v.inputs, e)
		} else if !f.Nullable {
			v.fail("%s is required", f.Name)
		}
	}
}

// fill puts the edits in the fields of a struct that record points to.
func fill(record reflect.Value, edits []edit) {
	for _, e := range edits {
		// Each value was placed once before, when it was read.
		_ = value.Set(fieldAt(record, e.field.Path), e.field.Kind, e.value)
	}
}
