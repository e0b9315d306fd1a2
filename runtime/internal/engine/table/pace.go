package table

import (
	"database/sql"
	"sync/atomic"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

const (
	// planning is about what it takes a database to plan a page.
	planning = 50 * time.Microsecond
	// quick is as long as a page may take without counting against its table.
	quick = 2 * time.Millisecond
	// patience is how long a reused plan may run, before the page is planned afresh.
	patience = 50 * time.Millisecond
)

// A pace says whether a table's pages may reuse a plan.
//
// PostgreSQL plans a page for its own values if the LIMIT is bound, which takes about as
// long as reading it. With a literal it soon settles on one plan for all values, and that
// may read the whole table for a rare one. So the LIMIT is a literal only while reuse has
// saved more time than slow pages have cost. A table earns that with 1,000 quick pages.
type pace struct {
	// saved is a duration, from zero to twice the patience. A lost update does no harm.
	saved atomic.Int64
}

func (p *pace) reuses() bool { return time.Duration(p.saved.Load()) > patience }

// note counts a page, however it was planned.
func (p *pace) note(took time.Duration) {
	saved := time.Duration(p.saved.Load()) + planning - max(took-quick, 0)
	if took >= patience {
		saved = 0
	}
	p.saved.Store(int64(min(max(saved, 0), 2*patience)))
}

// canAskTwice reports whether a query that is given up leaves another connection, and time to use it.
func (s Session) canAskTwice() bool {
	_, pooled := dialect.Unprepared(s.db.Statement.ConnPool).(*sql.DB)
	deadline, bounded := s.ctx.Deadline()
	return pooled && (!bounded || time.Until(deadline) > 10*patience)
}
