package query

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/cursor"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

const (
	errCursor core.ArgumentError = "the cursor is not valid for this call: it works only for the caller, tool, " +
		"filter, query and sort that gave it, and may have expired; repeat those, or start again without a cursor"
	errStale core.ArgumentError = "the cursor is stale: the record that it points at has changed; " +
		"start again without a cursor"
)

// A binding says what a cursor is good for.
type binding []byte

func (b *binding) add(parts ...string) {
	for _, p := range parts {
		*b = append(append(strconv.AppendInt(*b, int64(len(p)), 10), ':'), p...)
	}
	*b = append(*b, ';')
}

func (b *binding) addValues(values []value.Value) {
	for _, v := range values {
		if b.add(v.String()); v.Form() == value.Time {
			b.add(v.Until().Sub(v.Time()).String())
		}
	}
}

func (b *binding) addFilter(spec *resource.Spec, targets []*Source, node *arguments.Filter) {
	if node == nil {
		return
	}
	switch b.add("(", strconv.Itoa(int(node.Kind))); node.Kind {
	case arguments.Compare:
		b.add(spec.Fields[node.Field].Name, string(node.Operator))
		b.addValues(node.Values)
	case arguments.CompareFields:
		b.add(spec.Fields[node.Field].Name, string(node.Operator), spec.Fields[node.Other].Name)
	case arguments.Some, arguments.None:
		b.add(spec.Includes[node.Relation].Name)
		b.addFilter(targets[node.Relation].Spec, nil, node.Target)
	}
	for _, term := range node.Terms {
		b.addFilter(spec, targets, term)
	}
	b.add(")")
}

// binding leaves out a page's size, fields and includes, which may change from one
// call to the next.
func (p *plan) binding(order dialect.Order) []byte {
	b, r, source := make(binding, 0, 128), p.request, p.access.source
	b.add(source.Spec.ID(), string(r.Ability), p.access.call.caller.Subject)
	for _, k := range order {
		b.add(k.Position, strconv.FormatBool(k.Descending))
	}
	b.addFilter(source.Spec, source.targets, r.Filter)
	for _, terms := range r.Query {
		for _, t := range terms {
			b.add(t.Text, strconv.FormatBool(t.Phrase))
		}
		b.add()
	}
	if r.Ability == resource.Aggregate {
		b.add(fmt.Sprint(r.GroupBy, r.Interval, r.Zone, r.Metrics, r.Sort))
		for _, h := range r.Having {
			b.add(strconv.Itoa(h.Metric), string(h.Operator))
			b.addValues(h.Values)
		}
	}
	return b
}

// A position is what the cursor of a list holds.
type position struct {
	// values are those of the order, in the last record that was read.
	values []driver.Value
	// seen is true if the caller was given that record.
	seen bool
	// postponed is true once a page has left its denied count to the last page. The
	// sum so far is then in denied.
	postponed bool
	denied    int
}

// seal makes a cursor. Its length depends only on values that the caller has seen.
func (p *plan) seal(s *scanner, at position) (string, error) {
	a := p.access
	parts := make([]cursor.Part, len(at.values), len(at.values)+1)
	for i, v := range at.values {
		parts[i].Value = v
		if s.keyless() { // the position is a number
			break
		}
		c := s.query.Order[i].Column
		if !slices.Contains(a.table.Identity, c) {
			parts[i].Value = cursor.Shorten(v)
		}
		switch {
		case at.seen && c.Field.Name != "" && c.Encode == nil && !a.masks():
		case c.Fixed():
			parts[i].Width = cursor.FixedWidth
		default:
			parts[i].Width = cursor.TextWidth
		}
	}
	if at.postponed {
		parts = append(parts, cursor.Part{Value: int64(at.denied)})
	}
	return a.call.engine.Cursors.Seal(parts, p.binding(s.query.Order))
}

// resume moves the scanner to the request's cursor, if it has one.
func (p *plan) resume(s *scanner) (at position, err error) {
	if p.request.Cursor == "" {
		return at, nil
	}
	values, err := p.access.call.engine.Cursors.Open(p.request.Cursor, p.binding(s.query.Order))
	n := len(s.query.Order)
	if s.keyless() {
		n = 1
	}
	if err != nil || len(values) != n && len(values) != n+1 {
		return at, errCursor
	}
	at = position{values: values[:n], postponed: len(values) > n}
	if at.postponed {
		denied, _ := values[n].(int64)
		at.denied = int(denied)
	}
	s.query.After, s.query.Run = at.values, s.query.Order.RunAt(at.values)
	if slices.ContainsFunc(at.values, func(v driver.Value) bool { _, ok := v.(cursor.Digest); return ok }) {
		return at, s.lengthen()
	}
	return at, nil
}

// lengthen fetches the values that were too long for the cursor, from the record
// that had them. Nothing of that record reaches the caller.
func (s *scanner) lengthen() error {
	a, at := s.access, s.query.After
	batch, err := a.table.Find(a.session, &table.Select{
		Load: s.query.Load, Where: table.Where{Scope: a.scope}, Order: s.query.Order, At: at, Limit: 1,
	})
	if err != nil {
		return fmt.Errorf("resuming a cursor: %w", err)
	}
	for i, v := range at {
		if digest, ok := v.(cursor.Digest); ok {
			if len(batch.Rows) == 0 || cursor.Shorten(batch.Rows[0].Position[i]) != driver.Value(digest) {
				return errStale
			}
			at[i] = batch.Rows[0].Position[i]
		}
	}
	return nil
}
