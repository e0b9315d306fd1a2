package write

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A Call is one call of a tool.
type Call struct {
	Caller    policy.Caller
	Arguments json.RawMessage
	Limits    core.Limits
	Report    *percall.Report
	// Answer is a person's, to the question of an earlier outcome, or nil.
	Answer *Answer
	// Operator lets an undo name anyone's change. No agent's call has it.
	Operator bool
	// Previewed, unless nil, ties a write to its dry run. A dry run sets it, and a write
	// fails with [ErrOutdated] unless its locked records are as it says.
	Previewed *Previewed
}

// An Answer is what a person said. With neither Yes nor No, they did not say.
type Answer struct {
	// Question is that of an [Outcome].
	Question string
	Yes, No  bool
}

// An Outcome is a call's result.
type Outcome struct {
	Result []byte
	// Change is what was done, or would be. Show it only through a [Viewer].
	Change *Change
	// Waiting is the change that a person must approve, or nil, and Question names it.
	Waiting  *Change
	Question string
}

// A run is one call on its way through the pipeline.
type run struct {
	tool    *Tool
	call    Call
	reads   *query.Call
	request *request
	// main is the tool's own operation, and planned is all that the call asks for.
	main    *operation
	planned []mutation
	// permits has each write whose policies have run, and created counts each resource's new records.
	permits []operation
	created map[*resource.Spec]int
	// undoes is the change that the call takes back, or nil.
	undoes *Change
	// answered is the ID of the change that the call's Answer is about.
	answered string
}

// Run answers a call. Every policy has decided, and every table is known, before the
// transaction begins, since a pool may hold a single connection.
func (t *Tool) Run(ctx context.Context, call Call) (*Outcome, error) {
	r := &run{tool: t, call: call, reads: t.Ledger.engine.Begin(ctx, call.Caller, call.Limits, call.Report)}
	if err := r.plan(); err != nil {
		return nil, err
	}
	if call.Answer != nil {
		r.answered, r.request.id, _ = strings.Cut(call.Answer.Question, " ")
	}
	if r.request.dryRun {
		a := r.newAttempt(query.NoLock)
		return a.finish(a.preview)
	}
	t.Ledger.pruner.Start()
	return r.commit(ctx)
}

// commit runs the transaction, and starts again if it loses to another before any hook
// has run.
//
// The first attempt passes over locked records, since waiting for one that the caller
// cannot see would tell that it exists. Only when a look without locks finds them all
// visible does the next attempt wait. If the look refuses, one more attempt is made first:
// a repeat of this very request may have changed the records meanwhile, and left a receipt.
func (r *run) commit(ctx context.Context) (*Outcome, error) {
	lock, before := query.LockIfFree, *r.call.Report
	var refused error
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		*r.call.Report = before
		a := r.newAttempt(lock)
		end, err := a.transact(ctx)
		switch {
		case err == nil && end == incomplete && refused != nil:
			return nil, refused
		case err == nil && end == incomplete:
			if refused = r.onPrimary(r.newAttempt(query.NoLock).load); refused == nil {
				lock = query.Lock
			}
			continue
		case err == nil && end == repeated:
			return a.finish(a.replay)
		case err == nil && a.change.Status == Started:
			return a.finish(a.actOutside)
		case err == nil:
			return a.outcome(), nil
		case a.phase != checking || !r.tool.Ledger.conflicts(err):
			return nil, a.failure(err)
		}
		lock = query.LockIfFree // since the next attempt may begin with a lock on what this one waited for
		select {
		case <-time.After(pause + mathrand.N(pause)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// onPrimary runs a step outside the transaction, but not on a replica, which may lag.
func (r *run) onPrimary(step func() error) error {
	leave, err := r.reads.Join(store.Primary(r.main.access.DB()))
	if err != nil {
		return err
	}
	defer leave()
	return step()
}

func (r *run) newAttempt(lock query.Locking) *attempt {
	now, caller := time.Now(), r.call.Caller
	c := &Change{
		ID: newID(now), RequestID: r.request.id, Time: now, Status: Applied,
		Subject: caller.Subject, Client: caller.Client, TokenID: caller.TokenID, Scopes: caller.Scopes,
		Tool: r.tool.Name, arguments: r.digest(), account: name(core.Account(caller)),
	}
	for _, e := range r.main.inputs {
		c.Inputs = append(c.Inputs, FieldChange{Name: e.field.Name, To: printed(e.field, e.value)})
	}
	if r.undoes != nil {
		c.Inputs = []FieldChange{{Name: "change", To: jsonx.AppendString(nil, r.undoes.ID)}}
	}
	if c.RequestID == "" && !r.request.dryRun {
		c.RequestID = strings.ToLower(rand.Text()[:20])
	}
	// A write loads its records twice. The end of its budget is random, or a caller could
	// fill it to the brim and so measure a hidden column.
	half := r.call.Limits.LoadedBytes / 2
	room := half + mathrand.N(half/4+1)
	return &attempt{run: r, change: c, locking: lock, mutations: families(r.planned), room: room}
}

// digest is the same for calls that mean the same, however they are spelt. Stored
// receipts hold it, so it must stay the same for every call that a release took.
func (r *run) digest() string {
	parts := []string{r.call.Caller.Subject, r.tool.Name}
	for _, k := range r.request.keys {
		parts = append(parts, k.text)
	}
	if r.undoes != nil {
		return digest(append(parts, r.undoes.ID)...)
	}
	for i, m := range r.planned {
		if i > 0 && m.operation == r.main {
			continue
		} else if i > 0 {
			parts = append(parts, "at", m.at)
		}
		for _, e := range m.edits {
			parts = append(parts, "set", e.field.Name, e.meaning())
		}
	}
	for _, l := range r.request.links {
		parts = append(parts, l.key.at, l.key.text)
	}
	for _, e := range r.main.inputs {
		parts = append(parts, "input", e.field.Name, e.meaning())
	}
	expect, _ := jsonx.Object(r.request.args["expect"])
	for _, name := range slices.Sorted(maps.Keys(expect)) {
		if !jsonx.Null(expect[name]) {
			parts = append(parts, "expect", name, string(jsonx.AppendCanonical(nil, expect[name])))
		}
	}
	return digest(parts...)
}

func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}
