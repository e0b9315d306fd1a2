package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

func (c *commands) doctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check columns, indexes, agentkit's own tables and the settings",
		Long: `Check the tools against the database, and print the SQL that would fix what is missing.
An error is something that stops calls from working, and fails the command.`,
		Args: cobra.NoArgs,
	}
	create := cmd.Flags().Bool("create-indexes", false, "first create the full-text indexes that search=fulltext needs")
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	var (
		flags  serverFlags
		caller policy.Caller
	)
	addCaller(cmd, &caller, "cli", "check each resource in the database that its policy picks for this `subject`")
	cmd.Flags().StringSliceVar(&flags.audit, "audit", []string{"table"}, "what serve is given for --audit; the audit table is checked only if it is among them")
	cmd.RunE = c.run(func(s *session, _ []string) error {
		if caller.Subject == "" && len(caller.Scopes) > 0 {
			return errors.New("--scope needs --as")
		}
		if _, _, err := flags.sinks(); err != nil {
			return err
		}
		if *create {
			s.options = append(s.options, runtime.WithCreateIndexes())
		}
		findings, tools := s.diagnose(flags, caller)
		fatal := 0
		for _, f := range findings {
			if f.Fatal {
				fatal++
			}
			fmt.Fprintf(s.out, "%s: %s%s\n", pick(f.Fatal, "error", "warning"), pick(f.Resource == "", "", f.Resource+": "), f.Message)
			for _, statement := range f.Statements {
				fmt.Fprintf(s.out, "    %s;\n", strings.TrimSuffix(statement, ";"))
			}
		}
		summary := fmt.Sprintf("tools: %d, errors: %d, warnings: %d", tools, fatal, len(findings)-fatal)
		if fatal > 0 || *strict && len(findings) > 0 {
			return errors.New(summary)
		}
		_, err := fmt.Fprintln(s.out, summary)
		return err
	})
	return cmd
}

func (s *session) diagnose(flags serverFlags, caller policy.Caller) (findings []inspect.Finding, tools int) {
	srv, err := s.server(serverFlags{})
	if err != nil {
		return findingsOf(err), 0
	}
	backend, _ := s.backend()
	if err := backend.ping(s.ctx); err != nil {
		return findingsOf(fmt.Errorf("the database does not answer: %w", err)), len(srv.Tools())
	}
	if caller.Subject == "" {
		findings = inspect.Diagnose(s.ctx, srv.Tools())
	} else {
		findings = inspect.DiagnoseAs(s.ctx, srv.Tools(), caller)
	}
	return append(findings, s.diagnoseTables(backend, flags)...), len(srv.Tools())
}

// findingsOf takes joined errors apart, since Tools reports every resource's.
func findingsOf(err error) []inspect.Finding {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var findings []inspect.Finding
		for _, part := range joined.Unwrap() {
			findings = append(findings, findingsOf(part)...)
		}
		return findings
	}
	switch err := err.(type) { //nolint:errorlint // each link of the chain is looked at in turn
	case *runtime.MissingIndexError:
		return []inspect.Finding{{
			Fatal: true, Resource: err.Resource, Statements: err.Statements,
			Message: "its full-text index is missing; run doctor --create-indexes, or:",
		}}
	case *store.MissingError:
		return []inspect.Finding{{
			Fatal: true, Statements: err.Statements,
			Message: err.Summary() + "; run the migrate command, or:",
		}}
	}
	if errors.As(err, new(*runtime.MissingIndexError)) || errors.As(err, new(*store.MissingError)) {
		return findingsOf(errors.Unwrap(err))
	}
	return []inspect.Finding{{Fatal: true, Message: err.Error()}}
}
