package inspect_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/sandbox"
	"github.com/agentkit/agentkit/runtime/internal/store/storetest"
	"github.com/agentkit/agentkit/runtime/scalar"
	"github.com/agentkit/agentkit/runtime/server"
)

type (
	page struct {
		ID   uint
		Slug string `gorm:"unique;size:200"`
	}
	seat struct {
		Hall   string `gorm:"primaryKey;size:200"`
		Number int    `gorm:"primaryKey;autoIncrement:false"`
	}
	port struct {
		Code string `gorm:"unique;size:20"`
		Town string
	}
)

func view[T any](name string, key []string, fields ...runtime.Field[T]) runtime.Binding[int] {
	abilities := []resource.Ability{resource.List, resource.Aggregate, resource.SQL}
	if key != nil {
		abilities = append(abilities, resource.Get)
	}
	spec := resource.Spec{Name: name, Plural: name + "s", MaxResults: 25, Key: key, Abilities: abilities}
	return runtime.Bind(runtime.Resource[T]{Spec: spec, Fields: fields}, func(_ int, _ context.Context, c policy.Caller) (policy.Grant[T], error) {
		switch c.Subject {
		case "scoped":
			return policy.AllowAll[T](policy.Where("id = 8")), nil
		case "checked":
			return policy.AllowIf(func(*T) bool { return false }), nil
		case "stranger":
			return policy.Grant[T]{}, runtime.ErrForbidden
		}
		return policy.AllowAll[T](), nil
	})
}

func text[T any](name, path string, read func(*T) string) runtime.Field[T] {
	f := resource.Field{Name: name, Path: path, Kind: resource.String, Filterable: true}
	return runtime.Expose(f, func(m *T) scalar.Value { return scalar.String(read(m)) })
}

func number[T any](name, path string, read func(*T) int) runtime.Field[T] {
	f := resource.Field{Name: name, Path: path, Kind: resource.Int, Filterable: true}
	return runtime.Expose(f, func(m *T) scalar.Value { return scalar.Int(int64(read(m))) })
}

var longHall = strings.Repeat("x", 150)

func viewTools(t *testing.T, db *gorm.DB) []runtime.Tool {
	storetest.Must(t, db.AutoMigrate(new(page), new(seat), new(port)))
	storetest.Must(t, db.Create([]page{{7, "a/b"}, {8, "other"}}).Error)
	storetest.Must(t, db.Create([]seat{{"main hall*", 1}, {longHall, 2}}).Error)
	storetest.Must(t, db.Create([]port{{"HAM", "Hamburg"}}).Error)
	slug, town := text("slug", "Slug", func(p *page) string { return p.Slug }), text("town", "Town", func(p *port) string { return p.Town })
	tools, err := runtime.Build(db, 0, []runtime.Binding[int]{
		view("page", []string{"id"}, number("id", "ID", func(p *page) int { return int(p.ID) }), slug),
		view("article", []string{"slug"}, slug),
		view("teaser", nil, slug),
		view("seat", []string{"hall", "number"},
			text("hall", "Hall", func(s *seat) string { return s.Hall }), number("number", "Number", func(s *seat) int { return s.Number })),
		view("port", []string{"code"}, text("code", "Code", func(p *port) string { return p.Code }), town),
		view("town", nil, town),
	}, runtime.WithSandbox(sandbox.Run, ""))
	storetest.Must(t, err)
	return tools
}

type lastEvent struct{ runtime.Event }

func (l *lastEvent) Record(_ context.Context, e runtime.Event) { l.Event = e }

func call(t *testing.T, config server.Config, tool, arguments string) runtime.Event {
	last := new(lastEvent)
	config.Name, config.Auditor = "test", last
	srv, err := server.New(config)
	storetest.Must(t, err)
	_, err = srv.Invoke(t.Context(), runtime.Call{Caller: policy.Caller{Subject: "ann"}, Tool: tool, Arguments: []byte(arguments)})
	storetest.Must(t, err)
	return last.Event
}

func TestEveryViewGivesARecordTheNameThatASearchFinds(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		tools := viewTools(t, db)
		for _, c := range []struct{ tool, arguments, name, searches string }{
			{"get_page", `{"id":7}`, "pages:7", "page:7,page:007, pages : 7 ,article:a/b,article:a%2Fb,teaser:7"},
			{"get_article", `{"slug":"a/b"}`, "pages:7", ""},
			{"list_teasers", `{"filter":{"slug":"a/b"}}`, "pages:7", ""},
			{"get_seat", `{"hall":"main hall*","number":1}`, "seats:main%20hall%2A/1", "seat:main hall*/1,seats:main%20hall%2A/1"},
			{"list_seats", `{"filter":{"number":2}}`, "", "seat:" + longHall + "/2"},
			{"list_ports", `{"fields":["town"]}`, "ports:HAM", "port:HAM"},
			{"list_towns", `{}`, "ports:*", ""},
			{"aggregate_articles", `{}`, "pages:*", ""},
		} {
			got := call(t, server.Config{Tools: tools}, c.tool, c.arguments).Records
			if c.name == "" && strings.HasPrefix(got, "seats:sha256-") {
				c.name, c.searches = got, c.searches+","+got
			}
			if got != c.name {
				t.Errorf("%s %s read %q, want %q", c.tool, c.arguments, got, c.name)
			}
			for search := range strings.FieldsFuncSeq(c.searches, func(r rune) bool { return r == ',' }) {
				if location, err := inspect.Locate(t.Context(), tools, nil, search); err != nil || location.Name != c.name {
					t.Errorf("%s is %+v, %v; want %s", search, location, err, c.name)
				}
			}
		}
	})
}

func TestLocate(t *testing.T) {
	tools := viewTools(t, testdb.SQLite.Open(t))
	for search, want := range map[string]map[string]string{
		"article:a/b": {"page": "id=7", "article": `slug="a/b"`},
		"page:099":    {"page": "id=99"}, // which is gone
	} {
		if got, err := inspect.Locate(t.Context(), tools, nil, search); err != nil || !maps.Equal(got.Keys, want) {
			t.Errorf("%s: got %+v, %v", search, got, err)
		}
	}
	for search, want := range map[string]string{
		"7": "as in customer:7", "page:": "as in customer:7", "page:x": "id must be", "seat:a": "number is required",
		"article:gone": "give its primary key, as in pages:KEY", "artcle:7": `did you mean "article"`,
	} {
		if got, err := inspect.Locate(t.Context(), tools, nil, search); !strings.Contains(fmt.Sprint(err, got.Unknown), want) {
			t.Errorf("%s: got %+v, %v; want %q", search, got, err, want)
		}
	}
}

func TestLocateTellsNothingThatAGrantHides(t *testing.T) {
	tools := viewTools(t, testdb.SQLite.Open(t))
	locate := func(subject, search string) string {
		return fmt.Sprint(inspect.Locate(t.Context(), tools, &policy.Caller{Subject: subject}, search))
	}
	for _, subject := range []string{"scoped", "checked", "stranger"} {
		if hidden, missing := locate(subject, "article:a/b"), locate(subject, "article:gone"); hidden != missing {
			t.Errorf("%s tells %s from %s", subject, hidden, missing)
		}
		if got := locate(subject, "page:7"); !strings.Contains(got, "pages:7") || strings.Contains(got, "a/b") {
			t.Errorf("%s got %s by the primary key", subject, got)
		}
	}
	if got := locate("scoped", "article:other"); !strings.Contains(got, "pages:8") {
		t.Errorf("a visible record is %s", got)
	}
}

func TestWhatAnEventSaysOfRecordsThatItDoesNotName(t *testing.T) {
	tools := viewTools(t, testdb.SQLite.Open(t))
	if got := call(t, server.Config{Tools: tools, OmitAuditKeys: true}, "list_pages", `{}`).Records; got != "pages:*" {
		t.Errorf("without keys: %q", got)
	}
	own := runtime.Tool{Name: "own", Description: "Own.", ReadOnly: true}
	own.Call = func(ctx context.Context, caller policy.Caller, _ json.RawMessage) (json.RawMessage, error) {
		return tools[0].Call(ctx, caller, json.RawMessage(`{}`))
	}
	if got := call(t, server.Config{Tools: []runtime.Tool{own}}, "own", `{}`).Records; got != "pages:7 pages:8 *" {
		t.Errorf("a hand-written tool: %q", got)
	}
}

func TestSQLNamesTheRecordsThatItLoaded(t *testing.T) {
	db := testdb.SQLite.Open(t)
	config := server.Config{Tools: viewTools(t, db)}
	for arguments, want := range map[string]string{
		`{"sql":"SELECT count(*) FROM articles"}`:                                        "pages:7 pages:8",
		`{"sql":"SELECT slug FROM pages WHERE id = 8"}`:                                  "pages:8",
		`{"sql":"SELECT * FROM t","totals":{"t":{"table":"ports","metrics":["count"]}}}`: "ports:*",
	} {
		if got := call(t, config, "query_sql", arguments).Records; got != want {
			t.Errorf("%s read %q, want %q", arguments, got, want)
		}
	}
	var many []page
	for i := range 1200 {
		many = append(many, page{Slug: fmt.Sprint(i)})
	}
	storetest.Must(t, db.CreateInBatches(many, 400).Error)
	names := strings.Fields(call(t, config, "query_sql", `{"sql":"SELECT max(slug) FROM pages"}`).Records)
	if len(names) != 1001 || names[1000] != "pages:*" {
		t.Errorf("%d names, of which the last is %s", len(names), names[len(names)-1])
	}
}

func TestAListByKeyIsALookup(t *testing.T) {
	config := server.Config{Tools: viewTools(t, testdb.SQLite.Open(t))}
	for filter, want := range map[string][2]bool{
		`{"id":7}`: {true, false}, `{"id":{"in":[1,2]}}`: {true, true}, `{"id":{"gt":99}}`: {}, `{"slug":"none"}`: {},
	} {
		if e := call(t, config, "list_pages", `{"filter":`+filter+`}`); [2]bool{e.Lookup, e.Missed} != want {
			t.Errorf("%s: lookup %t, missed %t", filter, e.Lookup, e.Missed)
		}
	}
}
