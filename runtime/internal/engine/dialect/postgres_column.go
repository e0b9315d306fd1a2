package dialect

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

var postgresFamilies = familyNames{
	texts: "TEXT VARCHAR BPCHAR CITEXT NAME", integers: "INT2 INT4 INT8", decimals: "NUMERIC",
	floats: "FLOAT4 FLOAT8", booleans: "BOOL", instants: "TIMESTAMP TIMESTAMPTZ", dates: "DATE",
	uuids: "UUID", binaries: "BYTEA", documents: "JSON JSONB", enums: "ENUM",
}

func (postgres) family(typeName string) family {
	if strings.HasPrefix(typeName, "_") {
		return arrays
	}
	return postgresFamilies.of(typeName)
}

func (d postgres) prepare(c *Column) {
	if c.SQLType != "" && (c.family == others || c.family == enums) {
		c.readNumbers(cast(c.Ref, "text"))
	}
	switch {
	case c.as == integers && c.Type != "INT8":
		c.place = cast(Var, "bigint") // or a number past the column's range is an error
	case c.as == decimals:
		c.place = cast(Var, "numeric")
	case c.Type == "FLOAT4":
		c.place = cast(Var, "float8")
	case c.as == dates:
		c.place = cast(Var, "date")
	case c.Type == "TIMESTAMP": // which the driver would read in one zone and write in another
		c.Position = "(" + c.Ref + " AT TIME ZONE 'UTC')"
		c.soughtPlace = "(" + cast(Var, "timestamptz") + " AT TIME ZONE 'UTC')"
	case c.as == documents && c.Encode != nil:
		c.compared = cast(c.Ref, "jsonb")
	case c.as == texts && c.Loose:
		c.exact = cast(c.Ref, "text") + ` COLLATE "C"`
	case c.as == others && c.Field.Kind == resource.String:
		c.exact = d.printed(c)
	}
	if c.Unordered && c.as == c.family {
		c.Order, c.soughtPlace = cast(c.Ref, "text"), Var
	}
}

// indexKey leaves out what a setting changes, which no index may hold. It also leaves out a
// cast of a plain column, whose index would fail the application's writes of what the cast refuses.
func (postgres) indexKey(c *Column, key IndexKey) IndexKey {
	volatile := c.Field.JSON != "" && (c.Field.Kind == resource.Time || strings.Contains(c.Ref, "convert_from("))
	if volatile || key.Expression && !c.derived && c.list == nil {
		return IndexKey{}
	}
	return key
}

func (postgres) capacity(c *Column) capacity {
	room := capacity{labels: c.Labels, padded: c.Type == "BPCHAR"}
	room.bits = map[string]int{"INT2": 16, "INT4": 32, "INT8": 64}[c.Type]
	// The type modifier counts a header of four bytes.
	switch modifier := int(c.Width) - 4; {
	case modifier <= 0:
	case c.Type == "NUMERIC":
		room.digits, room.scale = modifier>>16, modifier&0x3ff
	case strings.Contains(c.Type, "CHAR"):
		room.characters = modifier
	}
	return room
}

// fitTime cuts the digits that the server would round, perhaps into the next year. The
// driver stores a time's own clock in a column without a zone.
func (postgres) fitTime(c *Column, t time.Time) (time.Time, error) {
	digits := 6
	if c.family == instants && c.Width >= 0 {
		digits = int(c.Width)
	}
	return c.onItsClock(cutTo(t, digits)), nil
}

func (postgres) literal(v driver.Value) string {
	if plain, ok := plainLiteral(v); ok {
		return plain
	}
	switch v := v.(type) {
	case float64:
		return fmt.Sprintf("'%v'", v)
	case []byte:
		return fmt.Sprintf("decode('%x','hex')", v)
	}
	return "E'" + strings.ReplaceAll(fmt.Sprintf(" % x", v), " ", `\x`) + "'"
}

func (postgres) convertTime(expr, typeName string) (string, string) { return expr, typeName }

func (postgres) printed(c *Column) string {
	if c.family == others || c.Type == "BPCHAR" { // a cast adds a mask to an inet, and strips padding
		return when(c.Ref+" IS NOT NULL", "concat("+c.Ref+")") + ` COLLATE "C"`
	}
	return cast(c.Ref, "text") + ` COLLATE "C"`
}

func (d postgres) group(c *Column) string {
	switch {
	case c.Field.Kind != resource.String, c.as.timed(), c.as == floats: // which the driver spells
		return c.Ref
	case c.binary():
		return c.orZero(c.Ref, "''")
	}
	return c.orZero(d.printed(c), "''")
}

func (postgres) zeroTime(*Column) string { return "'0001-01-01 00:00:00+00'" }

func (postgres) seconds(c *Column) string {
	return cast("floor(extract(epoch FROM "+c.Ref+"))", "bigint")
}

func (postgres) digest(exprs []string) string {
	return "sha256(convert_to(" + cast("ROW("+strings.Join(exprs, ",")+")", "text") + ",'UTF8'))"
}

func (postgres) storedKey(c *Column) string { return cast(c.Ref, "text") }

func (postgres) notFinite(_ *Column, x float64) []operand {
	return []operand{{from: bound{place: cast(Var, "float8"), value: x}}}
}

func (postgres) instant(c *Column, t time.Time) bound {
	return c.typedInstant(t, "timestamp", bound{first: true})
}

// readTime is reached only by infinity, since the driver reads every other time.
func (postgres) readTime(*Column, string) (time.Time, error) { return time.Time{}, errUnreadable }

func (postgres) position(c *Column, position driver.Value) (string, bound) {
	if v, ok := position.([]byte); ok && c.as != binaries {
		position = string(v)
	}
	return c.sought, bound{place: c.soughtPlace, value: position}
}

func (postgres) key(c *Column, key driver.Value) bound {
	b := bound{place: Var, value: c.keyValue(key)}
	if text, ok := key.(string); ok && !c.textual() && (text == "" || len(c.text(text)) == 0) {
		b.value = nil // which the column's type would refuse
	}
	if c.SQLType != "" {
		b.place = cast(Var, c.SQLType)
	}
	if c.Collation != "" {
		b.place += " COLLATE " + c.Collation
	}
	return b
}

// refusedEscapes matches those for which jsonb refuses a whole document: NUL, and half
// of a surrogate pair, which JavaScript writes when it cuts text within an emoji.
// It is many times slower if it starts by looking behind.
const refusedEscapes = `\\u(0000|d[89ab]..(?!\\ud[c-f])|d[c-f]..(?<!\\ud[89ab]..\\ud[c-f]..))`

// document returns the column as jsonb, or NULL where it holds anything else.
func (d postgres) document(c *Column) string {
	text := c.Ref
	if c.Type == "JSONB" {
		return c.Ref
	} else if c.binary() {
		text = "convert_from(" + text + ",'UTF8')"
	}
	text = cast(text, "text") + ` COLLATE "C"`
	clean := fmt.Sprintf(`regexp_replace(replace(%s,E'\\\\',E'\\u005c'),%s,E'\\\\ufffd','gi')`,
		text, d.literal(refusedEscapes))
	return when(text+" ~ '^[[:space:]]*[[{]' AND "+text+" ~ '[]}][[:space:]]*$'", cast(clean, "jsonb"))
}

func (d postgres) member(c *Column, keys []string) node {
	path := []string{d.document(c)}
	for _, key := range keys {
		path = append(path, d.literal(key))
	}
	return d.node("(" + strings.Join(path, "->") + ")")
}

func (postgres) node(json string) node {
	content := "(" + json + "#>>'{}')"
	is := func(name string) string { return "jsonb_typeof(" + json + ") IN ('" + name + "')" }
	matches := func(pattern string) string { return content + " ~ '^" + pattern + "$'" }
	exact := cast(content, "numeric")
	microseconds := "regexp_replace(" + content + `,'([.][0-9]{6})[0-9]+',E'\\1')` // since a cast would round up
	return node{
		json: json, content: content, isString: is("string"), isNumber: is("number"), isArray: is("array"),
		isDecimal: matches(decimalPattern),
		size:      "abs(" + exact + ")",
		whole:     wholeNumber("abs("+exact+")", exact, "bigint"),
		boolean:   when(is("boolean"), content+"='true'"),
		time:      when(matches(timePattern), cast(microseconds, "timestamptz")),
		date:      when(matches(datePattern), cast(content+"||'T00:00:00Z'", "timestamptz")),
	}
}

// list leaves a float to its elements, since an index would compare it by its stored digits,
// which may be more than it prints.
func (d postgres) list(c *Column, keys []string, element *resource.Field) *list {
	const alias = " AS " + items + "(" + item + ")"
	if c.family == arrays {
		stored := Stored{
			Type: c.Type[1:], MayBeNull: true, Loose: c.Type == "_CITEXT", Float32: c.Type == "_FLOAT4",
			Connection: c.Connection,
		}
		l := &list{array: c.Ref, rows: "unnest(" + c.Ref + ")" + alias}
		l.element = c.dialect.complete(&Column{Stored: stored, Field: element, Ref: item})
		if c.typeIs("_TEXT", "_VARCHAR", "_INT8") {
			l.indexed, l.overlaps = c.Ref, d.arrayOverlaps
		}
		return l
	}
	n := d.member(c, keys)
	l := &list{array: n.array(), rows: "jsonb_array_elements(" + n.array() + ")" + alias}
	l.element = c.scalarAt(d.node(item), element)
	if element.Kind != resource.UUID && element.Kind != resource.Float && !c.binary() {
		if l.indexed, l.overlaps = n.json, d.documentOverlaps; c.Type == "JSONB" && len(keys) == 0 {
			l.indexed = c.Ref
		}
	}
	return l
}

func (postgres) arrayOverlaps(s *SQL, c *Column, values []value.Value) {
	var elements []string
	for _, v := range values {
		if c.Type != "_INT8" || v.Form() == value.Int {
			elements = append(elements, v.String())
		}
	}
	s.Write(c.Ref).Bind(" && "+cast(Var, c.SQLType), arrayText(elements))
}

func (postgres) documentOverlaps(s *SQL, c *Column, values []value.Value) {
	elements := make([]string, len(values))
	for i, v := range values {
		elements[i] = "[" + string(v.JSON()) + "]"
	}
	s.Write(c.list.indexed).Bind(" @> ANY("+cast(Var, "jsonb[]")+")", arrayText(elements))
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayText spells an array as one value, so that a statement does not grow with it.
func arrayText(elements []string) string {
	for i, e := range elements {
		elements[i] = `"` + arrayEscaper.Replace(e) + `"`
	}
	return "{" + strings.Join(elements, ",") + "}"
}

func (postgres) putBack(c *Column, copied driver.Value) bound {
	return bound{place: cast(cast(Var, "text"), c.SQLType), value: copied}
}
