package console_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
)

func TestActivity(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s, now := openSite(t, db, nil), time.Now()
		s.get("activity").want(http.StatusOK, "No calls in this period")
		s.record(60, runtime.Event{Time: now, Subject: "bob", Client: "editor", Tool: "list_a", Outcome: runtime.OutcomeOK, Returned: 2, Refused: 1, Elapsed: 4 * time.Millisecond})
		s.record(21, runtime.Event{Time: now.Add(-2 * time.Hour), Subject: "eve", Client: "script", Tool: "get_a", Outcome: runtime.OutcomeOK, Lookup: true, Missed: true})
		s.record(3, runtime.Event{Time: now.Add(-72 * time.Hour), Subject: "bob", Client: "sync", Tool: "v1__a", Outcome: runtime.OutcomeForbidden, Deprecated: true})

		first := s.get("activity").want(http.StatusOK, "calls in the period 81 120 rows returned", "0 and 60 records withheld", "A bar is 1 hour", "21 of 21 lookups missed", "50 calls on this page", "No client called")
		s.get(first.find(`href="./([^"#]*)#events">Older`)).want(http.StatusOK, "31 calls on this page").without("Older")
		s.get("activity?period=7d").want(http.StatusOK, "sync v1__a 3 calls", "forbidden 3")
		day := now.UTC().Add(-72 * time.Hour).Truncate(24 * time.Hour)
		for query, calls := range map[string]int{
			"period=1h": 60, "period=90d": 84, "client=script": 21, "subject=bob&period=30d": 63, "tool=list_a&client=editor": 60,
			"outcome=forbidden&period=7d": 3, "outcome=refused&period=7d": 3, "client=+script+": 21, "subject=bob&client=sync&period=7d": 3,
			"since=" + day.Format("2006-01-02T15:04") + "&until=" + day.AddDate(0, 0, 1).Format(time.DateOnly): 3,
		} {
			if got := s.get("activity?" + query).find(`<p><strong>(\d+)</strong>`); got != fmt.Sprint(calls) {
				t.Errorf("%s: the chart has %s calls, want %d", query, got, calls)
			}
			if got := strings.Count(s.get("activity.csv?"+query).Body.String(), "\n") - 1; got != calls {
				t.Errorf("%s: the export has %d calls, want %d", query, got, calls)
			}
		}
		s.get("activity?since=2026-02-01&until=2026-02-02T10:00:00%2B02:00").find(`(?s)value="(2026-02-01T00:00)".*value="2026-02-02T08:00"`)
		s.post("try?tool=echo")
		s.trail()
		s.get("activity").want(http.StatusOK, "calls in the period 81 ", "olga operator browser echo")
		s.get("activity?client=%00%ff").want(http.StatusOK, "No calls match")
	})
}

func TestActivityNamesAMistake(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for query, want := range map[string]string{
		"period=1y": "is not a period", "since=yesterday": "is not a time", "until=0001-01-01": "is not a time", "outcome=fine": "not an outcome",
		"since=2026-02-01&until=2026-01-01": "ends before it starts", "since=1970-01-01": "longer than ten years",
	} {
		s.get("activity?"+query).want(http.StatusUnprocessableEntity, want)
		s.get("activity.csv?"+query).want(http.StatusUnprocessableEntity, want)
	}
	s.get("activity?cursor=x").want(http.StatusUnprocessableEntity, "damaged")
	s.get("discovery?cursor=x").want(http.StatusUnprocessableEntity, "damaged")
}

func TestTheExportHasNoFormulas(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	want := map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1", "\t=1": `\t=1`, "＝1": "'＝1",
		"a;=1": "a;'=1", "a\n=1": `a\n=1`, "\x1b\u009b\u202e": `\x1b\u009b\u202e`, `a,"=1`: `a,'"=1`, "bob@example.com": "bob@example.com", "claude-code": "claude-code",
	}
	for text := range want {
		s.record(1, runtime.Event{Subject: text, Client: text, TokenID: text, Actor: text, Tool: text, TraceParent: text})
	}
	rows, err := csv.NewReader(s.get("activity.csv").Body).ReadAll()
	must(t, err)
	for i, event := range s.trail() {
		for _, column := range []int{1, 2, 3, 4, 5, 16} {
			if got := rows[i+1][column]; got != want[event.Subject] {
				t.Errorf("%s: %q became %q, want %q", rows[0][column], event.Subject, got, want[event.Subject])
			}
		}
	}
}

func TestFromARefusalOrASuspectToRevokingItsToken(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	honest, _ := s.token("eve", runtime.ScopeConnect)
	guilty, _ := s.token("eve", runtime.ScopeConnect)
	miss := runtime.Event{Subject: "eve", Client: "browser", TokenID: guilty.ID, Tool: "get_a", Outcome: runtime.OutcomeOK, Lookup: true, Missed: true}
	s.record(25, miss)
	miss.TokenID, miss.Missed = honest.ID, false
	s.record(1, miss)
	if _, err := s.Invoker.Invoke(t.Context(), runtime.Call{Caller: guilty.Caller(), Tool: "echo", Arguments: json.RawMessage(`{"n":"private"}`), Via: "http"}); err == nil {
		t.Fatal("the call was not refused")
	}
	s.trail()

	const revokes = `name="revoke" value="(\w+)"`
	activity := s.get("activity").without(honest.ID)
	refusals := s.click(activity, "refused").without("get_a")
	call := s.get(refusals.find(`href="./(call[^"]*)"`)).want(http.StatusOK, "echo invalid", "Arguments n Values Not kept", "Revoke the token "+guilty.ID).without("private", "None was recorded")
	if activity.find(revokes) != guilty.ID || call.find(revokes) != guilty.ID {
		t.Error("a page offers to revoke another token")
	}
	s.click(call, "Its calls that day").want(http.StatusOK, "calls in the period 26 ")
	s.get("call?id=nothing").want(http.StatusNotFound)
}

// A breaking writer runs a function at the first bytes that it is sent.
type breaking struct {
	http.ResponseWriter
	breakage func()
}

func (b breaking) Write(p []byte) (int, error) {
	b.breakage()
	return b.ResponseWriter.Write(p)
}

func TestAnExportThatTheDatabaseCutsShortDoesNotLookWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.record(1100, runtime.Event{Subject: "bob", Tool: "list_a"})
	drop := sync.OnceFunc(func() { s.db.Exec("DROP TABLE agentkit_audit_events") })
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(breaking{w, drop}, r) }))
	defer web.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, web.URL+"/activity.csv", nil)
	must(t, err)
	request.AddCookie(s.cookie)
	response, err := web.Client().Do(request)
	must(t, err)
	defer response.Body.Close()
	if text, err := io.ReadAll(response.Body); err == nil || !strings.Contains(string(text), "list_a") {
		t.Errorf("the download ended with %v, after %d bytes", err, len(text))
	}
}

func TestACallsPageExplainsANameThatWasNotKept(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.post("try?tool=echo", "raw", `{"text":"a"}`)
	s.get("call?id="+s.trail()[0].ID).want(http.StatusOK, "Arguments text Values")
	s.post("try?tool=echo", "raw", `{"extra":{"ann@example.com":1}}`)
	s.get("call?id="+s.trail()[0].ID).want(http.StatusOK, "Arguments extra.? A ? stands for a name").without("ann@")
}
