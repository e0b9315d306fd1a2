package gen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// Run runs the command line args, and returns its exit status: 0 if all is well, 1 if
// there are findings, and 2 if the command could not run.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(append([]string{}, args...)) // for nil, cobra would read os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	default:
		fmt.Fprintln(stderr, "agentkit:", err)
		return 2
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "agentkit",
		Short: "Turn annotated GORM models into safe MCP tools",
		Long: `Turn annotated GORM models into safe MCP tools.

Commands take folders that hold an agentkit.yaml, or ./... to search for them.
The default is the current folder.

Exit status: 0 clean, 1 findings, 2 could not run.`,
		Example: `  go tool agentkit init
  go tool agentkit add Ticket Customer
  go tool agentkit generate ./...
  go tool agentkit diff --against origin/main --fail-on widening ./...`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n\tsee \"%s --help\"", err, cmd.CommandPath())
	})
	root.AddCommand(initCommand(), addCommand(), generateCommand(), verifyCommand(), diffCommand(), explainCommand(), versionCommand())
	for _, name := range []string{"serve", "tools", "call", "token", "audit", "traces", "console", "doctor", "config"} {
		root.AddCommand(signpost(name))
	}
	return root
}

// signpost answers a command of runtime/cli with where to find it.
func signpost(name string) *cobra.Command {
	return &cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, RunE: func(*cobra.Command, []string) error {
		return fmt.Errorf("%q is a command of your application's own binary, since it needs your database and policies\n"+
			"\trun the program that init wrote, as in \"go run ./cmd/mcp %[1]s\", or add runtime/cli to your own", name)
	}}
}

// command completes cmd to run a function with o.
func command(cmd *cobra.Command, o *options, run func(context.Context, options) error) *cobra.Command {
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.Folders, o.Stdout, o.Stderr = args, cmd.OutOrStdout(), cmd.ErrOrStderr()
		return run(cmd.Context(), *o)
	}
	return cmd
}

func complete(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func formatFlag(cmd *cobra.Command, o *options) {
	cmd.Flags().StringVar(&o.Format, "format", "text", "text, json, github (annotations) or markdown (a pull-request comment)")
	complete(cmd, "format", "text", "json", "github", "markdown")
}

func initCommand() *cobra.Command {
	return command(&cobra.Command{
		Use:   "init [folder]",
		Short: "Scaffold a tools package that exposes nothing, and a program that serves it",
		Long: `Scaffold a tools package, with a config and a test of its policies, and a program
in cmd/mcp that serves it. It overwrites nothing. Next, run "agentkit add".

The default folder is the current one if it has no Go code and no go.mod, and
otherwise ./agenttools.`,
		Example: `  agentkit init
  agentkit init ./internal/agenttools`,
	}, &options{}, runInit)
}

func addCommand() *cobra.Command {
	return command(&cobra.Command{
		Use:   "add [folder] Model ...",
		Short: "Propose a view, a policy that denies and fixtures for each model",
		Long: `Write a view of each model, with the fields that look safe, its relations and a
policy that denies everyone. List it in agentkit.yaml, give the access test two
fixtures of it, and generate. It overwrites nothing.

Add related models together, so that each gets its relations to the others. Name
the tools package's folder if the module has several.`,
		Example: `  agentkit add Ticket Customer Comment
  agentkit add ./agenttools billing.Invoice`,
	}, &options{}, runAdd)
}

func explainCommand() *cobra.Command {
	return command(&cobra.Command{
		Use:   "explain [folder ...] [type ...]",
		Short: "Show each field of a model: exposed or not, how, and why not",
		Long: `Show each field of the listed models: its wire name, type and operators, or why
it is not or cannot be exposed.

Name types to see only those, listed or not. With no folder beside them, every
agentkit.yaml of the module is read.`,
		Example: `  agentkit explain ./agenttools
  agentkit explain Ticket
  agentkit explain ./models.Invoice`,
	}, &options{}, runExplain)
}

func generateCommand() *cobra.Command {
	var o options
	cmd := command(&cobra.Command{
		Use:   "generate [folder ...]",
		Short: "Write the tools and the surface file",
		Long: `Write agentkit_gen.go and agentkit.surface.yaml beside each agentkit.yaml.

Nothing is written unless every declaration is valid. Only files that agentkit
wrote, and that nobody edited, are replaced or removed.`,
		Example: `  agentkit generate ./...
  agentkit generate --force ./agenttools   # after a merge conflict`,
	}, &o, runGenerate)
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace files that were edited, or that agentkit did not write")
	return cmd
}

func verifyCommand() *cobra.Command {
	var o options
	cmd := command(&cobra.Command{
		Use:   "verify [folder ...]",
		Short: "Check that the generated files match the declarations",
		Long: `Fail if a declaration is invalid, or a generated file is missing, stale or edited.

It writes nothing. Policies and hand-written tools are for the access test, which
"go test" runs.`,
		Example: `  agentkit verify ./...
  agentkit verify --format github ./...`,
	}, &o, runVerify)
	formatFlag(cmd, &o)
	return cmd
}

func diffCommand() *cobra.Command {
	var o options
	cmd := command(&cobra.Command{
		Use:   "diff --against REF|FILE [folder ...]",
		Short: "Show what agents gain or lose, compared with a git ref",
		Long: `Compare the declarations with the surface at a git ref, or in a file. With a ref,
also compare each agentkit.access.yaml in and below the folders, and say who gains
or loses which records. Run "go test" first: it fails if that file is stale.

A change is widening if agents can learn more, and breaking if a client loses
something. Without --fail-on, changes are printed and the exit status is 0.`,
		Example: `  agentkit diff --against origin/main ./...
  agentkit diff --against v1.4.0 --fail-on widening,breaking --format markdown ./...`,
	}, &o, runDiff)
	cmd.Flags().StringVar(&o.Against, "against", "", "the git ref or surface file to compare with")
	cmd.Flags().StringSliceVar(&o.FailOn, "fail-on", nil, "exit with 1 on changes that are widening, breaking or either")
	complete(cmd, "fail-on", "widening", "breaking", "widening,breaking")
	formatFlag(cmd, &o)
	return cmd
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print agentkit's version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "agentkit version", version())
		},
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
