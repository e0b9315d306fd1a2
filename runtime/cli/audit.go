package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

func (c *commands) audit() *cobra.Command {
	var filter trail.Filter
	outcomes := asStrings(trail.Outcomes)
	cmd := &cobra.Command{Use: "audit", Short: "Show the calls that were made, newest first", Args: noSubcommand}
	cmd.Flags().StringVar(&filter.Client, "client", "", "only this client's calls")
	cmd.Flags().StringVar(&filter.Subject, "subject", "", "only this subject's calls")
	cmd.Flags().StringVar(&filter.Tool, "tool", "", "only calls of this tool")
	cmd.Flags().StringVar(&filter.TokenID, "token", "", "only calls made with the token of this `id`")
	cmd.Flags().BoolVar(&filter.Refusals, "refusals", false, "only calls that were forbidden, invalid, throttled or unknown")
	cmd.Flags().StringVar((*string)(&filter.Outcome), "outcome", "", "only calls that ended so: "+strings.Join(outcomes, ", "))
	addPeriod(cmd, &filter.Since, &filter.Until)
	limit := cmd.Flags().Uint("limit", 50, "the most events to show, or 0 for all")
	asJSON := addJSON(cmd, "print a line of JSON per event")
	cmd.RunE = c.run(func(s *session, _ []string) error {
		if filter.Outcome != "" && !slices.Contains(outcomes, string(filter.Outcome)) {
			return unknown("outcome", string(filter.Outcome), outcomes)
		}
		return s.listEvents(filter, *limit, *asJSON)
	})
	cmd.AddCommand(
		c.auditReport("suspects", "Show callers that seem to probe: most gets miss, or many calls spend the scan budget", listSuspects),
		c.auditReport("deprecated", "Show which clients still call deprecated tools", listDeprecated))
	return cmd
}

func (s *session) listEvents(filter trail.Filter, limit uint, asJSON bool) error {
	s.onlyReads()
	table, err := s.events()
	if err != nil {
		return err
	}
	list := render.NewList(s.out, asJSON, "TIME", "SUBJECT", "CLIENT", "TOOL", "OUTCOME", "MS", "ROWS", "REFUSED", "NOTES")
	var shown uint
	for e, err := range table.All(s.ctx, filter) {
		if err != nil {
			return errors.Join(err, list.Close(""))
		}
		if shown++; limit > 0 && shown > limit {
			defer fmt.Fprintln(s.errOut, "There are older events; raise --limit, or use 0 for all.")
			break
		}
		list.Add(eventJSON(e), render.Time(e.Time), e.Subject, e.Client, e.Tool, string(e.Outcome),
			fmt.Sprintf("%.1f", e.Elapsed.Seconds()*1000), strconv.Itoa(e.Returned), strconv.Itoa(e.Refused), notes(e))
	}
	return list.Close("No events match.")
}

// eventJSON has the keys of an audit file's lines.
func eventJSON(e runtime.Event) json.RawMessage {
	var members []jsonx.Member
	for _, a := range trail.AppendAttrs([]slog.Attr{slog.Time("time", e.Time)}, e) {
		members = append(members, jsonx.Member{Name: a.Key, Value: jsonx.Marshal(a.Value.Any())})
	}
	return jsonx.AppendObject(nil, members)
}

func asStrings[S ~string](values []S) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

func notes(e runtime.Event) string {
	all := []string{
		pick(e.Repeats > 0, fmt.Sprintf("%d calls", 1+e.Repeats), ""), printable.Clip(e.Reason, 60), pick(e.BudgetSpent, "spent its budget", ""),
		pick(e.Missed, "missed", ""), pick(e.Deprecated, "deprecated", ""),
		pick(e.Actor != "", "by "+e.Actor, ""), pick(e.Reference != "", "reference "+e.Reference, ""),
	}
	return strings.Join(slices.DeleteFunc(all, func(note string) bool { return note == "" }), ", ")
}

type report func(s *session, table *trail.Table, since, until time.Time, asJSON bool) error

func (c *commands) auditReport(use, short string, show report) *cobra.Command {
	var since, until time.Time
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	addPeriod(cmd, &since, &until)
	asJSON := addJSON(cmd, "print a line of JSON per row")
	cmd.RunE = c.run(func(s *session, _ []string) error {
		s.onlyReads()
		table, err := s.events()
		if err != nil {
			return err
		}
		return show(s, table.Stored(), since, until, *asJSON)
	})
	return cmd
}

func listSuspects(s *session, table *trail.Table, since, until time.Time, asJSON bool) error {
	suspects, err := table.Suspects(s.ctx, since, until)
	if err != nil {
		return err
	}
	list := render.NewList(s.out, asJSON, "SUBJECT", "CLIENT", "GETS", "MISSES", "LAST", "SPENT BUDGETS", "TOKEN")
	for _, x := range suspects {
		list.Add(x,
			x.Subject, x.Client, fmt.Sprint(x.Lookups), fmt.Sprint(x.Misses), render.Time(x.Last), fmt.Sprint(x.SpentBudgets), x.TokenID)
	}
	return list.Close("No caller looks like enumeration.")
}

func listDeprecated(s *session, table *trail.Table, since, until time.Time, asJSON bool) error {
	uses, err := table.DeprecatedUses(s.ctx, since, until)
	if err != nil {
		return err
	}
	list := render.NewList(s.out, asJSON, "TOOL", "CLIENT", "CALLS", "LAST")
	for _, u := range uses {
		list.Add(u, u.Tool, u.Client, fmt.Sprint(u.Calls), render.Time(u.Last))
	}
	return list.Close("No client has called a deprecated tool.")
}
