package surface_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/resource/surface"
)

const sample = `version: 1
resources:
- resource: ticket
  model: shop.Ticket
  policy: Ticket
  tools: [update_ticket, solve_ticket, get_ticket, list_tickets]
  maxWrites: 5
  writeRequires: [edit]
  requires: [read]
  maxResults: 25
  denied: equality
  search: like
  key: [id]
  fields:
    - {name: id, go: ID, type: int, filter: [eq, in]}
    - {name: state, go: State, type: int, update: true, values: [open, closed], stored: ["1", "2"]}
    - {name: cost, go: Cost, type: float, nullable: true, restricted: true, sort: true, group: true, measure: true}
    - {name: card, go: Card, type: custom, marshaller: shop.Card.MarshalText}
    - {name: born, go: Born, type: time, as: date}
    - {name: subject, go: Subject, type: string, search: true}
    - {name: left, sql: quota - used, type: decimal, nullValues: ["-1"]}
    - {name: theme, go: Prefs, json: ui.theme, type: string, list: true}
    - {name: late, method: Late, type: bool}
  includes:
    - {name: owner, go: Owner, resource: user}
    - {name: team, resource: team, links: 'TeamID:ID'}
  writes:
    - {tool: update_ticket, policy: UpdateTicket}
    - tool: solve_ticket
      policy: SolveTicket
      action: Solve
      inputs:
        - {name: how, go: How, type: string, values: [fixed]}
`

// An edit replaces text in the sample. Forward is the change that it makes, and
// back the change that undoing it makes.
var edits = []struct{ old, new, forward, back string }{
	{"resources:\n", "resources:\n- {resource: user, denied: never}\n", "resource-added widening", "resource-removed breaking"},
	{"shop.Ticket", "shop.Secret", "model-changed widening", "model-changed widening"},
	{"policy: Ticket", "policy: Public", "policy-changed widening", "policy-changed widening"},
	{"  key:", "  description: New.\n  key:", "description-changed", "description-changed"},
	{"  key:", "  removal: 2030-01-31\n  key:", "deprecation-changed", "deprecation-changed"},
	{"list_tickets]", "list_tickets, search_tickets]", "tool-added widening", "tool-removed breaking"},
	{"requires: [read]", "requires: [read]\n  unmasked: [id]", "unmasked-added widening", "unmasked-removed"},
	{"requires: [read]", "requires: [read]\n  hookKeeps: [Slug]", "hook-kept widening", "hook-dropped"},
	{"[read]", "[]", "requires-removed widening", "requires-added breaking"},
	{"25", "26", "ceiling-raised widening", "ceiling-lowered breaking"},
	{"equality", "always", "denied-loosened widening", "denied-tightened breaking"},
	{"equality", "coarse", "denied-tightened breaking", "denied-loosened widening"},
	{"equality", "never", "denied-tightened breaking", "denied-loosened widening"},
	{"key: [id]", "key: [subject]", "key-changed widening breaking", "key-changed widening breaking"},
	{"  key:", "  order: [-born]\n  key:", "order-changed widening breaking", "order-changed breaking"},
	{"like", "fulltext", "search-mode-changed breaking", "search-mode-changed widening"},
	{"  includes:", "    - {name: iban, go: IBAN, type: string}\n  includes:", "field-added widening", "field-removed breaking"},
	{"go: Subject", "go: InternalNotes", "field-source-changed widening", "field-source-changed widening"},
	{"go: Subject", "go: Subject, column: notes", "field-source-changed widening", "field-source-changed widening"},
	{", as: date", "", "field-type-changed widening breaking", "field-type-changed breaking"},
	{"go: Subject, type: string", "go: Subject, type: string, as: json", "field-type-changed widening breaking", "field-type-changed breaking"},
	{"type: float", "type: int", "field-type-changed widening breaking", "field-type-changed widening breaking"},
	{", marshaller: shop.Card.MarshalText", "", "marshaller-changed widening breaking", "marshaller-changed breaking"},
	{", nullable: true", "", "nullable-removed", "nullable-added breaking"},
	{", restricted: true", "", "restricted-removed widening", "restricted-added breaking"},
	{"go: Subject", "go: Subject, values: [a]", "values-declared breaking", "values-dropped widening"},
	{`, values: [open, closed], stored: ["1", "2"]`, "", "values-dropped widening breaking", "values-declared breaking"},
	{`closed], stored: ["1", "2"]`, `closed, lost], stored: ["1", "2", "3"]`, "value-added widening", "value-removed breaking"},
	{`"2"]`, `"3"]`, "value-changed widening breaking", "value-changed widening breaking"},
	{"[eq, in]", "[eq, in, gt]", "filter-added widening", "filter-removed breaking"},
	{", search: true", "", "search-removed breaking", "search-added widening"},
	{", sort: true", "", "sort-removed breaking", "sort-added widening"},
	{", group: true", "", "group-removed breaking", "group-added widening"},
	{", measure: true", "", "measure-removed breaking", "measure-added widening"},
	{"    - {name: owner, go: Owner, resource: user}\n", "", "include-removed breaking", "include-added widening"},
	{"resource: user", "resource: admin", "include-changed widening breaking", "include-changed widening breaking"},
	{"quota - used", "quota - spent", "field-source-changed widening", "field-source-changed widening"},
	{"ui.theme", "ui.token", "field-source-changed widening", "field-source-changed widening"},
	{"method: Late", "method: Early", "field-source-changed widening", "field-source-changed widening"},
	{", list: true", "", "field-type-changed widening breaking", "field-type-changed widening breaking"},
	{`["-1"]`, "[]", "null-removed widening breaking", "null-added breaking"},
	{"TeamID:ID", "OrgID:ID", "include-changed widening breaking", "include-changed widening breaking"},
	{"  writes:\n", "  writes:\n    - {tool: delete_ticket}\n", "write-added widening", "write-removed breaking"},
	{"UpdateTicket", "UpdateAny", "policy-changed widening", "policy-changed widening"},
	{"maxWrites: 5", "maxWrites: 6", "max-writes-raised widening", "max-writes-lowered breaking"},
	{"policy: UpdateTicket", "policy: UpdateTicket, batch: true", "batch-added widening", "batch-removed breaking"},
	{"[edit]", "[]", "write-requires-removed widening", "write-requires-added breaking"},
	{"go: Subject", "go: Subject, create: true", "create-added widening", "create-removed breaking"},
	{"go: Subject", "go: Subject, update: true", "update-added widening", "update-removed breaking"},
	{"update: true", "update: true, unchecked: true", "unchecked-added widening", "unchecked-removed breaking"},
	{"update: true", "update: true, required: true", "required-added breaking", "required-removed widening"},
	{"action: Solve", "action: Solve\n      noTransaction: true", "transaction-removed widening breaking", "transaction-added widening"},
	{"inputs:\n", "inputs:\n        - {name: note, nullable: true}\n", "input-added widening", "input-removed breaking"},
	{"inputs:\n", "inputs:\n        - {name: note}\n", "input-added widening breaking", "input-removed breaking"},
	{"go: How", "go: Why", "input-changed widening breaking", "input-changed widening breaking"},
	{"[fixed]", "[fixed, spam]", "value-added widening", "value-removed breaking"},
	{"get_ticket, list_tickets]", "list_tickets, get_ticket]", "", ""},
	{`[open, closed], stored: ["1", "2"]`, `[closed, open], stored: ["2", "1"]`, "", ""},
}

func parse(t *testing.T, text string) *surface.Surface {
	t.Helper()
	s, err := surface.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func verdict(changes []surface.Change) string {
	var words []string
	for _, c := range changes {
		if words = append(words, c.Rule); c.Widening {
			words = append(words, "widening")
		}
		if c.Breaking {
			words = append(words, "breaking")
		}
	}
	return strings.Join(words, " ")
}

func TestRules(t *testing.T) {
	t.Parallel()
	for _, e := range edits {
		if !strings.Contains(sample, e.old) {
			t.Fatalf("the sample has no %q", e.old)
		}
		before, after := parse(t, sample), parse(t, strings.Replace(sample, e.old, e.new, 1))
		if got := verdict(surface.Diff(before, after)); got != e.forward {
			t.Errorf("%q to %q is %q, want %q", e.old, e.new, got, e.forward)
		}
		if got := verdict(surface.Diff(after, before)); got != e.back {
			t.Errorf("%q to %q is %q, want %q", e.new, e.old, got, e.back)
		}
	}
}

func TestRulesAreDocumented(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/ci-gate.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range edits {
		for _, verdict := range []string{e.forward, e.back} {
			if rule, _, _ := strings.Cut(verdict, " "); rule != "" && !strings.Contains(string(manual), "`"+rule+"`") {
				t.Errorf("the manual lacks the rule %s", rule)
			}
		}
	}
}

// Whatever is added to the format later, the gate must not overlook it.
func TestEveryPropertyIsCompared(t *testing.T) {
	t.Parallel()
	parts := []func(*surface.Resource) any{
		func(r *surface.Resource) any { return r },
		func(r *surface.Resource) any { return &r.Fields[1] },
		func(r *surface.Resource) any { return &r.Includes[0] },
		func(r *surface.Resource) any { return &r.Writes[1] },
		func(r *surface.Resource) any { return &r.Writes[1].Inputs[0] },
	}
	for _, part := range parts {
		for property := range reflect.TypeOf(part(&parse(t, sample).Resources[0])).Elem().Fields() {
			after := parse(t, sample)
			disturb(reflect.ValueOf(part(&after.Resources[0])).Elem().FieldByIndex(property.Index))
			if len(surface.Diff(parse(t, sample), after)) == 0 {
				t.Errorf("a change to %s goes unnoticed", property.Name)
			}
		}
	}
}

func disturb(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.Int:
		v.SetInt(v.Int() + 1)
	case reflect.String:
		v.SetString(string(resource.SearchFullText))
	default:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	}
}

func TestOrderOfFieldsIsNoChange(t *testing.T) {
	t.Parallel()
	after := parse(t, sample)
	slices.Reverse(after.Resources[0].Fields)
	if changes := surface.Diff(parse(t, sample), after); len(changes) > 0 {
		t.Errorf("got %v", changes)
	}
}

// Each write and each writable field is a change of its own, in a new resource too.
func TestFirstWritesAreNamed(t *testing.T) {
	t.Parallel()
	const want = "update-added widening max-writes-raised widening write-added widening write-added widening"
	after, readOnly := parse(t, sample), parse(t, sample)
	r := &readOnly.Resources[0]
	r.Tools, r.Writes, r.MaxWrites, r.WriteRequires, r.Fields[1].Update = r.Tools[2:], nil, 0, nil, false
	if got := verdict(surface.Diff(readOnly, after)); got != want {
		t.Errorf("got %q", got)
	}
	if got := verdict(surface.Diff(&surface.Surface{}, after)); got != "resource-added widening "+want {
		t.Errorf("a new resource gives %q", got)
	}
	if got := verdict(surface.Diff(after, readOnly)); strings.Contains(got, "widening") {
		t.Errorf("removing every write gives %q", got)
	}
}
