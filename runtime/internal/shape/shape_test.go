package shape_test

import (
	"database/sql"
	"encoding/json"
	"math"
	"math/rand"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/quick"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/runtime/internal/shape"
)

type line struct {
	SKU   string `json:"sku"`
	Count uint8  `json:"count,omitempty" minimum:"1"`
}

type base struct {
	ID   int64  `json:"id,omitempty"`
	Note string `json:"note"`
}

type everything struct {
	base
	Note   *string         `json:"note,omitempty"`
	Big    uint64          `json:"big,omitempty,string"`
	Ratio  float32         `json:"ratio,omitempty" maximum:"1"`
	Weight float32         `json:"weight,omitempty"`
	Urgent *bool           `json:"urgent,omitempty"`
	States []string        `json:"states,omitempty" enum:"open, closed"`
	Lines  []line          `json:"lines,omitempty"`
	Point  [2]int          `json:"point,omitzero"`
	At     time.Time       `json:"at,omitzero"`
	Wait   time.Duration   `json:"wait,omitempty"`
	Amount decimal.Decimal `json:"amount,omitzero" minimum:"0.01"`
	Host   netip.Addr      `json:"host,omitzero"`
	Data   []byte          `json:"data,omitempty"`
	Stock  map[int]int     `json:"stock,omitempty"`
	Extra  map[string]any  `json:"extra,omitempty"`
	Rank   sql.NullInt64   `json:"rank,omitzero"`
	Admin  bool            `json:"-"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// encode also holds the result to its schema.
func encode[T any](t *testing.T, value T) string {
	t.Helper()
	out := must(shape.Encode(value))
	var instance any
	if err := json.Unmarshal(out, &instance); err != nil {
		t.Fatalf("%s: %v", out, err)
	}
	if raw := must(shape.OutputSchema(reflect.TypeFor[T]())); raw != nil {
		var schema jsonschema.Schema
		if err := json.Unmarshal(raw, &schema); err != nil {
			t.Fatal(err)
		}
		if err := must(schema.Resolve(nil)).Validate(instance); err != nil {
			t.Errorf("%s breaks its schema: %v", out, err)
		}
	}
	return string(out)
}

func TestDecode(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		`{}`:                                 `{}`,
		`"{\"id\":1}"`:                       `{"id":1}`,
		`{"id":9007199254740993}`:            `{"id":"9007199254740993"}`,
		`{"id":"-9007199254740991"}`:         `{"id":-9007199254740991}`,
		`{"id":1.0e2,"big":7}`:               `{"id":100,"big":"7"}`,
		`{"big":18446744073709551615}`:       `{"big":"18446744073709551615"}`,
		`{"id":null,"at":"","states":""}`:    `{}`,
		`{"note":"","urgent":"false"}`:       `{"note":"","urgent":false}`,
		`{"states":"open","ratio":"0.1"}`:    `{"ratio":0.1,"states":["open"]}`,
		`{"lines":"[{\"sku\":12}]"}`:         `{"lines":[{"sku":"12"}]}`,
		`{"at":"2026-12-01T09:00:00+02:00"}`: `{"at":"2026-12-01T07:00:00Z"}`,
		`{"at":"2026-12-01","wait":"90m"}`:   `{"at":"2026-12-01T00:00:00Z","wait":"1h30m0s"}`,
		`{"amount":1234567890123456.7890}`:   `{"amount":"1234567890123456.7890"}`,
		`{"host":"::1","data":"aGk="}`:       `{"host":"::1","data":"aGk="}`,
		`{"stock":{"2":"3"},"rank":0}`:       `{"stock":{"2":3},"rank":0}`,
		`{"extra":{"n":9007199254740993}}`:   `{"extra":{"n":"9007199254740993"}}`,

		`[1]`:                                 "the arguments must be a JSON object",
		`{"id":1.5}`:                          "id must be a whole number",
		`{"id":"1abc"}`:                       "id must be a whole number",
		`{"id":9223372036854775808}`:          "id is out of range for int64",
		`{"big":-1}`:                          "big is out of range for uint64",
		`{"ratio":1.01}`:                      "ratio must be at most 1",
		`{"weight":1e39}`:                     "weight is out of range for float32",
		`{"amount":"1e999999999"}`:            "amount must be a number",
		`{"amount":0}`:                        "amount must be at least 0.01",
		`{"urgent":1}`:                        "urgent must be true or false",
		`{"states":["open","Open"]}`:          "states[1] must be one of: open, closed",
		`{"states":[null]}`:                   "states[0] cannot be null",
		`{"lines":[{"count":1}]}`:             "lines[0].sku is required",
		`{"lines":[{"sku":"a","count":256}]}`: "lines[0].count is out of range for uint8",
		`{"lines":[{"sku":"a","Count":2}]}`:   `lines[0] cannot have the key "Count"; did you mean "count"? valid keys: sku, count`,
		`{"point":[1,2,3]}`:                   "point must have 2 items",
		`{"at":"2026-12-01T09:00:00"}`:        "at must be a time with a zone, such as 2026-12-01T09:30:00Z, or a date",
		`{"wait":5}`:                          "wait must be a duration such as 1h30m",
		`{"host":"x"}`:                        "host is not a valid Addr",
		`{"data":"*"}`:                        "data must be base64",
		`{"stock":{"x":1}}`:                   `the key of stock["x"] must be a whole number`,
		`{"stock":{"1":1,"1.0":2}}`:           `stock["1.0"] repeats another key`,
	} {
		got := ""
		if value, err := shape.Decode[everything](json.RawMessage(args)); err != nil {
			got = err.Error()
		} else {
			got = encode(t, value)
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", args, got, want)
		}
	}
	if value, err := shape.Decode[everything](json.RawMessage(`{"Admin":true}`)); err == nil || value.Admin {
		t.Errorf(`a json:"-" field was accepted`)
	}
}

type masked string

func (*masked) MarshalText() ([]byte, error) { return []byte("****"), nil }

type tree struct {
	Children []tree `json:"children"`
	Parent   *tree  `json:"parent,omitempty"`
}

func TestEncode(t *testing.T) {
	t.Parallel()
	type day time.Time
	noon := time.Date(2026, 12, 1, 12, 0, 0, 0, time.FixedZone("", 3600))
	for _, c := range [][2]string{
		{encode(t, "a <b>"), `"a <b>"`},
		{encode(t, (*line)(nil)), `{}`},
		{encode(t, struct{ *line }{}), `{}`},
		{encode(t, tree{Children: []tree{{}}}), `{"children":[{"children":[]}]}`},
		{encode(t, map[string]masked{"card": "4242"}), `{"card":"****"}`},
		{encode(t, map[string]float64{"a": math.NaN(), "b": math.Inf(-1), "c": 1e21, "d": 1500000}), `{"a":"NaN","b":"-Inf","c":1e+21,"d":1500000}`},
		{encode(t, map[string]any{"a": day(noon), "b": sql.NullString{}, "c": nil, "d": uint64(1 << 53)}), `{"a":"2026-12-01T11:00:00Z","b":null,"c":null,"d":"9007199254740992"}`},
		{encode(t, json.RawMessage(`[-99999999999999999999, "\" 9007199254740993", 99999999999999999999.5, 3]`)), `["-99999999999999999999","\" 9007199254740993",99999999999999999999.5,3]`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	loop := &tree{}
	loop.Parent = loop
	if _, err := shape.Encode(loop); err == nil {
		t.Error("a value that refers to itself was encoded")
	}
}

func TestWhateverIsPrintedIsAcceptedBack(t *testing.T) {
	t.Parallel()
	type sample struct {
		A int64
		B uint64
		C float64
		D float32
		E string
		F *int16
		G []time.Duration
		H map[string][]bool
	}
	err := quick.Check(func(value sample) bool {
		back, err := shape.Decode[sample](json.RawMessage(encode(t, value)))
		return err == nil && reflect.DeepEqual(back, value)
	}, &quick.Config{Rand: rand.New(rand.NewSource(1)), MaxCount: 50})
	if err != nil {
		t.Error(err)
	}
}

func TestInputSchemaIsPortable(t *testing.T) {
	t.Parallel()
	var check func(path string, node map[string]any)
	check = func(path string, node map[string]any) {
		if kind, ok := node["type"].(string); !ok || kind == "array" && node["items"] == nil {
			t.Errorf("%s needs one type, and items if it is an array: %v", path, node)
		}
		for key, value := range node {
			switch {
			case key == "items":
				check(path+"[]", value.(map[string]any))
			case key == "properties":
				for name, property := range value.(map[string]any) {
					check(path+"."+name, property.(map[string]any))
				}
			case key == "additionalProperties" && value == false, key == "format" && value == "date-time":
			case !slices.Contains(strings.Fields("type description required enum minimum maximum"), key):
				t.Errorf("%s has %s", path, key)
			}
		}
	}
	var root map[string]any
	if err := json.Unmarshal(must(shape.InputSchema(reflect.TypeFor[everything]())), &root); err != nil {
		t.Fatal(err)
	}
	check("", root)
	if n := len(root["properties"].(map[string]any)); n != 17 {
		t.Errorf("got %d properties, want 17", n)
	}
}

func TestInputRefusesTypes(t *testing.T) {
	t.Parallel()
	type other struct{ ID int }
	type another struct{ ID int }
	type twice struct {
		other
		another
	}
	tagged := func(value any, tag reflect.StructTag) reflect.Type {
		return reflect.StructOf([]reflect.StructField{{Name: "X", Type: reflect.TypeOf(value), Tag: tag}})
	}
	for want, goType := range map[string]reflect.Type{
		"contains itself":                     reflect.TypeFor[tree](),
		`two fields named "ID"`:               reflect.TypeFor[twice](),
		"embed the struct itself":             reflect.TypeFor[struct{ *line }](),
		"field X: interface {} has no single": tagged([]any{}, ""),
		"json.RawMessage has no single":       tagged(json.RawMessage{}, ""),
		"func() has no JSON form":             tagged(func() {}, ""),
		"keys of map[bool]int":                tagged(map[bool]int{}, ""),
		"enum needs a text field":             tagged(0, `enum:"1,2"`),
		"minimum needs a numeric field":       tagged("", `minimum:"1"`),
		"maximum needs a numeric field":       tagged(0, `maximum:"many"`),
	} {
		if _, err := shape.InputSchema(goType); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", goType, err, want)
		}
	}
}
