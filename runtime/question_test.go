package runtime_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

func TestWhatAStrictClientLeavesEmptyIsAbsent(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: ours, Tags: []Tag{{Guard: ours}}}, {Guard: ours, Done: true}})
	for filter, want := range map[string]string{
		`{"or":[]}`: "1 2", `{"or":null,"owner":null,"tags":{}}`: "1 2", `{"tags":{"some":null,"none":null}}`: "1 2",
		`{"tags":{"none":{"name":null}}}`: "1 2", `{"owner":{"name":{"eq":null,"in":null}}}`: "1 2", `{"or":[{"done":null},{"done":true}]}`: "2",
		`{"tags":{"some":{},"none":null}}`: "1", `{"tags.none":{}}`: "2",
	} {
		k.ids(Trusted, "list_items", `{"filter":`+filter+`}`, want)
	}
}

func TestLikelyMisreadingsGetANote(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	for filter, says := range map[string]string{
		`{"tags.name":{"ne":"bug"}}`:                 `write {"none": {FIELD: VALUE}}`,
		`{"owner":null}`:                             `write {"none": {}}`,
		`{"owner":{}}`:                               `write {"some": {}}`,
		`{"due_at":{"gte":"now-3m"}}`:                "for months, write now-3mo",
		`{"title":"Printer"}`:                        "filter.title matches only the whole text, in the same case",
		`{"title":"42","due_at":{"gte":"now-3mo"}}`:  "",
		`{"due_at":"now-7d"}`:                        `write {"gte": "now-7d"}`,
		`{"code":{"eq":null}}`:                       `write {"is_null": true}`,
		`{"parts":{"rank":{"ne":null}}}`:             `write {"is_null": false}`,
		`{"score":{"lt":3,"is_null":true}}`:          `"or": [{"score": {"is_null": true}}`,
		`{"status":{"eq":"open","in":[]}}`:           "empty list, which nothing can match",
		`{"code":{"eq":null,"ne":null},"done":true}`: "",
	} {
		for _, tool := range []string{"list_items", "aggregate_items"} {
			if note := k.list(Trusted, tool, `{"filter":`+filter+`}`).Note; !strings.Contains(note, says) || says == "" && note != "" {
				t.Errorf("%s %s has the note %q; want %q", tool, filter, note, says)
			}
		}
	}
	k.create([]Item{{Guard: ours, Title: "Printer"}})
	for _, tool := range []string{"list_items", "aggregate_items"} {
		if note := k.list(Trusted, tool, `{"filter":{"title":"Printer"}}`).Note; note != "" {
			t.Errorf("%s found the text, and has the note %q", tool, note)
		}
	}
	if note := k.list(Trusted, "aggregate_items", `{"group_by":"tags.name"}`).Note; !strings.Contains(note, "once in each of its groups") {
		t.Errorf("groups through a to-many relation have the note %q", note)
	}
	list := k.tool("list_items")
	for _, says := range []string{"Ranges skip nulls", "status ascends closed, open, pending", "visible to you, which may not be all"} {
		if !strings.Contains(list.Description+string(list.InputSchema), says) {
			t.Errorf("list_items does not say %q", says)
		}
	}
}

func TestRelativeTimes(t *testing.T) {
	each(t, func(k *kit) {
		now := time.Now()
		for _, hours := range []time.Duration{-24 * 800, -24 * 8, -24 * 6, -2, 2, 24 * 800} {
			k.create([]Item{{Guard: ours, DueAt: new(now.Add(hours * time.Hour)), Seen: now.Add(hours * time.Hour).UnixMilli()}})
		}
		for condition, want := range map[string]string{
			`{"gte":"now-7d","lt":"now"}`: "3 4", `{"gt":"now"}`: "5 6", `{"gt":"now-1w","lt":"now+180m"}`: "3 4 5", `{"lt":"last_year"}`: "1", `{"gt":"next_year"}`: "6",
		} {
			k.ids(Trusted, "list_items", `{"limit":1,"time_zone":"Asia/Tokyo","filter":{"due_at":`+condition+`}}`, want)
			k.ids(Checked, "list_items", `{"limit":1,"filter":{"seen":`+condition+`}}`, want)
		}
	})
}

func TestNowIsFixedAtTheFirstPage(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	past := Item{Guard: ours, DueAt: new(time.Now().Add(-time.Hour))}
	k.create([]Item{past, past})
	const args = `{"limit":1,"filter":{"due_at":{"lte":"now"}}}`
	cursor := k.list(Trusted, "list_items", args).NextCursor
	k.create([]Item{{Guard: ours, DueAt: new(time.Now())}})
	if second := k.list(Trusted, "list_items", withCursor(args, cursor)); second.column("id") != "2" || second.Truncated {
		t.Errorf("the second page is %s, truncated %v", second.column("id"), second.Truncated)
	}
	_, sealed, _ := strings.Cut(cursor, ".")
	k.fails(Trusted, "list_items", withCursor(args, "zzzzzzzzzz."+sealed), "cursor is not valid")
}

func TestACursorFitsOnlyItsOwnQuestion(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: ours, Title: "a"}, {Guard: ours, Title: "b"}})
	const groups = `{"limit":1,"group_by":%q,"having":{"count":{"gt":%d}}}`
	cursor := k.list(Trusted, "aggregate_items", fmt.Sprintf(groups, "title", 0)).NextCursor
	k.want(Trusted, "aggregate_items", withCursor(fmt.Sprintf(groups, "title", 0), cursor), `{"rows":[{"title":"b","count":1}],"denied":0,"truncated":false}`)
	k.fails(Trusted, "aggregate_items", withCursor(fmt.Sprintf(groups, "code", 0), cursor), "cursor is not valid")
	k.fails(Trusted, "aggregate_items", withCursor(fmt.Sprintf(groups, "title", 1), cursor), "cursor is not valid")

	cursor = k.list(Trusted, "list_items", `{"limit":1,"filter":{"or":[{"tags":{"none":{}}},{"done":true}]}}`).NextCursor
	for _, filter := range []string{`{"or":[{"tags":{"some":{}}},{"done":true}]}`, `{"or":[{"parts":{"none":{}}},{"done":true}]}`, `{"tags":{"none":{}},"done":true}`} {
		k.fails(Trusted, "list_items", withCursor(`{"filter":`+filter+`}`, cursor), "cursor is not valid")
	}
}
