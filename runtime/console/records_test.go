package console_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
)

func TestAnOperatorFindsWhoReadARecordAndWhatATokenRead(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := helpdeskOn(t, db).as("alice", runtime.ScopeWrite)
		id := s.first(bobsOrg + " AND status = 'open' AND " + bobsTeam)
		customer := s.value("SELECT customer_id FROM tickets WHERE id = ?", id)
		bob, secret := s.token("bob", runtime.ScopeConnect, runtime.ScopeWrite)
		alice, _ := s.token("alice", runtime.ScopeConnect, runtime.ScopeWrite)
		for _, call := range []runtime.Call{
			{Caller: bob.Caller(), Tool: "get_ticket", Arguments: json.RawMessage(`{"id":` + id + `,"include":["customer"]}`)},
			{Caller: bob.Caller(), Tool: "echo"},
			{Caller: alice.Caller(), Tool: "aggregate_tickets", Arguments: json.RawMessage(`{"group_by":["customer.plan"]}`)},
			{Caller: alice.Caller(), Tool: "list_tags"},
			{Caller: alice.Caller(), Tool: "update_ticket", Arguments: json.RawMessage(`{"id":` + id + `,"set":{"status":"pending"}}`)},
		} {
			_, err := s.Invoker.Invoke(t.Context(), call)
			must(t, err)
		}
		s.trail()

		section := func(r reply, id string) string { return r.find(`(?s)id="` + id + `"(.*?)</section>`) }
		page := s.submit("records", "record", "customer:"+customer).want(http.StatusOK, "Read customers:"+customer, "are unknown", "echo (1)")
		if read, maybe := section(page, "read"), section(page, "maybe"); !strings.Contains(read, "get_ticket") ||
			strings.Contains(read, "aggregate") || !strings.Contains(maybe, "aggregate_tickets") || strings.Contains(maybe, "list_tags") {
			t.Errorf("got %s", page.text())
		}
		s.get(page.find(`href="./(call[^"]*)"`)).want(http.StatusOK, "Records tickets:"+id+" customers:"+customer)
		page = s.get("records?record=ticket:"+id).want(http.StatusOK, "status “open” → “pending”")
		if !strings.Contains(section(page, "read"), "update_ticket") {
			t.Errorf("a write's result is no reading: %s", page.text())
		}

		page = s.submit("records", "token", secret).want(http.StatusOK, "tickets:"+id+" 1 call", "unknown records").without("tags:", secret)
		s.click(page, "customers:").want(http.StatusOK, "Read customers:"+customer)
		s.get("records").want(http.StatusOK, "bob on browser 2 records in 2 calls, and unnamed ones in 1")
		s.get("records?record=custmer:7").want(http.StatusUnprocessableEntity, `did you mean "customer"`)
		s.get("records?record=7").want(http.StatusUnprocessableEntity, "as in customer:7")
	})
}

func TestAPastedSecretFindsItsTokenAndStaysOutOfTheAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	token, secret := s.token("eve", runtime.ScopeConnect)
	s.record(1, runtime.Event{Subject: "eve", TokenID: token.ID})
	s.record(1, runtime.Event{Subject: "bob"})
	for _, r := range []reply{s.post("tokens", "q", " Bearer "+secret), s.post("activity", "token", secret), s.get("tokens?q=" + secret)} {
		if address := r.Header().Get("Location"); !strings.HasSuffix(address, token.ID) {
			t.Errorf("%s leads to %s", r.asked, address)
		}
		s.follow(r).want(http.StatusOK, "eve").without("bob", "olga on", secret)
	}
}

func TestTheCardHasEveryTokenOfASuspect(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first, _ := s.token("eve", runtime.ScopeConnect)
	second, _ := s.token("eve", runtime.ScopeConnect)
	miss := runtime.Event{Time: time.Now().Add(-3 * time.Hour), Subject: "eve", TokenID: first.ID, Lookup: true, Missed: true}
	s.record(25, miss)
	must(t, s.Tokens.Revoke(t.Context(), first.ID))
	miss.Time, miss.TokenID = time.Now(), second.ID
	s.record(3, miss)
	s.get("activity").want(http.StatusOK, first.ID+" revoked "+second.ID+" Revoke")
}

func TestTheHeadlineAndTheExportAreOfThePeriodOnScreen(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s, now := newSite(t), time.Now().UTC()
		for _, minutes := range []time.Duration{55, 600, 610, 1300, 1310} {
			s.record(1, runtime.Event{Time: now.Add(-minutes * time.Minute), Subject: "bob"})
		}
		typed := func(minutes time.Duration) string { return now.Add(-minutes * time.Minute).Format(time.RFC3339) }
		s.get("activity?since="+typed(1305)+"&until="+typed(605)).want(http.StatusOK, "calls in the period 2 ")

		shown := s.get("activity?period=1h").want(http.StatusOK, "calls in the period 1 ").find(`name="shown" value="([^"]*)"`)
		time.Sleep(10 * time.Minute)
		if export := s.submit("activity.csv", "period", "1h", "shown", shown).Body.String(); !strings.Contains(export, ",bob,") {
			t.Errorf("the export lacks the call on the screen: %s", export)
		}
	})
}
