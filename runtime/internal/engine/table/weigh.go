package table

import (
	"reflect"
	"time"
)

// deepestWeighed ends the walk through a value that refers to itself.
const deepestWeighed = 8

var timeType = reflect.TypeFor[time.Time]()

// Weigh returns about how many bytes the record and its derived fields hold.
func (r Row) Weigh() int {
	return weigh(reflect.ValueOf(r.Record), 0) + weigh(reflect.ValueOf(r.besides().derived), 0)
}

// weigh returns about how many bytes of text and the like a loaded value holds.
func weigh(v reflect.Value, depth int) (bytes int) {
	const word = 8
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return v.Len()
	case kind < reflect.Array, depth > deepestWeighed, v.Type() == timeType:
		return word
	case kind == reflect.Pointer, kind == reflect.Interface:
		return weigh(v.Elem(), depth+1)
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields allocates for each field, and this runs for each record
			bytes += weigh(v.Field(i), depth+1)
		}
	case kind == reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			bytes += weigh(entry.Key(), depth+1) + weigh(entry.Value(), depth+1)
		}
	case kind != reflect.Slice && kind != reflect.Array:
	case v.Type().Elem().Kind() < reflect.Array:
		return v.Len() * int(v.Type().Elem().Size())
	default:
		for i := range v.Len() {
			bytes += weigh(v.Index(i), depth+1)
		}
	}
	return bytes
}
