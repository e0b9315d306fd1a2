package trail

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math"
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
	// Record is a name that is among the event's records, such as tickets:7 or tickets:*.
	Record string
	// Refusals picks the calls that were forbidden, invalid, throttled or unknown.
	Refusals bool
	// AgentsOnly leaves out what operators did in the console, and changes to tokens.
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
func (t *Table) Events(ctx context.Context, filter Filter, page Page) (events []runtime.Event, next string, _ error) {
	found, next, err := t.page(ctx, filter, page, scanEvent, eventColumns)
	for _, p := range found {
		events = append(events, p.item)
	}
	return events, next, err
}

type eventScanner = func(*sql.Rows) (placed[runtime.Event], error)

// page looks for a record only in the periods that the index gives.
func (t *Table) page(
	ctx context.Context, f Filter, page Page, scan eventScanner, columns []string,
) ([]placed[runtime.Event], string, error) {
	if f.Record == "" {
		return readPage(ctx, t.db, scan, eventTable, columns, page, f.where("began_at"))
	}
	last, _, err := page.position()
	if err != nil {
		return nil, "", err
	}
	if !f.Until.IsZero() {
		last = min(last, f.Until.UnixMicro())
	}
	periods, err := t.periodsWith(ctx, f.Record, period{store.Micros(f.Since), last})
	if err != nil {
		return nil, "", err
	}
	parts := make([]*where, len(periods))
	for i, p := range periods {
		// One pair of bounds is all that some planners use.
		part := f
		part.Since, part.Until = time.UnixMicro(max(p.first, store.Micros(f.Since))), time.UnixMicro(p.last+1)
		if !f.Until.IsZero() && f.Until.Before(part.Until) {
			part.Until = f.Until
		}
		parts[i] = part.where("began_at")
	}
	return readPage(ctx, t.db, scan, eventTable, columns, page, parts...)
}

// Event returns the event with an ID that [Table.Events] gave, and whether it exists.
func (t *Table) Event(ctx context.Context, id string) (runtime.Event, bool, error) {
	w := new(where)
	if n, err := strconv.ParseInt(id, 10, 64); err == nil {
		w.add("id = ?", n)
	} else {
		w.add("1 = 0")
	}
	found, _, err := readPage(ctx, t.db, scanEvent, eventTable, eventColumns, Page{}, w)
	if len(found) == 0 {
		return runtime.Event{}, false, err
	}
	return found[0].item, true, nil
}

// All yields every matching event, newest first, and ends after an error. It
// reads a page at a time, so a slow consumer holds no connection.
func (t *Table) All(ctx context.Context, filter Filter) iter.Seq2[runtime.Event, error] {
	return t.all(ctx, filter, scanEvent, eventColumns)
}

func (t *Table) all(ctx context.Context, f Filter, scan eventScanner, columns []string) iter.Seq2[runtime.Event, error] {
	return func(yield func(runtime.Event, error) bool) {
		// Pages start small, since most readers stop early and matches may lie far apart.
		for page := (Page{Limit: 64}); ; page.Limit = min(4*page.Limit, maxPage) {
			events, next, err := t.page(ctx, f, page, scan, columns)
			if err != nil {
				yield(runtime.Event{}, err)
				return
			}
			for _, e := range events {
				if !yield(e.item, nil) {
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
	if f.Record != "" {
		// LIKE would ignore case on SQLite.
		w.add("REPLACE(records, ?, '') <> records", padded(f.Record))
	}
	if f.Refusals {
		w.add("outcome IN (?, ?, ?, ?)", string(runtime.OutcomeForbidden), string(runtime.OutcomeInvalid), string(runtime.OutcomeThrottled), string(runtime.OutcomeUnknown))
	}
	if f.AgentsOnly {
		w.add("via NOT IN (?, ?, ?) AND NOT (via = ? AND tool IN (?, ?))", // as byAgent decides
			ViaConsole, ViaSignIn, viaApplication, viaCommand, createCommand, revokeCommand)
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

// position returns the time and the id that the page's rows come before.
func (p Page) position() (at, id int64, _ error) {
	if p.Cursor == "" {
		return math.MaxInt64, 0, nil
	}
	first, second, _ := strings.Cut(p.Cursor, ".")
	at, badTime := strconv.ParseInt(first, 36, 64)
	id, badID := strconv.ParseInt(second, 36, 64)
	if badTime != nil || badID != nil {
		return 0, 0, ErrCursor
	}
	return at, id, nil
}

// readPage fills a page from the rows that match each of the parts in turn, which must be
// ever older.
func readPage[T any](
	ctx context.Context, db store.DB, scan func(*sql.Rows) (placed[T], error),
	table string, columns []string, page Page, parts ...*where,
) (found []placed[T], next string, _ error) {
	at, id, err := page.position()
	if err != nil {
		return nil, "", err
	}
	limit := page.limit()
	for _, w := range parts {
		if page.Cursor != "" {
			w.add(earlierThan, at, at, id)
		}
		query := fmt.Sprintf("SELECT id, %s FROM %s%s ORDER BY began_at DESC, id DESC LIMIT %d",
			strings.Join(columns, ", "), table, w, limit+1)
		more, err := store.Select(ctx, db, scan, query, w.args...)
		if err != nil {
			return nil, "", failed("reading "+table, err)
		}
		if found = append(found, more...); len(found) > limit {
			last := found[limit-1]
			return found[:limit], strconv.FormatInt(last.at, 36) + "." + strconv.FormatInt(last.id, 36), nil
		}
	}
	return found, "", nil
}
