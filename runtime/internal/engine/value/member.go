package value

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
)

// Member returns what a JSON document holds at the field's keys, if that is of the
// field's type, or else null. A list leaves out the elements of any other type, and
// is empty instead of null unless the field is nullable.
func Member(f *resource.Field, document []byte) Value {
	raw := json.RawMessage(document)
	for key := range strings.FieldsFuncSeq(f.JSON, func(r rune) bool { return r == '.' }) {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(raw, &members) // anything but an object has no members
		raw = members[key]
	}
	if !f.List {
		return scalar(f, raw)
	}
	var elements []json.RawMessage
	if json.Unmarshal(raw, &elements) != nil || elements == nil {
		if f.Nullable {
			return Value{}
		}
		return OfList(nil)
	}
	items := make([]Value, 0, len(elements))
	for _, element := range elements {
		if v := scalar(f, element); v.form != Null {
			items = append(items, v)
		}
	}
	return OfList(items)
}

func scalar(f *resource.Field, raw json.RawMessage) Value {
	kind := f.Kind
	if len(raw) == 0 {
		return Value{}
	}
	starts := `"`
	switch kind {
	case resource.Int, resource.Float:
		starts = "-0123456789"
	case resource.Decimal:
		starts = `"-0123456789`
	case resource.Bool:
		starts = "tf"
	}
	if !bytes.ContainsAny(raw[:1], starts) {
		return Value{}
	}
	if kind == resource.Time {
		t, err := time.Parse(`"`+time.DateOnly+`"`, string(raw))
		if err == nil && f.As == resource.AsDate {
			return OfTime(t)
		}
		if t.UnmarshalJSON(raw) != nil {
			return Value{}
		}
		return OfTime(t)
	}
	v, err := Parse(&resource.Field{Kind: kind}, raw, time.UTC)
	if err != nil || v.form == Number || v.form == Uint {
		return Value{}
	}
	return v
}
