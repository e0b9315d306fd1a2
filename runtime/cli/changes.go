package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli/internal/render"
)

type changeJSON struct {
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Subject    string    `json:"subject"`
	Tool       string    `json:"tool"`
	Change     string    `json:"change"`
	CannotUndo string    `json:"cannot_undo,omitempty"`
}

func (c *commands) changes() *cobra.Command {
	cmd := group("changes", "List the writes that were applied, and undo one")
	list := &cobra.Command{Use: "list", Short: "Show the newest writes, each with its ID", Args: cobra.NoArgs}
	q := runtime.ChangeQuery{Status: []runtime.ChangeStatus{runtime.ChangeApplied}}
	list.Flags().StringVar(&q.Subject, "subject", "", "only the writes of this `subject`")
	limit := list.Flags().Uint16("limit", 10, "the most writes to show, or 0 for all")
	asJSON := addJSON(list, "print a line of JSON per write")
	c.asApprover(list, func(a *approver, _ []string) error { return a.applied(q, int(*limit), *asJSON) })
	undo := &cobra.Command{Use: "undo ID", Short: "Preview the undo of a write, or make it with --apply", Args: cobra.ExactArgs(1)}
	apply := undo.Flags().Bool("apply", false, "make the undo, and not only its preview")
	var flags serverFlags
	flags.addAudit(undo)
	c.asApprover(undo, func(a *approver, ids []string) error { return a.undo(ids[0], *apply, flags) })
	undo.Flags().Lookup("as").Usage = "undo under the grant and permit of this `subject`"
	cmd.AddCommand(list, undo)
	return cmd
}

func (a *approver) applied(q runtime.ChangeQuery, limit int, asJSON bool) error {
	list := render.NewList(a.out, asJSON)
	err := a.each(q, limit, func(c runtime.Change) {
		text := fmt.Sprintf("%s  (%s)\n%s", c.ID, render.Time(c.Time), c.Text())
		if c.CannotUndo != "" {
			text += "\nThis cannot be undone: " + c.CannotUndo + "."
		}
		list.AddParagraph(changeJSON{c.ID, c.Time, c.Subject, c.Tool, c.Text(), c.CannotUndo}, text)
	})
	if err != nil {
		return err
	}
	return list.Close("Nothing has been written.")
}

// undo needs a subject, since it is recorded as that subject's own write.
func (a *approver) undo(id string, apply bool, flags serverFlags) error {
	if a.as.Subject == "" {
		return errors.New("say who undoes it, with --as SUBJECT --scope " + runtime.ScopeWrite)
	}
	undo, outcome := a.changes.PreviewUndo, "Nothing has changed yet. To undo it, repeat this command with --apply."
	if apply {
		if _, err := a.server(flags); err != nil { // which audits it
			return err
		}
		undo, outcome = a.changes.Via("cli", operator()).Undo, "Undone."
	}
	change, err := undo(a.ctx, a.viewerOf(runtime.Change{}), id)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.out, "%s\n%s\n", change.Text(), outcome)
	return err
}
