package signin

import (
	"context"

	"github.com/agentkit/agentkit/runtime/auth/signin/internal/fetch"
)

func (s *Server) SetNetwork(n fetch.Network) { s.network = n }

func (s *Server) SetMaxUnusedClients(n int) { s.tables.maxUnused = n }

func (s *Server) Prune(ctx context.Context) error { return s.prune(ctx) }
