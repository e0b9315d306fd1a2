package console

import (
	"net/url"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/review"
)

type changesPage struct {
	frame
	Enabled bool
	State   url.Values
	After   string
	review.List
	// Answered is the change that the operator has just decided on, and Undo the preview of taking one back.
	Answered, Undo *review.Change
	UndoID         string
}

func (c *console) ledger() *review.Ledger { return review.New(c.Invoker.Tools(), c.Tokens) }

func (c *console) changes(v *visit) (err error) {
	page := changesPage{frame: c.frame(v, "Changes"), After: v.Form.Get("after"), UndoID: v.Form.Get("undo")}
	page.State = only(v.Form, "subject", "tool", "record", "show")
	if ledger := c.ledger(); ledger != nil {
		page.Enabled = true
		err = c.readChanges(v, ledger, &page)
	}
	return render(v, "changes", &page, err)
}

func (c *console) readChanges(v *visit, ledger *review.Ledger, page *changesPage) (err error) {
	if answered, err := ledger.Get(v.Context(), v.operator, v.Form.Get("answered")); err == nil {
		page.Answered = &answered
	}
	if page.UndoID != "" {
		if page.Undo, err = ledger.PreviewUndo(v.Context(), v.operator, page.UndoID); err != nil {
			return err
		}
	}
	var keys map[string]string
	if record := page.State.Get("record"); record != "" {
		location, err := c.locate(v, record)
		if keys = location.Keys; err != nil {
			return err
		} else if location.Unknown != nil {
			return mistake(location.Unknown.Error())
		} else if len(keys) == 0 {
			return mistake(noKey)
		}
	}
	query := runtime.ChangeQuery{Subject: page.State.Get("subject"), Tool: page.State.Get("tool"), After: page.After, Limit: 20}
	query.Status = review.Statuses[page.State.Get("show")]
	page.List, err = ledger.List(v.Context(), v.operator, query, keys)
	return err
}

// decide approves, rejects or undoes the change whose id the pressed button holds.
func (c *console) decide(v *visit) error {
	for _, decision := range []string{"approve", "reject", "undo"} {
		if ledger, id := c.ledger(), v.PostForm.Get(decision); ledger != nil && id != "" {
			if err := ledger.Via(via).Decide(v.Context(), v.operator, id, decision); err != nil {
				return err
			}
			c.Logger.InfoContext(v.Context(), "agentkit: change decided", "change", id, "decision", decision, "actor", v.operator.Subject)
			return v.redirect("changes?answered=" + url.QueryEscape(id))
		}
	}
	return review.ErrMissing
}
