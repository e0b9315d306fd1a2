package trail

import (
	"bytes"
	"context"
	"database/sql"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// The index says in which periods a record may have been read, so that a search looks at
// few events. A row for each record of each call would cost more than the call.
//
// So each process gathers its events into segments. Once a segment is full, the hashes of
// its records are stored in up to 64 rows, of which a search reads one. Until then, and for
// good if the process is killed, one row says that its period may hold any record. Both are
// written in the transaction of the events, so the index never misses one.
//
// The hash and the number of shards are part of the stored format.
const (
	indexTable = "agentkit_audit_index"
	shards     = 64
	unsealed   = -1

	segmentEvents  = 1000
	segmentRecords = 50_000
	segmentSpan    = int64(10 * time.Minute / time.Microsecond)
)

var indexColumns = []string{"shard", "segment", "first_at", "last_at", "hashes"}

// A period runs from first to last, which are inclusive and in microseconds.
type period struct{ first, last int64 }

type segment struct {
	period
	id     int64
	events int
	hashes []uint32
	// marked is true if the segment has its unsealed row, and sealed once it takes no more.
	marked, sealed bool
}

func (s *segment) takes(at int64) bool {
	return s.events < segmentEvents && len(s.hashes) < segmentRecords && max(s.last, at)-min(s.first, at) <= segmentSpan
}

func (s *segment) add(at int64, records string) {
	s.first, s.last = min(s.first, at), max(s.last, at)
	s.events++
	for name := range bytes.FieldsSeq([]byte(records)) {
		s.hashes = append(s.hashes, crc32.ChecksumIEEE(name))
	}
}

func appendHash(out []byte, hash uint32) []byte {
	return append(strconv.AppendUint(out, uint64(hash/shards), 36), ' ')
}

func (s *segment) rows() (rows [][]any) {
	if !s.sealed {
		return [][]any{{unsealed, s.id, s.first, s.last, ""}}
	}
	var lists [shards][]byte
	slices.Sort(s.hashes)
	s.hashes = slices.Compact(s.hashes)
	for _, hash := range s.hashes {
		lists[hash%shards] = appendHash(lists[hash%shards], hash)
	}
	for shard, list := range lists {
		if list != nil {
			rows = append(rows, []any{shard, s.id, s.first, s.last, " " + string(list)})
		}
	}
	return rows
}

// gather adds events to the segment that is open, if one is, and to new ones. It returns
// the segments that it changed, of which the last is open.
func gather(open *segment, events []runtime.Event) (changed []*segment) {
	for _, e := range events {
		if e.Records == "" || e.Records == identity.Unknown {
			continue
		}
		if open != nil && changed == nil {
			changed = append(changed, open)
		}
		at := e.Time.UnixMicro()
		if open == nil || !open.takes(at) {
			if open != nil {
				open.sealed = true
			}
			open = &segment{id: rand.Int64(), period: period{at, at}}
			changed = append(changed, open)
		}
		open.add(at, e.Records)
	}
	return changed
}

func saveSegments(ctx context.Context, tx store.DB, segments []*segment) error {
	var rows [][]any
	for _, s := range segments {
		if rows = append(rows, s.rows()...); !s.marked {
			continue
		}
		if _, err := tx.Exec(ctx, "DELETE FROM "+indexTable+" WHERE shard = ? AND segment = ?", unsealed, s.id); err != nil {
			return err
		}
	}
	return inPieces(ctx, rows, func(rows [][]any) error { return tx.Insert(ctx, indexTable, indexColumns, rows) })
}

// Seal ends the open segment, for a process that stops. If it cannot, searches are only
// a little slower.
func (t *Table) Seal(ctx context.Context) {
	if open := t.open.Swap(nil); open != nil {
		open.sealed = true
		_ = t.db.Transaction(ctx, func(tx store.DB) error { return saveSegments(ctx, tx, []*segment{open}) })
	}
}

// periodsWith returns the parts of a period that may have a record's name among their
// events, newest first. They do not overlap.
func (t *Table) periodsWith(ctx context.Context, name string, within period) (merged []period, _ error) {
	hash := crc32.ChecksumIEEE([]byte(name))
	query := "SELECT first_at, last_at FROM " + indexTable + ` WHERE shard IN (?, ?) AND (shard = ? OR hashes LIKE ?)
		AND last_at + 0 >= ? AND first_at <= ? ORDER BY last_at + 0 DESC` // + 0 keeps planners off pruning's index
	err := t.db.Each(ctx, func(rows *sql.Rows) error {
		var p period
		err := rows.Scan(&p.first, &p.last)
		if n := len(merged) - 1; n >= 0 && p.last >= merged[n].first {
			merged[n].first = min(merged[n].first, p.first)
		} else {
			merged = append(merged, p)
		}
		return err
	}, query, unsealed, hash%shards, unsealed, "% "+string(appendHash(nil, hash))+"%", within.first, within.last)
	return merged, failed("reading the index", err)
}
