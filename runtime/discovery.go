package runtime

import (
	"context"
	"time"
)

// A Discovery is one step of an agent's way through a catalog. It never holds
// arguments or rows.
type Discovery struct {
	Time time.Time
	// Subject, Client and TokenID are the caller's.
	Subject, Client, TokenID string
	Step                     DiscoveryStep

	// Query, Ranked and Unmatched belong to a search: its text, the names that it
	// returned, best first, and the words that matched nothing.
	Query             string
	Ranked, Unmatched []string
	// Namespace is the one that a search was limited to, if it was.
	Namespace string

	// Tool is the tool that was described or called. In a search it is the best match, if
	// that is hidden from the caller.
	Tool    string
	Outcome Outcome
}

// A DiscoveryStep is what an agent did with a catalog.
type DiscoveryStep string

// The steps.
const (
	StepSearch   DiscoveryStep = "search"
	StepDescribe DiscoveryStep = "describe"
	StepCall     DiscoveryStep = "call"
)

// A DiscoveryRecorder receives each step, on the call's goroutine, and must be
// safe for concurrent use.
type DiscoveryRecorder interface {
	RecordDiscovery(ctx context.Context, step Discovery)
}
