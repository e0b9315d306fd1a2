package trail

import (
	"log/slog"

	"github.com/agentkit/agentkit/runtime"
)

// AppendAttrs gives an event, but for its time, the one form that it has in logs,
// files and the audit command.
func AppendAttrs(attrs []slog.Attr, e runtime.Event) []slog.Attr {
	attrs = append(attrs,
		slog.String("subject", e.Subject), slog.String("client", e.Client), slog.String("tool", e.Tool),
		slog.String("outcome", string(e.Outcome)), slog.Int64("elapsed_us", e.Elapsed.Microseconds()),
		slog.Int("returned", e.Returned), slog.Int("refused", e.Refused))
	if e.Repeats > 0 {
		attrs = append(attrs, slog.Int("repeats", e.Repeats))
	}
	for _, a := range [...]struct{ key, value string }{
		{"reason", e.Reason}, {"argument_names", e.ArgumentNames}, {"arguments", e.Arguments},
		{"token_id", e.TokenID}, {"actor", e.Actor}, {"via", e.Via}, {"arguments_hash", e.ArgumentsHash},
		{"reference", e.Reference}, {"trace_parent", e.TraceParent}, {"records", e.Records},
	} {
		if a.value != "" {
			attrs = append(attrs, slog.String(a.key, a.value))
		}
	}
	for _, a := range [...]struct {
		key string
		set bool
	}{{"lookup", e.Lookup}, {"missed", e.Missed}, {"deprecated", e.Deprecated}, {"budget_spent", e.BudgetSpent}} {
		if a.set {
			attrs = append(attrs, slog.Bool(a.key, true))
		}
	}
	return attrs
}
