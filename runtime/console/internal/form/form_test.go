package form_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/runtime/console/internal/form"
)

const schema = `{"type":"object","properties":{
	"filter":{"type":"object","properties":{
		"id":{"properties":{"eq":{"type":"integer"},"in":{"type":"array","items":{"type":"integer"}},"is_null":{"type":"boolean"}}},
		"at":{"properties":{"eq":{"type":"string"},"gte":{"type":"string"},"lt":{"type":"string"}}}}},
	"sort":{"type":"array","items":{"type":"string","enum":["a","-a","b"]}},
	"fields":{"type":"array","items":{"type":"string","enum":["a","b"]}},
	"tags":{"type":"array","items":{"type":"string"}},
	"level":{"enum":[1,"two"]},
	"on":{"type":["boolean","null"]},
	"cursor":{"type":"string"},
	"odd":{"anyOf":[true]},
	"anything":true}}`

func TestArguments(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                 `{}`,
		"arg.on=&arg.sort=&arg.other=1":    `{}`,
		"arg.on=false&arg.level=1":         `{"level":1,"on":false}`,
		"arg.level=two&arg.cursor=007":     `{"level":"two","cursor":"007"}`,
		"arg.sort=b&arg.sort=&arg.sort=-a": `{"sort":["b","-a"]}`,
		"arg.fields=a&arg.fields=b":        `{"fields":["a","b"]}`,
		"arg.tags=x, 1 ,":                  `{"tags":["x","1"]}`,
		`arg.tags=["x,y"]`:                 `{"tags":["x,y"]}`,
		"arg.odd=[1]&arg.anything=null":    `{"odd":[1],"anything":null}`,

		"arg.filter.id.0=9007199254740993":                `{"filter":{"id":{"eq":9007199254740993}}}`,
		"arg.filter.id.0=1,2&arg.filter.id.0.op=in":       `{"filter":{"id":{"in":[1,2]}}}`,
		"arg.filter.id.0.op=is_null":                      `{"filter":{"id":{"is_null":true}}}`,
		"arg.filter.at.0=2026-01&arg.filter.at.1=2026-02": `{"filter":{"at":{"gte":"2026-01","lt":"2026-02"}}}`,
		`arg.filter.id.0=1},"x":{"eq":2`:                  `{"filter":{"id":{"eq":"1},\"x\":{\"eq\":2"}}}`,
		`raw={"n":1e400}&arg.on=true`:                     `{"n":1e400}`,

		"arg.filter.at.0=a&arg.filter.at.1=b&arg.filter.at.1.op=gte": "filter on at: gte is given twice",
		"arg.filter.id.0=1&arg.filter.id.0.op=like":                  "filter on id: like is not one of its operators",
		"arg.odd={": "odd is not JSON",
		"raw=[]":    "the arguments as JSON cannot be read",
	} {
		values, err := url.ParseQuery(typed)
		if err != nil {
			t.Fatal(err)
		}
		got, err := form.New([]byte(schema), values).Arguments("")
		if string(got) != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s: got %s, %v; want %s", typed, got, err, want)
		}
	}
}

func TestACursorReplacesTheFormsOwn(t *testing.T) {
	for _, values := range []url.Values{{"arg.cursor": {"old"}}, {"raw": {`{"cursor":"old"}`}}} {
		if got, err := form.New([]byte(schema), values).Arguments("new"); string(got) != `{"cursor":"new"}` {
			t.Errorf("%v: got %s, %v", values, got, err)
		}
	}
}
