package query

import "github.com/agentkit/agentkit/runtime/internal/engine/table"

// A page is visible records, in order.
type page struct {
	rows []visible
	// refused counts the records refused up to the page's end.
	refused int
	// more says that a visible record follows, and spent that the budget ran out
	// before that was known.
	more, spent bool
}

// cut ends the page after n rows. The records refused after the last of them
// belong to the next page.
func (p *page) cut(n int) {
	p.rows, p.more, p.spent, p.refused = p.rows[:n], true, false, 0
	if n > 0 {
		p.refused = p.rows[n-1].refused
	}
}

func (p *plan) list() ([]byte, error) {
	a, r := p.access, p.request
	fields := r.Fields
	if fields == nil {
		fields = a.shown
	}
	first := table.Select{Load: p.load(fields), Where: p.where, Order: a.order(r.Sort), Limit: r.Limit + 1}
	s := a.scan(first, p.budget)
	start, err := p.resume(s)
	if err != nil {
		return nil, err
	}
	found, err := p.fill(s)
	if err != nil {
		return nil, err
	}
	w := a.writer(fields)
	w.notes = p.notes(len(found.rows) == 0 && !found.spent)
	if r.Include != nil {
		if w.includes, err = p.expand(found.rows); err != nil {
			return nil, err
		}
	}
	return w.list(found, func() (pageEnd, error) { return p.end(s, start, found) })
}

// A pageEnd is what follows a page's rows.
type pageEnd struct {
	// denied is printed only if counted is true.
	denied  int
	counted bool
	// truncated says that more rows may follow. The cursor, if there is one, leads to them.
	truncated bool
	cursor    string
}

func (p *plan) end(s *scanner, start position, found *page) (pageEnd, error) {
	end := pageEnd{denied: start.denied + found.refused, counted: p.countsRefused(), truncated: found.more || found.spent}
	if !end.truncated {
		return end, nil
	}
	next := position{values: s.last}
	if !found.spent {
		next.values, next.seen = found.rows[len(found.rows)-1].Position, true
	}
	if end.counted && p.postponesCount(found, start) {
		next.postponed, next.denied, end.counted = true, end.denied, false
	}
	sealed, err := p.seal(s, next)
	end.cursor = p.request.NextCursor(sealed)
	return end, err
}

// fill reads a page, and one record more to know whether any follows.
func (p *plan) fill(s *scanner) (*page, error) {
	c, limit := p.access.call, p.request.Limit
	found, wanted, n := &page{}, min(limit+1, c.room), 0
	for more := true; more && len(found.rows) < wanted; {
		if p.postFilter == nil || n == 0 {
			n = wanted - len(found.rows)
		} else {
			n = min(n*batchGrowth, firstBatch)
		}
		var rows []visible
		var err error
		if rows, more, err = p.take(s, n); err != nil {
			return nil, err
		}
		for _, row := range rows {
			p.budget.keep(row.Bytes)
		}
		if found.rows == nil {
			found.rows = rows
		} else {
			found.rows = append(found.rows, rows...)
		}
		found.spent = !more && p.budget.spent()
	}
	found.refused = s.refused
	switch {
	case len(found.rows) > limit:
		found.cut(limit)
	case len(found.rows) >= wanted: // a page may hold more than a call may examine
		found.rows, found.spent = found.rows[:wanted], true
		s.last = found.rows[wanted-1].Position
	case found.spent && p.postFilter != nil:
		return nil, p.errBudget()
	case found.spent:
		p.access.overBudget()
	}
	c.room -= len(found.rows)
	return found, nil
}

func (p *plan) get() ([]byte, error) {
	a := p.access
	found, err := a.byKey(&table.Select{Load: p.load(a.shown), Where: p.where})
	if err != nil {
		return nil, err
	} else if !found.Visible {
		return []byte(missing), nil
	}
	rows := []visible{{Row: found.Row}}
	w := a.writer(a.shown)
	if p.request.Include != nil {
		if w.includes, err = p.expand(rows); err != nil {
			return nil, err
		}
	}
	return w.one(rows[0])
}
