// Package drive builds an example, runs it as a process, and connects the official
// MCP client to it.
package drive

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Program is a built example with a database of its own.
type Program struct{ Path, Database string }

// Build builds the named example in dir.
func Build(ctx context.Context, name, dir string) (Program, error) {
	// Windows needs the extension, and nothing else minds it.
	p := Program{Path: filepath.Join(dir, name+".exe"), Database: filepath.Join(dir, name+".db")}
	_, err := output(exec.CommandContext(ctx, "go", "build", "-o", p.Path, "github.com/agentkit/agentkit/examples/"+name))
	return p, err
}

func output(cmd *exec.Cmd) (string, error) {
	var log bytes.Buffer
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &log)
	}
	return strings.TrimSpace(string(out)), err
}

func (p Program) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, p.Path, append([]string{"--db", p.Database, "mcp"}, args...)...)
}

// Run runs one of the mcp commands, and returns what it printed.
func (p Program) Run(ctx context.Context, args ...string) (string, error) {
	return output(p.command(ctx, args...))
}

// Stdio starts the program for one client, which acts as the subject.
func (p Program) Stdio(ctx context.Context, subject string, scopes ...string) (*Client, error) {
	cmd := p.command(ctx, "serve", "--as", subject, "--scope", strings.Join(scopes, ","), "--log-level", "warn")
	cmd.Stderr = os.Stderr
	return connect(ctx, subject, &mcp.CommandTransport{Command: cmd})
}

// A Server is the program serving HTTP on loopback.
type Server struct {
	program Program
	url     string
	cmd     *exec.Cmd
}

// Serve starts the program on a free port, and waits until it listens.
func (p Program) Serve(ctx context.Context) (*Server, error) {
	s := &Server{program: p, cmd: p.command(ctx, "serve", "--http", "127.0.0.1:0", "--log-format", "json")}
	log, err := s.cmd.StderrPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var seen []string
	for lines := bufio.NewScanner(log); lines.Scan(); seen = append(seen, lines.Text()) {
		var entry struct{ Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "agentkit: serving" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			s.url = entry.URL
			return s, nil
		}
	}
	return nil, errors.Join(errors.New("the server did not start:\n"+strings.Join(seen, "\n")), s.cmd.Wait())
}

// Stop ends the server, cleanly where the system has signals.
func (s *Server) Stop() {
	if s.cmd.Process.Signal(os.Interrupt) != nil {
		_ = s.cmd.Process.Kill()
	}
	_ = s.cmd.Wait()
}

// Connect creates a token for the subject, and connects with it.
func (s *Server) Connect(ctx context.Context, subject string, scopes ...string) (*Client, error) {
	secret, err := s.program.Run(ctx, "token", "create", "--subject", subject, "--client", "demo", "--scope", strings.Join(scopes, ","))
	if err != nil {
		return nil, err
	}
	return connect(ctx, subject, &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: &http.Client{Transport: bearer(secret)}})
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// A Client is one user's MCP session.
type Client struct {
	*mcp.ClientSession
	Subject string
	// Confirm stands for the user when the server asks them something. Nil rejects.
	Confirm func(question string) bool
}

func connect(ctx context.Context, subject string, transport mcp.Transport) (*Client, error) {
	c := &Client{Subject: subject}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: "1.0.0"}, &mcp.ClientOptions{ElicitationHandler: c.answer}).Connect(ctx, transport, nil)
	if err != nil {
		return nil, fmt.Errorf("connecting as %s: %w", subject, err)
	}
	c.ClientSession = session
	return c, nil
}

func (c *Client) answer(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	decision := "reject"
	if c.Confirm != nil && c.Confirm(request.Params.Message) {
		decision = "approve"
	}
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"decision": decision}}, nil
}

// A Refusal is the text of a result that is marked as an error.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Call calls a tool with JSON arguments, and returns the text that a model reads.
func (c *Client) Call(ctx context.Context, tool, arguments string) (string, error) {
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text.WriteString(block.Text)
		}
	}
	if result.IsError {
		return "", Refusal(text.String())
	}
	return text.String(), nil
}
