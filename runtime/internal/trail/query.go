package trail

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// ErrCursor is the error for a cursor that no page gave.
var ErrCursor = errors.New("audit: the cursor is malformed")

// Outcomes has every way in which a call can end.
var Outcomes = []runtime.Outcome{
	runtime.OutcomeOK, runtime.OutcomeInvalid, runtime.OutcomeForbidden, runtime.OutcomeUnknown, runtime.OutcomeThrottled,
	runtime.OutcomeOverloaded, runtime.OutcomeTimeout, runtime.OutcomeCanceled, runtime.OutcomeError,
}

// A Filter picks the events that match each of its fields exactly. A zero field
// matches everything.
type Filter struct {
	Client, Subject, Tool string
	TokenID               string
	Outcome               runtime.Outcome
	// Refusals picks the calls that were forbidden, invalid, throttled or unknown.
	Refusals bool
	// AgentsOnly leaves out what operators did in the console.
	AgentsOnly bool
	// Since is inclusive, and Until exclusive.
	Since, Until time.Time
}

// A Page asks for part of a list that is ordered newest first.
type Page struct {
	// Cursor is what the previous page returned, or empty for the first.
	Cursor string
	// Limit defaults to 50, and is lowered to 1,000.
	Limit int
}

const maxPage = 1000

func (p Page) limit() int { return min(cmp.Or(max(p.Limit, 0), 50), maxPage) }

// Events returns a page of events, newest first, and the next page's cursor,
// which is empty after the last.
func (t *Table) Events(ctx context.Context, filter Filter, page Page) (_ []runtime.Event, next string, _ error) {
	found, next, err := readPage(ctx, t.db, scanEvent, eventTable, eventColumns, filter.where("began_at"), page)
	events := make([]runtime.Event, len(found))
	for i, p := range found {
		events[i] = p.item
	}
	return events, next, err
}

// Event returns the event with an ID that [Table.Events] gave, and whether it exists.
func (t *Table) Event(ctx context.Context, id string) (runtime.Event, bool, error) {
	w := new(where)
	if n, err := strconv.ParseInt(id, 10, 64); err == nil {
		w.add("id = ?", n)
	} else {
		w.add("1 = 0")
	}
	found, _, err := readPage(ctx, t.db, scanEvent, eventTable, eventColumns, w, Page{})
	if len(found) == 0 {
		return runtime.Event{}, false, err
	}
	return found[0].item, true, nil
}

// All yields every matching event, newest first, and ends after an error. It
// reads a page at a time, so a slow consumer holds no connection.
func (t *Table) All(ctx context.Context, filter Filter) iter.Seq2[runtime.Event, error] {
	return func(yield func(runtime.Event, error) bool) {
		for page := (Page{Limit: maxPage}); ; {
			events, next, err := t.Events(ctx, filter, page)
			if err != nil {
				yield(runtime.Event{}, err)
				return
			}
			for _, e := range events {
				if !yield(e, nil) {
					return
				}
			}
			if page.Cursor = next; next == "" {
				return
			}
		}
	}
}

// where collects conditions, all of which must hold.
type where struct {
	terms []string
	args  []any
}

func (w *where) add(term string, args ...any) {
	w.terms, w.args = append(w.terms, term), append(w.args, args...)
}

func (w *where) equal(column, value string) {
	w.add(column+" = ?", store.Clean(value, store.NameBytes))
}

func (w *where) String() string {
	if len(w.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(w.terms, " AND ")
}

func (f Filter) where(timeColumn string) *where {
	w := new(where)
	for _, c := range [...]struct{ column, value string }{
		{"client", f.Client}, {"subject", f.Subject}, {"tool", f.Tool},
		{"token_id", f.TokenID}, {"outcome", string(f.Outcome)},
	} {
		if c.value != "" {
			w.equal(c.column, c.value)
		}
	}
	if f.Refusals {
		w.add("outcome IN (?, ?, ?, ?)", string(runtime.OutcomeForbidden), string(runtime.OutcomeInvalid), string(runtime.OutcomeThrottled), string(runtime.OutcomeUnknown))
	}
	if f.AgentsOnly {
		w.add("via <> ?", ViaConsole)
	}
	if !f.Since.IsZero() {
		w.add(timeColumn+" >= ?", f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		w.add(timeColumn+" < ?", f.Until.UnixMicro())
	}
	return w
}

// A placed item knows its row's place in the order of time.
type placed[T any] struct {
	item   T
	at, id int64
}

// These are the one form of keyset condition that every database serves from
// an index. Each takes the time twice, then the id.
const (
	earlierThan = "began_at <= ? AND (began_at < ? OR id < ?)"
	laterThan   = "began_at >= ? AND (began_at > ? OR id > ?)"
)

func readPage[T any](ctx context.Context, db store.DB, scan func(*sql.Rows) (placed[T], error), table string, columns []string, w *where, page Page) ([]placed[T], string, error) {
	if page.Cursor != "" {
		first, second, _ := strings.Cut(page.Cursor, ".")
		at, badTime := strconv.ParseInt(first, 36, 64)
		id, badID := strconv.ParseInt(second, 36, 64)
		if badTime != nil || badID != nil {
			return nil, "", ErrCursor
		}
		w.add(earlierThan, at, at, id)
	}
	limit := page.limit()
	query := fmt.Sprintf("SELECT id, %s FROM %s%s ORDER BY began_at DESC, id DESC LIMIT %d", strings.Join(columns, ", "), table, w, limit+1)
	found, err := store.Select(ctx, db, scan, query, w.args...)
	if len(found) <= limit {
		return found, "", failed("reading "+table, err)
	}
	last := found[limit-1]
	return found[:limit], strconv.FormatInt(last.at, 36) + "." + strconv.FormatInt(last.id, 36), nil
}
