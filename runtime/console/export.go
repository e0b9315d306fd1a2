package console

import (
	"cmp"
	"encoding/csv"
	"net/http"
	"strconv"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

var csvHeading = []string{
	"time", "subject", "client", "token_id", "actor", "tool", "via", "outcome", "elapsed_us", "returned", "refused",
	"lookup", "missed", "deprecated", "arguments_hash", "reference", "trace_parent",
	"id", "reason", "argument_names", "arguments", "budget_spent", "repeats", "records",
}

// export streams every event that matches the Activity page's filter.
func (c *console) export(v *visit) error {
	if c.Events == nil {
		return problem{Status: http.StatusNotFound, Detail: "This console has no audit table to export."}
	}
	// A preset period ends where it did on the page that was exported.
	shown, err := parseTime(v.Form.Get("shown"), time.Now())
	filter, _, mistaken := filterOf(v.Form, shown)
	if err = cmp.Or(err, mistaken); err != nil {
		return problem{Status: http.StatusUnprocessableEntity, Detail: err.Error()}
	}
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="activity.csv"`)
	out, written := csv.NewWriter(v.w), 0
	_ = out.Write(csvHeading) // buffered until the first rows have been read
	for event, err := range c.Events.All(v.Context(), filter) {
		if err != nil && written == 0 {
			v.w.Header().Del("Content-Disposition")
			return err
		}
		if written%1000 == 0 {
			// A long export outlasts a server's write timeout, where it has one.
			_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(time.Minute))
		}
		if err == nil {
			err = out.Write(csvRow(event))
		}
		if err != nil {
			// Only a broken connection tells the reader that the file is incomplete.
			c.logCause(v, err)
			panic(http.ErrAbortHandler)
		}
		written++
	}
	out.Flush()
	return nil
}

func csvRow(e runtime.Event) []string {
	inert := printable.Cell
	return []string{
		e.Time.UTC().Format("2006-01-02T15:04:05.000000Z"), inert(e.Subject), inert(e.Client), inert(e.TokenID), inert(e.Actor),
		inert(e.Tool), inert(e.Via), inert(string(e.Outcome)), strconv.FormatInt(e.Elapsed.Microseconds(), 10),
		strconv.Itoa(e.Returned), strconv.Itoa(e.Refused), strconv.FormatBool(e.Lookup), strconv.FormatBool(e.Missed),
		strconv.FormatBool(e.Deprecated), inert(e.ArgumentsHash), inert(e.Reference), inert(e.TraceParent),
		inert(e.ID), inert(e.Reason), inert(e.ArgumentNames), inert(e.Arguments), strconv.FormatBool(e.BudgetSpent), strconv.Itoa(e.Repeats),
		inert(e.Records),
	}
}
