package trail

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// Names reports whether an event has a name among its records.
func Names(e runtime.Event, name string) bool {
	return strings.Contains(" "+e.Records+" ", " "+name+" ")
}

// Elsewhere says which tables an event read in another database than the tools' own, or nothing.
func Elsewhere(e runtime.Event) string {
	var all []string
	for table, database := range identity.Databases(e.Records) {
		all = append(all, table+" in "+database)
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// beginning returns a sentence if the table does not reach back to a time.
func (t *Table) beginning(ctx context.Context, since time.Time) (gap string, _ error) {
	oldest, err := store.Select(ctx, t.db, store.Int, "SELECT began_at FROM "+eventTable+" ORDER BY began_at LIMIT 1")
	switch {
	case err != nil:
		return "", failed("reading events", err)
	case oldest == nil:
		return "The audit table is empty.", nil
	case since.Before(store.Time(oldest[0])):
		return "The audit table has no call before " + store.Time(oldest[0]).Format(time.RFC3339) + ".", nil
	}
	return "", nil
}

// Gaps returns a sentence for each reason why a search by record may have missed a call
// in the period. A zero time is no bound.
func (t *Table) Gaps(ctx context.Context, since, until time.Time) (gaps []string, _ error) {
	if gap, err := t.beginning(ctx, since); err != nil {
		return nil, err
	} else if gap != "" {
		gaps = append(gaps, gap)
	}
	w := Filter{Since: since.Truncate(time.Hour), Until: until, Outcome: runtime.OutcomeOK}.where("bucket + 0")
	w.add("kind IN ?", []string{byHour, ofKept, ofUnknown, ofConsole + byHour, ofConsole + ofKept, ofConsole + ofUnknown})
	// The totals without a tool leave the calls of an earlier release.
	unknown := fmt.Sprintf("SUM(CASE WHEN kind IN ('%s', '%s') THEN -calls ELSE calls END)", ofKept, ofConsole+ofKept)
	tools, err := store.Select(ctx, t.db, func(rows *sql.Rows) (tool string, err error) {
		var calls int64
		err = rows.Scan(&tool, &calls)
		return fmt.Sprintf("%s (%d)", cmp.Or(tool, "any tool of an earlier release"), calls), err
	}, fmt.Sprintf("SELECT tool, %s FROM %s%s GROUP BY tool HAVING %[1]s > 0 ORDER BY 2 DESC, 1", unknown, totalsTable, w),
		w.args...)
	if most := 10; len(tools) > most {
		tools = append(tools[:most], fmt.Sprintf("and %d more tools", len(tools)-most))
	}
	if tools != nil {
		gaps = append(gaps, "The records of some calls in these hours are unknown, since the tool is hand-written "+
			"or proxied, or an earlier release recorded the call: "+strings.Join(tools, ", ")+".")
	}
	return gaps, failed("reading totals", err)
}

// eachRead visits the matching events that have records, newest first. They have only their
// time, subject, client and records.
func (t *Table) eachRead(ctx context.Context, filter Filter, visit func(runtime.Event)) error {
	scan := func(rows *sql.Rows) (p placed[runtime.Event], err error) {
		e := &p.item
		err = rows.Scan(&p.id, &p.at, &e.Subject, &e.Client, &e.Outcome, &e.Records)
		e.Time, e.Records = store.Time(p.at), recordsOf(e)
		return p, err
	}
	for e, err := range t.all(ctx, filter, scan, []string{"began_at", "subject", "client", "outcome", "records"}) {
		if err != nil {
			return err
		}
		if e.Records != "" {
			visit(e)
		}
	}
	return nil
}

// A Read is a record that some calls returned.
type Read struct {
	// Record may also stand for records that the calls did not name: see package identity.
	Record string `json:"record"`
	// Database is empty for the tools' own.
	Database string    `json:"database,omitempty"`
	Calls    int       `json:"calls"`
	Last     time.Time `json:"last"`
}

// Remark says in words what a name that is not one record's stands for.
func (r Read) Remark() string {
	switch {
	case r.Record == identity.Unknown:
		return "unknown records, as of a hand-written tool or an earlier release"
	case !identity.Named(r.Record):
		return "may have read any, as in a total"
	}
	return ""
}

// mostReads bounds the memory of [Table.Reads].
const mostReads = 500_000

// Reads returns the records of the matching events: first what stands for unnamed ones,
// and then the others, last read first. If it left some out, or the period begins before
// the table does, gap says so.
func (t *Table) Reads(ctx context.Context, filter Filter) (reads []Read, gap string, _ error) {
	places := map[[2]string]int{}
	err := t.eachRead(ctx, filter, func(e runtime.Event) {
		databases := maps.Collect(identity.Each(e.Records))
		for _, name := range slices.Sorted(maps.Keys(databases)) {
			switch i, seen := places[[2]string{name, databases[name]}]; {
			case seen:
				reads[i].Calls++
			case len(reads) < mostReads:
				r := Read{strings.Clone(name), strings.Clone(databases[name]), 1, e.Time}
				places[[2]string{r.Record, r.Database}], reads = len(reads), append(reads, r)
			case gap == "":
				gap = "The list is incomplete up to " + e.Time.Format(time.RFC3339) + ". Ask for a shorter period."
			}
		}
	})
	slices.SortStableFunc(reads, func(a, b Read) int { return cmp.Compare(b.Remark(), a.Remark()) })
	if err == nil && gap == "" && !filter.Since.IsZero() {
		gap, err = t.beginning(ctx, filter.Since)
	}
	return reads, gap, err
}

// A Reader is a caller, with all of its tokens.
type Reader struct {
	Subject string `json:"subject"`
	Client  string `json:"client"`
	// Records counts the different records that it read. Past 10,000 it is Estimated, to
	// within a few percent.
	Records   int  `json:"records"`
	Estimated bool `json:"estimated,omitempty"`
	// Calls counts those that read anything, and Unnamed those among them that used
	// records which are not counted here.
	Calls   int       `json:"calls"`
	Unnamed int       `json:"unnamed"`
	Last    time.Time `json:"last"`

	// sample has the hashes of the records that are multiples of every.
	sample map[uint64]struct{}
	every  uint64
}

const sampleSize = 10_000

var sampleSeed = maphash.MakeSeed()

func (r *Reader) add(records string) {
	r.Calls++
	if strings.Contains(records, "*") {
		r.Unnamed++
	}
	for name, database := range identity.Each(records) {
		hash := maphash.Comparable(sampleSeed, [2]string{name, database})
		if hash%r.every == 0 && identity.Named(name) {
			r.sample[hash] = struct{}{}
		}
	}
	for len(r.sample) > sampleSize {
		r.every, r.Estimated = 2*r.every, true
		maps.DeleteFunc(r.sample, func(hash uint64, _ struct{}) bool { return hash%r.every != 0 })
	}
	r.Records = len(r.sample) * int(r.every)
}

// Readers ranks the callers of the matching events by how many different records they read.
// It reads all of those events, but for the console's.
func (t *Table) Readers(ctx context.Context, filter Filter) ([]*Reader, error) {
	readers := map[[2]string]*Reader{}
	filter.AgentsOnly = true
	err := t.eachRead(ctx, filter, func(e runtime.Event) {
		caller := [2]string{e.Subject, e.Client}
		if readers[caller] == nil {
			readers[caller] = &Reader{
				Subject: e.Subject, Client: e.Client, Last: e.Time, sample: map[uint64]struct{}{}, every: 1,
			}
		}
		readers[caller].add(e.Records)
	})
	return slices.SortedFunc(maps.Values(readers), func(a, b *Reader) int {
		return cmp.Or(b.Records-a.Records, cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Client, b.Client))
	}), err
}
