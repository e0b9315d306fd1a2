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

	"github.com/agentkit/agentkit/runtime"
)

// A Config describes a [Server]. Only Name is required.
type Config struct {
	// Name and Version identify the server to its clients. The default version is
	// "0.0.0".
	Name, Version string
	// Instructions tell the model what the server is for. A sentence that calls
	// results data, not orders, is always added.
	Instructions string

	// Tools are advertised in tools/list.
	Tools []runtime.Tool
	// Catalog holds tools that are not advertised. If it has any, tools/list gains
	// the meta-tools that find and run them.
	Catalog []runtime.Tool

	// Logger gets the causes of errors. The default writes text to standard error.
	Logger *slog.Logger
	// Limits bound each request. The server enforces Deadline, ResultBytes,
	// RequestBytes and Nesting. Generated tools take their own limits when they
	// are built, so give them the same.
	Limits runtime.Limits
	// MaxConcurrent caps the calls that run at once. A call beyond it is refused
	// at once with [runtime.ErrOverloaded]. Default 256.
	//
	// Calls with over 64 KiB of arguments also take turns, within their deadline:
	// those that run at once hold at most twice Limits.RequestBytes of them.
	MaxConcurrent int

	// Limiter, if set, is asked before every call, and after every failed
	// authentication.
	Limiter runtime.Limiter
	// Auditor, if set, gets one event per call.
	Auditor runtime.Auditor
	// Observer, if set, follows each call from its start.
	Observer runtime.Observer
	// Discovery, if set, gets each search, description and call of a server that
	// has a Catalog.
	Discovery runtime.DiscoveryRecorder
	// HashKey keys the hash of arguments in events, and has at least 16 bytes. It is
	// random unless set; replicas that share one produce comparable hashes.
	HashKey []byte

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

const minHashKey = 16

func (c Config) check() error {
	var problems []error
	if c.Name == "" {
		problems = append(problems, errors.New("Config.Name is empty"))
	}
	if n := len(c.HashKey); n > 0 && n < minHashKey {
		problems = append(problems, errors.New("Config.HashKey has fewer than 16 bytes"))
	}
	if l := c.Limits; l.Deadline < 0 || min(l.ResultBytes, l.RequestBytes, l.Nesting) < 0 {
		problems = append(problems, errors.New("Config.Limits has a negative limit; zero takes the default"))
	}
	if c.MaxConcurrent < 0 || min(c.StallTimeout, c.DrainDelay) < 0 {
		problems = append(problems, errors.New("Config.MaxConcurrent, StallTimeout and DrainDelay cannot be negative"))
	}
	return errors.Join(problems...)
}

func (c Config) orDefaults() Config {
	c.Version = cmp.Or(c.Version, "0.0.0")
	c.Limits = c.Limits.OrDefaults()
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
