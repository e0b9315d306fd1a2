package jsonx

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzScannerAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `{}`, `[ ]`, `{"b":1, "a":[true,false,null]}`, `{"a":1,}`, `[1,]`, `[,1]`, `{"a"}`, `{1:2}`, `[1 2]`, `1 2`, "1\x00",
		`0`, `-0`, `01`, `-`, `1.`, `.5`, `1e`, `1e+5`, `1.5E-3`, `- 1`, `tru`, `nulll`, `{"a":1,"a":2}`,
		`"\u00e9"`, `"\u00g9"`, `"\u0g09"`, `"\u00e"`, `"\x"`, `"\`, `"\"`, "\"\n\"", "\"\xff\"", `[[[[1]]]]`, `[[[[[1]]]]]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		valid := Valid(data, 4)
		if want := json.Valid(data) && depthOf(data) <= 4; valid != want || json.Valid(data) && Deeper(data, 4) == want {
			t.Fatalf("Valid(%q) = %v", data, valid)
		}
		if !utf8.Valid(data) {
			return
		}
		if got := decode(t, AppendString(nil, data)); got != string(data) {
			t.Fatalf("quoting %q gave %q", data, got)
		}
		// Keys are sorted as written, so two spellings of one key may change places.
		if valid && IsPlain(data) && !reflect.DeepEqual(decode(t, AppendCanonical(nil, data)), decode(t, data)) {
			t.Fatalf("AppendCanonical(%q) = %q", data, AppendCanonical(nil, data))
		}
	})
}

func TestCanonicalArrayNeedsNoMemory(t *testing.T) {
	data := []byte("[" + strings.Repeat("1, [ ], ", 10_000) + "2]")
	out := make([]byte, 0, len(data))
	if allocations := testing.AllocsPerRun(1, func() { out = AppendCanonical(out[:0], data) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
	if want := strings.ReplaceAll(string(data), " ", ""); string(out) != want {
		t.Errorf("got %.40s, want %.40s", out, want)
	}
}

func decode(t *testing.T, data []byte) (value any) {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	return value
}

// depthOf counts brackets, without the scanner.
func depthOf(raw []byte) int {
	depth, deepest, inString := 0, 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{', c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}', c == ']':
			depth--
		}
	}
	return deepest
}
