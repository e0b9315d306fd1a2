package dialect

import (
	"context"
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Sentinels are the stored values that a field with null= prints as null.
type sentinels struct {
	// plain is the column without them, whose comparisons an index serves.
	plain  *Column
	values []value.Value
	// present holds where the column has one, and absent where it has not.
	present, absent string
	// null holds where the field prints as null, for either reason.
	null string
}

// WithNulls returns the column of a field with null=. The receiver must be the
// column of the same field without it, nullable only if the Go field can be null.
func (c *Column) WithNulls(f *resource.Field) (*Column, error) {
	var values []value.Value
	for _, text := range f.Null {
		v, err := value.ParseStored(f, text)
		if err != nil {
			return nil, fmt.Errorf("null=%s is not %w", text, err)
		}
		values = append(values, v)
	}
	// The values are as stored, so a number is no time here.
	stored, field := *c, *c.Field
	stored.Field, stored.Fault = &field, ""
	if field.Kind == resource.Int {
		field.As = ""
	}
	var present SQL
	if err := stored.Filter(context.Background(), &present, offer.In, values); err != nil {
		return nil, err
	}
	n := newSentinels(c, &present)
	n.values = values
	return n.column(f).withRankings(c.alone != nil && !stored.nullMeets(offer.In, values)), nil
}

func newSentinels(c *Column, present *SQL) *sentinels {
	n := &sentinels{plain: c, present: c.dialect.inline(present)}
	n.absent, n.null = n.present+" IS NOT TRUE", "("+n.present+" IS TRUE)"
	if c.Field.Nullable {
		n.null = "(" + n.null + " OR " + c.isNull() + ")"
	}
	return n
}

// plain returns the column without its sentinels, if it has any.
func (c *Column) plain() *Column {
	if c.sentinels != nil {
		return c.sentinels.plain
	}
	return c
}

func (n *sentinels) column(f *resource.Field) *Column {
	c := *n.plain
	if c.counts() {
		c.compared = c.orZero(c.compared, "0")
	}
	c.Field, c.sentinels, c.MayBeNull, c.alone, c.followed = f, n, true, nil, nil
	c.compared, c.Order, c.sought, c.Position = n.hide(c.compared), n.hide(c.Order), n.hide(c.sought), n.hide(c.Position)
	return &c
}

// hide makes an expression NULL where the column has a sentinel.
func (n *sentinels) hide(expr string) string {
	return "CASE WHEN " + n.absent + " THEN " + expr + " END"
}

func (n *sentinels) has(v value.Value) bool {
	if n.plain.Type == "BPCHAR" && v.Form() == value.Text { // which PostgreSQL pads
		v = value.OfText(strings.TrimRight(v.Text(), " "))
	}
	return slices.ContainsFunc(n.values, func(none value.Value) bool { return value.Same(v, none) })
}

// filterValues is [Column.Filter] for a field with null=.
func (c *Column) filterValues(ctx context.Context, s *SQL, op offer.Operator, values []value.Value) error {
	err := c.sentinels.plain.Filter(ctx, s.Write("("), op, values)
	if op == offer.Ne || op == offer.NotIn {
		s.Write(" OR ", c.sentinels.null, ")")
	} else {
		s.Write(" AND ", c.sentinels.absent, ")")
	}
	return err
}

// inline returns SQL with its values written out, for an expression that must stand
// in a select list, an order and an index alike. They come from declarations alone.
func (d Dialect) inline(s *SQL) string {
	var b strings.Builder
	for i, part := range strings.Split(s.text.String(), Var) {
		if i > 0 {
			b.WriteString(d.literal(s.vars[i-1]))
		}
		b.WriteString(part)
	}
	return b.String()
}

var plainText = regexp.MustCompile(`^[\w :.+-]*$`)

// plainLiteral writes the values that every database spells alike. Those are all but bytes,
// floats that are not finite, and text with other characters than plainText has.
func plainLiteral(v driver.Value) (literal string, ok bool) {
	switch v := v.(type) {
	case float64:
		return strconv.FormatFloat(v, 'e', -1, 64), finite(v)
	case time.Time:
		return "'" + v.UTC().Format(time.RFC3339Nano) + "'", true
	case string:
		return "'" + v + "'", plainText.MatchString(v)
	case int64, bool:
		return fmt.Sprint(v), true
	}
	return "", false
}
