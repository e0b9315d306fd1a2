package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

// A Config describes a [Server]. Only Name is required.
type Config struct {
	// Name and Version identify the server to its clients. The default version is
	// "0.0.0".
	Name, Version string
	// Instructions tell the model what the server is for. A sentence that calls
	// results data, not orders, is always added.
	Instructions string
	// Introduce, if set, returns what the model is told of the user whom it acts for,
	// such as "You act for Alice, whose user id is 7." It follows the instructions. The
	// default, which also stands in for an empty text, names the caller's Subject.
	Introduce func(context.Context, policy.Caller) string

	// Tools are advertised in tools/list.
	Tools []runtime.Tool
	// Catalog holds tools that are not advertised. If it has any, tools/list gains
	// the meta-tools that find and run them.
	Catalog []runtime.Tool

	// Logger gets the causes of errors. The default writes text to standard error.
	Logger *slog.Logger
	// Limits bound each request, and reach the tools too. A limit that is zero here is
	// left to each tool, and the server makes room for the largest.
	Limits runtime.Limits
	// MaxConcurrent caps the calls that run at once, of which one subject may have
	// three quarters. A call beyond that is told that the server is busy.
	// Default 256.
	//
	// Before it runs, a call may wait for its subject's turn, within its deadline: at
	// the database's pool, and if it has over 64 KiB of arguments.
	MaxConcurrent int

	// Limiter, if set, is asked before every call, and after every failed
	// authentication. Each other method has an allowance of its own, in the same tier.
	Limiter runtime.Limiter
	// Auditor, if set, gets one event per call.
	Auditor runtime.Auditor
	// AuditArguments keeps each call's arguments and error message in its event. They
	// may hold personal data and secrets.
	AuditArguments bool
	// OmitAuditKeys keeps the keys of records, which may be personal data, out of events. An
	// event then names only the tables that its call read.
	OmitAuditKeys bool
	// Observer, if set, follows each call from its start.
	Observer runtime.Observer
	// Discovery, if set, gets each search, description and call of a server that
	// has a Catalog.
	Discovery runtime.DiscoveryRecorder
	// HashKey keys the hash of arguments in events, and has at least 16 bytes. It is
	// random unless set; replicas that share one produce comparable hashes.
	HashKey []byte

	// ApprovalKey, if set, lets a write ask for approval through the client over HTTP,
	// as it always may on stdio. Whoever holds the token can then answer. The key signs
	// each question, has at least 32 random bytes, and is the same on every replica.
	ApprovalKey []byte

	// AllowedHosts lists the names under which clients reach the server, such as
	// "mcp.example.com" or "*.example.com", on any port; "*" allows all. Loopback
	// names are always allowed. If it is empty, a request that arrives on a
	// loopback address must name one, and any other request may name any host.
	AllowedHosts []string
	// AllowedOrigins lists the web pages that may call the server, such as
	// "https://app.example.com". A request from any other origin than the server's
	// own is refused.
	AllowedOrigins []string
	// TrustedProxies lists the addresses or CIDR ranges whose X-Forwarded-For
	// header is believed.
	TrustedProxies []string

	// Ready, if set, is asked by the readiness handler: a database's PingContext,
	// for example. Its error is logged and never shown.
	Ready func(context.Context) error
	// StallTimeout is how long [Server.Serve] lets a client take to send a request,
	// and to take an answer. Default 10 s.
	StallTimeout time.Duration
	// DrainDelay is how long [Server.Serve] goes on accepting requests after it has
	// begun to fail its readiness check, so that a load balancer notices first.
	DrainDelay time.Duration
}

const minHashKey, minApprovalKey = 16, 32

func (c Config) check() error {
	var problems []error
	if c.Name == "" {
		problems = append(problems, errors.New("Config.Name is empty"))
	}
	if n := len(c.HashKey); n > 0 && n < minHashKey {
		problems = append(problems, errors.New("Config.HashKey has fewer than 16 bytes"))
	}
	if c.ApprovalKey != nil && len(c.ApprovalKey) < minApprovalKey {
		problems = append(problems, errors.New("Config.ApprovalKey has fewer than 32 bytes"))
	}
	if core.Negative(c.Limits) {
		problems = append(problems, errors.New("Config.Limits has a negative limit; zero takes the default"))
	}
	if c.MaxConcurrent < 0 || min(c.StallTimeout, c.DrainDelay) < 0 {
		problems = append(problems, errors.New("Config.MaxConcurrent, StallTimeout and DrainDelay cannot be negative"))
	}
	return errors.Join(problems...)
}

func (c Config) orDefaults() Config {
	c.Version = cmp.Or(c.Version, "0.0.0")
	c.Limits = core.Fill(c.Limits, roomFor(slices.Concat(c.Tools, c.Catalog)))
	c.ApprovalKey = slices.Clone(c.ApprovalKey)
	c.MaxConcurrent = cmp.Or(c.MaxConcurrent, 256)
	c.StallTimeout = cmp.Or(c.StallTimeout, 10*time.Second)
	if c.Logger == nil {
		c.Logger = slog.New(slog.NewTextHandler(os.Stderr, nil))
	}
	if c.HashKey = slices.Clone(c.HashKey); len(c.HashKey) == 0 {
		c.HashKey = []byte(rand.Text())
	}
	return c
}

// roomFor returns the default limits, with those that a server enforces raised to what
// any of the tools was given.
func roomFor(tools []runtime.Tool) runtime.Limits {
	l := core.WithDefaults(runtime.Limits{})
	for _, t := range tools {
		l.Deadline, l.ResultBytes = max(l.Deadline, t.Limits.Deadline), max(l.ResultBytes, t.Limits.ResultBytes)
		l.RequestBytes, l.Nesting = max(l.RequestBytes, t.Limits.RequestBytes), max(l.Nesting, t.Limits.Nesting)
	}
	return l
}
