package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/examples/internal/sample"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/server"
)

// A task is the calls that an agent makes for one request, each a tool's name and
// its arguments. $ID stands for some record's id.
type task []string

func search(query string) string  { return fmt.Sprintf(`search_tools {"query":%q}`, query) }
func describe(tool string) string { return fmt.Sprintf(`describe_tool {"name":%q}`, tool) }

var (
	onCall = task{search("who is on call"), describe("list_users"), describe("get_user"), `list_users {"filter":{"active":true}}`}
	triage = []task{
		{`list_tickets {"filter":{"status":"open"},"sort":["-priority"],"limit":10}`, `get_ticket {"id":$ID,"include":["comments"]}`},
		{`list_tickets {"filter":{"status":"pending"},"limit":5}`},
		{`search_tickets {"query":"invoice","limit":5}`, `get_ticket {"id":$ID,"include":["customer"]}`},
		{search("search help articles"), `v2__search_articles {"query":"password"}`},
		{search("comments on a ticket"), `list_comments {"filter":{"ticket_id":$ID}}`},
		{`list_tickets {"filter":{"state":"open"}}`, `list_tickets {"filter":{"status":"open"}}`},
		onCall,
		{search("escalate pagerduty"), `escalate_ticket {"id":$ID}`},
		{search("refund payment")},
	}
	reporting = []task{
		{`aggregate_tickets {"group_by":["status"]}`, `aggregate_tickets {"group_by":["team"],"metrics":["count","avg_first_reply_minutes"]}`},
		{search("customers by plan"), `aggregate_customers {"group_by":["plan"],"metrics":["count","sum_annual_value"]}`},
		{`list_tickets {"filter":{"priority":"urgent"},"include":["customer","assignee"]}`},
		{search("list customers that renew soon"), `list_customers {"sort":["renews_on"],"limit":10}`},
		{search("accounts at risk of churn"), `aggregate_tickets {"group_by":["customer_id"],"metrics":["avg_satisfaction"]}`},
		{search("export spreadsheet")},
	}
	writing = []task{
		{search("list draft articles"), `v2__list_articles {"filter":{"published":false}}`},
		{`v2__search_articles {"query":"calendar"}`, `search_tickets {"query":"calendar"}`},
	}
	syncing = []task{{`v1__list_articles {}`, `v1__get_article {"id":1}`}}
	// closing is what bob's agent has just written. Its last call waits for a person.
	closing = task{
		`update_ticket {"id":185,"set":{"status":"pending","priority":"high"}}`,
		`create_comment {"set":{"ticket_id":185,"body":"Could you send us one of the numbers that got no reminder?"}}`,
		`solve_ticket {"id":189,"resolution":"fixed","note":"The widget loads again."}`,
	}
)

// A regular is someone whose agent works every day.
type regular struct {
	subject, client string
	tasks           []task
	// chance is that of a task in each ten minutes of office hours, in percent.
	chance int
}

var regulars = []regular{
	{"alice", "claude-desktop", reporting, 45}, {"bob", "claude-code", triage, 70}, {"priya", "cursor", triage, 55},
	{"jonas", "claude-desktop", triage, 35}, {"mei", "vscode", triage, 30}, {"wendy", "claude-desktop", writing, 20},
	{"wendy", "docs-sync", syncing, 8}, {"carol", "claude-desktop", reporting, 20}, {"dave", "cursor", triage, 30},
}

// A week makes real calls, and moves only their time into the past.
type week struct {
	*desk
	dice  sample.Dice
	clock time.Time
}

func (w *week) Record(ctx context.Context, event runtime.Event) {
	event.Time = w.clock
	w.events.Record(ctx, event)
}

func (w *week) RecordDiscovery(ctx context.Context, step runtime.Discovery) {
	step.Time = w.clock
	w.traces.RecordDiscovery(ctx, step)
}

func playWeek(ctx context.Context, d *desk, now time.Time) error {
	w := &week{desk: d, dice: sample.NewDice(8)}
	config := d.config
	config.Auditor, config.Discovery = w, w
	for _, r := range regulars {
		if err := w.work(ctx, config, r, now); err != nil {
			return err
		}
	}
	return errors.Join(w.guessIDs(ctx, config, now.Add(-5*time.Hour)), w.write(ctx, config, now), d.events.Flush(ctx), d.traces.Flush(ctx))
}

func (w *week) work(ctx context.Context, config server.Config, r regular, now time.Time) error {
	const slot = 10 * time.Minute
	srv, caller, err := w.connect(ctx, config, r.subject, r.client)
	if err != nil {
		return err
	}
	for start := now.Add(-7 * sample.Day); start.Before(now.Add(-slot/2)) && ctx.Err() == nil; start = start.Add(slot) {
		if w.dice.Chance(r.chance) && w.dice.Chance(busy(start.UTC())) {
			w.clock = start.Add(time.Duration(w.dice.IntN(300)) * time.Second)
			for _, call := range sample.Favour(w.dice, r.tasks...) {
				w.call(ctx, srv, caller, call, w.dice.Between(1, 60))
				w.clock = w.clock.Add(time.Duration(w.dice.Between(2, 20)) * time.Second)
			}
		}
	}
	return ctx.Err()
}

// busy is how much of a peak hour's work is done at a time, in percent.
func busy(t time.Time) int {
	percent := [24]int{12, 8, 8, 8, 10, 15, 25, 50, 80, 100, 100, 90, 65, 80, 100, 95, 85, 70, 50, 40, 30, 25, 20, 15}[t.Hour()]
	if day := t.Weekday(); day == time.Saturday || day == time.Sunday {
		return percent / 2
	}
	return percent
}

func (w *week) write(ctx context.Context, config server.Config, now time.Time) error {
	srv, caller, err := w.connect(ctx, config, "bob", "cursor", runtime.ScopeWrite)
	if err != nil {
		return err
	}
	// These calls are the newest at any hour, while chance decides the others.
	calls := slices.Concat(onCall, closing)
	for i, call := range calls {
		w.clock = now.Add(time.Duration(i-len(calls)) * time.Second)
		w.call(ctx, srv, caller, call, 0)
	}
	return nil
}

// guessIDs is a script that walks through ids that it cannot see, until the rate
// limit stops it. Its token is left for the operator to revoke.
func (w *week) guessIDs(ctx context.Context, config server.Config, at time.Time) (err error) {
	if config.Limiter, err = ratelimit.New(nil); err != nil {
		return err
	}
	srv, caller, err := w.connect(ctx, config, "dave", "export-script")
	if err != nil {
		return err
	}
	for id := range 72 {
		w.clock = at.Truncate(time.Hour).Add(time.Duration(id) * 200 * time.Millisecond)
		w.call(ctx, srv, caller, `get_ticket {"id":$ID}`, id+1)
	}
	return nil
}

func (w *week) connect(ctx context.Context, config server.Config, subject, client string, permissions ...string) (*server.Server, policy.Caller, error) {
	_, secret, err := w.tokens.Create(ctx, auth.Spec{
		Subject: subject, Client: client, Scopes: append([]string{runtime.ScopeConnect}, permissions...),
		Expires: time.Now().Add(w.dice.Span(10*sample.Day, 90*sample.Day)),
	})
	if err != nil {
		return nil, policy.Caller{}, err
	}
	token, err := w.tokens.Verify(ctx, secret, runtime.ScopeConnect)
	if err != nil {
		return nil, policy.Caller{}, err
	}
	srv, err := server.New(config)
	return srv, token.Caller(), err
}

func (w *week) call(ctx context.Context, srv *server.Server, caller policy.Caller, call string, id int) {
	tool, arguments, _ := strings.Cut(strings.ReplaceAll(call, "$ID", strconv.Itoa(id)), " ")
	// Refusals are part of the story, and the audit trail has them.
	_, _ = srv.Invoke(ctx, runtime.Call{Caller: caller, Tool: tool, Arguments: json.RawMessage(arguments), Via: "http"})
}
