package accessfile

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// frozen is a file of version 1. Never rewrite it: add a sample beside it.
//
//go:embed testdata/v1.yaml
var frozen string

func parse(t *testing.T, text string) *Snapshot {
	t.Helper()
	s, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// edit replaces the first of each old text, which must occur, with the new.
func edit(t *testing.T, pairs ...string) string {
	t.Helper()
	text := frozen
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the sample has no %q", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func TestFrozenSample(t *testing.T) {
	t.Parallel()
	for _, text := range []string{frozen, "\ufeff" + strings.ReplaceAll(frozen, "\n", "\r\n")} {
		s := parse(t, text)
		if got := s.Resources["ticket"].Grants["agent"].Records; got.Seen.String() != "1, 2, 3, 5" || got.Withheld.String() != "4, 6" {
			t.Errorf("the agent has %v", got)
		}
		if again, err := s.Marshal(); string(again) != frozen {
			t.Errorf("written again, it is (%v)\n%s", err, again)
		}
		if line := Lines([]byte(text))([]string{"resources", "ticket", "grants", "agent", "records"}); line != 29 {
			t.Errorf("the agent's tickets are on line %d", line)
		}
	}
}

func TestKeysSurviveTheFile(t *testing.T) {
	t.Parallel()
	odd := []string{"", "1..3", "007", "0", "-1", "1.0", "1e3", "0x1", "null", "~", "no", "a/b", "a, b", "a: b", "#", "]", `"`, "'", "\n", "\xff", "é", "\u202e",
		"2026-01-02T03:04:05Z", "9223372036854775806", "9223372036854775807", "9223372036854775808", "18446744073709551615"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var keys Keys
		for range random.IntN(60) {
			pick := func() string { return odd[random.IntN(len(odd))] }
			keys = append(keys, Key(strconv.Itoa(random.IntN(40))), Key(pick()), Key(pick(), pick()))
		}
		slices.SortFunc(keys, Compare)
		keys = slices.Compact(keys)
		shuffled := slices.Clone(keys)
		random.Shuffle(len(keys), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		data, err := (&Snapshot{Personas: []string{"p"}, Resources: map[string]Resource{"r": {Fixtures: shuffled, Forbidden: []string{"p"}}}}).Marshal()
		if err != nil {
			t.Fatal(err)
		}
		if got := parse(t, string(data)).Resources["r"].Fixtures; !slices.Equal(got, keys) || strings.Count(string(data), "\n") != 8 {
			t.Fatalf("%q came back as %q from\n%s", []string(keys), []string(got), data)
		}
	}
	if Key("a/b", "c") == Key("a", "b/c") {
		t.Error("two keys have one spelling")
	}
}

func TestParseNamesTheFault(t *testing.T) {
	t.Parallel()
	for want, text := range map[string]string{
		"it is empty":                    "# nothing\n",
		"it has no version":              edit(t, "version: 1\n", ""),
		"format version 2":               edit(t, "version: 1", "version: 2\nnovelty: true"),
		"merge conflict at line 29":      edit(t, "        records: {seen: [1..3", "<<<<<<< HEAD\n        records: {seen: [1..3"),
		"line 26: field checks not foun": edit(t, "check: true", "checks: true"),
		"already defined":                edit(t, "  status:", "  refund:"),
		"second YAML document":           frozen + "---\nversion: 1\n",
		"line 1 has a Markdown fence":    "```yaml\n" + frozen + "```\n",
		"not a rising range":             edit(t, "1..9", "1..99999999999"),
		"want a list of keys":            edit(t, "[1..6]", "all"),
		"include 10, 11, which":          edit(t, "[1..6]", "[9..12]"),
		"seat: each persona must":        edit(t, "forbidden: [writer]", "forbidden: [agent]"),
		"neither permitted nor":          edit(t, "update_ticket: permitted", "update_ticket: yes"),
		"refund has no schemas":          strings.Split(frozen, "    schemas:")[0],
		"who is no persona":              edit(t, "database: agent", "database: Agent"),
		"no personas":                    "version: 1\n",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "accessfile") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDiff(t *testing.T) {
	t.Parallel()
	const agent = "{seen: [1..3, 5], withheld: [4, 6]}"
	for name, c := range map[string]struct{ edits, want, back []string }{
		"nothing": {},
		"a looser check": {
			[]string{agent, "{seen: [1..5], withheld: [6]}"},
			[]string{"access-gained agent now sees ticket 4"}, []string{"access-lost agent no longer sees ticket 4"}},
		"a looser argument": {
			[]string{agent, "{seen: [1..3, 5, 7, 9], withheld: [4, 6, 8]}"},
			[]string{"access-gained agent now sees ticket 7, 9", "access-gained agent can now count, since only the check withholds them, ticket 8"},
			[]string{"access-lost agent no longer sees ticket 7, 9", "access-lost agent can no longer count ticket 8"}},
		"a new fixture": {
			[]string{"12, 13]", "12..14]", "[1..6]", "[1..6, 14]"},
			[]string{"access-changed the fixtures now have ticket 14", "access-changed of the new fixtures, manager sees ticket 14"},
			[]string{"snapshot-removed the fixtures no longer have ticket 14, so nothing shows who gains such records"}},
		"an unproven scope dropped": {
			[]string{"          - NOT spam\n", "", "        unproven:\n          - NOT spam\n", ""},
			[]string{`access-gained agent is no longer limited on ticket by the scope "NOT spam"`},
			[]string{`access-lost agent is now limited on ticket by the scope "NOT spam"`}},
		"a scope reworded": {
			[]string{"org_id = ?", "(org_id = ?)"},
			[]string{`access-changed agent is now limited on ticket by the scope "(org_id = ?)", in place of the scope "org_id = ?"`},
			[]string{`access-changed agent is now limited on ticket by the scope "org_id = ?", in place of the scope "(org_id = ?)"`}},
		"an alternative that no fixture meets": {
			[]string{"org_id = ?", "org_id = ? OR public"},
			[]string{`access-gained the scope of agent on ticket now also admits "public"`},
			[]string{`access-changed agent is now limited on ticket by the scope "org_id = ?", in place of the scope "org_id = ? OR public"`}},
		"an unproven scope reworded": {
			[]string{"NOT spam", "1 = 1", "NOT spam", "1 = 1"},
			[]string{`access-gained agent is now limited on ticket by the scope "1 = 1", which excludes no fixture, in place of the scope "NOT spam"`},
			[]string{`access-gained agent is now limited on ticket by the scope "NOT spam", which excludes no fixture, in place of the scope "1 = 1"`}},
		"a scope proven": {
			[]string{"        unproven:\n          - NOT spam\n", ""},
			[]string{`access-changed for agent, a fixture of ticket is now excluded by the scope "NOT spam"`},
			[]string{`access-changed for agent, no fixture of ticket is now excluded by the scope "NOT spam"`}},
		"a denial lifted": {
			[]string{"13]\n    forbidden: [writer]\n    grants:\n", "13]\n    grants:\n      writer: {records: {seen: [1]}, revealed: [cost]}\n"},
			[]string{"access-gained writer may now read ticket", "access-gained writer now sees ticket 1", "access-gained writer now sees these restricted fields of ticket: cost"},
			[]string{"access-lost writer may no longer read ticket", "access-lost writer no longer sees ticket 1", "access-lost writer no longer sees these restricted fields of ticket: cost"}},
		"writes and hidden tools": {
			[]string{"solve_ticket: forbidden", "solve_ticket: permitted, delete_ticket: forbidden", "[aggregate_tickets]", "[]"},
			[]string{"access-gained these tools are no longer hidden from agent: aggregate_tickets", "access-changed agent may not use the new write delete_ticket", "access-gained agent may now write with solve_ticket"},
			[]string{"access-lost these tools are now hidden from agent: aggregate_tickets", "access-changed the write delete_ticket, which agent could not use, is gone", "access-lost agent may no longer write with solve_ticket"}},
		"another tenant's database": {
			[]string{"database: manager", "database: agent"},
			[]string{"access-gained manager now reads seat from the same database as agent"},
			[]string{"access-changed the database from which manager reads seat is now named after manager"}},
		"a persona": {
			[]string{"[agent, manager, writer]", "[agent, boss, manager, writer]", "[writer]", "[boss, writer]", "[manager]", "[boss, manager]",
				"    grants:\n      agent:\n        scopes", "    grants:\n      boss: {records: {seen: [9]}}\n      agent:\n        scopes"},
			[]string{"access-changed boss is a new persona", "access-gained boss may now read ticket", "access-gained boss now sees ticket 9", "access-gained the tool refund is now visible to boss"},
			[]string{"persona-removed boss is no longer a persona, so nothing shows what such a caller gains"}},
		"a permission": {
			[]string{"['mcp:write']", "['mcp:write', refunds]"},
			[]string{"access-changed the persona agent now has refunds"}, []string{"persona-removed nothing shows any longer what agent gains with refunds"}},
		"a resource": {
			[]string{"resources:\n", "resources:\n  note: {fixtures: [1, 2], forbidden: [agent, writer], grants: {manager: {records: {seen: [2]}}}}\n"},
			[]string{"access-changed note is new to the snapshot", "access-gained manager may now read note", "access-gained manager now sees note 2"},
			[]string{"access-lost note is gone"}},
		"a tool": {
			[]string{"tools:\n", "tools:\n  wipe: {visibleTo: [], writes: true, schemas: a}\n"},
			[]string{"access-gained wipe is a new tool that writes, visible to no persona"},
			[]string{"snapshot-removed the tool wipe has left the snapshot, so nothing shows who gains it"}},
		"a tool opened": {
			[]string{"[manager]\n    requires: ['orders:refund']", "[agent, manager]", "writes: false", "writes: true", "7d79", "0000"},
			[]string{"access-gained the tool refund is now visible to agent", "access-gained the tool refund no longer requires orders:refund",
				"access-gained the tool status now writes", "access-gained the tool status has another schema, so it may take or return more"},
			[]string{"access-lost the tool refund is no longer visible to agent", "access-lost the tool refund now requires orders:refund",
				"access-gained the tool status now says that it only reads, so it may be run without asking", "access-gained the tool status has another schema, so it may take or return more"}},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := parse(t, frozen), parse(t, edit(t, c.edits...))
			expect(t, before, after, c.want)
			expect(t, after, before, c.back)
		})
	}
}

func TestScopesThatNoFixtureTellsApart(t *testing.T) {
	t.Parallel()
	snapshot := func(scopes string) *Snapshot {
		grants := map[string]Grant{"p": {Scopes: strings.Split(scopes, "; ")}}
		return &Snapshot{Personas: []string{"p"}, Resources: map[string]Resource{"r": {Grants: grants}}}
	}
	for _, c := range []struct {
		before, after string
		widening      bool
	}{
		{"a = ? AND b", "a = ?", true},
		{"a = ? AND b <> 'x'", "a = ? AND b <> 'y'", true},
		{"a AND b", "a AND (b OR c)", true},
		{"a AND b", "a AND b AND c OR d", true},
		{"a AND b", "a AND b AND c || d", true},
		{"a", "(a AND b) OR (c)", true},
		{"a", "b -- AND a", true},
		{"a", "b = ' AND a AND '", true},
		{"a", "NOT (b AND a AND c)", true},
		{"a", "CASE WHEN b AND a AND c THEN 1 ELSE 1 END", true},
		{"a", "b BETWEEN 0 AND a", true},
		{"a <> ?; a <> ?", "a <> ?", true},
		{"a <> ? AND a <> ?", "a <> ?", true},
		{"a", "a AND (b OR c)", false},
		{"a AND b", "(b) and a", false},
		{"a AND b", "a; b", false},
		{"a; b OR c", "(a AND (b OR c))", false},
		{"a AND (b OR c)", "a AND b", false},
	} {
		changes := Diff(snapshot(c.before), snapshot(c.after), nil)
		if len(changes) != 1 || changes[0].Rule.Widening() != c.widening {
			t.Errorf("from %q to %q: got %v, want widening to be %t", c.before, c.after, changes, c.widening)
		}
	}
}

func TestTheFixturesThatProveAScopeLeave(t *testing.T) {
	t.Parallel()
	const file = "{version: 1, personas: [p], resources: {r: {fixtures: [%s], grants: {p: {scopes: [a], unproven: [%s], records: {seen: [1]}}}}}}"
	expect(t, parse(t, fmt.Sprintf(file, "1, 2", "")), parse(t, fmt.Sprintf(file, "1", "a")), []string{
		"snapshot-removed the fixtures no longer have r 2, so nothing shows who gains such records",
		`access-changed for p, no fixture of r is now excluded by the scope "a"`,
	})
}

func expect(t *testing.T, before, after *Snapshot, want []string) {
	t.Helper()
	var got []string
	for _, c := range Diff(before, after, func(string) bool { return false }) {
		got = append(got, fmt.Sprint(c.Rule, " ", c.Message))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}
