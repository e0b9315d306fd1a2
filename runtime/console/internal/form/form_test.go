package form_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/console/internal/form"
)

const schema = `{"type":"object","properties":{
	"filter":{"type":"object"},
	"sort":{"type":"array","items":{"type":"string","enum":["a","-a","b"]}},
	"fields":{"type":"array","items":{"type":"string","enum":["a","b"]}},
	"tags":{"type":"array","items":{"type":"string"}},
	"level":{"enum":[1,"two"]},
	"on":{"type":["boolean","null"]},
	"cursor":{"type":"string"},
	"odd":{"anyOf":[true]},
	"address":{"type":"object","properties":{"city":{"type":"string"},"floor":{"type":"integer"}}},
	"anything":true}}`

var filtered = &form.Resource{Spec: &resource.Spec{Fields: []resource.Field{
	{Name: "id", Kind: resource.Int, Filterable: true, Nullable: true},
	{Name: "at", Kind: resource.Time, Filterable: true},
}}}

func TestArguments(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"":                                 `{}`,
		"arg.on=&arg.sort=&arg.other=1":    `{}`,
		"arg.on=false&arg.level=1":         `{"level":1,"on":false}`,
		"arg.level=two&arg.cursor=007":     `{"level":"two","cursor":"007"}`,
		"arg.sort=b&arg.sort=&arg.sort=-a": `{"sort":["b","-a"]}`,
		"arg.fields=a&arg.fields=b":        `{"fields":["a","b"]}`,
		"arg.address.floor=2":              `{"address":{"floor":2}}`,
		"arg.filter.at.0= a ":              `{"filter":{"at":{"gte":"a"}}}`,
		`arg.filter.at.0=" a"`:             `{"filter":{"at":{"gte":" a"}}}`,
		"arg.tags=x, 1 ,":                  `{"tags":["x","1"]}`,
		`arg.tags=["x,y"]`:                 `{"tags":["x,y"]}`,
		"arg.odd=[1]&arg.anything=null":    `{"odd":[1],"anything":null}`,

		"arg.filter.id.0=9007199254740993":                `{"filter":{"id":{"eq":9007199254740993}}}`,
		"arg.filter.id.0=1,2&arg.filter.id.0.op=in":       `{"filter":{"id":{"in":[1,2]}}}`,
		"arg.filter.id.0.op=is_null":                      `{"filter":{"id":{"is_null":true}}}`,
		"arg.filter.at.0=2026-01&arg.filter.at.1=2026-02": `{"filter":{"at":{"gte":"2026-01","lt":"2026-02"}}}`,
		`arg.filter.id.0=1},"x":{"eq":2`:                  `{"filter":{"id":{"eq":"1},\"x\":{\"eq\":2"}}}`,
		`raw={"n":1e400}&arg.on=true`:                     `{"n":1e400}`,

		"arg.filter.at.0=now&arg.filter.at.1=now&arg.filter.at.1.op=gte": "at has gte twice",
		"arg.filter.id.0=1&arg.filter.id.0.op=like":                      "id takes only eq, ne, in, not_in, gt, gte, lt, lte, is_null",
		"arg.odd={": "odd is not JSON",
		"raw=[]":    "the arguments as JSON cannot be read",
	} {
		says(t, schema, filtered, typed, want)
		if !strings.Contains(typed, "arg.filter") {
			says(t, schema, nil, typed, want)
		}
	}
}

func says(t *testing.T, schema string, r *form.Resource, typed, want string) {
	t.Helper()
	values, err := url.ParseQuery(typed)
	if err != nil {
		t.Fatal(err)
	}
	got, err := form.New([]byte(schema), r, values).Arguments()
	if err == nil && string(got.JSON()) != want || err != nil && !strings.HasPrefix(err.Error(), want) {
		t.Errorf("%s: got %s, %v; want %s", typed, got.JSON(), err, want)
	}
}

func TestEveryBadInputIsNamedAtOnce(t *testing.T) {
	t.Parallel()
	says(t, schema, filtered, "arg.filter.id.0=x&arg.tags=[&arg.odd={",
		"id takes a whole number; tags is not JSON: unexpected end of JSON input; odd is not JSON")
}

func TestAGeneratedToolsFormNeedsOnlyTheNamesInItsSchema(t *testing.T) {
	t.Parallel()
	abilities := []resource.Ability{resource.List, resource.Aggregate}
	other := &resource.Spec{Abilities: abilities, Fields: []resource.Field{{Name: "name", Kind: resource.String, Filterable: true}}}
	r := &form.Resource{Related: map[string]*resource.Spec{"customer": other, "tags": other}, Spec: &resource.Spec{
		Abilities: abilities, Includes: []resource.Include{{Name: "customer"}, {Name: "tags", Many: true}},
		Fields: []resource.Field{
			{Name: "rank", Kind: resource.Int, Filterable: true, Nullable: true},
			{Name: "due", Kind: resource.Time, Filterable: true}, {Name: "done", Kind: resource.Time, Filterable: true},
		},
	}}
	const rank = "arg.filter.or.0.field=rank&arg.filter.or.0=1"
	for typed, want := range map[string]string{
		"":                                         `{}`,
		"arg.filter.due.0=now-7d":                  `{"filter":{"due":{"gte":"now-7d"}}}`,
		"arg.filter.customer.name.0=Acme":          `{"filter":{"customer":{"name":{"eq":"Acme"}}}}`,
		"arg.filter.tags.name.0=bug":               `{"filter":{"tags":{"some":{"name":{"eq":"bug"}}}}}`,
		"arg.filter.tags=none":                     `{"filter":{"tags":{"none":{}}}}`,
		"arg.group_by=customer.name":               `{"group_by":["customer.name"]}`,
		"arg.filter.or.0=1":                        "line 1 needs a field",
		"arg.having.0.field=count&arg.having.0=15": `{"having":{"count":{"gt":15}}}`,

		"arg.filter.or.0.field=rank&arg.filter.or.0.op=is_null&arg.filter.or.5.field=tags.name&arg.filter.or.5=7":                       `{"filter":{"or":[{"rank":{"is_null":true}},{"tags.name":{"eq":"7"}}]}}`,
		rank + "&arg.filter.or.1.join=and&arg.filter.or.1.field=due&arg.filter.or.1=today&arg.filter.or.2.field=rank&arg.filter.or.2=2": `{"filter":{"or":[{"rank":{"eq":1},"due":{"eq":"today"}},{"rank":{"eq":2}}]}}`,
		rank + "&arg.filter.or.1.join=and&arg.filter.or.2.join=and&arg.filter.or.2.field=rank&arg.filter.or.2.op=ne&arg.filter.or.2=2":  `{"filter":{"or":[{"rank":{"eq":1,"ne":2}}]}}`,
		rank + "&arg.filter.or.2.join=and&arg.filter.or.2.field=rank&arg.filter.or.2=2":                                                 `{"filter":{"or":[{"rank":{"eq":1}},{"rank":{"eq":2}}]}}`,
		rank + "&arg.filter.or.1.join=and&arg.filter.or.1.field=rank&arg.filter.or.1=2":                                                 "rank has eq twice",
		"arg.filter.pair.0.field=done&arg.filter.pair.0.op=gt&arg.filter.pair.0=due&arg.filter.done.1=today":                            `{"filter":{"done":{"lt":"today","gt":{"field":"due"}}}}`,
	} {
		says(t, `{"properties":{"filter":{},"having":{},"group_by":{}}}`, r, typed, want)
	}
}
