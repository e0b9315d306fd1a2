package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// An Option configures generated tools.
type Option func(*settings)

type settings struct {
	log           *slog.Logger
	limits        Limits
	cursorKeys    [][]byte
	createIndexes bool
	harmless      []string
	wholeModels   []reflect.Type
	changes       write.Settings
	approvalURL   string
	sandbox       sqltable.Sandbox
	sqlPrefix     string
	// ledger is opened by build, if a write is declared.
	ledger *write.Ledger
	err    error
}

func settle(options []Option) (settings, error) {
	s := settings{log: slog.Default(), changes: write.Settings{Expiry: time.Hour, Retention: defaultRetention}}
	for _, o := range options {
		if o == nil {
			return s, errors.New("an option is nil")
		}
		o(&s)
	}
	return s, errors.Join(s.err, checkLimits(core.WithDefaults(s.limits)))
}

// WithLogger sets where the causes of internal errors go. The default is
// [slog.Default].
func WithLogger(log *slog.Logger) Option {
	return func(s *settings) {
		if log != nil {
			s.log = log
		}
	}
}

// WithLimits replaces the default limits.
func WithLimits(limits Limits) Option {
	return func(s *settings) { s.limits = limits }
}

// WithHarmlessCallbacks declares that the GORM callbacks with these names, which run after
// a query or replace it, never change or drop the records that it loads. Those that only
// trace or measure are such, and the ones of OpenTelemetry and Datadog need no mention.
//
// Any other callback there might mask a value. A call is then refused if it filters, sorts or
// searches a field that is not declared unmasked. Totals, and filters through relations,
// are worked out in Go, and so are bounded by [Limits].ScanBudget.
func WithHarmlessCallbacks(names ...string) Option {
	return func(s *settings) { s.harmless = append(s.harmless, names...) }
}

const minCursorKey = 32

// WithCursorKeys sets the secrets that encrypt cursors, each of at least 32
// random bytes. The first seals new cursors and all of them open old ones, so a
// key is rotated by putting its successor in front. Without this option the key
// is random, and cursors work neither on another replica nor after a restart.
func WithCursorKeys(keys ...[]byte) Option {
	return func(s *settings) {
		if len(keys) == 0 {
			s.err = errors.New("WithCursorKeys: no key was given")
		}
		s.cursorKeys = nil
		for i, key := range keys {
			if len(key) < minCursorKey {
				s.err = fmt.Errorf("WithCursorKeys: key %d has %d bytes, and needs at least %d", i+1, len(key), minCursorKey)
			}
			s.cursorKeys = append(s.cursorKeys, slices.Clone(key))
		}
	}
}

// WithCreateIndexes creates missing full-text indexes at start-up, instead of
// failing with a [MissingIndexError]. On a large table, put the error's
// statements in a migration instead.
func WithCreateIndexes() Option {
	return func(s *settings) { s.createIndexes = true }
}

// WithCreateTables creates or migrates the tables that record writes, if a write is
// declared. Without this option a missing table or column is an error, which holds
// the SQL for a migration.
func WithCreateTables() Option {
	return func(s *settings) { s.changes.Create = true }
}

const defaultRetention = 90 * 24 * time.Hour

// WithChangeRetention sets how long agentkit_changes keeps a change, and so how long
// a request_id protects against writing twice. Zero is 90 days, and a negative value
// is for ever. Give every process the same.
func WithChangeRetention(d time.Duration) Option {
	return func(s *settings) { s.changes.Retention = cmp.Or(d, defaultRetention) }
}

// WithApprovalExpiry sets how long a write waits for a person, and then how long their
// approval can be used. The default is an hour.
func WithApprovalExpiry(d time.Duration) Option {
	return func(s *settings) {
		if s.changes.Expiry = d; d <= 0 {
			s.err = fmt.Errorf("WithApprovalExpiry: %s is not a positive duration", d)
		}
	}
}

// WithApprovalURL says where another process serves the page of package approval, such
// as https://app.example.com/approvals. A write that needs approval then gives the agent
// a link to it. A process that serves the page itself needs no option.
func WithApprovalURL(url string) Option {
	return func(s *settings) {
		s.approvalURL = url
		if err := core.CheckPageURL(url); err != nil {
			s.err = fmt.Errorf("WithApprovalURL: %w", err)
		}
	}
}
