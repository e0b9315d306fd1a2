package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"github.com/agentkit/agentkit/runtime/approval"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/cli"
)

const welcome = `
  Add to an MCP client  %[1]s/mcp
  See your agents at    %[1]s/agents
  Sign in as            alice, bob or wendy
  With the password     %[2]s

`

// serveLogin adds the helpdesk's login page, and the pages that stand on it. The
// server's public URL, if it is not where it listens, is in publicURL.
func serveLogin(ctx context.Context, h *cli.HTTP, publicURL string, out io.Writer) error {
	base := strings.TrimSuffix(cmp.Or(publicURL, h.URL), "/")
	staff := &login{db: h.DB, password: strings.ToLower(rand.Text()[:12])}
	staff.mount(h.Mux)

	// snippet:start signin
	clients, err := signin.New(ctx, signin.Config{
		Name: "helpdesk", Resource: base + "/mcp",
		UserPage: "/agents",
		User:     staff.user, LoginURL: "/login", Refresh: signin.SameRights(staff.lookup),
		DB: h.DB, Tokens: h.Tokens, Tools: h.Server.Tools(),
		ClientAddress: h.Server.ClientAddress, Auditor: h.Auditor, Logger: h.Logger,
	})
	if err != nil {
		return err
	}
	clients.Mount(h.Mux)
	h.Authenticate = h.Tokens.Or(clients.Authenticate)
	// snippet:end signin

	// snippet:start approvals
	approvals, err := approval.New(h.Server.Tools(), approval.Config{
		Name: "helpdesk", URL: base + "/approvals", UserPage: "/agents",
		User: staff.user, LoginURL: "/login", Tokens: h.Tokens, Logger: h.Logger,
	})
	if err != nil {
		return err
	}
	h.Mux.Handle("/approvals/", approvals)
	// snippet:end approvals

	_, err = fmt.Fprintf(out, welcome, base, staff.password)
	return err
}
