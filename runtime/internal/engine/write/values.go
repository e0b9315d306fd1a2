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
	index int
	// value is as the Go field holds it.
	value value.Value
	// clears is true if the value is null, or stands for null.
	clears bool
	// relative is the text of a time such as now-2h, whose value differs at each repeat of the call.
	relative string
}

// values are a request's set, clear and inputs, each known to fit.
type values struct {
	edits, inputs []edit
	notes         []string
	problems      []string
}

func (v *values) fail(format string, args ...any) {
	if len(v.problems) < mostProblems {
		v.problems = append(v.problems, fmt.Sprintf(format, args...))
	}
}

// size is about how many bytes the edits put in a record.
func (v *values) size() (bytes int) {
	for _, e := range v.edits {
		bytes += len(e.value.Text())
	}
	return bytes
}

// readValues reports every bad field at once.
func (t *Tool) readValues(r *request, columns *table.Table) (*values, error) {
	v := &values{}
	set, err := jsonx.Members(r.args["set"])
	if err != nil && !jsonx.Absent(r.args["set"]) {
		return nil, invalid("set must be an object that names each field once, with some of: %s", strings.Join(t.settable, ", "))
	}
	t.readSet(v, set, columns)
	t.readClear(v, r.args["clear"], columns)
	t.readInputs(v, r.args)
	t.checkExpect(v, r.args["expect"])
	if v.problems != nil {
		return nil, core.ArgumentError(strings.Join(v.problems, ". "))
	}
	if t.Ability == resource.Update && len(v.edits) == 0 && r.links == nil {
		problem := "nothing to change; give set with some of: " + strings.Join(t.settable, ", ")
		if t.settable == nil {
			problem = "nothing to change; give link or unlink"
		}
		return nil, core.ArgumentError(strings.Join(append([]string{problem}, v.notes...), ". "))
	}
	slices.SortFunc(v.edits, func(a, b edit) int { return a.index - b.index })
	return v, nil
}

// checkExpect refuses a null that was likely meant as "is still null". A filter takes it
// for no condition, so the write would go ahead unguarded.
func (t *Tool) checkExpect(v *values, raw json.RawMessage) {
	expect, _ := jsonx.Object(raw)
	for _, name := range offer.FieldNames(t.spec, func(f *resource.Field) bool { return offer.Expectable(t.spec, f) }) {
		if expect[name] == nil || !t.spec.Field(name).Nullable {
			continue
		}
		operands, _ := jsonx.Object(expect[name])
		if jsonx.Null(expect[name]) || slices.ContainsFunc(slices.Collect(maps.Values(operands)), jsonx.Null) {
			v.fail(`expect.%s: null is no condition; write {"is_null": true} or {"is_null": false}, or leave the field out`, name)
		}
	}
	if expect["or"] != nil {
		for _, branch := range jsonx.List(expect["or"]) {
			t.checkExpect(v, branch)
		}
	}
}

func (t *Tool) readSet(v *values, set map[string]json.RawMessage, columns *table.Table) {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if !slices.Contains(t.settable, name) {
			v.fail("set: %s", arguments.Unknown("writable field", name, t.settable))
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
				v.fail("set.%s must be %s", name, err)
			}
			v.edits = append(v.edits, e)
		case t.Ability == resource.Create && t.spec.Fields[i].Required:
			v.fail("set.%s is required", name)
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
	f, stored := &columns.Spec.Fields[i], storedField(columns.Model, i)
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
	if err == nil {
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
func (e edit) meaning(f *resource.Field) string {
	return cmp.Or(e.relative, string(printed(f, e.value)))
}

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
		return v, errDate
	default:
		return value.OfTime(at), nil
	}
}

var errDate = errors.New(`a date, such as "2026-12-01"`)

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

func (t *Tool) readClear(v *values, raw json.RawMessage, columns *table.Table) {
	if jsonx.Absent(raw) {
		return
	}
	var cleared []string
	for _, item := range jsonx.List(raw) {
		name, _ := jsonx.String(item)
		if slices.Contains(cleared, name) {
			continue
		} else if !slices.Contains(t.clearable, name) {
			v.fail("clear: %s", arguments.Unknown("field that can be null", name, t.clearable))
			continue
		}
		cleared = append(cleared, name)
		i := columns.Index(name)
		f, none := &t.spec.Fields[i], value.Value{}
		switch holdsNull := value.Nullable(storedField(columns.Model, i).FieldType) && columns.Columns[i].MayBeNull; {
		case slices.ContainsFunc(v.edits, func(e edit) bool { return e.index == i }):
			v.fail("%s is in both set and clear", name)
		case holdsNull:
		case len(f.Null) > 0:
			none = sentinel(f, f.Null[0])
		default:
			v.fail("clear: %s cannot be null", name)
		}
		v.edits = append(v.edits, edit{index: i, value: none, clears: true})
	}
}

func (t *Tool) readInputs(v *values, args map[string]json.RawMessage) {
	if t.action == nil {
		return
	}
	blank := reflect.New(t.Policy.Input)
	for i := range t.action.Inputs {
		f := &t.action.Inputs[i]
		if !jsonx.Null(args[f.Name]) {
			e, err := read(f, args[f.Name], fieldAt(blank, f.Path).Type())
			if e.index = i; err != nil {
				v.fail("%s must be %s", f.Name, err)
			}
			v.inputs = append(v.inputs, e)
		} else if !f.Nullable {
			v.fail("%s is required", f.Name)
		}
	}
}

// fill puts the edits in the fields of a struct that record points to.
func fill(record reflect.Value, fields []resource.Field, edits []edit) {
	for _, e := range edits {
		// Each value was placed once before, when it was read.
		_ = value.Set(fieldAt(record, fields[e.index].Path), fields[e.index].Kind, e.value)
	}
}
