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
	errCursor core.ArgumentError = "the cursor is not valid for this call: it works only for the caller, tool, filter, query and sort that gave it, and may have expired; repeat those, or start again without a cursor"
	errStale  core.ArgumentError = "the cursor is stale: the record that it points at has changed; start again without a cursor"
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

// seal makes a cursor. Its length depends only on values that the caller has seen.
func (s *scanner) seal(position []driver.Value, seen bool, binding []byte) (string, error) {
	parts := make([]cursor.Part, len(position))
	for i, v := range position {
		if parts[i].Value = v; s.keyless() {
			break
		}
		c := s.query.Order[i].Column
		if !slices.Contains(s.access.table.Identity, c) {
			parts[i].Value = cursor.Shorten(v)
		}
		switch {
		case seen && c.Field.Name != "" && c.Encode == nil && !s.access.hooked():
		case c.Fixed():
			parts[i].Width = cursor.FixedWidth
		default:
			parts[i].Width = cursor.TextWidth
		}
	}
	return s.access.call.engine.Cursors.Seal(parts, binding)
}

// resume moves the scanner to a cursor's position.
func (s *scanner) resume(sealed string, binding []byte) error {
	position, err := s.access.call.engine.Cursors.Open(sealed, binding)
	want := len(s.query.Order)
	if s.keyless() {
		want = 1
	}
	if err != nil || len(position) != want {
		return errCursor
	}
	s.query.After, s.query.Nulls = position, position[0] == nil
	if slices.ContainsFunc(position, func(v driver.Value) bool { _, ok := v.(cursor.Digest); return ok }) {
		return s.lengthen()
	}
	return nil
}

// lengthen fetches the values that were too long for the cursor, from the record
// that had them. Nothing of that record reaches the caller.
func (s *scanner) lengthen() error {
	a, at := s.access, s.query.After
	batch, err := a.table.Find(a.session, &table.Select{Load: s.query.Load, Where: table.Where{Scope: a.scope}, Order: s.query.Order, At: at, Limit: 1})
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
