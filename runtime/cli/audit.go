package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

// An auditQuery is one question to the audit table.
type auditQuery struct {
	*session
	table  *trail.Table
	filter trail.Filter
	json   bool
}

func (c *commands) audit() *cobra.Command {
	var (
		record string
		limit  uint
	)
	cmd := c.auditCommand("audit", "Show the calls that were made, newest first", true, func(q auditQuery) error {
		if record != "" {
			return q.searchByRecord(record, limit)
		}
		_, err := q.listEvents(limit, "", "")
		return err
	})
	cmd.Args = noSubcommand
	cmd.Flags().StringVar(&record, "record", "", "only calls that read this `record`, such as customer:7, and those that may have")
	cmd.Flags().UintVar(&limit, "limit", 50, "the most events to show, or 0 for all")
	cmd.AddCommand(
		c.auditCommand("records", "Show the records that the matching calls read, such as one token's", true, listRecords),
		c.auditCommand("readers", "Rank callers by how many different records they read", true, listReaders),
		c.auditCommand("suspects", "Show callers that seem to probe for records, or to walk through them", false, listSuspects),
		c.auditCommand("deprecated", "Show which clients still call deprecated tools", false, listDeprecated))
	return cmd
}

// auditCommand returns a command that takes a period, and if filtered is true the other filters too.
func (c *commands) auditCommand(use, short string, filtered bool, answer func(auditQuery) error) *cobra.Command {
	var filter trail.Filter
	outcomes := asStrings(trail.Outcomes)
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	if flags := cmd.Flags(); filtered {
		flags.StringVar(&filter.Client, "client", "", "only this client's calls")
		flags.StringVar(&filter.Subject, "subject", "", "only this subject's calls")
		flags.StringVar(&filter.Tool, "tool", "", "only calls of this tool")
		flags.StringVar(&filter.TokenID, "token", "", "only calls made with the token of this `id`")
		flags.BoolVar(&filter.Refusals, "refusals", false, "only calls that were forbidden, invalid, throttled or unknown")
		flags.StringVar((*string)(&filter.Outcome), "outcome", "", "only calls that ended so: "+strings.Join(outcomes, ", "))
	}
	addPeriod(cmd, &filter.Since, &filter.Until)
	asJSON := addJSON(cmd, "print a line of JSON per row")
	cmd.RunE = c.run(func(s *session, _ []string) error {
		if filter.Outcome != "" && !slices.Contains(outcomes, string(filter.Outcome)) {
			return unknown("outcome", string(filter.Outcome), outcomes)
		}
		s.onlyReads()
		table, err := s.events()
		if err != nil {
			return err
		}
		filter.TokenID = redact.Secrets(filter.TokenID)
		return answer(auditQuery{s, trail.Of(table), filter, *asJSON})
	})
	return cmd
}

// listEvents leaves out the events that have the record named except. Match, if it is not
// empty, says in JSON how an event answers a search by record.
func (q auditQuery) listEvents(limit uint, match, except string) (shown uint, _ error) {
	list := render.NewList(q.out, q.json, "TIME", "SUBJECT", "CLIENT", "TOOL", "OUTCOME", "MS", "ROWS", "REFUSED", "NOTES")
	for e, err := range q.table.All(q.ctx, q.filter) {
		if err != nil {
			return shown, errors.Join(err, list.Close(""))
		}
		if except != "" && trail.Names(e, except) {
			continue
		}
		if shown++; limit > 0 && shown > limit {
			defer fmt.Fprintln(q.errOut, "There are older events; raise --limit, or use 0 for all.")
			break
		}
		list.Add(eventJSON(e, match), render.Time(e.Time), e.Subject, e.Client, e.Tool, string(e.Outcome),
			fmt.Sprintf("%.1f", e.Elapsed.Seconds()*1000), strconv.Itoa(e.Returned), strconv.Itoa(e.Refused), notes(e, match != ""))
	}
	return shown, list.Close("No events match.")
}

// eventJSON has the keys of an audit file's lines.
func eventJSON(e runtime.Event, match string) json.RawMessage {
	attrs := trail.AppendAttrs([]slog.Attr{slog.Time("time", e.Time)}, e)
	if match != "" {
		attrs = append(attrs, slog.String("match", match))
	}
	members := make([]jsonx.Member, len(attrs))
	for i, a := range attrs {
		members[i] = jsonx.Member{Name: a.Key, Value: jsonx.Marshal(a.Value.Any())}
	}
	return jsonx.AppendObject(nil, members)
}

func asStrings[S ~string](values []S) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

func notes(e runtime.Event, withToken bool) string {
	all := []string{
		pick(withToken && e.TokenID != "", "token "+e.TokenID, ""), trail.Elsewhere(e),
		pick(e.Repeats > 0, fmt.Sprintf("%d calls", 1+e.Repeats), ""), printable.Clip(e.Reason, 60), pick(e.BudgetSpent, "spent its budget", ""),
		pick(e.Missed, "missed", ""), pick(e.Deprecated, "deprecated", ""),
		pick(e.Actor != "", "by "+e.Actor, ""), pick(e.Reference != "", "reference "+e.Reference, ""),
	}
	return strings.Join(slices.DeleteFunc(all, func(note string) bool { return note == "" }), ", ")
}

func listSuspects(q auditQuery) error {
	suspects, err := q.table.Suspects(q.ctx, q.filter.Since, q.filter.Until)
	if err != nil {
		return err
	}
	list := render.NewList(q.out, q.json, "SUBJECT", "CLIENT", "GETS", "MISSES", "LAST", "SPENT BUDGETS", "FETCHES", "TOKENS")
	for _, x := range suspects {
		list.Add(x, x.Subject, x.Client, fmt.Sprint(x.Lookups), fmt.Sprint(x.Misses), render.Time(x.Last),
			fmt.Sprint(x.SpentBudgets), fmt.Sprint(x.Fetches), strings.Join(x.TokenIDs, " "))
	}
	return list.Close("No caller looks like enumeration.")
}

func listDeprecated(q auditQuery) error {
	uses, err := q.table.DeprecatedUses(q.ctx, q.filter.Since, q.filter.Until)
	if err != nil {
		return err
	}
	list := render.NewList(q.out, q.json, "TOOL", "CLIENT", "CALLS", "LAST")
	for _, u := range uses {
		list.Add(u, u.Tool, u.Client, fmt.Sprint(u.Calls), render.Time(u.Last))
	}
	return list.Close("No client has called a deprecated tool.")
}
