package query

import (
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// An include is a relation whose records are printed.
type include struct {
	*relation
	fields []int
}

// expand gives each row its related records. They have a budget of their own, since
// the page may have spent the first. The to-one relations go first, as they need little.
func (p *plan) expand(rows []visible) ([]include, error) {
	var includes []include
	for _, chosen := range p.request.Include {
		inc := include{p.relation(chosen.Relation), chosen.Fields}
		if inc.fields == nil {
			inc.fields = inc.target.shown
		}
		includes = append(includes, inc)
	}
	for i := range rows {
		rows[i].related = make([]*page, len(includes))
	}
	b := p.access.call.newBudget()
	for _, many := range []bool{false, true} {
		for slot, inc := range includes {
			if inc.spec.Many != many {
				continue
			}
			if err := inc.expand(rows, slot, b); err != nil {
				return nil, err
			}
		}
	}
	return includes, nil
}

// expand reads whole families, in the rows' order, while the call has room for visible
// records. So where that room ends does not depend on the refused ones.
func (inc include) expand(rows []visible, slot int, b *budget) error {
	of, linked, err := inc.families(rows)
	if err != nil {
		return err
	}
	for i, f := range of {
		rows[i].related[slot] = &f.page
	}
	c, most := inc.owner.call, 1
	if inc.spec.Many {
		most = inc.target.source.Spec.MaxResults
	}
	how := &reading{fields: inc.fields, where: inc.target.where(nil), size: most + 1, budget: b}
	how.take = func(f *family, row table.Row) bool {
		if len(f.rows) == most {
			f.cut(most)
			return true
		}
		f.rows = append(f.rows, visible{Row: row, refused: f.refused})
		c.room--
		b.keep(row.Bytes)
		return false
	}
	for len(linked) > 0 && (c.room > 0 || !inc.spec.Many) {
		n := len(linked)
		if inc.spec.Many {
			n = min(n, max(c.limits.ScanBudget/most, 1))
		}
		if err := inc.read(linked[:n], how); err != nil {
			return err
		}
		linked = linked[n:]
	}
	for _, f := range linked {
		f.spent = true
	}
	return nil
}
