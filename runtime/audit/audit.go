// Package audit keeps the event of each call: in a log ([Log]), in daily files
// ([File]) or in the application's database ([Table]), where it can be queried.
// [Watch] warns of enumeration, and [Traces] shows how agents find their tools.
//
// Files and tables are written in batches, off the call's goroutine. Close them
// after the server has stopped, and nothing is lost. An event that cannot be
// stored goes to the logger instead, and the next Flush or Close fails.
//
// Past a caller's first 10 throttled calls of a minute, the rest are counted: every
// 10 s, one event for each tool stands for them, with Repeats set.
package audit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store/batch"
	"github.com/agentkit/agentkit/runtime/internal/trail"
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
// slog.Default(). The auditor is also an [io.Closer]: closing it logs the count of
// the last few seconds' throttled calls.
func Log(logger *slog.Logger) runtime.Auditor {
	logger = cmp.Or(logger, slog.Default())
	return &counter{sink: func(ctx context.Context, e runtime.Event) {
		logEvent(ctx, logger, slog.LevelInfo, "agentkit: call", e)
	}}
}

func logEvent(ctx context.Context, logger *slog.Logger, level slog.Level, message string, e runtime.Event) {
	if logger.Enabled(ctx, level) {
		logger.LogAttrs(ctx, level, message, trail.AppendAttrs([]slog.Attr{slog.Time("began", e.Time.UTC())}, e)...)
	}
}

func dated(e runtime.Event) runtime.Event {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	return e
}

// An eventQueue is what a [File] and a [Table] write from.
type eventQueue struct {
	batches *batch.Queue[runtime.Event]
	counter counter
}

func startQueue(name string, logger *slog.Logger, write func(context.Context, []runtime.Event) error) *eventQueue {
	batches := batch.Start(batch.Sink[runtime.Event]{Name: name, Log: logger, Write: write, Spill: func(e runtime.Event) {
		logEvent(context.Background(), logger, slog.LevelError, "agentkit: event missing from the "+name, e)
	}})
	return &eventQueue{batches: batches, counter: counter{sink: func(_ context.Context, e runtime.Event) { batches.Add(e) }}}
}

// Record queues an event, whose time may be in the past.
func (q *eventQueue) Record(ctx context.Context, event runtime.Event) { q.counter.Record(ctx, event) }

// Flush waits until the events recorded so far are stored. It fails if any has
// been lost since the last Flush.
func (q *eventQueue) Flush(ctx context.Context) error {
	q.counter.release()
	return q.batches.Flush(ctx)
}

// Close flushes and stops. If ctx ends first, the remaining events are logged.
func (q *eventQueue) Close(ctx context.Context) error {
	return errors.Join(q.counter.Close(), q.batches.Close(ctx))
}
