package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/server"
)

func described(namespace, name, description string) runtime.Tool {
	t := withSchema(echo(name), `{"type":"object","properties":{"id":{"type":"integer"}}}`)
	t.Namespace, t.Description = namespace, description
	return t
}

func shop() []runtime.Tool {
	return []runtime.Tool{
		described("orders", "list_orders", "List the orders that customers placed."),
		described("orders", "get_order", "Get one order."),
		described("orders", "search_orders", "Search the notes of orders."),
		described("customers", "list_customers", "List customers."),
		described("shipping", "track_parcel", "Track the parcel of an order."),
		described("", "weather_cn", "查询城市的天气预报"),
		described("", "invoices_ru", "Показать счета клиента"),
	}
}

// many returns n tools that each have a one-sentence description and three parameters.
func many(n int) []runtime.Tool {
	things := []string{"order", "customer", "invoice", "parcel", "ticket", "refund", "product"}
	tools := make([]runtime.Tool, n)
	for i := range tools {
		thing := things[i%len(things)]
		tools[i] = withSchema(
			described(fmt.Sprintf("team%03d", i/20), fmt.Sprintf("list_%ss_%05d", thing, i), "List the "+thing+"s of the caller's organisation, newest first."),
			`{"type":"object","properties":{"status":{"type":"string","enum":["open","closed"]},"limit":{"type":"integer","maximum":25},"cursor":{"type":"string"}}}`)
		tools[i].ChecksArguments = true
	}
	return tools
}

type found struct {
	Results []struct {
		Name, Description string
		Relevance         float64
		Writes            bool
		InputSchema       json.RawMessage `json:"input_schema"`
	}
	Truncated             bool
	Unmatched, Namespaces []string
	MoreNamespaces        int    `json:"more_namespaces"`
	Size                  int    `json:"total_registry_size"`
	NextStep              string `json:"next_step"`
}

func (f found) names() (names []string) {
	for _, result := range f.Results {
		names = append(names, result.Name)
	}
	return names
}

func search(t *testing.T, srv *server.Server, caller policy.Caller, args string) found {
	t.Helper()
	return decode[found](t, mustInvoke(t, srv, caller, "search_tools", args))
}

func listResult(t *testing.T, config server.Config) json.RawMessage {
	srv, _ := start(t, config)
	return decode[answer](t, rpc(modern, "tools/list", "").to(srv.Handler(byName)).Body.String()).Result
}

func TestListCostsTheSameAtAnySize(t *testing.T) {
	t.Parallel()
	const budget = 1431
	smallest := listResult(t, server.Config{Catalog: many(10)})
	var table strings.Builder
	for _, n := range []int{10, 20, 40, 100, 10_000} {
		all, hidden := listResult(t, server.Config{Tools: many(n)}), listResult(t, server.Config{Catalog: many(n)})
		equal(t, string(hidden), string(smallest))
		fmt.Fprintf(&table, "| %d | %d | %d |\n", n, len(all), len(hidden))
	}
	// The result holds the server's name, so a long one has to fit too.
	if size := len(listResult(t, server.Config{Name: strings.Repeat("n", 64), Catalog: many(10)})); size > budget {
		t.Errorf("the list has %d bytes, over the budget of %d", size, budget)
	}
	t.Log("tools, all advertised, all in the catalog:\n", &table)
	manual, err := os.ReadFile("../../docs/catalog.md")
	if plain := strings.NewReplacer(",", "", "\r", "").Replace(string(manual)); err != nil || !strings.Contains(plain, table.String()) {
		t.Errorf("docs/catalog.md does not have these figures: %v", err)
	}
}

// Clients refuse a whole list over one keyword that they do not know.
func TestMetaToolSchemasArePortable(t *testing.T) {
	t.Parallel()
	var check func(node map[string]any)
	check = func(node map[string]any) {
		kind, single := node["type"].(string)
		if !single || (kind == "array") != (node["items"] != nil) {
			t.Errorf("%v needs one type, and items if it is an array", node)
		}
		for key, value := range node {
			switch key {
			case "type", "description", "required", "minimum", "maximum":
			case "items":
				check(value.(map[string]any))
			case "properties":
				for _, property := range value.(map[string]any) {
					check(property.(map[string]any))
				}
			default:
				t.Errorf("%v has the keyword %s", node, key)
			}
		}
	}
	type list struct {
		Tools []struct {
			InputSchema map[string]any
			Annotations struct{ ReadOnlyHint bool }
		}
	}
	var readOnly []bool
	for _, tool := range decode[list](t, string(listResult(t, server.Config{Catalog: []runtime.Tool{writing(echo("save"))}}))).Tools {
		check(tool.InputSchema)
		readOnly = append(readOnly, tool.Annotations.ReadOnlyHint)
	}
	equal(t, readOnly, []bool{true, true, true, false})
}

func TestInvokeToolIsListedOnlyForACatalogThatWrites(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{writing(echo("hot"))}, Catalog: append(shop(), forAdmins(writing(echo("refund"))))})
	for _, version := range []string{legacy, modern} {
		listed := []string{"hot", "search_tools", "describe_tool", "execute_tools"}
		equal(t, listedNames(t, connect(t, srv.Handler(byName), "alice", version)), listed)
		equal(t, listedNames(t, connect(t, srv.Handler(byName), "root", version)), append(listed, "invoke_tool"))
	}
}

func TestNoCatalogMeansNoMetaTools(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Tools: shop()})
	for _, name := range []string{"search_tools", "describe_tool", "execute_tools", "invoke_tool"} {
		_, err := invoke(t, srv, alice, name, "")
		equal(t, trail.OutcomeOf(err), runtime.OutcomeUnknown)
	}
	mustInvoke(t, srv, alice, "get_order", "")
	equal(t, len(w.steps), 0)
}

func TestSearch(t *testing.T) {
	t.Parallel()
	tools := shop()
	tools[4].Keywords = []string{"courier"}
	srv, _ := start(t, server.Config{Tools: tools[:1], Catalog: append(tools[1:], writing(described("orders", "refund_order", "Pay an order back.")))})

	orders := search(t, srv, alice, `{"query":"order zzyzx"}`)
	equal(t, len(orders.Results), 5)
	for i, result := range orders.Results {
		equal(t, result.InputSchema != nil, i < 3)
		equal(t, result.Writes, result.Name == "refund_order")
		equal(t, result.Relevance > 0 && result.Relevance <= orders.Results[max(i-1, 0)].Relevance, true)
	}
	equal(t, orders.Size, 8)
	equal(t, orders.Namespaces, []string{"customers", "orders", "shipping"})
	equal(t, orders.Unmatched, []string{"zzyzx"})
	contains(t, orders.NextStep, "describe_tool", "invoke_tool", "unmatched")

	for args, want := range map[string][]string{
		`{"query":"courier"}`: {"track_parcel"},
		`{"query":"天气"}`:      {"weather_cn"},
		`{"query":"счета"}`:   {"invoices_ru"},
		`{"query":"list orders with track_parcel and list_customers","limit":"2"}`: {"track_parcel", "list_customers"},
		`{"query":"order","namespace":"shipping"}`:                                 {"track_parcel"},
		`{"query":null,"namespace":"orders","limit":""}`:                           {"get_order", "list_orders", "refund_order", "search_orders"},
		`"{\"limit\":1}"`: {"get_order"},
	} {
		equal(t, search(t, srv, alice, args).names(), want)
	}
	for args, want := range map[string]string{
		`{"query":"track_parcel"}`:                 `call execute_tools with {"calls":[{"id":"a","name":"track_parcel"`,
		`{"query":"refund_order"}`:                 `call invoke_tool with {"name":"refund_order"`,
		`{"query":"list_orders"}`:                  "call list_orders directly",
		`{"limit":2}`:                              "There may be more",
		`{"query":"zzyzx"}`:                        "No tool matched",
		`{"query":"courier","namespace":"orders"}`: "Search again without it",
		`{"namespace":"nowhere"}`:                  `no namespace "nowhere"`,
	} {
		contains(t, search(t, srv, alice, args).NextStep, want)
	}
	contains(t, mustInvoke(t, srv, alice, "search_tools", `{"query":"zzyzx"}`), `"results":[]`)
}

func TestSharedPrefixDoesNotDecideTheOrder(t *testing.T) {
	t.Parallel()
	tools := append(shop(), described("", "status", "Say whether acme is up, from acme's own acme monitor."))
	for i := range tools {
		tools[i].Name = "acme_" + tools[i].Name
	}
	srv, _ := start(t, server.Config{Catalog: tools})
	equal(t, search(t, srv, alice, `{"query":"acme parcel","limit":1}`).names(), []string{"acme_track_parcel"})
}

func TestSearchIsBounded(t *testing.T) {
	t.Parallel()
	tools := many(1100)
	tools[0].Description = strings.Repeat("é", 5000)
	srv, _ := start(t, server.Config{Catalog: tools})
	equal(t, len(search(t, srv, alice, "").Results), 10)
	most := search(t, srv, alice, `{"limit":1e30}`)
	equal(t, []int{len(most.Results), len(most.Namespaces), most.MoreNamespaces, most.Size}, []int{25, 50, 5, 1100})
	equal(t, search(t, srv, alice, `{"query":"`+tools[0].Name+`"}`).Results[0].Description, strings.Repeat("é", 600)+"…")
	equal(t, len(search(t, srv, alice, `{"query":"`+strings.Repeat("天", 2000)+`"}`).Results), 0)
}

func TestSearchAndDescribeFitTheResultSize(t *testing.T) {
	t.Parallel()
	tools := many(30)
	huge := json.RawMessage(`{"type":"object","description":"` + strings.Repeat("x", 3000) + `"}`)
	tools[0].InputSchema, tools[1].OutputSchema = huge, huge
	srv, _ := start(t, server.Config{Catalog: tools, Limits: runtime.Limits{ResultBytes: 2000}})

	two := search(t, srv, alice, `{"query":"`+tools[0].Name+" "+tools[1].Name+`","limit":2}`)
	equal(t, []bool{two.Results[0].InputSchema != nil, two.Results[1].InputSchema != nil, two.Truncated}, []bool{false, true, false})
	cut := mustInvoke(t, srv, alice, "search_tools", `{"limit":25}`)
	equal(t, len(cut) <= 2000 && len(cut) > 1800 && decode[found](t, cut).Truncated, true)

	lacks(t, mustInvoke(t, srv, alice, "describe_tool", `{"name":"`+tools[1].Name+`"}`), "output_schema")
	_, err := invoke(t, srv, alice, "describe_tool", `{"name":"`+tools[0].Name+`"}`)
	contains(t, fmt.Sprint(err), "over the limit of 2000")
}

func TestDescribe(t *testing.T) {
	t.Parallel()
	refund := writing(withSchema(echo("refund"), `{"type":"object","properties":{"id":{"maximum":`+big+`}}}`))
	refund.Namespace, refund.OutputSchema = "orders", json.RawMessage(`{"type":"object"}`)
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{refund}})
	sameJSON(t, mustInvoke(t, srv, alice, "describe_tool", `{"name":"refund"}`), `{
		"name": "refund", "description": "The refund tool.", "namespace": "orders", "read_only": false,
		"input_schema": {"type":"object","properties":{"id":{"maximum":`+big+`}}}, "output_schema": {"type":"object"},
		"next_step": "To run it, call invoke_tool with {\"name\":\"refund\",\"arguments\":{…}}."}`)
}

func TestMetaToolsRefuseBadArgumentsAndCountThem(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Catalog: shop()})
	tests := [][3]string{
		{"search_tools", `{"q":"x"}`, `unknown key "q"; the keys are query, limit, namespace`},
		{"search_tools", `{"query":["a"]}`, "query must be a string"},
		{"search_tools", `{"query":"` + strings.Repeat("x", 2001) + `"}`, "longer than 2000 characters"},
		{"search_tools", `{"limit":-1}`, "limit must be"},
		{"search_tools", `{"limit":1.5}`, "limit must be"},
		{"search_tools", `{"namespace":{"a":1}}`, "namespace must be a string"},
		{"describe_tool", `{}`, "name is required"},
		{"invoke_tool", `{"name":" "}`, "name is required"},
		{"invoke_tool", `{"name":"get_order","id":1}`, "the keys are name, arguments"},
		{"invoke_tool", `[1]`, "must be a JSON object"},
		{"execute_tools", `7`, "must be a JSON object"},
		{"execute_tools", `{"calls":[]}`, "calls is required"},
		{"execute_tools", `{"calls":"[\n]"}`, "calls is required"},
		{"execute_tools", `{"calls":[{"name":"get_order"},7]}`, "calls[1]: expected an object"},
		{"execute_tools", `{"calls":[{"name":"get_order"},null]}`, "calls[1]: name is required"},
		{"execute_tools", `{"calls":[{"tool":"get_order"}]}`, `unknown key "tool"; the keys are id, name, arguments`},
		{"execute_tools", `{"calls":[{"id":"a","name":"get_order"},{"id":"a","name":"get_order"}]}`, `has the id "a" too`},
		{"execute_tools", `{"calls":[{"id":"` + strings.Repeat("a", 65) + `","name":"get_order"}]}`, "longer than 64"},
		{"execute_tools", repeatedCalls("get_order", 26), "at most 25 calls"},
	}
	for i, test := range tests {
		_, err := invoke(t, srv, alice, test[0], test[1])
		contains(t, fmt.Sprint(err), test[2])
		equal(t, w.trail(), []string{"alice cli " + test[0] + " invalid"})
		equal(t, w.spent["/t-alice"], i+1)
	}
	w.allowance = 1
	_, err := invoke(t, srv, alice, "execute_tools", `{}`)
	equal(t, trail.OutcomeOf(err), runtime.OutcomeThrottled)
}

func TestInvokeTool(t *testing.T) {
	t.Parallel()
	const picture = `{"content":[{"type":"image","data":"AAAA","mimeType":"image/png"}],"structuredContent":{"id":` + big + `}}`
	srv, w := start(t, server.Config{Catalog: append(shop(), writing(echo("save")), whole("picture", picture), failing("denied", runtime.ErrForbidden))})
	onBothPaths(t, srv, func(t *testing.T, handler http.Handler, version string) {
		for _, call := range [][2]string{{"save", `{"id":` + big + `}`}, {"save", `"{\"a\":1}"`}, {"picture", "{}"}, {"denied", "null"}, {"get_order", `{"id":"x"}`}} {
			relayed := toolCall(version, "invoke_tool", fmt.Sprintf(`{"name":%q,"arguments":%s}`, call[0], call[1]))
			sameJSON(t, relayed.to(handler).Body.String(), toolCall(version, call[0], call[1]).to(handler).Body.String())
		}
		// The model chose this name, so the model is told.
		contains(t, toolCall(version, "invoke_tool", `{"name":"safe"}`).to(handler).Body.String(), `"isError":true`, `did you mean \"save\"`)
	})
	w.drain()
	clear(w.spent)
	mustInvoke(t, srv, alice, "invoke_tool", `{"name":"save"}`)
	equal(t, w.trail(), []string{"alice invoke_tool save ok", "alice cli invoke_tool ok"})
	equal(t, w.spent, map[string]int{"/t-alice": 1})
	for _, name := range []string{"invoke_tool", "execute_tools"} {
		_, err := invoke(t, srv, alice, "invoke_tool", `{"name":"`+name+`"}`)
		contains(t, fmt.Sprint(err), "cannot run inside invoke_tool")
	}
}

// Two servers differ only in tools that alice may not see.
func TestHiddenToolsLeaveNoTrace(t *testing.T) {
	t.Parallel()
	byFunction := described("orders", "list_order", "List orders, orders and more orders.")
	byFunction.Visible = func(c policy.Caller) bool { return c.Subject == "root" }
	hidden := []runtime.Tool{
		forAdmins(described("payroll", "get_salary", "Get the salary behind an order.")), byFunction,
		forAdmins(writing(described("orders", "purge_orders", "Erase the orders of customers."))),
	}
	with, seenWith := start(t, server.Config{Tools: hidden[:1], Catalog: slices.Concat(hidden[1:], shop())})
	without, seenWithout := start(t, server.Config{Catalog: shop()})

	for _, version := range []string{legacy, modern} {
		messages := []message{rpc(version, "tools/list", "")}
		for _, query := range []string{"", "orders", "salary", "salarry", "get_salary", "erase the orders of customers", "list_order", "payroll"} {
			for _, namespace := range []string{"", "payroll", "orders"} {
				messages = append(messages, toolCall(version, "search_tools", fmt.Sprintf(`{"query":%q,"namespace":%q}`, query, namespace)))
			}
		}
		for _, name := range []string{"get_salary", "get_salarry", "list_order", "purge_orders", "invoke_tol"} {
			named := `{"name":"` + name + `"}`
			messages = append(messages, toolCall(version, name, "7"), toolCall(version, "describe_tool", named),
				toolCall(version, "invoke_tool", named), toolCall(version, "execute_tools", `{"calls":[`+named+`]}`))
		}
		for _, m := range messages {
			got, want := m.to(with.Handler(byName)), m.to(without.Handler(byName))
			equal(t, fmt.Sprint(got.Code, got.Body), fmt.Sprint(want.Code, want.Body))
		}
	}
	equal(t, seenWith.trail(), seenWithout.trail())
	equal(t, seenWith.spent, seenWithout.spent)

	asAdmin := search(t, with, admin, `{"query":"salary"}`)
	equal(t, asAdmin.names(), []string{"get_salary"})
	equal(t, asAdmin.Size, len(shop())+len(hidden))
}

func TestSearchResultIsNotAGrant(t *testing.T) {
	t.Parallel()
	allowed, tool := true, echo("fickle")
	tool.Visible = func(policy.Caller) bool { return allowed }
	srv, _ := start(t, server.Config{Catalog: []runtime.Tool{tool}})
	equal(t, search(t, srv, alice, "").names(), []string{"fickle"})
	allowed = false
	contains(t, execute(t, srv, `{"name":"fickle"}`)[0].Error, "unknown tool")
}

func TestDiscoverySteps(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{Catalog: append(shop(), fixed("secret", `{"row":"MARKER"}`), writing(echo("save")))})
	search(t, srv, alice, `{"query":"parcel zzyzx"}`)
	mustInvoke(t, srv, alice, "describe_tool", `{"name":"track_parcel"}`)
	_, _ = invoke(t, srv, alice, "describe_tool", `{"name":"absent"}`)
	execute(t, srv, `{"id":"a","name":"track_parcel","arguments":{"id":"MARKER"}}`, `{"name":"get_order","arguments":{"id":{"$ref":"a.id"}}}`, `{"name":"secret"}`)
	mustInvoke(t, srv, alice, "invoke_tool", `{"name":"save","arguments":{"a":"MARKER"}}`)
	mustInvoke(t, srv, alice, "get_order", "")

	lacks(t, fmt.Sprintf("%+v", w.steps), "MARKER")
	var steps []string
	for _, s := range w.steps {
		equal(t, []any{s.Subject, s.Client, s.TokenID, s.Time.IsZero()}, []any{"alice", "cli", "t-alice", false})
		steps = append(steps, fmt.Sprintf("%s %s%s %v %v %s", s.Step, s.Query, s.Tool, s.Ranked, s.Unmatched, s.Outcome))
	}
	equal(t, steps, []string{
		"search parcel zzyzx [track_parcel] [zzyzx] ok",
		"describe track_parcel [] [] ok",
		"describe absent [] [] unknown",
		"call track_parcel [] [] invalid",
		"call secret [] [] ok",
		"call save [] [] ok",
		"call get_order [] [] ok",
	})
}

func BenchmarkSearchTools(b *testing.B) {
	srv, err := server.New(server.Config{Name: "bench", Catalog: many(10_000)})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		mustInvoke(b, srv, alice, "search_tools", `{"query":"open refunds"}`)
	}
}
