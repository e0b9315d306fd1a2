package arguments

import "github.com/agentkit/agentkit/runtime/internal/core"

// Error is the name that package write still uses.
type Error = core.ArgumentError

// Limits is the form that package write still uses.
type Limits struct {
	core.Limits
	Bytes int
}

// LimitsOf converts.
func LimitsOf(l core.Limits) Limits { return Limits{l, l.RequestBytes} }
