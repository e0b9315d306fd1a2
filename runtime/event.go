package runtime

import (
	"context"
	"time"
)

// An Event records one call, whatever came of it. It never holds row contents, and
// holds the values of arguments only where the operator has asked for them.
type Event struct {
	// ID names an event that was read back from a store, and is otherwise empty.
	ID string
	// Time is when the call began.
	Time time.Time
	// Subject, Client and TokenID are the caller's.
	Subject, Client, TokenID string
	// Actor is the operator who made the call as Subject, if one did.
	Actor string
	// Tool is the name that was called. An unknown one is cut to 64 bytes.
	Tool string
	// Via is the way in: "http", "stdio", "console", "cli", or the meta-tool that
	// made the call.
	Via     string
	Outcome Outcome
	// Reason says why the outcome was not [OutcomeOK], in at most 255 bytes and
	// without the values of arguments.
	Reason  string
	Elapsed time.Duration
	// ArgumentNames lists the arguments that were used, as in "filter.status.eq limit",
	// in at most 255 bytes. It has only names that the tool's schema knows.
	ArgumentNames string
	// Arguments is the call's JSON, cut to 4 KiB. It is empty unless the server
	// sets AuditArguments.
	Arguments string
	// ArgumentsHash is a keyed hash, equal for equal arguments.
	ArgumentsHash string
	// Returned and Refused are the true counts of rows.
	Returned, Refused int
	// Records names the records that the call returned or changed, by table and primary key,
	// with spaces between: "tickets:7 customers:3". The name "tickets:*" says that the answer
	// depended on tickets that are not named, as a total's does. The name "*" says that the
	// records are unknown, as those of a hand-written tool are.
	Records string
	// Lookup is true for a get or a list by key, and Missed when it found no visible row.
	Lookup, Missed bool
	// BudgetSpent is true if the call stopped at its budget of records or of bytes.
	BudgetSpent bool
	// Repeats counts the further throttled calls that this event stands for. Only the
	// sinks of package audit set it.
	Repeats int
	// Deprecated is true if the tool was.
	Deprecated bool
	// Reference finds the cause of an [OutcomeError] in the log.
	Reference string
	// TraceParent and TraceState are the W3C trace context in the request's _meta.
	TraceParent, TraceState string
	// RequestID and ProtocolVersion are those of the MCP request, where they are known.
	// ErrorCode is the JSON-RPC error that it got in place of a result, or zero. Only an
	// [Observer] is given these three.
	RequestID, ProtocolVersion string
	ErrorCode                  int
}

// An Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OutcomeOK         Outcome = "ok"
	OutcomeInvalid    Outcome = "invalid"
	OutcomeForbidden  Outcome = "forbidden"
	OutcomeUnknown    Outcome = "unknown"
	OutcomeThrottled  Outcome = "throttled"
	OutcomeOverloaded Outcome = "overloaded"
	OutcomeTimeout    Outcome = "timeout"
	OutcomeCanceled   Outcome = "canceled"
	OutcomeError      Outcome = "error"
)

// An Auditor receives one event per call, on the call's goroutine, and must be
// safe for concurrent use. The call's context may already be canceled.
type Auditor interface {
	Record(ctx context.Context, event Event)
}

// An Observer follows a call from its start, as a tracing system does.
type Observer interface {
	// Start is given the event's first fields: time, caller, tool, way in and trace
	// context. The call runs under the context that it returns, and end gets the
	// whole event.
	Start(ctx context.Context, event Event) (_ context.Context, end func(Event))
}
