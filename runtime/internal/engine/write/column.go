package write

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// fit returns the value as its column needs it. It refuses one that the column would
// refuse, cut or round, with an error that says what was expected.
func fit(t *table.Table, i int, f *schema.Field, v value.Value) (value.Value, error) {
	c, spec := column{t.Columns[i].Stored, t.Dialect}, &t.Spec.Fields[i]
	switch {
	case spec.Encoded, spec.Kind == resource.Custom:
		return v, nil // only the type's own code knows what is stored
	case spec.Kind == resource.Time:
		return c.time(v.Time())
	case spec.Kind == resource.String:
		return v, c.text(v.Text(), f.Size)
	case spec.Kind == resource.Decimal, v.Form() == value.Int, v.Form() == value.Uint:
		n, _ := v.Decimal()
		return v, c.number(n)
	case v.Form() == value.Float:
		return v, c.number(decimal.NewFromFloat(v.Float()))
	}
	return v, nil
}

type column struct {
	stored  dialect.Stored
	dialect dialect.Dialect
}

var declaredSize = regexp.MustCompile(`\( *(\d+) *(?:, *(\d+) *)?\)`)

// size returns the numbers in a type such as varchar(20) or decimal(12,2), or zeros.
func (c column) size() (width, scale int) {
	// PostgreSQL's type modifier counts a header of four bytes.
	switch modifier := int(c.stored.Width) - 4; {
	case c.dialect != dialect.Postgres:
		if m := declaredSize.FindStringSubmatch(c.stored.SQLType); m != nil {
			width, _ = strconv.Atoi(m[1])
			scale, _ = strconv.Atoi(m[2])
		}
		return width, scale
	case modifier <= 0:
		return 0, 0
	case c.stored.Type == "NUMERIC":
		return modifier >> 16, modifier & 0x3ff
	default:
		return modifier, 0
	}
}

var quotedLabel = regexp.MustCompile(`'((?:[^']|'')*)'`)

func (c column) labels() []string {
	if c.dialect != dialect.MySQL {
		return c.stored.Labels
	}
	var labels []string
	for _, m := range quotedLabel.FindAllStringSubmatch(c.stored.SQLType, -1) {
		labels = append(labels, strings.ReplaceAll(m[1], "''", "'"))
	}
	return labels
}

// text holds SQLite, which has no sizes of its own, to that of the field's tag.
func (c column) text(s string, tagged int) error {
	most := 0
	switch name := c.stored.Type; {
	case name == "ENUM" && !slices.Contains(c.labels(), s):
		return errors.New("one of: " + strings.Join(c.labels(), ", "))
	case name == "UUID" && uuid.Validate(s) != nil:
		return value.ErrUUID
	case c.dialect == dialect.MySQL && strings.HasSuffix(name, "TEXT") && int64(len(s)) > c.stored.Width:
		return fmt.Errorf("text of at most %d bytes", c.stored.Width)
	case strings.Contains(name, "CHAR"):
		most, _ = c.size()
	case c.dialect == dialect.SQLite:
		most = tagged
	}
	if most > 0 && utf8.RuneCountInString(s) > most {
		return fmt.Errorf("text of at most %d characters", most)
	}
	return nil
}

var integerBits = map[string]int{"INT2": 16, "INT4": 32, "INT8": 64, "TINYINT": 8, "SMALLINT": 16, "MEDIUMINT": 24, "INT": 32, "BIGINT": 64}

func (c column) number(n decimal.Decimal) error {
	name, _, _ := strings.Cut(c.stored.Type, "(")
	bits := integerBits[name]
	if c.dialect == dialect.SQLite && strings.Contains(name, "INT") {
		bits = 64
	}
	if bits > 0 {
		least, most := int64(-1)<<(bits-1), uint64(1)<<(bits-1)-1
		if c.dialect == dialect.MySQL && strings.Contains(c.stored.SQLType, "unsigned") {
			least, most = 0, 2*most+1
		}
		if !n.IsInteger() || n.LessThan(decimal.NewFromInt(least)) || n.GreaterThan(decimal.NewFromUint64(most)) {
			return value.Between(least, most)
		}
	}
	if digits, scale := c.size(); digits > 0 && (name == "NUMERIC" || name == "DECIMAL") {
		rounded := n.Round(int32(scale))
		if !rounded.Equal(n) || rounded.Abs().GreaterThanOrEqual(decimal.New(1, int32(digits-scale))) {
			return fmt.Errorf("a number with at most %d digits before the point, and %d after it", digits-scale, scale)
		}
	}
	return nil
}

// time gives a column without a zone the clock on which the driver will read it.
func (c column) time(t time.Time) (value.Value, error) {
	if digits, _ := c.size(); c.dialect == dialect.MySQL && (c.stored.Type == "DATETIME" || c.stored.Type == "TIMESTAMP") {
		t = t.Truncate(time.Second / time.Duration(math.Pow10(min(digits, 9)))) // as MariaDB does; MySQL would round up
	}
	switch {
	case t.IsZero() && c.dialect == dialect.MySQL: // which the driver would write as the zero date
		return value.Value{}, errors.New("a time after 0001-01-01T00:00:00Z")
	case c.stored.Type == "DATE" && !t.Equal(t.Truncate(24*time.Hour)):
		return value.Value{}, errDate
	case c.stored.Type == "DATE" && c.dialect == dialect.MySQL:
		t = time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, c.stored.Zone)
	case c.stored.Type == "TIMESTAMP" && c.dialect == dialect.MySQL && (t.Unix() < 1 || t.Unix() >= 1<<31):
		return value.Value{}, errors.New("a time from 1970 to 2037")
	case c.stored.Wall != nil && c.dialect != dialect.SQLite:
		t = t.In(c.stored.Wall)
	}
	return value.OfTime(t), nil
}
