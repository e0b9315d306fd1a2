package signin

import (
	"context"
	"log/slog"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
)

// A step is something that happens to a connection. Its name stands for a tool's in the
// audit trail, and has a colon so that it cannot be one.
type step struct {
	name, message string
	level         slog.Level
}

var (
	connected = step{"signin:connect", "agentkit: client connected", slog.LevelInfo}
	repeated  = step{"signin:repeat_refresh", "agentkit: a spent refresh token was used within its grace", slog.LevelInfo}
	ended     = step{"signin:end", "agentkit: connection ended", slog.LevelWarn}
)

// record tells the log and the audit trail. The log also gets the further attributes.
func (s *Server) record(ctx context.Context, what step, token auth.Token, reason string, attributes ...any) {
	if reason != "" {
		attributes = append(attributes, "reason", reason)
	}
	log := s.config.Logger.With("token_id", token.ID, "subject", token.Subject, "client", token.Client)
	log.Log(ctx, what.level, what.message, attributes...)
	if s.config.Auditor != nil {
		s.config.Auditor.Record(ctx, runtime.Event{
			Time: time.Now(), Subject: token.Subject, Client: token.Client, TokenID: token.ID,
			Tool: what.name, Via: "signin", Outcome: runtime.OutcomeOK, Reason: reason,
		})
	}
}
