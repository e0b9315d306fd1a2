package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/gateway/internal/client"
)

// A Config describes a [Gateway].
type Config struct {
	Upstreams []Upstream
	// Logger is told when an upstream or a tool is lost, and when it is back. The
	// default is [slog.Default].
	Logger *slog.Logger
}

// An Upstream is another MCP server. It needs a Namespace, Tools, and either a URL
// or a Command.
type Upstream struct {
	// Namespace groups its tools, and begins their names: helpdesk__get_ticket.
	Namespace string
	// Tools are the only ones that are offered.
	Tools []Tool
	// Pins, if set, is what [Pin] returned. Agents then see only those definitions,
	// and a tool whose definition differs is refused.
	Pins []byte

	// Requires and Visible choose who may use its tools, as in [runtime.Tool]. With
	// neither, every caller may, under the gateway's credentials.
	Requires []string
	Visible  func(policy.Caller) bool

	// ClosedWorld promises that its tools reach nothing but its own data.
	ClosedWorld bool

	// URL is a streamable HTTP endpoint. Redirects are not followed.
	URL string
	// Header goes with every request, and holds the gateway's own credentials.
	Header http.Header
	// Transport, if set, sends the requests: for OAuth or client certificates.
	Transport http.RoundTripper

	// Command is a program and its arguments, spoken to over stdio.
	Command []string
	// Env is its environment, as KEY=value. Beyond that it inherits only PATH, HOME
	// and the like.
	Env []string
	// Dir is its working folder; by default ours.
	Dir string
	// Stderr gets its standard error, which is otherwise discarded. If it is os.Stderr,
	// each line goes through the Logger, and so has the format of the rest of the log.
	Stderr io.Writer

	// Deadline bounds a call. The default, 5 s, leaves time for the rest of a batch.
	Deadline time.Duration
	// ConnectTimeout bounds connecting and listing its tools. Default 10 s.
	ConnectTimeout time.Duration
	// Recheck is how old its list of tools may be when a call is made. Default 1 minute.
	Recheck time.Duration
	// ResultBytes bounds a result's JSON. Default 1 MiB. A server's own limit applies too.
	ResultBytes int
	// MaxConcurrent caps its calls in flight, so that a slow upstream cannot fill the
	// server. One subject may have three quarters of them. Default 32.
	MaxConcurrent int
}

// A Tool picks one of an upstream's tools.
type Tool struct {
	// Name is what the upstream calls it.
	Name string
	// As, if set, takes the place of Name after the namespace.
	As string
	// ReadOnly promises that it changes nothing. The upstream's own word for that is
	// ignored.
	ReadOnly bool
	// Title and Additive are as in [runtime.Tool].
	Title    string
	Additive bool
	// Requires adds to the permissions that the upstream requires.
	Requires []string
	// Description, if set, is shown in place of the upstream's.
	Description string
	// Keywords are further words under which a catalog finds it.
	Keywords []string
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

func (u Upstream) nameOf(t Tool) string { return u.Namespace + "__" + cmp.Or(t.As, t.Name) }

func (c Config) check() error {
	var problems []error
	namespaces, names := map[string]bool{}, map[string]bool{}
	for _, u := range c.Upstreams {
		err := u.check()
		if namespaces[u.Namespace] {
			err = errors.New("another upstream has this Namespace")
		}
		namespaces[u.Namespace] = true
		for _, t := range u.Tools {
			if names[u.nameOf(t)] && err == nil {
				err = fmt.Errorf("two tools would be named %q", u.nameOf(t))
			}
			names[u.nameOf(t)] = true
		}
		if err != nil {
			problems = append(problems, Problem{Namespace: u.Namespace, Err: err})
		}
	}
	return errors.Join(problems...)
}

func (u Upstream) check() error {
	address, err := url.Parse(u.URL)
	switch {
	case !validName.MatchString(u.Namespace):
		return errors.New("its Namespace needs letters, digits, '_', '-' or '.'")
	case (u.URL == "") == (len(u.Command) == 0):
		return errors.New("it needs either a URL or a Command")
	case u.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("its URL must begin with http:// or https:// and a host")
	case u.URL == "" && (u.Header != nil || u.Transport != nil):
		return errors.New("its Header and Transport go with a URL, not a Command")
	case u.URL != "" && (u.Env != nil || u.Dir != "" || u.Stderr != nil):
		return errors.New("its Env, Dir and Stderr go with a Command, not a URL")
	case min(u.Deadline, u.ConnectTimeout, u.Recheck) < 0 || min(u.ResultBytes, u.MaxConcurrent) < 0:
		return errors.New("it has a negative limit; zero takes the default")
	case len(u.Tools) == 0:
		return errors.New("it lists no Tools, and only listed tools are offered")
	}
	for _, t := range u.Tools {
		if t.Name == "" || !validName.MatchString(u.nameOf(t)) {
			return fmt.Errorf("tool %q needs a Name, and As unless %q has at most 128 letters, digits, '_', '-' or '.'", t.Name, u.nameOf(t))
		}
	}
	return nil
}

func (u Upstream) orDefaults() Upstream {
	u.Tools, u.Requires = slices.Clone(u.Tools), slices.Clone(u.Requires)
	u.Deadline = cmp.Or(u.Deadline, 5*time.Second)
	u.ConnectTimeout = cmp.Or(u.ConnectTimeout, 10*time.Second)
	u.Recheck = cmp.Or(u.Recheck, time.Minute)
	u.ResultBytes = cmp.Or(u.ResultBytes, 1<<20)
	u.MaxConcurrent = cmp.Or(u.MaxConcurrent, 32)
	return u
}

func (u Upstream) target(log *slog.Logger, pause *client.Pause) client.Target {
	if u.Stderr == io.Writer(os.Stderr) {
		u.Stderr = &lineLogger{log: log}
	}
	if u.URL == "" {
		return client.Command{Args: slices.Clone(u.Command), Env: slices.Clone(u.Env), Dir: u.Dir, Stderr: u.Stderr}
	}
	if u.Transport == nil {
		u.Transport = http.DefaultTransport
	}
	return client.Endpoint{URL: u.URL, Header: u.Header.Clone(), Transport: u.Transport, Pause: pause}
}
