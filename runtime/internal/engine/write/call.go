package write

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A Call is one call of a tool.
type Call struct {
	Caller    policy.Caller
	Arguments json.RawMessage
	Accepts   arguments.Limits
	Limits    query.Limits
	Tally     *query.Tally
	// Answer is a person's, to the question of an earlier outcome, or nil.
	Answer *Answer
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
	// Waiting is the change that a person must approve, or nil, and Question names it.
	Waiting  *Entry
	Question string
}

// A run is one call on its way through the pipeline.
type run struct {
	tool    *Tool
	call    Call
	reads   *query.Call
	access  *query.Access
	permit  Permit
	request *request
	values  *values
	// foreign has the relations whose keys the call sets.
	foreign []int
	// answered is the ID of the entry that the call's Answer is about.
	answered string
}

// Run answers a call. Every policy has decided, and every table is known, before the
// transaction begins, since a pool may hold a single connection.
func (t *Tool) Run(ctx context.Context, call Call) (*Outcome, error) {
	r := &run{tool: t, call: call, reads: t.Ledger.engine.Begin(ctx, call.Caller, call.Limits, call.Tally)}
	var err error
	if r.request, err = t.parse(call.Arguments, call.Accepts); err != nil {
		return nil, err
	}
	if call.Answer != nil {
		r.answered, r.request.id, _ = strings.Cut(call.Answer.Question, " ")
	}
	if r.access, r.permit, err = t.authorize(r.reads, call.Caller); err != nil {
		return nil, err
	}
	if err := r.admit(); err != nil {
		return nil, err
	}
	if r.request.dryRun {
		return r.preview()
	}
	t.Ledger.pruner.Start()
	return r.commit(ctx)
}

// admit reads the call's values, and gets the grants of the records that they name.
func (r *run) admit() (err error) {
	if err := r.reads.Connect(); err != nil {
		return err
	}
	if r.values, err = r.tool.readValues(r.request, r.access.Table()); err != nil {
		return err
	}
	used := r.request.expect.Fields()
	for _, e := range r.values.edits {
		used = append(used, e.index)
	}
	if err := r.access.Admit(used); err != nil {
		return err
	}
	for _, relation := range r.tool.foreign {
		names := r.linkNames(relation)
		if names == nil {
			continue
		}
		if _, err := r.access.Follow(relation); errors.As(err, new(arguments.ForbiddenRelation)) {
			return invalid("set.%s names a record of a kind that you may not view; leave it out", names[0])
		} else if err != nil {
			return err
		}
		r.foreign = append(r.foreign, relation)
	}
	return r.reads.Connect()
}

func (r *run) preview() (*Outcome, error) {
	a := &attempt{run: r, entry: &Entry{Status: Preview}}
	if err := a.decide(); err != nil {
		return nil, err
	}
	if a.needsApproval {
		a.notes = append(a.notes, "Applying this needs a person's approval.")
	}
	if err := a.propose(); err != nil {
		return nil, err
	}
	return a.outcome(), nil
}

// commit starts again if it loses to another transaction before any hook has run.
func (r *run) commit(ctx context.Context) (*Outcome, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		a := &attempt{run: r, entry: r.newEntry()}
		err := a.transact(ctx)
		switch {
		case err == nil && a.entry.Status == Started:
			return a.actOutside()
		case err == nil:
			return a.outcome(), nil
		case a.committing && violation(r.access.DB(), err) == nil: // a deferred constraint fails the commit for certain
			return nil, &Unknown{RequestID: a.entry.RequestID, Cause: err}
		case a.writing:
			return nil, refusal(r.access.DB(), err)
		case !conflicts(err):
			return nil, err
		}
		select {
		case <-time.After(pause + mathrand.N(pause)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// errNothingToCommit ends a transaction whose answer is ready.
var errNothingToCommit = errors.New("nothing to commit")

func (a *attempt) transact(ctx context.Context) error {
	if l := a.run.tool.Ledger; l.dialect == dialect.SQLite {
		select {
		case l.turn <- struct{}{}:
			defer func() { <-l.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := store.Primary(a.run.access.DB()).Transaction(func(tx *gorm.DB) error {
		leave, err := a.run.reads.Join(tx)
		if err != nil {
			return err
		}
		defer leave()
		if err := a.advance(); err != nil {
			return err
		}
		if err := a.run.tool.Ledger.save(tx, a.entry, a.claimed); err != nil {
			return err
		}
		a.committing = ctx.Err() == nil
		return ctx.Err()
	})
	if errors.Is(err, errNothingToCommit) {
		return nil
	}
	return err
}

func (r *run) newEntry() *Entry {
	now, caller := time.Now(), r.call.Caller
	e := &Entry{
		ID: newID(now), Subject: caller.Subject, RequestID: r.request.id, Client: caller.Client, TokenID: caller.TokenID,
		Tool: r.tool.Name, Arguments: r.digest(), Made: now,
	}
	if e.RequestID == "" {
		e.RequestID = strings.ToLower(rand.Text()[:20])
	}
	return e
}

// digest is the same for calls that mean the same, however they are spelt.
func (r *run) digest() string {
	parts := []string{r.call.Caller.Subject, r.tool.Name}
	for _, k := range r.request.keys {
		parts = append(parts, k.text)
	}
	for _, e := range r.values.edits {
		parts = append(parts, "set", r.tool.spec.Fields[e.index].Name, string(printed(&r.tool.spec.Fields[e.index], e.value)))
	}
	for _, f := range r.inputs() {
		parts = append(parts, "input", f.Name, string(f.To))
	}
	expect, _ := jsonx.Object(r.request.args["expect"])
	for _, name := range slices.Sorted(maps.Keys(expect)) {
		if !jsonx.Null(expect[name]) {
			parts = append(parts, "expect", name, string(jsonx.AppendCanonical(nil, expect[name])))
		}
	}
	return digest(parts)
}

func digest(parts []string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

func (r *run) inputs() (inputs []Field) {
	for _, e := range r.values.inputs {
		f := &r.tool.action.Inputs[e.index]
		inputs = append(inputs, Field{Name: f.Name, To: printed(f, e.value)})
	}
	return inputs
}
