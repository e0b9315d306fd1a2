package query

import (
	"fmt"
	"hash/maphash"
	"math/rand/v2"

	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// A budget bounds the work that a call does on what the caller may not see: records
// that are passed over, and the bytes of columns that may not be exposed.
//
// If it ended at an exact point, an agent could fill it to the brim and then tell
// whether one more record matches. So its end is random. Once a whole budget is used,
// each further record ends it with a chance that equals that record's share of one.
type budget struct {
	// The shares of one record, and of one byte.
	perRecord, perByte float64
	// used counts whole budgets. The end is drawn when that first passes one.
	used, end float64
	// met has the related records that were charged, so that each is charged once.
	met map[metRecord]bool
}

type metRecord struct {
	source *Source
	// position is a hash, so that many refused records take little memory.
	position uint64
}

var metSeed = maphash.MakeSeed()

// largestShare caps what its size adds to one record's share, and so what a large
// record can give away.
const largestShare = 1.0 / 200

func (c *Call) newBudget() *budget {
	return &budget{perRecord: 1 / float64(c.limits.ScanBudget), perByte: 1 / float64(c.limits.LoadedBytes)}
}

// batchBytes is about how much one query may load.
func (c *Call) batchBytes() int { return max(c.limits.LoadedBytes/8, 1) }

func (b *budget) share(bytes int) float64 { return min(float64(bytes)*b.perByte, largestShare) }

// keep charges bytes that the call holds on to.
func (b *budget) keep(bytes int) { b.used += b.share(bytes) }

// pass charges a record that is not part of the result.
func (b *budget) pass(row table.Row) { b.used += max(b.perRecord, b.share(row.Bytes)) }

// passRelated is pass for a record that many others may lead to.
func (b *budget) passRelated(target *Access, row table.Row) {
	if len(row.Position) > 0 {
		key := metRecord{target.source, maphash.String(metSeed, fmt.Sprintf("%#v", row.Position))}
		if b.met[key] {
			return
		}
		if b.met == nil {
			b.met = map[metRecord]bool{}
		}
		b.met[key] = true
	}
	b.pass(row)
}

func (b *budget) spent() bool {
	const whole = 1 + 1e-9 // the shares of a whole budget may add up to a little more
	if b.used <= whole {
		return false
	}
	if b.end == 0 {
		b.end = 1 + rand.ExpFloat64() // from ChaCha8, which the system seeds
	}
	return b.used > b.end
}

// overBudget tells the operator that a call stopped at its budget.
func (a *Access) overBudget() {
	c := a.call
	if !c.tally.BudgetSpent {
		c.engine.Log.WarnContext(c.ctx, "agentkit: a call spent its scan budget, which tells roughly how many "+
			"records it passed over; put what is secret in policy.Where",
			"resource", a.source.Spec.ID(), "subject", c.caller.Subject)
	}
	c.tally.BudgetSpent = true
}
