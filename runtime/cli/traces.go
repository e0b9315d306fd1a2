package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

var verdicts = asStrings([]trail.Verdict{
	trail.VerdictFound, trail.VerdictNothingFound, trail.VerdictNotPermitted, trail.VerdictBadRanking,
	trail.VerdictVagueDescription, trail.VerdictIgnored, trail.VerdictAbandoned,
})

func (c *commands) traces() *cobra.Command {
	var filter trail.Filter
	cmd := &cobra.Command{Use: "traces", Short: "Show how agents searched the catalog, and what to fix", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&filter.Client, "client", "", "only this client's runs")
	cmd.Flags().StringVar(&filter.Subject, "subject", "", "only this subject's runs")
	addPeriod(cmd, &filter.Since, &filter.Until)
	verdict := cmd.Flags().String("verdict", "", "only runs judged so: "+strings.Join(verdicts, ", "))
	empty := cmd.Flags().Bool("empty", false, "count the queries that found nothing instead")
	limit := cmd.Flags().Uint("limit", 20, "the most runs to show, or 0 for all")
	asJSON := addJSON(cmd, "print a line of JSON per run")
	cmd.MarkFlagsMutuallyExclusive("empty", "verdict")
	cmd.MarkFlagsMutuallyExclusive("empty", "limit")
	cmd.RunE = c.run(func(s *session, _ []string) error {
		if *verdict != "" && !slices.Contains(verdicts, *verdict) {
			return unknown("verdict", *verdict, verdicts)
		}
		s.onlyReads()
		traces, err := s.traces()
		if err != nil {
			return err
		}
		if *empty {
			return s.listEmptySearches(trail.Of(traces), filter, *asJSON)
		}
		return s.listRuns(trail.Of(traces), filter, trail.Verdict(*verdict), *limit, *asJSON)
	})
	return cmd
}

func (s *session) listRuns(traces *trail.Traces, filter trail.Filter, verdict trail.Verdict, limit uint, asJSON bool) error {
	list, shown := render.NewList(s.out, asJSON), uint(0)
	for page := (trail.Page{}); ; {
		runs, next, err := traces.Runs(s.ctx, filter, page)
		if err != nil {
			return err
		}
		for _, r := range runs {
			if verdict != "" && r.Verdict != verdict {
				continue
			}
			list.AddParagraph(r, runText(r))
			if shown++; shown == limit {
				return list.Close("")
			}
		}
		if page.Cursor = next; next == "" {
			return list.Close("No runs match. A run starts when an agent calls search_tools.")
		}
	}
}

func runText(r trail.Run) string {
	var failures []string
	for _, f := range r.Errors {
		failures = append(failures, fmt.Sprintf("%s (%s)", f.Tool, f.Outcome))
	}
	lines := []string{fmt.Sprintf("%s  %s on %s", render.Time(r.Time), printable.Text(r.Subject), printable.Text(r.Client))}
	for _, line := range [][2]string{
		{"query", pick(r.Query == "", "", strconv.Quote(r.Query))}, {"namespace", r.Namespace}, {"unmatched", strings.Join(r.Unmatched, ", ")},
		{"ranked", strings.Join(r.Ranked, ", ")}, {"described", strings.Join(r.Described, ", ")},
		{"picked", r.Picked}, {"errors", strings.Join(failures, ", ")}, {"verdict", string(r.Verdict) + ": " + r.Reason},
	} {
		if line[1] != "" {
			lines = append(lines, fmt.Sprintf("  %-10s %s", line[0], printable.Text(line[1])))
		}
	}
	return strings.Join(lines, "\n")
}

func (s *session) listEmptySearches(traces *trail.Traces, filter trail.Filter, asJSON bool) error {
	searches, err := traces.EmptySearches(s.ctx, filter)
	if err != nil {
		return err
	}
	list := render.NewList(s.out, asJSON, "COUNT", "LAST", "QUERY")
	for _, e := range searches {
		list.Add(e,
			fmt.Sprint(e.Count), render.Time(e.Last), cmp.Or(e.Query, "(not recorded)")+pick(e.Namespace == "", "", " (in "+e.Namespace+")"))
	}
	return list.Close("Every search found something.")
}
