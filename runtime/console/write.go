package console

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// notRun stands where the outcome of a call would, for a form that made none.
const notRun runtime.Outcome = "not run"

// written is the last call that a form made of a tool that writes.
type written struct {
	Arguments json.RawMessage
	Answer    answer
	// Shown is a digest of the records as the last preview had them.
	Shown write.Previewed
	// Outdated is true if this preview was made in place of applying the one before.
	Outdated bool
}

// write calls a tool that writes. A generated one is previewed, and applied only by
// the post of the preview's own button.
func (c *console) write(v *visit, t *trial, sent submission) *written {
	if !t.tool.Previews && sent.Written != nil {
		return sent.Written
	}
	id := c.formID(v)
	return once(c.memory, "write "+id, sessionAge, func() (*written, bool) {
		switch {
		case !t.tool.Previews:
			return c.sendOnce(v, t, id), true
		case sent.Written == nil || !v.PostForm.Has("apply"):
			return c.preview(v, t), true
		}
		return c.apply(v, t, sent), true
	})
}

func (c *console) send(v *visit, t *trial, arguments ordered.Object, shown *write.Previewed) *written {
	call := runtime.Call{Caller: t.Sides[0].Caller, Tool: t.tool.Name, Arguments: arguments.JSON(), Previewed: shown}
	return &written{Arguments: call.Arguments, Answer: c.invoke(v, call)}
}

// sendOnce is for a tool that takes no request id.
func (c *console) sendOnce(v *visit, t *trial, formID string) *written {
	first, err := c.Forms.claim(context.WithoutCancel(v.Context()), formID)
	if first {
		return c.send(v, t, t.arguments, nil)
	}
	failure := "This form was sent twice. The first click made the call, and this one did nothing. Activity has the call's outcome."
	if err != nil {
		c.logCause(v, err)
		failure = "Nothing was run, because the form could not be recorded. The cause is in the log."
	}
	return &written{Arguments: t.arguments.JSON(), Answer: answer{Outcome: notRun, Failure: failure, Time: time.Now()}}
}

func (c *console) preview(v *visit, t *trial) *written {
	var shown write.Previewed
	w := c.send(v, t, t.arguments.With("dry_run", []byte("true")), &shown)
	w.Shown = shown
	return w
}

// apply writes if the records, once locked, are still as they were shown. Its request id
// makes every replica do that once.
func (c *console) apply(v *visit, t *trial, sent submission) *written {
	arguments, shown := t.arguments.With("dry_run", nil), sent.Written.Shown
	if jsonx.Absent(arguments.Get("request_id")) {
		arguments = arguments.With("request_id", ordered.Quote(sent.requestID()))
	}
	w := c.send(v, t, arguments, &shown)
	if w.Shown = shown; w.Answer.Failure == write.ErrOutdated.Error() {
		w = c.preview(v, t)
		w.Outdated = true
	}
	return w
}

func (s submission) requestID() string { return "console-" + s.ID[:22] }

// outcomeSince keeps a page that Back leads to from saying that nothing has changed.
func (c *console) outcomeSince(v *visit, t *trial, sent submission) string {
	side := t.Sides[0]
	id := cmp.Or(ordered.Text(t.arguments.Get("request_id")), sent.requestID())
	query := runtime.ChangeQuery{Subject: side.Caller.Subject, RequestID: id, Tool: t.tool.Name, Limit: 1}
	list, err := c.ledger().List(v.Context(), v.operator, query, nil)
	if err != nil {
		return "unknown, since the record of changes cannot be read"
	} else if len(list.Changes) == 0 || list.Changes[0].Open() || string(list.Changes[0].Status) == t.Write.Status {
		return ""
	}
	return list.Changes[0].State().Label
}
