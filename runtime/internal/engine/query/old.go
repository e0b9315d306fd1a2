package query

import "github.com/agentkit/agentkit/runtime/internal/core"

// Package write still uses these names.
type (
	Limits  = core.Limits
	Tally   = core.Report
	Refusal = core.PublicError
)

// ErrDenied is [core.ErrForbidden].
const ErrDenied = core.ErrForbidden
