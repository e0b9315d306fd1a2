// Package audit keeps one event per call: in a log ([Log]), in daily files
// ([File]) or in the application's database ([Table]), where it can be queried.
// [Watch] warns of enumeration, and [Traces] shows how agents find their tools.
//
// Files and tables are written in batches, off the call's goroutine. Close them
// after the server has stopped, and nothing is lost. An event that cannot be
// stored goes to the logger instead, and the next Flush or Close fails.
package audit

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
)

// Options configure a [File] or a [Table].
type Options struct {
	// Retention is how long events are kept. Zero is 90 days, and a negative value
	// is for ever.
	Retention time.Duration
	// Logger is told of failures, and gets the events that could not be stored.
	// Default slog.Default().
	Logger *slog.Logger
}

const day = 24 * time.Hour

func (o Options) orDefaults() Options {
	return Options{Retention: cmp.Or(o.Retention, 90*day), Logger: cmp.Or(o.Logger, slog.Default())}
}

// All returns an auditor that gives each event to every one of the auditors.
func All(auditors ...runtime.Auditor) runtime.Auditor { return all(slices.Clone(auditors)) }

type all []runtime.Auditor

func (a all) Record(ctx context.Context, event runtime.Event) {
	for _, auditor := range a {
		auditor.Record(ctx, event)
	}
}

// Log returns an auditor that logs each event at the info level. A nil logger is
// slog.Default().
func Log(logger *slog.Logger) runtime.Auditor { return logged{cmp.Or(logger, slog.Default())} }

type logged struct{ logger *slog.Logger }

func (l logged) Record(ctx context.Context, event runtime.Event) {
	logEvent(ctx, l.logger, slog.LevelInfo, "agentkit: call", dated(event))
}

func logEvent(ctx context.Context, logger *slog.Logger, level slog.Level, message string, e runtime.Event) {
	if logger.Enabled(ctx, level) {
		logger.LogAttrs(ctx, level, message, appendAttrs([]slog.Attr{slog.Time("began", e.Time.UTC())}, e)...)
	}
}

// appendAttrs gives an event, but for its time, the one form that it has in logs
// and files.
func appendAttrs(attrs []slog.Attr, e runtime.Event) []slog.Attr {
	attrs = append(attrs,
		slog.String("subject", e.Subject), slog.String("client", e.Client), slog.String("tool", e.Tool),
		slog.String("outcome", string(e.Outcome)), slog.Int64("elapsed_us", e.Elapsed.Microseconds()),
		slog.Int("returned", e.Returned), slog.Int("refused", e.Refused))
	for _, a := range [...]struct{ key, value string }{
		{"token_id", e.TokenID}, {"actor", e.Actor}, {"via", e.Via}, {"arguments_hash", e.ArgumentsHash},
		{"reference", e.Reference}, {"trace_parent", e.TraceParent},
	} {
		if a.value != "" {
			attrs = append(attrs, slog.String(a.key, a.value))
		}
	}
	for _, a := range [...]struct {
		key string
		set bool
	}{{"lookup", e.Lookup}, {"missed", e.Missed}, {"deprecated", e.Deprecated}} {
		if a.set {
			attrs = append(attrs, slog.Bool(a.key, true))
		}
	}
	return attrs
}

func dated(e runtime.Event) runtime.Event {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	return e
}

func startQueue(name string, logger *slog.Logger, write func(context.Context, []runtime.Event) error) *batch.Queue[runtime.Event] {
	return batch.Start(batch.Sink[runtime.Event]{Name: name, Log: logger, Write: write, Spill: func(e runtime.Event) {
		logEvent(context.Background(), logger, slog.LevelError, "agentkit: event missing from the "+name, e)
	}})
}
