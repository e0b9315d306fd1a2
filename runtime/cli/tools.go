package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

type toolJSON struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Namespace   string          `json:"namespace,omitempty"`
	Advertised  bool            `json:"advertised"`
	ReadOnly    bool            `json:"read_only"`
	Deprecated  bool            `json:"deprecated"`
	Requires    []string        `json:"requires,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
	// Bytes is what the description and the input schema take of a model's context.
	Bytes int `json:"bytes"`
}

func (c *commands) tools() *cobra.Command {
	var caller policy.Caller
	cmd := &cobra.Command{Use: "tools [NAME]", Short: "List the tools, or show one's definition", Args: cobra.MaximumNArgs(1)}
	addCaller(cmd, &caller, "cli", "list only what this `subject` may see")
	asJSON := addJSON(cmd, "print each definition as a line of JSON")
	cmd.RunE = c.run(func(s *session, args []string) error {
		tools, err := s.listTools(caller)
		switch {
		case err != nil:
			return err
		case len(args) == 1:
			return s.showTool(tools, args[0])
		}
		list := render.NewList(s.out, *asJSON, "NAME", "LISTED", "ACCESS", "BYTES", "REQUIRES", "DESCRIPTION")
		for _, t := range tools {
			list.Add(t, t.Name, pick(t.Advertised, "advertised", "catalog"), pick(t.ReadOnly, "reads", "writes"),
				strconv.Itoa(t.Bytes), strings.Join(t.Requires, " "), printable.Clip(t.Description, 80))
		}
		return list.Close("No tools.")
	})
	return cmd
}

func (s *session) listTools(caller policy.Caller) ([]toolJSON, error) {
	srv, err := s.server(serverFlags{})
	if err != nil {
		return nil, err
	}
	backend, _ := s.backend()
	inCatalog := map[string]bool{}
	for _, t := range backend.Catalog {
		inCatalog[t.Name] = true
	}
	var tools []toolJSON
	for _, t := range srv.Tools() {
		if caller.Subject == "" || t.VisibleTo(caller) {
			tools = append(tools, toolJSON{
				Name: t.Name, Description: t.Description, Namespace: t.Namespace, Advertised: !inCatalog[t.Name],
				ReadOnly: t.ReadOnly, Deprecated: t.Deprecated, Requires: t.Requires, InputSchema: t.InputSchema,
				Bytes: len(t.Description) + len(t.InputSchema),
			})
		}
	}
	return tools, nil
}

func (s *session) showTool(tools []toolJSON, name string) error {
	var names []string
	for _, t := range tools {
		if names = append(names, t.Name); t.Name == name {
			return render.JSON(s.out, t)
		}
	}
	return unknown("tool", name, names)
}

// whyHidden tells an operator what an agent is never told.
func whyHidden(tool runtime.Tool, caller policy.Caller) string {
	missing := slices.DeleteFunc(slices.Clone(tool.Requires), func(scope string) bool { return caller.HasScopes(scope) })
	if len(missing) > 0 {
		return fmt.Sprintf("%s is hidden from this caller; add --scope %s", tool.Name, strings.Join(missing, ","))
	}
	return tool.Name + " is hidden from this caller by its Visible function"
}

func pick(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
