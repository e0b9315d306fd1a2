package jsonx

import (
	"encoding/json"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// The faster decoder must read what the standard one reads.
func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`{"a":1,"a":[2, {"b":","}]}`, `{"\u0061":null} `, `{"a":1}x`, `[1,[2,3],"4,5"]`, `"\ud800\u00e9"`, "\"\xff\"", `[]`, "<\\\b\n\x01\x7fé\u2028\ufffd\xe2\x80😀", `{"a":01}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		var members map[string]json.RawMessage
		var items []json.RawMessage
		var text string
		if got, want := AppendString(nil, raw), Marshal(string(raw)); string(got) != string(want) {
			t.Fatalf("%q is written as %s; want %s", raw, got, want)
		}
		switch {
		case len(raw) == 0 || depthOf(raw) > deepest:
		case raw[0] == '{':
			valid := json.Unmarshal([]byte(strings.TrimSpace(string(raw))), &members) == nil
			got, err := Members(raw)
			if written, _ := Ordered(Unwrap(raw, '{')); len(written) > len(members) {
				valid = false
			}
			if (err == nil) != valid || valid && !reflect.DeepEqual(got, members) {
				t.Fatalf("%q reads as %q, %v; want %q, %v", raw, got, err, members, valid)
			}
		case raw[0] == '[' && json.Unmarshal(raw, &items) == nil:
			if got := List(raw); len(got) != len(items) || Longer(raw, 2) != (len(items) > 2) {
				t.Fatalf("%q reads as %q; want %q", raw, got, items)
			}
		case raw[0] == '"':
			valid := json.Unmarshal(raw, &text) == nil
			if got, ok := String(raw); ok != valid || ok && got != text {
				t.Fatalf("%q reads as %q, %v; want %q, %v", raw, got, ok, text, valid)
			}
		}
	})
}

// No limit on a request's nesting sees inside a string.
func TestDeepJSONInAStringStaysAString(t *testing.T) {
	raw := json.RawMessage(strconv.Quote(strings.Repeat("[", 400_000) + strings.Repeat("]", 400_000)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := Unwrap(raw, '[')
	runtime.ReadMemStats(&after)
	if got[0] != '"' || after.StackInuse > before.StackInuse+1<<20 {
		t.Errorf("it reads as %.5s…, and the stack grew from %d to %d bytes", got, before.StackInuse, after.StackInuse)
	}
}

func TestArguments(t *testing.T) {
	for raw, want := range map[string]string{
		``:                                    `{}`,
		`""`:                                  `{}`,
		`"{\"a\":1} "`:                        `{"a":1}`,
		`{"a":{"a":1},"b":[{"a":1},{"a":2}]}`: `{"a":{"a":1},"b":[{"a":1},{"a":2}]}`,
		`{"a":1,"a":1}`:                       `the key "a" appears twice`,
		`{"a":1,"\u0061":2}`:                  `the key "a" appears twice`,
		`{"x":[{"b":1,"b":2}]}`:               `the key "b" appears twice`,
		`"{\"a\":1,\"a\":2}"`:                 `the key "a" appears twice`,
		`{"a":[[[1]]]}`:                       `the arguments nest deeper than 3 levels`,
		`{`:                                   `the arguments must be a JSON object`,
		`[1]`:                                 `the arguments must be a JSON object`,
		strings.Repeat(" ", 51):               `the arguments are larger than 50 bytes`,
	} {
		args, err := Arguments(json.RawMessage(raw), 50, 3)
		got := string(args)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s; want %s", raw, got, want)
		}
	}
}
