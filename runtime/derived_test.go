package runtime_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/datatypes"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/fleet"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/scalar"
)

func newFleet(t *testing.T, db *gorm.DB, nodes []fleet.Node, options ...runtime.Option) *kit {
	t.Helper()
	k := &kit{T: t, db: db, log: &logBuffer{}}
	must(t, db.AutoMigrate(&fleet.Node{}, &fleet.Masked{}))
	for i := range nodes {
		nodes[i].ID, nodes[i].OrgID, nodes[i].CreatedAt = int64(i+1), max(nodes[i].OrgID, 1), instant("2026-01-01T00:00:00Z")
	}
	k.create(nodes)
	var err error
	k.tools, err = fleet.Tools(db, fleet.Rules{}, append(options, runtime.WithLogger(slog.New(slog.NewTextHandler(k.log, nil))))...)
	must(t, err)
	return k
}

func host(version string, asked ...string) *fleet.Host {
	h := &fleet.Host{Asked: asked, Hidden: "hidden"}
	if h.App.Version = version; version != "" {
		h.Cores = new(len(version))
	}
	return h
}

func someNodes() []fleet.Node {
	return []fleet.Node{
		{Quota: 10, Used: 3, Alias: "b", Expires: 1e9, Credit: decimal.New(15, -1), Retired: new(instant("2025-05-05T10:00:00.5Z")), Host: host("1.10", "x", "y"),
			Tags: []string{"prod", "<é😀>", "prod"}, Ports: []int{80, 443}, Notes: datatypes.JSON(`["a",{"b":"c"},1,["d"],null]`), Typed: datatypes.NewJSONType(*host("t1"))},
		{Quota: 5, Used: 5, Alias: "n/a?'", Expires: -1, Credit: decimal.New(-1, 0), Retired: new(time.Time{}), Host: host(""), Tags: []string{"Prod"}, Notes: datatypes.JSON(`{"a":"a"}`)},
		{Quota: 7, Alias: "a", Tags: []string{}, Ports: []int{80}},
		{Quota: 2, Used: 9, Alias: "N/A?'", Expires: 5e8, Credit: decimal.New(4, 0), Host: host("2.0 😀"), Tags: []string{"dev", "prod"}},
		{OrgID: 2, Host: host("1.10"), Tags: []string{"prod"}},
	}
}

// answersAlike holds a field to what it prints: filters find it again, pages of one have
// each row once with nulls last, and SQL groups and totals it as Go does.
func (k *kit) answersAlike(field string) {
	k.Helper()
	k.acceptsBack("list_nodes", field)
	f, rows := k.tool("list_nodes").Resource.Field(field), k.list(unchecked, "list_nodes", `{}`)
	for _, sort := range []string{field, "-" + field} {
		if !f.Sortable {
			break
		}
		whole, paged := k.list(unchecked, "list_nodes", `{"sort":["`+sort+`"]}`), k.all(checked, "list_nodes", `{"limit":1,"fields":["id"],"sort":["`+sort+`"]}`)
		printed := whole.column(field)
		if _, rest, found := strings.Cut(printed, "null"); whole.column("id") != paged.column("id") || len(whole.Rows) != len(rows.Rows) || found && strings.Trim(rest, "nul ") != "" {
			k.Errorf("by %s, one page has [%s] with %s, and pages of one [%s]", sort, whole.column("id"), printed, paged.column("id"))
		}
	}
	group := `{"group_by":["` + field + `"],"sort":["` + field + `"]}`
	if f.IsTime() {
		group = strings.Replace(group, "{", `{"interval":"day",`, 1)
	}
	k.totalsAlike(group)
	if f.IsTime() {
		k.totalsAlike(fmt.Sprintf(`{"metrics":["min_%s","max_%[1]s"]}`, field))
	} else if offer.Measurable(k.tool("list_nodes").Resource, f) {
		k.totalsAlike(fmt.Sprintf(`{"metrics":["min_%s","max_%[1]s","avg_%[1]s","distinct_%[1]s"]}`, field))
	}
}

func (k *kit) totalsAlike(args string) listing {
	k.Helper()
	inSQL, folded := k.list(unchecked, "aggregate_nodes", args), k.list(checked, "aggregate_nodes", args)
	if quote(inSQL.Rows) != quote(folded.Rows) {
		k.Errorf("%s\nin SQL %s\nfolded %s", args, quote(inSQL.Rows), quote(folded.Rows))
	}
	return inSQL
}

func TestFieldsThatAreNotColumns(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		nodes := someNodes()
		if db.Name() == "mysql" { // whose driver writes the zero time as a date that the server may refuse
			nodes[1].Retired = nil
		}
		newFleet(t, db, nodes, runtime.WithLimits(runtime.Limits{ListItems: 3})).play("", scenario{"sql", sqlFields}, scenario{"json", jsonFields},
			scenario{"null", nullValues}, scenario{"lists", listFields}, scenario{"indexes", expressionIndexes}, scenario{"hooks", maskedSources}, scenario{"methods", methodFields})
	})
}

func (k *kit) printsAll(fields map[string]string) {
	k.Helper()
	for field, want := range fields {
		k.prints("list_nodes", field, want)
		k.answersAlike(field)
	}
}

func sqlFields(k *kit) {
	k.printsAll(map[string]string{
		"left": "7 0 7 -7", "label": `"B" "N/A?'" "A" "N/A?'"`, "share": "0.75 1.25 0 2.25", "cost": `"0.75" "1.25" "0" "2.25"`, "spent": "false true false true",
	})
	k.answersAlike("due")
	k.finds("list_nodes", map[string]string{`"left":{"lt":7}`: "2 4", `"due":"2025-05-05"`: "1", `"label":"b"`: "", `"left":{"gt":{"field":"cores"}}`: "1"})
	k.ids(checked, "list_nodes", `{"sort":["spent","-left"],"limit":1}`, "3 1 2 4")
}

func jsonFields(k *kit) {
	k.printsAll(map[string]string{"version": `"1.10" null null "2.0 😀"`, "cores": "4 null null 8", "model": `"t1" null null null`})
	k.finds("list_nodes", map[string]string{`"version":{"ne":"1.10"}`: "2 3 4", `"version":"1.1"`: "", `"cores":{"gte":5}`: "4"})
	k.searches("search_nodes", map[string]string{"1.1": "1", "hidden": "", "version": ""})
}

func nullValues(k *kit) {
	k.printsAll(map[string]string{
		"expires": `"2001-09-09T01:46:40Z" null null "1985-11-05T00:53:20Z"`, "alias": `"b" null "a" "N/A?'"`,
		"credit": `"1.5" null "0" "4"`, "retired": `"2025-05-05T10:00:00.5Z" null null null`,
	})
	k.ids(checked, "list_nodes", `{"sort":["expires"],"limit":1}`, "4 1 2 3")
	k.ids(checked, "list_nodes", `{"sort":["spent","expires"],"limit":1}`, "1 3 4 2")
	k.finds("list_nodes", map[string]string{
		`"expires":{"lt":"2000-01-01"}`: "4", `"expires":"1970-01-01"`: "", `"expires":{"is_null":false}`: "1 4",
		`"credit":-1`: "", `"credit":{"ne":-1}`: "1 2 3 4", `"alias":"n/a?'"`: "",
	})
	k.want(unchecked, "aggregate_nodes", `{"metrics":["sum_credit","min_credit"]}`, `{"rows":[{"sum_credit":"5.5","min_credit":"0"}],"denied":0,"truncated":false}`)
}

func listFields(k *kit) {
	for field, want := range map[string]string{
		"tags": `["prod","<é😀>","prod"] ["Prod"] [] ["dev","prod"]`, "ports": `[80,443] [] [80] []`, "notes": `["a"] [] [] []`, "asked": `["x","y"] [] [] []`,
	} {
		if got := k.list(unchecked, "list_nodes", `{"fields":["`+field+`"]}`).column(field); strings.ReplaceAll(got, "null", "[]") != want {
			k.Errorf("%s prints as %s; want %s", field, got, want)
		}
		k.totalsAlike(`{"group_by":["` + field + `","spent"],"metrics":["count","sum_left"]}`)
	}
	k.finds("list_nodes", map[string]string{
		`"tags":{"has":"prod"}`: "1 4", `"tags":{"has":["Prod","dev"]}`: "2 4", `"tags":{"has":"<é😀>"}`: "1", `"tags":{"has":"pro"}`: "", `"ports":{"has":[443,8]}`: "1",
		`"notes":{"has":"a"}`: "1", `"notes":{"has":["b","c","d","1"]}`: "", `"asked":{"has":"y"}`: "1", `"tags":{"has":"prod"},"version":"1.10"`: "1",
	})
	if groups := k.totalsAlike(`{"group_by":["tags"],"sort":["tags"]}`); groups.column("tags") != `"<é😀>" "Prod" "dev" "prod" null` || groups.column("count") != "1 1 1 2 1" {
		k.Errorf("the groups are %s", quote(groups.Rows))
	}
	for args, want := range map[string]string{
		`{"filter":{"tags":{"has":["prod","none"]}},"group_by":["tags"]}`: `{"count":2,"tags":"prod"}`,
		`{"filter":{"ports":{"has":443}},"group_by":["ports"]}`:           `{"count":1,"ports":443}`,
	} {
		if got := quote(k.totalsAlike(args).Rows); got != "["+want+"]" {
			k.Errorf("%s gave the groups %s; want only %s", args, got, want)
		}
	}
	k.exec(`UPDATE nodes SET tags = '["a","b","c","d"]' WHERE id = 3`)
	if page := k.list(unchecked, "list_nodes", `{"filter":{"tags":{"has":"d"}}}`); page.column("tags") != `["a","b","c"]` || !slices.Contains(page.Clipped, "tags") {
		k.Errorf("a long list prints as %s, with %v clipped", page.column("tags"), page.Clipped)
	}
}

func expressionIndexes(k *kit) {
	var version string
	must(k, k.db.Raw(byDatabase(k.db, "SELECT ''", "SELECT version()", "SELECT ''")).Scan(&version).Error)
	filters := map[string]string{"left": `7`, "version": `"1.10"`, "whole": `1`, "expires": `"2001-09-09"`}
	if strings.Contains(version, "MariaDB") {
		if f := finding(k.diagnose(), "nodes.left,"); f == nil || f.Statements != nil || !strings.Contains(f.Message, "cannot index its expression") {
			k.Errorf("found %+v", f)
		}
		return
	} else if k.db.Name() == "postgres" {
		filters["tags"] = `{"has":"prod"}`
		pool, err := k.db.DB()
		must(k, err)
		pool.SetMaxOpenConns(1)
		k.exec("SET enable_seqscan = off")
		k.exec("ALTER TABLE nodes DROP CONSTRAINT nodes_pkey") // which would serve the scope
	}
	for _, f := range k.diagnose() {
		if f.Statements != nil {
			k.exec(f.Statements[0])
		}
	}
	for field, filter := range filters {
		report := &percall.Report{Explain: true}
		_, err := k.tool("aggregate_nodes").Call(percall.WithReport(k.Context(), report), unchecked, []byte(`{"filter":{"`+field+`":`+filter+`}}`))
		must(k, err)
		if plan, _ := explain(k, k.db, strings.Replace(report.Statements[0], " AND id > 0", "", 1)); !strings.Contains(plan, "nodes_idx_") {
			k.Errorf("no index serves %s:\n%s", field, plan)
		}
	}
	if i := slices.IndexFunc(k.diagnose(), func(f inspect.Finding) bool { return f.Statements != nil }); i >= 0 {
		k.Errorf("after its statements, found %+v", k.diagnose()[i])
	}
	// An index must not fail the application's own writes.
	for i, v := range jsonValues {
		k.create([]fleet.Node{{ID: int64(100 + i), Extra: datatypes.JSON(`{"a":{"v":` + v.json + `}}`)}})
	}
}

func maskedSources(k *kit) {
	k.create([]fleet.Masked{{ID: 1, Quota: 5, Host: host("1.0"), Roles: fleet.Roles{"a", "b"}}, {ID: 2, Private: true, Quota: 7, Host: host("2.0"), Roles: fleet.Roles{"c"}}})
	k.want(unchecked, "list_maskeds", `{}`,
		`{"rows":[{"id":1,"left":4,"version":"1.0","roles":["a","b"]},{"id":2,"left":null,"version":"***","roles":[]}],"denied":0,"truncated":false}`)
	k.want(unchecked, "aggregate_maskeds", `{"metrics":["sum_left"]}`, `{"rows":[{"sum_left":4}],"denied":0,"truncated":false}`)
	if has := `{"filter":{"roles":{"has":["b","x"]}}}`; k.db.Name() == "postgres" {
		k.ids(unchecked, "list_maskeds", has, "1")
	} else {
		k.fails(unchecked, "list_maskeds", has, "store the list as JSON")
	}
}

func methodFields(k *kit) {
	k.want(unchecked, "list_nodes", `{"fields":["online","grade"],"limit":9,"filter":{"id":[1,2]}}`,
		`{"rows":[{"online":true,"grade":null},{"online":false,"grade":null}],"denied":0,"truncated":false}`)
	k.exec("UPDATE nodes SET quota = -1, alias = 'private' WHERE id = 1")
	if k.failsInside(unchecked, "get_node", `{"id":1}`, "field grade: its method returned an error"); strings.Contains(k.log.String(), "private") {
		k.Errorf("the log has the record: %s", k.log)
	}
}

// jsonValues has what each type of field prints for a member, where that is not null.
var jsonValues = []struct {
	json   string
	prints map[string]string
}{
	{`"a"`, map[string]string{"text": `"a"`}},
	{`""`, map[string]string{"text": `""`}},
	{`"true"`, map[string]string{"text": `"true"`}},
	{`"12.50"`, map[string]string{"text": `"12.50"`, "money": `"12.5"`}},
	{`"2026-02-03T13:30:00.5+05:30"`, map[string]string{"text": `"2026-02-03T13:30:00.5+05:30"`, "moment": `"2026-02-03T08:00:00.5Z"`}},
	{`"2024-02-29T23:00:00Z"`, map[string]string{"text": `"2024-02-29T23:00:00Z"`, "moment": `"2024-02-29T23:00:00Z"`}},
	{`"2026-02-30T00:00:00Z"`, map[string]string{"text": `"2026-02-30T00:00:00Z"`}},
	{`-7`, map[string]string{"whole": "-7", "real": "-7", "money": `"-7"`}},
	{`1e2`, map[string]string{"whole": "100", "real": "100", "money": `"100"`}},
	{`1.5`, map[string]string{"real": "1.5", "money": `"1.5"`}},
	{`1e40`, map[string]string{"real": "1e+40"}},
	{`true`, map[string]string{"flag": "true"}},
	{`false`, map[string]string{"flag": "false"}},
	{`null`, nil},
	{`["a"]`, nil},
	{`[1]`, nil},
	{`{"v":"a"}`, nil},
}

func TestOnlyAScalarOfItsTypeLeavesADocument(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		var nodes []fleet.Node
		for _, v := range jsonValues {
			nodes = append(nodes, fleet.Node{Extra: datatypes.JSON(`{"a":{"v":` + v.json + `}}`)})
		}
		for _, other := range []string{`{"a":[{"v":"a"}]}`, `[{"a":{"v":1}}]`, `{"a":"v"}`, `{"A":{"V":1}}`, `"a"`, ``} {
			nodes = append(nodes, fleet.Node{Extra: datatypes.JSON(other)})
		}
		k := newFleet(t, db, nodes)
		for field := range strings.FieldsSeq("text whole real money flag moment") {
			want := slices.Repeat([]string{"null"}, len(nodes))
			for i, v := range jsonValues {
				if printed, ok := v.prints[field]; ok {
					want[i] = printed
				}
			}
			k.printsAll(map[string]string{field: strings.Join(want, " ")})
		}
		k.exec("UPDATE nodes SET host = CASE id WHEN 1 THEN '' WHEN 2 THEN 'no JSON' ELSE '{\"app\":' END")
		k.want(unchecked, "aggregate_nodes", `{"group_by":["version"]}`, fmt.Sprintf(`{"rows":[{"version":null,"count":%d}],"denied":0,"truncated":false}`, len(nodes)))
	})
}

// Two databases differ in every member of their JSON that no field declares.
func TestWorldsThatDifferInUndeclaredMembers(t *testing.T) {
	t.Parallel()
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			a, b := newFleet(t, engine.Open(t), nodesHiding(1)), newFleet(t, engine.Open(t), nodesHiding(2))
			dice := rand.New(rand.NewPCG(17, 0))
			for range 60 {
				caller, name, args := nodeCall(dice)
				if one, other := a.all(caller, name, args), b.all(caller, name, args); quote(one.Rows) != quote(other.Rows) || len(one.NextCursor) != len(other.NextCursor) {
					t.Errorf("%s %s\ngave %s\n and %s", name, args, quote(one), quote(other))
				}
			}
		})
	}
}

var hiddenWords = []string{"a", "b", "1.10", "prod"}

// nodesHiding has the same declared members for any seed.
func nodesHiding(seed uint64) []fleet.Node {
	shown, hidden := rand.New(rand.NewPCG(17, 1)), rand.New(rand.NewPCG(17, 1+seed))
	secret := func() any {
		word := hiddenWords[hidden.IntN(len(hiddenWords))]
		return []any{word, hidden.IntN(3), []string{word}, map[string]any{"v": word, "version": word, "app": map[string]string{"version": word}}, nil}[hidden.IntN(5)]
	}
	nodes := make([]fleet.Node, 12)
	for i := range nodes {
		word := hiddenWords[shown.IntN(len(hiddenWords))]
		v := []any{word, shown.IntN(3), map[string]any{"v": secret()}, []any{secret()}}[shown.IntN(4)]
		n := &nodes[i]
		n.Host, n.Extra = host(word, word), datatypes.JSON(quote(map[string]any{"v": secret(), "a": map[string]any{"v": v, "w": secret()}}))
		n.Host.Hidden = []any{secret(), strings.Repeat("\x00\\u0000", hidden.IntN(2))}
		n.Notes = datatypes.JSON(quote([]any{word, map[string]any{"k": secret()}, []any{secret()}}))
	}
	return nodes
}

func nodeCall(dice *rand.Rand) (caller policy.Caller, name, args string) {
	pick := func(options ...string) string { return options[dice.IntN(len(options))] }
	word := quote(pick(hiddenWords...))
	filter := pick(`"version":`+word, `"text":`+word, `"text":{"ne":`+word+`}`, `"text":{"is_null":true}`, `"whole":{"gte":1}`, `"notes":{"has":`+word+`}`, `"asked":{"has":`+word+`}`)
	caller = []policy.Caller{checked, unchecked}[dice.IntN(2)]
	switch name = pick("list_nodes", "search_nodes", "aggregate_nodes"); name {
	case "list_nodes":
		return caller, name, `{"filter":{` + filter + `},"limit":3,"sort":["` + pick("text", "-whole", "version", "-money") + `"]}`
	case "search_nodes":
		return caller, name, `{"query":` + word + `}`
	}
	return caller, name, `{"filter":{` + filter + `},"group_by":["` + pick("text", "notes", "version", "asked") + `"],"metrics":["count","sum_whole","distinct_text"]}`
}

func TestABadExpressionIsNamed(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		must(t, db.Exec("CREATE TABLE things (id integer PRIMARY KEY, v integer)").Error)
		build := func(sql string) ([]runtime.Tool, error) {
			r := things(resource.Field{Kind: resource.Int}, scalar.Int[int])
			r.Fields = append(r.Fields, runtime.Expose[Thing[int]](resource.Field{Name: "twice", SQL: sql, Kind: resource.Int, Nullable: true}, nil))
			return runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{runtime.Bind(r, anyone[Thing[int]])}, runtime.WithLogger(slog.New(slog.DiscardHandler)))
		}
		for _, sql := range []string{"w * 2", "length(things)", "v) OR (1"} {
			if _, err := build(sql); err == nil || !strings.Contains(err.Error(), "twice") {
				t.Errorf("%s gave %v", sql, err)
			}
		}
		tools, err := build("no_such_function(v)")
		must(t, err)
		if f := finding(inspect.Diagnose(t.Context(), tools), "the sql= of the field twice fails"); f == nil || !f.Fatal {
			t.Errorf("found %+v", f)
		}
	})
}

// BenchmarkExpressionIndex filters 50,000 records by a JSON member and by an
// expression, before and after the indexes that Diagnose offers.
func BenchmarkExpressionIndex(b *testing.B) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres, testdb.MySQL} {
		b.Run(string(engine), func(b *testing.B) {
			db := engine.Open(b)
			must(b, db.AutoMigrate(&fleet.Node{}))
			must(b, db.Exec(`INSERT INTO nodes (id, org_id, quota, used, credit, typed, host)
				WITH RECURSIVE digit(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM digit WHERE n < 249)
				SELECT id, 1, id, 0, 0, '{}', concat('{"app":{"version":"', id, '"}}')
				FROM (SELECT a.n * 200 + b.n + 1 AS id FROM digit a, digit b WHERE b.n < 200) AS ids`).Error)
			tools, err := fleet.Tools(db, fleet.Rules{})
			must(b, err)
			list := tools[slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == "list_nodes" })]
			for _, state := range []string{"scan", "index"} {
				for field, filter := range map[string]string{"version": `"49000"`, "left": "49000"} {
					if state == "index" {
						must(b, db.Exec(finding(inspect.Diagnose(b.Context(), tools), "nodes."+field+",").Statements[0]).Error)
					}
					must(b, db.Exec(byDatabase(db, "ANALYZE nodes", "ANALYZE TABLE nodes", "ANALYZE")).Error)
					b.Run(field+"/"+state, func(b *testing.B) {
						for b.Loop() {
							raw, err := list.Call(b.Context(), unchecked, json.RawMessage(`{"fields":["id"],"filter":{"`+field+`":`+filter+`}}`))
							if must(b, err); !strings.Contains(string(raw), `[{"id":49000}]`) {
								b.Fatalf("got %s", raw)
							}
						}
					})
				}
			}
		})
	}
}
