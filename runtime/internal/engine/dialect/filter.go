package dialect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

const never = "1=0"

// Filter writes one bracketed term, which holds for the records whose field, as
// it prints, meets the condition.
func (c *Column) Filter(ctx context.Context, s *SQL, op offer.Operator, values []value.Value) error {
	switch {
	case c.Fault != "":
		return c.Fault
	case op == offer.IsNull && values[0].Bool():
		s.Write("(", c.isNull(), ")")
		return nil
	case op == offer.IsNull:
		s.Write("(NOT (", c.isNull(), "))")
		return nil
	case c.list != nil:
		return c.has(ctx, s, values)
	case c.sentinels != nil:
		return c.filterValues(ctx, s, op, values)
	}
	operands := make([]operand, 0, 1)
	for _, v := range values {
		more, err := c.operands(ctx, v)
		if err != nil {
			return err
		}
		operands = append(operands, more...)
	}
	s.Write("(")
	switch op {
	case offer.Eq, offer.In:
		c.among(s, operands)
	case offer.Ne, offer.NotIn:
		c.among(s.Write("NOT ("), operands)
		s.Write(")")
	default:
		c.beside(s, op, operands[0])
	}
	switch {
	case !c.MayBeNull:
	case c.nullMeets(op, values):
		s.Write(" OR ", c.Ref, " IS NULL")
	case op == offer.Ne || op == offer.NotIn: // even if the column can hold none of the values
		s.Write(" AND ", c.Ref, " IS NOT NULL")
	}
	s.Write(")")
	return nil
}

// isNull returns the condition under which a nullable field prints as null.
func (c *Column) isNull() string {
	switch {
	case c.sentinels != nil:
		return c.sentinels.null
	case !c.MayBeNull: // MySQL would take a zero date for NULL
		return never
	}
	return c.Ref + " IS NULL"
}

func (c *Column) among(s *SQL, operands []operand) {
	own, printed := make([]bound, 0, 1), []bound(nil)
	written := false
	or := func() *SQL {
		if written {
			s.Write(" OR ")
		}
		written = true
		return s
	}
	for _, o := range operands {
		switch {
		case o.ranged:
			c.from(or(), o.from)
			c.before(s.Write(" AND "), o.until)
		case o.printed:
			printed = append(printed, o.from)
		default:
			own = append(own, o.from)
		}
	}
	if len(own) > 0 {
		oneOf(or(), c.compared, len(own), func(i int) { c.write(s, own[i]) })
	}
	if len(own) > 0 && c.exact != "" {
		oneOf(s.Write(" AND "), c.exact, len(own), func(i int) { c.write(s, bound{place: c.exactPlace, value: own[i].value}) })
	}
	if printed != nil {
		oneOf(or(), c.dialect.printed(c), len(printed), func(i int) { c.write(s, printed[i]) })
	}
	if !written {
		s.Write(never)
	}
}

func oneOf(s *SQL, left string, n int, item func(int)) {
	if n == 1 {
		s.Write(left, " = ")
		item(0)
		return
	}
	s.Write(left, " IN (").Join(n, ",", item).Write(")")
}

var symbols = map[offer.Operator]string{offer.Gt: " > ", offer.Gte: " >= ", offer.Lt: " < ", offer.Lte: " <= "}

func (c *Column) beside(s *SQL, op offer.Operator, o operand) {
	switch {
	case op == offer.Gte:
		c.from(s, o.from)
	case op == offer.Lt:
		c.before(s, o.from)
	case !o.ranged:
		s.Write(c.compared, symbols[op]).Bind(o.from.place, o.from.value)
	case op == offer.Gt:
		c.from(s, o.until)
	default:
		c.before(s, o.until)
	}
}

// from writes the condition for the values that are not before a bound.
func (c *Column) from(s *SQL, b bound) {
	switch {
	case b.first:
		s.Write(c.Ref, " IS NOT NULL")
	case b.past():
		s.Write(never)
	default:
		s.Write(c.compared, " >= ").Bind(b.place, b.value)
		if b.strays != nil {
			s.Write(" AND NOT (", strings.Join(b.strays, " OR "), ")")
		}
	}
}

// before writes the condition for the values that are before a bound.
func (c *Column) before(s *SQL, b bound) {
	switch {
	case b.first:
		s.Write(never)
	case b.past():
		s.Write(c.Ref, " IS NOT NULL")
	case b.strays != nil:
		s.Write("(", strings.Join(b.strays, " OR "), " OR ", c.compared, " < ").Bind(b.place, b.value).Write(")")
	default:
		s.Write(c.compared, " < ").Bind(b.place, b.value)
	}
}

// nullMeets reports whether a stored NULL meets the condition. A field that
// cannot hold one prints it as its zero value, and so it is compared as that.
func (c *Column) nullMeets(op offer.Operator, values []value.Value) bool {
	negated := op == offer.Ne || op == offer.NotIn
	if c.Field.Nullable || c.Field.Kind == resource.Custom {
		return negated
	}
	if !op.Orders() {
		return slices.ContainsFunc(values, func(v value.Value) bool { return c.zeroVersus(v) == 0 }) != negated
	}
	order := c.zeroVersus(values[0])
	if order == 0 {
		return op == offer.Gte || op == offer.Lte
	}
	return order > 0 == (op == offer.Gt || op == offer.Gte)
}

// zeroVersus compares the column's zero with an operand, which for a time is a span.
func (c *Column) zeroVersus(v value.Value) int {
	switch {
	case v.Form() == value.Time && c.zero.Time().Before(v.Until()):
		return min(c.zero.Time().Compare(v.Time()), 0)
	case v.Form() == value.Time:
		return 1
	case v.Form() == c.zero.Form() && c.Field.Kind != resource.Decimal:
		return value.Compare(c.zero, v)
	}
	d, _ := v.Decimal()
	return -d.Sign()
}

// zeroOf returns, as an operand, what a field that cannot be null prints for a NULL.
func zeroOf(f *resource.Field) value.Value {
	raw := map[resource.Kind]string{
		resource.Bool: "false", resource.String: `""`, resource.Duration: `"0s"`,
		resource.UUID: `"00000000-0000-0000-0000-000000000000"`, resource.Time: `"0001-01-01T00:00:00Z"`,
	}[f.Kind]
	if raw == "" && f.IsTime() {
		raw = `"1970-01-01T00:00:00Z"`
	}
	v, _ := value.Parse(&resource.Field{Kind: f.Kind, As: f.As}, []byte(cmp.Or(raw, "0")), time.UTC)
	return v
}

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
		return other.Filter(ctx, s.Write(" AND "), op, []value.Value{c.zero})
	case other.Field.Nullable:
		s.Write(" AND NOT (", other.isNull(), ")")
	}
	return nil
}
