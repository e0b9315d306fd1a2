package table

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A column's type does not tell everything about its values, so a query may first look at a
// sample of them. A sample is taken within the caller's scope, and through GORM's callbacks.
// If it were of the whole table, other tenants' records would change the answer.

const (
	// sampleSize is how many of the scope's first records, and of its last, a sample has.
	sampleSize = 500
	// mostSamples is how many outcomes a table remembers.
	mostSamples = 1024
)

// A sampled says whether a condition holds for any of its records, and whether those are all
// that the scope has.
type sampled struct {
	holds, whole bool
	taken        time.Time
}

type samples = lru.Cache[[sha256.Size]byte, sampled]

func newSamples() *samples {
	cache, _ := lru.New[[sha256.Size]byte, sampled](mostSamples) // it fails only for a size below one
	return cache
}

// sample tests a condition on one column. Equal queries share an outcome for a while.
func (t *Table) sample(s Session, scope []clause.Expr, c *dialect.Column, condition string) (sampled, error) {
	where, err := t.where(s, &Where{Scope: scope})
	if err != nil {
		return sampled{}, err
	}
	columns, orders := new(dialect.SQL).Write(c.Ref), []string{""}
	if key := t.Key(); key != nil && !key.MayBeNull { // and so not a view's, which no index need serve
		columns.Write(",", key.Ref, " AS agentkit_order")
		orders = append(orders, " ORDER BY agentkit_order DESC")
	}
	records, err := (&subquery{session: s, model: t.Schema, columns: columns, where: where}).rehearse(nil)
	if err != nil {
		return sampled{}, err
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%p %s %s %#v", records.pool, condition, records.sql, records.vars))
	if known, ok := t.samples.Get(id); ok && time.Since(known.taken) < reprobeAfter {
		return known, nil
	}
	outcome := sampled{taken: time.Now()}
	for i := 0; i < len(orders) && !outcome.holds && !outcome.whole; i++ {
		rows, matches, err := t.count(s, records, condition, orders[i])
		if err != nil {
			return sampled{}, t.explain(s, err)
		}
		outcome.holds, outcome.whole = matches > 0, rows < sampleSize
	}
	t.samples.Add(id, outcome)
	return outcome, nil
}

// count returns how many records there are at the start of an order, and how many meet a condition.
func (t *Table) count(s Session, records *rehearsal, condition, order string) (rows, matches int, err error) {
	guard := t.Dialect.Guard(s.ctx, false)
	query := fmt.Sprintf("%sSELECT %scount(*), count(CASE WHEN %s THEN 1 END) FROM (%s%s LIMIT %d) AS %s%s",
		guard.Before, guard.Hint, strings.ReplaceAll(condition, dialect.Table, probed),
		records.sql, order, sampleSize, probed, guard.After)
	err = records.pool.QueryRowContext(s.ctx, query, records.vars...).Scan(&rows, &matches)
	guard.Release(s.ctx, records.pool, err != nil)
	return rows, matches, err
}

// Misstored is the refusal of a column for a value that one of the scope's records holds.
type Misstored struct{ error }

func (m Misstored) Unwrap() error { return m.error }

// usable refuses a column that the database would not compare as it prints, by its type or
// by the values that the scope holds.
func (t *Table) usable(s Session, scope []clause.Expr, c *dialect.Column) error {
	if c.Fault != "" {
		return c.Fault
	}
	misfit := c.Misfit
	if !misfit.Refuses || !t.queried(c.Field) {
		return nil
	}
	found, err := t.sample(s, scope, c, misfit.Condition)
	if found.holds {
		return Misstored{c.Refusal(misfit.Problem, misfit.Cure)}
	}
	return err
}

// filterable is usable for each of a filter's own fields.
func (t *Table) filterable(s Session, w *Where) error {
	for _, field := range w.Filter.Fields() {
		if err := t.usable(s, w.Scope, t.Columns[field]); err != nil {
			return err
		}
	}
	return nil
}
