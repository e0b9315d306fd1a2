package dialect

import (
	"context"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Comparable reports whether the database compares the two columns as they print.
func (c *Column) Comparable(other *Column) bool {
	f, g := c.Field, other.Field
	exact := func(c *Column) bool {
		return c.Field.Kind == resource.Int && !c.Field.IsTime() || c.Field.Kind == resource.Decimal && !c.untyped
	}
	switch {
	case !offer.Plain(f) || !offer.Plain(g), c.Fault != "" || other.Fault != "":
		return false
	case exact(c) && exact(other):
		return true
	case f.Kind != g.Kind || f.As != g.As || f.As == resource.AsDate && !c.isDate():
		return false
	case f.Kind == resource.String:
		return c.textual() && other.textual()
	}
	return c.Type == other.Type && c.Float32 == other.Float32 && c.Wall == other.Wall &&
		(f.Kind != resource.UUID && f.Kind != resource.Bool || !c.textual())
}

var mirrored = map[offer.Operator]offer.Operator{
	offer.Eq: offer.Eq, offer.Ne: offer.Ne,
	offer.Gt: offer.Lt, offer.Gte: offer.Lte, offer.Lt: offer.Gt, offer.Lte: offer.Gte,
}

// Compare writes one bracketed term, which holds where this field meets the
// condition against another that is [Column.Comparable]. A null meets only ne, and
// only against a value.
func (c *Column) Compare(ctx context.Context, s *SQL, op offer.Operator, other *Column) error {
	left, right, symbol := c.compared, other.compared, symbols[op]
	if c.Field.Kind == resource.String {
		left, right = c.Group(), other.Group()
	}
	switch op {
	case offer.Eq:
		symbol = " = "
	case offer.Ne:
		symbol = " <> "
	}
	s.Write("(", left, symbol, right)
	if err := c.orNull(ctx, s, mirrored[op], other); err != nil {
		return err
	}
	err := other.orNull(ctx, s, op, c)
	s.Write(")")
	return err
}

// orNull adds the case in which the column holds NULL, and other meets op against that.
func (c *Column) orNull(ctx context.Context, s *SQL, op offer.Operator, other *Column) error {
	if !c.MayBeNull || c.Field.Nullable && op != offer.Ne {
		return nil
	}
	s.Write(" OR ", c.isNull())
	switch {
	case !c.Field.Nullable:
		return other.Filter(ctx, s.Write(" AND "), op, []value.Value{c.zero()})
	case other.Field.Nullable:
		s.Write(" AND NOT (", other.isNull(), ")")
	}
	return nil
}

// zero returns, as an operand, what a field that cannot be null prints for a NULL.
func (c *Column) zero() value.Value {
	raw := map[resource.Kind]string{
		resource.Bool: "false", resource.String: `""`, resource.Duration: `"0s"`,
		resource.UUID: `"00000000-0000-0000-0000-000000000000"`, resource.Time: `"0001-01-01T00:00:00Z"`,
	}[c.Field.Kind]
	if raw == "" && c.Field.IsTime() {
		raw = `"1970-01-01T00:00:00Z"`
	} else if raw == "" {
		raw = "0"
	}
	v, _ := value.Parse(&resource.Field{Kind: c.Field.Kind, As: c.Field.As}, []byte(raw), time.UTC)
	return v
}
