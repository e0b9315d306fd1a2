package query

import (
	"context"
	"errors"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

// Refuses reports whether the source's policy denies the caller outright, as any call
// would tell them. It reads no record. A policy that fails has not refused.
func (s *Source) Refuses(ctx context.Context, caller policy.Caller) bool {
	_, err := s.engine.Begin(ctx, caller, core.WithDefaults(core.Limits{}), &percall.Report{}).Grant(s)
	return errors.Is(err, core.ErrForbidden)
}
