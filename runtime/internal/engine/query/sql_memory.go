package query

import "slices"

// mostBatches is how many of a query's scans may hold a batch at once.
const mostBatches = 4

// resume lets a scan hold a batch. If too many do, the one that has waited longest gives
// up the rest of its own, and reads that again if the query goes on with it.
func (c *sqlCall) resume(s *scanner) {
	if n := len(c.recent); n > 0 && c.recent[n-1] == s {
		return
	}
	c.recent = slices.DeleteFunc(c.recent, func(other *scanner) bool { return other == s || len(other.buffer) == 0 })
	if c.recent = append(c.recent, s); len(c.recent) > mostBatches {
		oldest := c.recent[0]
		oldest.last = slices.Clone(oldest.last) // which is part of the batch
		oldest.query.After, oldest.query.Run = oldest.last, oldest.query.Order.RunAt(oldest.last)
		oldest.buffer, oldest.done, c.recent = nil, false, slices.Delete(c.recent, 0, 1)
	}
}
