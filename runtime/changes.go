package runtime

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
)

// Changes reads agentkit_changes, the record of what generated tools wrote and of what
// waits for approval. It is for people: never hand it to an agent.
//
// A viewer reaches their own changes, and with [ScopeAdmin] everyone's. Either way
// they see a stored value only where their present grant would show it.
type Changes struct {
	ledgers []*write.Ledger
	// writers has a tool of each ledger, for its limits and its pool.
	writers map[*write.Ledger]Tool
	// via and actor are those of [Changes.Via].
	via, actor string
}

// ChangesOf returns the changes of the tools, or nil if none is a generated write.
func ChangesOf(tools []Tool) *Changes {
	c := &Changes{writers: map[*write.Ledger]Tool{}, via: "application"}
	for _, tool := range tools {
		if w := writerOf(tool); w != nil && !slices.Contains(c.ledgers, w.Ledger) {
			c.ledgers, c.writers[w.Ledger] = append(c.ledgers, w.Ledger), tool
		}
	}
	if c.ledgers == nil {
		return nil
	}
	return c
}

// List returns the changes that match, the newest first.
func (c *Changes) List(ctx context.Context, viewer policy.Caller, q ChangeQuery) ([]Change, error) {
	q.Limit = min(cmp.Or(max(q.Limit, 0), 50), 500)
	found, err := c.find(ctx, viewer, q)
	changes := make([]Change, len(found))
	for i, f := range found {
		changes[i] = *f.Change
	}
	return changes, err
}

// Get returns one change, or a [PublicError] if it is missing or is someone else's.
func (c *Changes) Get(ctx context.Context, viewer policy.Caller, id string) (Change, error) {
	f, err := c.one(ctx, viewer, id)
	if err != nil {
		return Change{}, err
	}
	return *f.Change, nil
}

// A Verdict is a person's decision on a change.
type Verdict struct {
	Approve bool
	// By is recorded as who decided. The default is the viewer's subject.
	By string
}

// Decide approves or rejects a change that waits. An approval writes nothing: the agent
// must repeat its call, and until then the change can still be rejected. Decide refuses
// with a [PublicError] if the change is missing or decided, and to approve one that is
// outdated or partly hidden from the viewer.
func (c *Changes) Decide(ctx context.Context, viewer policy.Caller, id string, verdict Verdict) error {
	f, err := c.one(ctx, viewer, id)
	if err != nil {
		return err
	}
	switch approving := verdict.Approve && f.Status == ChangeWaiting; {
	case f.Status == ChangeReplaced:
		return core.ErrNoChange
	case approving && f.Withheld:
		return core.ErrWithheld
	case approving && f.Outdated:
		return core.ErrOutdated
	}
	decided, err := f.ledger.Decide(ctx, id, cmp.Or(verdict.By, viewer.Subject), verdict.Approve)
	if err == nil && !decided {
		return core.ErrDecided
	}
	return err
}

// Prune removes the changes that are older than [WithChangeRetention] allows. Writes
// do that too, about once an hour, in a process that is more than a minute old.
func (c *Changes) Prune(ctx context.Context) error {
	for _, ledger := range c.ledgers {
		if err := ledger.Prune(ctx); err != nil {
			return err
		}
	}
	return nil
}

type located struct {
	ledger *write.Ledger
	*Change
}

func (c *Changes) one(ctx context.Context, viewer policy.Caller, id string) (located, error) {
	if id == "" {
		return located{}, core.ErrNoChange
	}
	found, err := c.find(ctx, viewer, ChangeQuery{ID: id, Limit: 1})
	if len(found) == 0 {
		return located{}, cmp.Or[error](err, core.ErrNoChange)
	}
	return found[0], nil
}

// find returns changes as the viewer may see them.
func (c *Changes) find(ctx context.Context, viewer policy.Caller, search ChangeQuery) ([]located, error) {
	operator := viewer.HasScopes(ScopeAdmin)
	if viewer.Subject == "" || !operator && search.Subject != "" && search.Subject != viewer.Subject {
		return nil, nil
	} else if !operator {
		search = write.Own(viewer, search)
	}
	found, err := c.merge(ctx, search)
	if err != nil {
		return nil, err
	}
	viewers := map[*write.Ledger]*write.Viewer{}
	for _, f := range found {
		if viewers[f.ledger] == nil {
			viewers[f.ledger] = f.ledger.Viewer(ctx, viewer, operator)
		}
		if err := viewers[f.ledger].View(f.Change); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// merge gives a change once where generated packages share a database, with the
// package that has its tool.
func (c *Changes) merge(ctx context.Context, search ChangeQuery) (found []located, err error) {
	for _, ledger := range c.ledgers {
		stored, err := ledger.Find(ctx, search)
		if err != nil {
			return nil, err
		}
		for _, e := range stored {
			i := slices.IndexFunc(found, func(f located) bool { return f.ID == e.ID })
			if i < 0 {
				found = append(found, located{ledger, e})
			} else if ledger.Tool(e.Tool) != nil {
				found[i] = located{ledger, e}
			}
		}
	}
	slices.SortFunc(found, func(a, b located) int { return cmp.Compare(b.ID, a.ID) })
	return found[:min(len(found), search.Limit)], nil
}
