package trail

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/store"
)

// These make a [Suspect]. Hours are judged singly, so that weeks of honest use do not hide a burst.
const (
	SuspectMisses  = 20
	SuspectBudgets = 5
)

// A Suspect is a caller that seems to probe for records that it may not see.
// Within one clock hour, either at least 20 of its gets found nothing and more
// missed than hit, or at least 5 of its calls spent their whole scan budget.
type Suspect struct {
	Subject string `json:"subject"`
	Client  string `json:"client"`
	// Lookups and Misses count the gets of the hours that were suspect for their misses.
	Lookups int64 `json:"lookups"`
	Misses  int64 `json:"misses"`
	// Last is the time of the last call counted.
	Last time.Time `json:"last"`
	// SpentBudgets counts the calls of the hours that were suspect for budgets.
	SpentBudgets int64 `json:"spent_budgets"`
	// TokenID is the token that made most of those calls, if they had one.
	TokenID string `json:"token_id,omitempty"`
}

// Suspects returns the suspects that were active in the period, most misses and
// spent budgets first, and at most 1,000. A zero time is no bound. Counts are of
// whole hours, and leave out calls from the console.
func (t *Table) Suspects(ctx context.Context, since, until time.Time) ([]Suspect, error) {
	w := hoursOf(since, until)
	w.add(fmt.Sprintf("(kind = '%s' AND misses >= %d AND 2 * misses > calls OR kind = '%s' AND calls >= %d)", ofLookups, SuspectMisses, ofBudgets, SuspectBudgets))
	query := fmt.Sprintf(`SELECT subject, client, SUM(CASE WHEN kind = '%[1]s' THEN calls ELSE 0 END),
		SUM(CASE WHEN kind = '%[1]s' THEN misses ELSE 0 END), SUM(CASE WHEN kind = '%[1]s' THEN 0 ELSE calls END), MIN(bucket), MAX(last_at) FROM %s%s GROUP BY subject, client
		ORDER BY SUM(CASE WHEN kind = '%[1]s' THEN misses ELSE calls END) DESC, 1, 2 LIMIT %[4]d`, ofLookups, totalsTable, w, maxPage)
	candidates, err := store.Select(ctx, t.db, func(rows *sql.Rows) (p placed[Suspect], err error) {
		var last int64
		s := &p.item
		err = rows.Scan(&s.Subject, &s.Client, &s.Lookups, &s.Misses, &s.SpentBudgets, &p.at, &last)
		s.Last = store.Time(last)
		return p, err
	}, query, w.args...)
	if err != nil {
		return nil, failed("reading totals", err)
	}
	var suspects []Suspect
	for _, c := range candidates {
		tokens, err := t.tokensOf(ctx, c.item, slices.MaxFunc([]time.Time{since, store.Time(c.at)}, time.Time.Compare), until)
		if err != nil {
			return nil, failed("reading events", err)
		}
		if len(tokens) > 0 {
			c.item.TokenID = tokens[0]
			suspects = append(suspects, c.item)
		}
	}
	return suspects, nil
}

// tokensOf returns the tokens of a suspect's suspicious calls in a period, most
// used first.
func (t *Table) tokensOf(ctx context.Context, s Suspect, since, until time.Time) ([]string, error) {
	w := Filter{Since: since, Until: until, AgentsOnly: true}.where("began_at")
	w.equal("subject", s.Subject)
	w.equal("client", s.Client)
	w.add("began_at <= ?", s.Last.UnixMicro())
	if s.SpentBudgets == 0 {
		w.add("missed")
	} else {
		w.add("(missed OR budget_spent)")
	}
	return store.Select(ctx, t.db, store.String, "SELECT token_id FROM "+eventTable+w.String()+" GROUP BY token_id ORDER BY COUNT(*) DESC, 1", w.args...)
}
