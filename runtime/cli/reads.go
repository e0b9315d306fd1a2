package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

// searchByRecord lists the calls that read a record, then those that may have, and then
// what the search cannot know.
func (q auditQuery) searchByRecord(record string, limit uint) error {
	// Without its tools, an application can still be asked by a table's name.
	backend, toolsErr := q.backend()
	location, err := inspect.Locate(q.ctx, slices.Concat(backend.Tools, backend.Catalog), nil, record)
	if err != nil {
		return err
	}
	name := printable.Text(location.Name)
	q.say("Read " + name + ":")
	q.filter.Record = location.Name
	read, err := q.listEvents(limit, "read", "")
	if err != nil {
		return err
	}
	q.say("\nMay have read it, since these calls used the table without naming every record:")
	q.filter.Record = identity.AnyLike(location.Name)
	maybe, err := q.listEvents(limit, "may_have_read", location.Name)
	if err != nil {
		return err
	}
	if read+maybe == 0 && location.Unknown != nil {
		return errors.Join(location.Unknown, toolsErr)
	}
	gaps, err := q.table.Gaps(q.ctx, q.filter.Since, q.filter.Until)
	for i, gap := range gaps {
		q.warn(pick(i == 0 && !q.json, "\n", "") + printable.Text(gap))
	}
	return err
}

// say prints a heading, which lines of JSON go without.
func (q auditQuery) say(heading string) {
	if !q.json {
		fmt.Fprintln(q.out, heading)
	}
}

// warn prints what an answer lacks. It is part of the answer, unless that is JSON.
func (q auditQuery) warn(text string) {
	if q.say(text); q.json {
		fmt.Fprintln(q.errOut, text)
	}
}

func listRecords(q auditQuery) error {
	reads, gap, err := q.table.Reads(q.ctx, q.filter)
	if err != nil {
		return err
	}
	list := render.NewList(q.out, q.json, "RECORD", "CALLS", "LAST", "NOTES")
	for _, r := range reads {
		list.Add(r, r.Record, strconv.Itoa(r.Calls), render.Time(r.Last),
			cmp.Or(r.Remark(), pick(r.Database != "", "in "+r.Database, "")))
	}
	if gap != "" {
		defer q.warn(gap)
	}
	return list.Close("No matching call read a record.")
}

func listReaders(q auditQuery) error {
	readers, err := q.table.Readers(q.ctx, q.filter)
	if err != nil {
		return err
	}
	list := render.NewList(q.out, q.json, "SUBJECT", "CLIENT", "RECORDS", "CALLS", "WITH UNNAMED RECORDS", "LAST")
	for _, r := range readers {
		list.Add(r, r.Subject, r.Client, pick(r.Estimated, "about ", "")+strconv.Itoa(r.Records),
			strconv.Itoa(r.Calls), strconv.Itoa(r.Unnamed), render.Time(r.Last))
	}
	return list.Close("No matching call read a record.")
}
