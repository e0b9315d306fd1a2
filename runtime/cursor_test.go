package runtime_test

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

const invalidCursor = "the cursor is not valid for this call"

func (k *kit) refusesCursor(caller policy.Caller, tool, args, cursor, says string) {
	k.Helper()
	_, err := k.try(caller, tool, withCursor(args, cursor))
	if _, ok := errors.AsType[runtime.ArgumentError](err); !ok || !strings.HasPrefix(err.Error(), says) || !strings.HasSuffix(err.Error(), "start again without a cursor") {
		k.Errorf("%s %s gave the %T %v", tool, args, err, err)
	}
}

func (k *kit) resumes(tool, args, cursor, want string) {
	k.Helper()
	if got := k.list(Checked, tool, withCursor(args, cursor)).column("id"); got != want {
		k.Errorf("%s %s went on with [%s]; want [%s]", tool, args, got, want)
	}
}

func threeFoxes(t *testing.T, options ...runtime.Option) *kit {
	t.Parallel()
	k := embedded(t, options...)
	fox := Item{Title: "red fox", Status: "open"}
	k.numbered(fox, fox, fox)
	return k
}

func TestForgedCursorsAreRefused(t *testing.T) {
	k := threeFoxes(t)
	queries := k.queries()
	cursor := k.list(Checked, "list_items", `{"limit":1}`).NextCursor
	sealed, err := base64.RawURLEncoding.DecodeString(cursor)
	must(t, err)
	forged := []string{"1", "x", "eyJpZCI6MX0", "' OR 1=1", cursor + "A", cursor + cursor, cursor[1:], cursor[:len(cursor)-1], strings.Repeat("A", 100_000)}
	for i := range sealed {
		sealed[i] ^= 1
		forged = append(forged, base64.RawURLEncoding.EncodeToString(sealed))
		sealed[i] ^= 1
	}
	*queries = 0
	for _, f := range forged {
		k.refusesCursor(Checked, "list_items", `{}`, f, invalidCursor)
	}
	if *queries != 0 {
		t.Errorf("forged cursors ran %d queries", *queries)
	}
	k.resumes("list_items", `{}`, cursor, "2 3")
}

func TestACursorServesOnlyItsOwnCall(t *testing.T) {
	k := threeFoxes(t)
	const args = `{"query":"red fox","filter":{"status":"open","big":{"gte":0}},"sort":["title"],"limit":1}`
	cursor := k.list(Checked, "search_items", args).NextCursor
	k.refusesCursor(Trusted, "search_items", args, cursor, invalidCursor)
	for _, change := range [][2]string{
		{`red fox`, `red`}, {`red fox`, `\"red fox\"`}, {`red fox`, `red OR fox`}, {`"open"`, `"closed"`}, {`"gte"`, `"lte"`}, {`"big"`, `"score"`},
		{`"status":"open",`, ``}, {`["title"]`, `["-title"]`}, {`["title"]`, `["status"]`}, {`"sort":["title"],`, ``},
	} {
		k.refusesCursor(Checked, "search_items", strings.Replace(args, change[0], change[1], 1), cursor, invalidCursor)
	}
	// The spelling, the page's size and its fields may change.
	k.resumes("search_items", `{"sort":"title","filter":{"big":{"gte":"0"},"status":{"eq":"open"}},"query":" red  fox","fields":["id"],"include":["parts"]}`, cursor, "2 3")

	cursor = k.list(Checked, "list_items", `{"limit":1}`).NextCursor
	k.refusesCursor(Checked, "list_louds", `{}`, cursor, invalidCursor)
	k.refusesCursor(Checked, "search_items", `{"query":"fox"}`, cursor, invalidCursor)

	cursor = k.list(Checked, "list_items", `{"limit":1,"filter":{"created_at":{"gt":"2000-01-01"}}}`).NextCursor
	k.refusesCursor(Checked, "list_items", `{"filter":{"created_at":{"gt":"2000-01-01T00:00:00Z"}}}`, cursor, invalidCursor)
}

func TestACursorGrantsNothing(t *testing.T) {
	k := threeFoxes(t)
	const args = `{"sort":["salary"],"limit":1}`
	cursor := k.list(Granted(policy.AllowAll[Item](policy.Reveal("salary"))), "list_items", args).NextCursor
	k.fails(Checked, "list_items", withCursor(args, cursor), "salary is restricted")
	k.fails(Granted(policy.Deny[Item]()), "list_items", withCursor(args, cursor), "forbidden")
	k.want(Granted(policy.AllowAll[Item](policy.Reveal("salary"), policy.Where("org_id = ?", 2))), "list_items", withCursor(args, cursor),
		`{"rows":[],"denied":0,"truncated":false}`)
}

func TestCursorKeysRotate(t *testing.T) {
	old, fresh := []byte(strings.Repeat("o", 32)), []byte(strings.Repeat("f", 32))
	before := threeFoxes(t, runtime.WithCursorKeys(old))
	during, after := before.with(runtime.WithCursorKeys(fresh, old)), before.with(runtime.WithCursorKeys(fresh))
	first := func(k *kit) string { return k.list(Checked, "list_items", `{"limit":1}`).NextCursor }

	during.resumes("list_items", `{}`, first(before), "2 3")
	after.resumes("list_items", `{}`, first(during), "2 3")
	after.refusesCursor(Checked, "list_items", `{}`, first(before), invalidCursor)
	before.refusesCursor(Checked, "list_items", `{}`, first(during), invalidCursor)
	// Without the option, each process has a key of its own.
	before.with().refusesCursor(Checked, "list_items", `{}`, first(before.with()), invalidCursor)

	for says, keys := range map[string][][]byte{"no key": nil, "key 2 has 31 bytes": {old, fresh[1:]}} {
		if _, err := Tools(before.db, Rules, runtime.WithCursorKeys(keys...)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v; want an error with %q", err, says)
		}
	}
}

func TestCursorsOnEveryDatabase(t *testing.T) {
	each(t, func(k *kit) { k.play("odds items", scenario{"stale", staleCursors}, scenario{"opaque", opaqueCursors}) })
}

// A cursor cannot carry a long value, so it needs the record that has it.
func staleCursors(k *kit) {
	long := strings.Repeat("é", 200)
	k.odds(Odd{User: "a" + long}, Odd{User: "b" + long}, Odd{User: "c" + long})
	const args = `{"sort":["user"],"limit":1}`
	cursor := k.list(Checked, "list_odds", args).NextCursor
	k.resumes("list_odds", args, cursor, "2")
	for _, change := range []map[string]any{{"org_id": 2}, {"org_id": 1, "user": "z" + long}} {
		must(k, k.db.Model(&Odd{ID: 1}).Updates(change).Error)
		k.refusesCursor(Checked, "list_odds", args, cursor, "the cursor is stale")
	}
	must(k, k.db.Delete(&Odd{ID: 1}).Error)
	k.refusesCursor(Checked, "list_odds", args, cursor, "the cursor is stale")
}

// When the budget runs out, a cursor points at a record that the caller may not see.
func opaqueCursors(k *kit) {
	k = k.with(runtime.WithLimits(runtime.Limits{ScanBudget: 1}))
	d := newDice(9)
	items := d.items(11)
	items[0], items[1].Title, items[2].Title = Item{}, strings.Repeat("東", 100), strings.Repeat("secret", 16)
	items[0].ID = 1 << 40
	for i := range items {
		items[i].Guard, items[i].DeletedAt.Valid = refused, false
	}
	k.create(items)
	for key := range strings.FieldsSeq("id title score big ratio weight price done due_at day seen") {
		args, lengths := `{"sort":["`+key+`"]}`, map[int]int{}
		for page := k.list(Checked, "list_items", args); page.Truncated; page = k.list(Checked, "list_items", withCursor(args, page.NextCursor)) {
			sealed, err := base64.RawURLEncoding.DecodeString(page.NextCursor)
			if lengths[len(sealed)]++; err != nil || strings.Contains(string(sealed), "secret") || lengths[len(sealed)] > len(items) {
				k.Fatalf("by %s, the cursor is %q, %v", key, sealed, err)
			}
		}
		if len(lengths) != 1 {
			k.Errorf("by %s, cursors have the lengths %v", key, lengths)
		}
	}
}
