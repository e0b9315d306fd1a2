package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/user"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli/internal/arguments"
	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

type callFlags struct {
	server        serverFlags
	call          runtime.Call
	json, explain bool
}

func (c *commands) call() *cobra.Command {
	var flags callFlags
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON | KEY=VALUE... | -] --as SUBJECT",
		Short: "Call a tool as someone, exactly as an agent would",
		Long: `Call a tool as someone, on the path that an agent's call takes. The call is audited
with your user name. Arguments are a JSON object, KEY=VALUE pairs, or - for standard input.`,
		Example: `  call list_tickets --as alice filter.status=open limit=5
  call list_tickets --as alice filter.or.0.priority=urgent filter.or.1.customer.plan=enterprise
  call update_ticket --as alice --scope mcp:write id=7 set.status=pending dry_run=true
  call get_ticket '{"id": 7}' --as bob --explain`,
		Args: cobra.MinimumNArgs(1),
	}
	addCaller(cmd, &flags.call.Caller, "cli", "call as this `subject` (required)")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&flags.explain, "explain", false, "also show the SQL and the records that were refused, on standard error")
	flags.server.addAudit(cmd)
	cmd.RunE = c.run(func(s *session, args []string) error {
		if flags.call.Caller.Subject == "" {
			return errors.New("say who is calling: --as SUBJECT")
		}
		return s.call(flags, args[0], args[1:], cmd.InOrStdin())
	})
	return cmd
}

func (s *session) call(flags callFlags, name string, words []string, stdin io.Reader) error {
	srv, err := s.server(flags.server)
	if err != nil {
		return err
	}
	var tool runtime.Tool
	tools := srv.Tools()
	if i := slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == name }); i >= 0 {
		tool = tools[i]
	}
	call := flags.call
	call.Tool, call.Via, call.Actor = name, "cli", operator()
	if call.Arguments, err = arguments.Parse(words, tool.InputSchema, tool.Resource, stdin); err != nil {
		return err
	}
	report := &percall.Report{Explain: flags.explain}
	result, err := srv.Invoke(percall.WithReport(s.ctx, report), call)
	if flags.explain {
		defer s.explain(report)
	}
	switch {
	case tool.Name != "" && !tool.VisibleTo(call.Caller):
		return fmt.Errorf("%w: %s", core.ErrUnknownTool, whyHidden(tool, call.Caller))
	case err != nil:
		// A proxied tool's error is another server's text.
		return errors.New(printable.Text(err.Error()))
	case flags.json:
		return render.JSON(s.out, result)
	}
	defer s.noteCursor(result)
	return render.Result(s.out, result)
}

func operator() string {
	if u, err := user.Current(); err == nil && u.Username != "" {
		return u.Username
	}
	return "unknown"
}

func (s *session) noteCursor(result json.RawMessage) {
	var page struct {
		Next string `json:"next_cursor"`
	}
	if json.Unmarshal(result, &page) == nil && page.Next != "" && s.cursorKeys == nil {
		fmt.Fprintf(s.errOut, "Set %s for a later command to accept this cursor.\n", cursorKeysVariable)
	}
}

func (s *session) explain(report *percall.Report) {
	fmt.Fprintf(s.errOut, "\nSQL statements: %d\n", len(report.Statements))
	for _, statement := range report.Statements {
		fmt.Fprintln(s.errOut, " ", printable.Text(statement))
	}
	fmt.Fprintf(s.errOut, "Rows returned: %d\nRecords refused by the per-record check: %d\n", report.Returned, report.Refused)
	for _, key := range report.RefusedKeys {
		fmt.Fprintln(s.errOut, " ", printable.Text(key))
	}
}
