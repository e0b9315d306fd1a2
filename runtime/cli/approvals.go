package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

type approvalJSON struct {
	ID        string    `json:"id"`
	RequestID string    `json:"request_id"`
	Subject   string    `json:"subject"`
	Client    string    `json:"client"`
	Tool      string    `json:"tool"`
	Expires   time.Time `json:"expires"`
	Change    string    `json:"change"`
}

// An approver is the operator at the command line. They have the database, so they view
// a change as its caller would, unless they say as whom else.
type approver struct {
	*session
	changes *runtime.Changes
	as      policy.Caller
}

func (c *commands) approvals() *cobra.Command {
	cmd := group("approvals", "List, approve and reject the writes that wait for a person")
	list := &cobra.Command{Use: "list", Short: "Show each write that waits, newest first", Args: cobra.NoArgs}
	asJSON := addJSON(list, "print a line of JSON per write")
	c.asApprover(list, func(a *approver, _ []string) error { return a.waiting(*asJSON) })
	approve := &cobra.Command{Use: "approve ID", Short: "Let the agent apply a write, by its ID from approvals list", Args: cobra.ExactArgs(1)}
	c.asApprover(approve, func(a *approver, ids []string) error { return a.decide(ids[0], true) })
	reject := &cobra.Command{Use: "reject ID", Short: "Refuse a write, by its ID from approvals list", Args: cobra.ExactArgs(1)}
	c.asApprover(reject, func(a *approver, ids []string) error { return a.decide(ids[0], false) })
	cmd.AddCommand(list, approve, reject)
	return cmd
}

func (c *commands) asApprover(cmd *cobra.Command, body func(*approver, []string) error) {
	var as policy.Caller
	addCaller(cmd, &as, "cli", "view values as this `subject` may (default the one who asked)")
	cmd.RunE = c.run(func(s *session, args []string) error {
		backend, err := s.backend()
		if err != nil {
			return err
		}
		changes := runtime.ChangesOf(slices.Concat(backend.Tools, backend.Catalog))
		if changes == nil {
			return errors.New("this application declares no write")
		}
		return body(&approver{s, changes, as}, args)
	})
}

func (a *approver) viewerOf(change runtime.Change) policy.Caller {
	if a.as.Subject == "" {
		return policy.Caller{Subject: change.Subject, Client: change.Client, TokenID: change.TokenID, Scopes: change.Scopes}
	}
	viewer := a.as
	viewer.Scopes = append(slices.Clip(viewer.Scopes), runtime.ScopeAdmin)
	return viewer
}

// find returns changes for their names alone.
func (a *approver) find(q runtime.ChangeQuery) ([]runtime.Change, error) {
	return a.changes.List(a.ctx, policy.Caller{Subject: "operator:" + operator(), Scopes: []string{runtime.ScopeAdmin}}, q)
}

// each visits up to limit changes, or all if that is 0. It holds only a few at a time,
// since each may be large.
func (a *approver) each(q runtime.ChangeQuery, limit int, visit func(runtime.Change)) error {
	q.Limit = 5
	for seen := 0; ; {
		page, err := a.find(q)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, named := range page {
			q.After = named.ID
			change, err := a.changes.Get(a.ctx, a.viewerOf(named), named.ID)
			if errors.Is(err, core.ErrNoChange) { // replaced just now
				continue
			} else if err != nil {
				return err
			}
			visit(change)
			if seen++; seen == limit {
				return nil
			}
		}
	}
}

func (a *approver) waiting(asJSON bool) error {
	list := render.NewList(a.out, asJSON)
	err := a.each(runtime.ChangeQuery{Status: []runtime.ChangeStatus{runtime.ChangeWaiting}}, 0, func(c runtime.Change) {
		list.AddParagraph(approvalJSON{c.ID, c.RequestID, c.Subject, c.Client, c.Tool, c.Expires, c.Text()},
			fmt.Sprintf("%s  (until %s)\n%s", c.ID, render.Time(c.Expires), c.Text()))
	})
	if err != nil {
		return err
	}
	return list.Close("No write waits for approval.")
}

// decide takes only our own ID. A request_id is the agent's to choose, so it could be
// made to look like the ID of another change.
func (a *approver) decide(id string, approve bool) error {
	open := []runtime.ChangeStatus{runtime.ChangeWaiting, runtime.ChangeApproved}
	found, err := a.find(runtime.ChangeQuery{ID: id, Status: open, Limit: 1})
	if err != nil {
		return err
	} else if len(found) == 0 || found[0].ID != id {
		return fmt.Errorf("no write waits as %q; it may have been decided, replaced or expired: see approvals list", id)
	}
	viewer := a.viewerOf(found[0])
	change, err := a.changes.Get(a.ctx, viewer, id)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(a.out, change.Text()); err != nil {
		return err
	}
	err = a.changes.Decide(a.ctx, viewer, id, runtime.Verdict{Approve: approve, By: operator()})
	if errors.Is(err, core.ErrWithheld) {
		return fmt.Errorf("%w; name someone who may with --as and --scope", err)
	} else if err != nil {
		return err
	}
	verdict := "Rejected."
	if approve {
		verdict = "Approved. It is applied when the agent repeats its call, and until then you can reject it."
	}
	_, err = fmt.Fprintln(a.out, verdict)
	return err
}
