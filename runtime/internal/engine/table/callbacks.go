package table

import (
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
)

// GORM has no way to list its callbacks, so this file reads them by reflection. It does
// so for each call, because a plugin may be registered after the tools were built.

// queryCallback is the name of the callback that sends a query.
const queryCallback = "gorm:query"

// unknownCallback stands for the callbacks of a GORM whose lists cannot be read.
const unknownCallback = "(unknown)"

// observers are the callbacks of well-known plugins that only trace or measure: GORM's
// and Uptrace's for OpenTelemetry, which share a name, and Datadog's.
var observers = []string{"otel:after:select", "dd-trace-go:after_query"}

var gormsOwn = []uintptr{codeOf(callbacks.Query), codeOf(callbacks.Preload), codeOf(callbacks.AfterQuery)}

// codeOf identifies a function. Closures of one function literal share their code.
func codeOf(f func(*gorm.DB)) uintptr { return reflect.ValueOf(f).Pointer() }

// runOrder is where GORM keeps the functions that a query runs. It is nil if that has changed.
var runOrder = func() []int {
	var db *gorm.DB
	processor := reflect.TypeOf(db.Callback).Out(0)
	query, _ := processor.MethodByName("Query")
	f, found := query.Type.Out(0).Elem().FieldByName("fns")
	if !found || f.Type != reflect.TypeFor[[]func(*gorm.DB)]() {
		return nil
	}
	return f.Index
}()

// HasPlugins reports whether a query runs any callback but GORM's own, as of now. It
// does not allocate.
func (s Session) HasPlugins() bool {
	if runOrder == nil {
		return true
	}
	run := reflect.ValueOf(s.db.Callback().Query()).Elem().FieldByIndex(runOrder)
	for i := range run.Len() {
		if !slices.Contains(gormsOwn, run.Index(i).Pointer()) {
			return true
		}
	}
	return false
}

// MaskingCallbacks names the callbacks that may change records once they are loaded:
// those that run after the query or replace it, but for the harmless ones. A callback
// that runs before the query can only narrow or route it.
func (s Session) MaskingCallbacks(harmless []string) (names []string) {
	if !s.HasPlugins() {
		return nil
	} else if runOrder == nil {
		return []string{unknownCallback}
	}
	query := s.db.Callback().Query()
	processor := reflect.ValueOf(query).Elem()
	run, sender := processor.FieldByIndex(runOrder), query.Get(queryCallback)
	after := sender == nil // in which case any of them may send the query
	for i := range run.Len() {
		code := run.Index(i).Pointer()
		after = after || code == codeOf(sender) || code == codeOf(callbacks.Query)
		if after && !slices.Contains(gormsOwn, code) {
			names = append(names, namesOf(processor, code)...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return slices.Contains(observers, name) || slices.Contains(harmless, name)
	})
}

// namesOf returns each name under which the code was registered, unless that was to
// run before the query.
func namesOf(processor reflect.Value, code uintptr) (names []string) {
	registered := processor.FieldByName("callbacks")
	for i := 0; registered.Kind() == reflect.Slice && i < registered.Len(); i++ {
		c := reflect.Indirect(registered.Index(i))
		handler, before := c.FieldByName("handler"), c.FieldByName("before")
		if handler.Kind() == reflect.Func && handler.Pointer() == code && before.String() != queryCallback {
			names = append(names, c.FieldByName("name").String())
		}
	}
	if names == nil {
		return []string{unknownCallback}
	}
	return names
}
