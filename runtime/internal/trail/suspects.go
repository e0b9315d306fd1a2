package trail

import (
	"context"
	"database/sql"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// These make a [Suspect]. Hours are judged singly, so that weeks of honest use do not hide a burst.
const (
	SuspectMisses  = 20
	SuspectBudgets = 5
	SuspectFetches = 200
)

// A Suspect is a caller that seems to probe for records, or to walk through them. Within one
// clock hour, at least 20 of its lookups found nothing and more missed than hit, or it looked
// up 200 different records, or at least 5 of its calls spent their whole scan budget.
type Suspect struct {
	Subject string `json:"subject"`
	Client  string `json:"client"`
	// Lookups and Misses count the lookups of the hours that were suspect for their misses.
	Lookups int64 `json:"lookups"`
	Misses  int64 `json:"misses"`
	// Last is the time of the last call counted.
	Last time.Time `json:"last"`
	// SpentBudgets counts the calls of the hours that were suspect for budgets, and Fetches
	// the different lookups of those that were suspect for them.
	SpentBudgets int64 `json:"spent_budgets"`
	Fetches      int64 `json:"fetches"`
	// TokenIDs has every token with which the caller made such calls, from its first suspect
	// hour to the end of the period. TokenID is the one that made most.
	TokenID  string   `json:"token_id,omitempty"`
	TokenIDs []string `json:"token_ids,omitempty"`
}

// Fetches tells a caller's lookups of different records from its repeats, as far as one
// process has seen them. It keeps hashes, since the lookups themselves would take megabytes.
type Fetches struct {
	seed maphash.Seed
	seen *lru.Cache[uint64, struct{}]
}

type fetch struct {
	subject, client, tool, arguments string
	hour                             int64
}

// NewFetches returns an empty memory of lookups.
func NewFetches() Fetches {
	seen, _ := lru.New[uint64, struct{}](20_000) // fails only on a size below one
	return Fetches{maphash.MakeSeed(), seen}
}

// New reports whether the event is a lookup that found something, and is the first with its
// arguments in its hour.
func (f Fetches) New(e runtime.Event) bool {
	if !e.Lookup || e.Missed {
		return false
	}
	hash := maphash.Comparable(f.seed, fetch{e.Subject, e.Client, e.Tool, e.ArgumentsHash, e.Time.Unix() / 3600})
	seen, _ := f.seen.ContainsOrAdd(hash, struct{}{})
	return !seen
}

// Suspects returns the suspects that were active in the period, the worst first, and at most
// 1,000. A zero time is no bound. Counts are of whole hours, and leave out calls from the console.
func (t *Table) Suspects(ctx context.Context, since, until time.Time) ([]Suspect, error) {
	w := hoursOf(since, until)
	w.add(fmt.Sprintf("(kind = '%s' AND misses >= %d AND 2 * misses > calls", ofLookups, SuspectMisses) +
		fmt.Sprintf(" OR kind = '%s' AND calls >= %d", ofBudgets, SuspectBudgets) +
		fmt.Sprintf(" OR kind = '%s' AND misses >= %d)", ofFetches, SuspectFetches))
	sum := func(kind, column string) string {
		return fmt.Sprintf("SUM(CASE WHEN kind = '%s' THEN %s ELSE 0 END)", kind, column)
	}
	misses, budgets, fetches := sum(ofLookups, "misses"), sum(ofBudgets, "calls"), sum(ofFetches, "calls")
	query := fmt.Sprintf(`SELECT subject, client, %s, %s, %s, %s, MIN(bucket), MAX(last_at) FROM %s%s
		GROUP BY subject, client ORDER BY %[2]s + %[3]s DESC, %[4]s DESC, 1, 2 LIMIT %[7]d`,
		sum(ofLookups, "calls"), misses, budgets, fetches, totalsTable, w, maxPage)
	candidates, err := store.Select(ctx, t.db, func(rows *sql.Rows) (p placed[Suspect], err error) {
		var last int64
		s := &p.item
		err = rows.Scan(&s.Subject, &s.Client, &s.Lookups, &s.Misses, &s.SpentBudgets, &s.Fetches, &p.at, &last)
		s.Last = store.Time(last)
		return p, err
	}, query, w.args...)
	if err != nil {
		return nil, failed("reading totals", err)
	}
	var suspects []Suspect
	for _, c := range candidates {
		s, start := c.item, slices.MaxFunc([]time.Time{since, store.Time(c.at)}, time.Time.Compare)
		tokens, err := t.tokensOf(ctx, s, start, until)
		if err != nil {
			return nil, failed("reading events", err)
		}
		if len(tokens) > 0 {
			s.TokenID = tokens[0]
			if tokens = slices.DeleteFunc(tokens, func(id string) bool { return id == "" }); len(tokens) > 0 {
				s.TokenIDs = tokens
			}
			suspects = append(suspects, s)
		}
	}
	return suspects, nil
}

// tokensOf returns the tokens of a suspect's suspicious calls in a period, most used first.
func (t *Table) tokensOf(ctx context.Context, s Suspect, since, until time.Time) ([]string, error) {
	w := Filter{Since: since, Until: until, AgentsOnly: true}.where("began_at")
	w.equal("subject", s.Subject)
	w.equal("client", s.Client)
	w.add("(missed OR budget_spent OR lookup AND ?)", s.Fetches > 0)
	query := "SELECT token_id FROM " + eventTable + w.String() + " GROUP BY token_id ORDER BY COUNT(*) DESC, 1"
	return store.Select(ctx, t.db, store.String, query, w.args...)
}
