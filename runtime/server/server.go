// Package server serves tools over MCP, on stdio and HTTP.
//
// Every call, whether it comes from a client, a batch or [Server.Invoke], takes
// one path: visibility, rate limit, deadline and panic recovery, validation, its
// turn, the tool, size cap, audit. A tool that is hidden from a caller is an unknown tool.
package server

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/turns"
	"github.com/agentkit/agentkit/runtime/server/internal/guard"
)

// A Server is a fixed set of tools and the one path to them. It is safe for
// concurrent use.
type Server struct {
	rates
	config Config
	tools  *registry
	guard  *guard.Guard
	sdk    *mcp.Server
	// pool is the connection pool at which Config.Introduce takes its turn.
	pool *sql.DB
	// arguments and envelopes give turns to large arguments, and to what is large
	// around them. One request may need both.
	arguments, envelopes sizeQueue
	running              turns.Places
	// stdioKey signs the questions of a server without an ApprovalKey.
	stdioKey []byte

	hashers  sync.Pool
	draining atomic.Bool
}

type rates = core.Rates

var _ runtime.Invoker = (*Server)(nil)

// New checks the configuration and every tool, and reports all the problems that
// it finds: a duplicate, reserved or malformed name, a missing Call, or an
// invalid schema.
func New(config Config) (*Server, error) {
	s := &Server{rates: core.NewRates(core.TiersOf(config.Limiter)), config: config.orDefaults()}
	var toolsErr, guardErr error
	s.tools, toolsErr = newRegistry(config.Tools, config.Catalog, config.Limits, s.config.Limits)
	s.guard, guardErr = guard.New(config.AllowedHosts, config.AllowedOrigins, config.TrustedProxies)
	if err := errors.Join(config.check(), toolsErr, guardErr); err != nil {
		return nil, fmt.Errorf("agentkit: %w", err)
	}
	s.hashers.New = func() any { return newHasher(s.config.HashKey) }
	s.arguments.largest, s.envelopes.largest = s.config.Limits.RequestBytes, s.config.Limits.RequestBytes
	s.pool, s.stdioKey = firstPool(s.tools.all), []byte(rand.Text())
	s.sdk = s.newSDK()
	s.witnessUndos()
	return s, nil
}

// Tools returns the advertised tools and then the catalog's, whoever may see
// them, without the meta-tools.
func (s *Server) Tools() []runtime.Tool {
	tools := make([]runtime.Tool, len(s.tools.all))
	for i, e := range s.tools.all {
		tools[i] = e.Tool
	}
	return tools
}

// Advertised returns the tools/list result that the caller would get. It runs no policy,
// so it has the generated tools even for a caller whom every policy refuses.
func (s *Server) Advertised(caller policy.Caller) json.RawMessage {
	return jsonx.Marshal(listOf(s.tools.listed(caller)))
}
