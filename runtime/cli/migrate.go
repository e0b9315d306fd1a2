package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/store"
	"github.com/agentkit/agentkit/runtime/server"
)

const migrateAdvice = "run the migrate command, or migrate --sql to print the SQL"

func (c *commands) migrate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate [--sql]",
		Short: "Create agentkit's own tables in the database",
		Long: `Create the tables and columns that agentkit needs and the database lacks, all named
agentkit_*, and the full-text indexes that search=fulltext needs. It removes nothing,
and is safe to run again.`,
		Args: cobra.NoArgs,
	}
	onlyPrint := cmd.Flags().Bool("sql", false, "change nothing, and print the SQL for your own migration tool")
	cmd.RunE = c.run(func(s *session, _ []string) error {
		if *onlyPrint {
			return s.printMigration()
		}
		s.ctx = s.unfrozen
		s.options = append(s.options, runtime.WithCreateTables(), runtime.WithCreateIndexes())
		if err := s.migrate(); err != nil {
			return err
		}
		_, err := fmt.Fprintln(s.out, "The database has all of agentkit's tables.")
		return err
	})
	return cmd
}

func (s *session) migrate() error {
	if err := s.openTables(); err != nil {
		return err
	}
	srv, err := s.server(serverFlags{})
	if err != nil {
		return err
	}
	return s.openRoutes(srv)
}

func (s *session) openTables() error {
	if _, err := s.tokens(); err != nil {
		return err
	}
	if _, err := s.events(); err != nil {
		return err
	}
	if _, err := s.traces(); err != nil {
		return err
	}
	_, err := s.forms()
	return err
}

// openRoutes runs the application's HTTP function, which may open tables of its own.
func (s *session) openRoutes(srv *server.Server) error {
	_, err := s.http(srv, serverFlags{}, defaultAddress)
	return err
}

func (s *session) printMigration() error {
	var statements []string
	add := func(more []string) {
		for _, statement := range more {
			if statement = strings.TrimSuffix(statement, ";") + ";\n"; !slices.Contains(statements, statement) {
				statements = append(statements, statement)
			}
		}
	}
	s.ctx = store.Surveyed(s.ctx, func(state store.State) { add(state.Statements) })
	if err := s.openTables(); err != nil {
		return err
	}
	srv, err := s.server(serverFlags{})
	if err != nil {
		// The tools cannot be built until their own SQL has run.
		for _, finding := range findingsOf(err) {
			if finding.Statements == nil {
				return err
			}
			add(finding.Statements)
		}
		if srv, err = server.New(server.Config{Name: s.app.Name, Logger: s.log}); err != nil {
			return err
		}
	}
	if err := s.openRoutes(srv); err != nil {
		return err
	}
	if statements == nil {
		fmt.Fprintln(s.errOut, "The database has all of agentkit's tables.")
	}
	_, err = fmt.Fprint(s.out, strings.Join(statements, ""))
	return err
}

// unmigrated words a [store.MissingError] for an operator, who has a command for it.
type unmigrated struct{ *store.MissingError }

func (u unmigrated) Error() string {
	return u.Summary() + "; " + migrateAdvice
}

func withAdvice(err error) error {
	if missing, ok := errors.AsType[*store.MissingError](err); ok {
		return unmigrated{missing}
	}
	return err
}

// neverMigrated reports whether err is about tables that nobody has created yet, as
// opposed to ones that were dropped or are out of date.
func neverMigrated(err error) bool {
	u, ok := errors.AsType[unmigrated](err)
	return ok && !u.Recorded && u.Refusal == nil
}

// diagnoseTables checks the tables that serve would use, and changes nothing.
func (s *session) diagnoseTables(backend Backend, flags serverFlags) (findings []inspect.Finding) {
	if backend.DB == nil {
		return nil
	}
	s.ctx = store.Surveyed(s.ctx, func(state store.State) {
		if finding := s.findingOf(state); finding.Message != "" {
			findings = append(findings, finding)
		}
	})
	_, err := s.tokens()
	if err == nil && slices.Contains(flags.audit, "table") {
		_, err = s.recordInTables(&server.Config{Catalog: backend.Catalog})
	}
	if err != nil {
		findings = append(findings, findingsOf(err)...)
	}
	return findings
}

func (s *session) findingOf(state store.State) inspect.Finding {
	switch {
	case !state.Recorded && s.app.ManualMigration:
		return inspect.Finding{Message: fmt.Sprintf("the %s tables have not been created, and serve --http needs them; %s", state.Schema, migrateAdvice)}
	case !state.Recorded: // the first command that needs them creates them
	case state.Missing != nil:
		return inspect.Finding{Fatal: true, Statements: state.Statements,
			Message: "the database lacks " + strings.Join(state.Missing, ", ") + "; run the migrate command, or:"}
	case state.Unwritable != nil:
		// Tokens that another role made still work.
		return inspect.Finding{Fatal: state.Schema != "tokens",
			Message: fmt.Sprintf("the %s tables cannot be written, so nothing is stored in them: %v", state.Schema, state.Unwritable)}
	}
	return inspect.Finding{}
}
