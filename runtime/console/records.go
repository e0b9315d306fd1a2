package console

import (
	"errors"
	"slices"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/review"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

// A recordsPage shows who read a record, what a caller read, or else who read most.
type recordsPage struct {
	trailPage
	// Gaps say why the page may be incomplete.
	Gaps []string

	Record      string
	Read, Maybe eventList
	Changes     review.List

	OfCaller bool
	Reads    pager[trail.Read]
	Readers  pager[*trail.Reader]
}

func (c *console) records(v *visit) (err error) {
	page := recordsPage{OfCaller: len(only(v.Form, "subject", "token")) > 0}
	usual := "7d" // for the ranking, which reads every caller's events
	if page.OfCaller || v.Form.Get("record") != "" {
		usual = "90d"
	}
	if page.trailPage, err = c.trailPage(v, "Records", usual); err == nil && page.Enabled {
		err = c.readRecords(v, &page)
	}
	return render(v, "records", &page, err)
}

func (c *console) readRecords(v *visit, page *recordsPage) error {
	if record := page.State.Get("record"); record != "" {
		return c.searchByRecord(v, page, record)
	}
	if page.OfCaller {
		reads, gap, err := trail.Of(c.Events).Reads(v.Context(), page.filter)
		page.Reads, page.Gaps = paginate(v, "page", reads, 100), []string{gap}
		return err
	}
	readers, err := trail.Of(c.Events).Readers(v.Context(), page.filter)
	page.Readers = paginate(v, "page", readers, 25)
	return err
}

func (c *console) searchByRecord(v *visit, page *recordsPage, record string) error {
	location, err := c.locate(v, record)
	if err != nil {
		return err
	}
	page.Record, page.filter.Record = location.Name, location.Name
	if page.Read, err = c.listEvents(v, &page.trailPage, "read"); err != nil {
		return err
	}
	page.filter.Record = identity.AnyLike(location.Name)
	if page.Maybe, err = c.listEvents(v, &page.trailPage, "maybe"); err != nil {
		return err
	}
	page.Maybe.Events = slices.DeleteFunc(page.Maybe.Events, func(e runtime.Event) bool { return trail.Names(e, page.Record) })
	if location.Unknown != nil && len(page.Read.Events)+len(page.Maybe.Events) == 0 {
		return mistake(location.Unknown.Error())
	}
	if page.Gaps, err = trail.Of(c.Events).Gaps(v.Context(), page.Period.Since, page.Period.Until); err != nil {
		return err
	}
	if ledger := c.ledger(); ledger != nil && len(location.Keys) == 0 {
		page.Gaps = append(page.Gaps, noKey)
	} else if ledger != nil {
		if location.Partial {
			page.Gaps = append(page.Gaps, "The record is gone or hidden from you, so changes made by another of its keys are not found.")
		}
		page.Changes, err = ledger.List(v.Context(), v.operator, runtime.ChangeQuery{Limit: 20}, location.Keys)
	}
	return err
}

const noKey = "No resource has this key, so the record's changes cannot be found by it."

func (c *console) locate(v *visit, record string) (inspect.Location, error) {
	location, err := inspect.Locate(v.Context(), c.Invoker.Tools(), &v.operator, record)
	if wrong, ok := errors.AsType[runtime.ArgumentError](err); ok {
		err = mistake(wrong)
	}
	return location, err
}
