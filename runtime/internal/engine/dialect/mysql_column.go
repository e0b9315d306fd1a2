package dialect

import (
	"bytes"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/resource"
)

var mysqlFamilies = familyNames{
	texts:    "CHAR VARCHAR TINYTEXT TEXT MEDIUMTEXT LONGTEXT ENUM SET",
	integers: "TINYINT SMALLINT MEDIUMINT INT BIGINT YEAR",
	binaries: "BINARY VARBINARY TINYBLOB BLOB MEDIUMBLOB LONGBLOB",
	decimals: "DECIMAL", floats: "FLOAT DOUBLE", instants: "DATETIME TIMESTAMP", dates: "DATE",
	uuids: "UUID", bits: "BIT", documents: "JSON",
}

func (mysql) family(typeName string) family { return mysqlFamilies.of(typeName) }

const mysqlDecimal = "DECIMAL(65,30)"

func utf8mb4(expr string) string { return "CONVERT(" + expr + " USING utf8mb4)" }

func (mysql) collated(c *Column, expr string) string {
	return "CONVERT(" + expr + " USING " + c.Charset + ") COLLATE " + c.Collation
}

// narrow reports whether a column or its connection lacks some characters.
func (mysql) narrow(c *Column) bool {
	return c.Charset != "" && (c.Charset != "utf8mb4" || c.Results != "utf8mb4")
}

// long reports whether a sort or an index takes only the start of the column.
func (mysql) long(c *Column) bool {
	return !c.Key && (c.Width > 255 || strings.HasSuffix(c.Type, "TEXT") || strings.HasSuffix(c.Type, "BLOB"))
}

func (d mysql) prepare(c *Column) {
	c.printedPlace = cast(Var, "BINARY")
	switch {
	case c.as == texts:
		d.prepareText(c)
	case c.as == decimals:
		c.place = cast(Var, mysqlDecimal)
	case c.as == integers && strings.Contains(c.SQLType, "unsigned"):
		c.signed = cast(c.Ref, "DECIMAL(20)") // or arithmetic that goes below zero fails the query
	case c.as == documents:
		c.place, c.Order = cast(Var, "JSON"), "LEFT("+cast(c.Ref, "BINARY")+",255)"
		c.soughtPlace = Var
	case c.as == bits:
		c.sought = c.Ref + "+0"
	case c.Type == "FLOAT": // which as text has six digits
		if c.Position = c.Ref + "+0e0"; c.Float32 {
			c.loaded = c.Position + " AS " + c.Quoted
		}
		c.Float32 = true
	case c.Type == "TIMESTAMP": // whose text repeats when the session's clocks go back
		c.sought, c.soughtPlace = "UNIX_TIMESTAMP("+c.Ref+")", cast(Var, "DECIMAL(20,6)")
		c.near = d.nearTimestamp
	case c.as.timed(): // as text, since the driver moves a time that its zone lacks
		c.Position = cast(c.Ref, "BINARY")
	case c.as == binaries && d.long(c):
		c.Order = "LEFT(" + c.Ref + ",255)"
	case c.as == others && c.Field.Kind == resource.String:
		c.exact, c.exactPlace = d.printed(c), c.printedPlace
	}
}

func (d mysql) prepareText(c *Column) {
	if c.derived {
		c.Charset, c.Collation = "utf8mb4", "utf8mb4_general_ci"
		c.Ref = "(" + utf8mb4(c.Ref) + " COLLATE " + c.Collation + ")"
	}
	if c.Field.Kind != resource.UUID {
		c.exact, c.exactPlace = cast(utf8mb4(c.Ref), "BINARY"), cast(utf8mb4(Var), "BINARY")
	}
	if d.narrow(c) { // or a character that the column cannot hold is an error
		c.place = d.collated(c, utf8mb4(Var))
	}
	c.lossy = c.Results != "utf8mb4"
	if c.lossy && c.printsAsText() && strings.HasPrefix(c.Charset, "utf8") && c.Results != c.Charset {
		c.Caution = "holds characters that the connection's character set " + c.Results +
			" prints as question marks; put charset=utf8mb4 in the DSN"
	}
	// A sort follows an ENUM's declared order and reads only the start of long
	// text, while comparisons do neither. Paging needs the two to agree.
	switch c.Order = c.Ref; {
	case c.typeIs("ENUM", "SET"):
		c.Order = "CONCAT(" + c.Ref + ")"
	case d.long(c):
		c.Order = "LEFT(" + c.Ref + ",255)"
	}
	if c.Charset != "" { // as the column's own bytes, which no connection converts
		c.Position, c.soughtPlace = cast(c.Order, "BINARY"), d.collated(c, Var)
	}
	if c.derived { // whose index holds only the start
		c.compared, c.place = c.Order, "LEFT("+d.collated(c, Var)+",255)"
	}
}

// nearTimestamp lets an index skip most of a TIMESTAMP, which is sought by its number.
// No change of clocks exceeds a day.
func (mysql) nearTimestamp(s *SQL, k Key, position driver.Value) {
	seconds, _ := strconv.ParseFloat(text(position), 64)
	if seconds <= 2*secondsPerDay {
		return
	}
	symbol, margin := " >= ", int64(-secondsPerDay)
	if k.Descending {
		symbol, margin = " <= ", secondsPerDay
	}
	s.Write(k.Ref, symbol).Bind(Var, time.Unix(int64(seconds)+margin, 0).UTC().Format(wallLayout)).Write(" AND ")
}

// indexKey leaves out a cast of a plain column, whose index would fail the application's
// writes of what the cast refuses. MariaDB indexes no expression at all.
func (d mysql) indexKey(c *Column, key IndexKey) IndexKey {
	switch {
	case key.Expression && (!c.derived || isMariaDB(c.Version)):
		return IndexKey{}
	case !key.Expression && d.long(c):
		key.SQL += "(191)"
	}
	return key
}

var (
	mysqlBits   = map[string]int{"TINYINT": 8, "SMALLINT": 16, "MEDIUMINT": 24, "INT": 32, "BIGINT": 64}
	quotedLabel = regexp.MustCompile(`'((?:[^']|'')*)'`)
)

func (mysql) capacity(c *Column) capacity {
	room := capacity{bits: mysqlBits[c.Type], unsigned: strings.Contains(c.SQLType, "unsigned")}
	switch {
	case c.Type == "ENUM":
		for _, m := range quotedLabel.FindAllStringSubmatch(c.SQLType, -1) {
			room.labels = append(room.labels, strings.ReplaceAll(m[1], "''", "'"))
		}
	case c.Type == "DECIMAL":
		room.digits, room.scale = declaredSize(c.SQLType)
	case strings.HasSuffix(c.Type, "TEXT"):
		room.bytes = c.Width
	case strings.HasSuffix(c.Type, "CHAR"):
		room.characters, room.padded = int(c.Width), c.Type == "CHAR"
	}
	return room
}

// fitTime cuts the digits that MariaDB would cut, and MySQL round. The driver stores
// every time on the clock of its own zone.
func (mysql) fitTime(c *Column, t time.Time) (time.Time, error) {
	if digits, _ := declaredSize(c.SQLType); c.family == instants {
		t = cutTo(t, digits)
	}
	switch {
	case t.IsZero(): // which the driver would write as the zero date
		return t, errors.New("a time after 0001-01-01T00:00:00Z")
	case c.Type == "TIMESTAMP" && (t.Unix() < 1 || t.Unix() >= 1<<31):
		return t, errors.New("a time from 1970 to 2037")
	case c.isDate():
		return fromWall(t.UTC(), c.Zone), nil
	}
	return c.onItsClock(t), nil
}

func (mysql) literal(v driver.Value) string {
	if plain, ok := plainLiteral(v); ok {
		return plain
	}
	switch v.(type) {
	case float64: // which no column can hold
		return "NULL"
	case []byte:
		return fmt.Sprintf("x'%x'", v)
	}
	return fmt.Sprintf("_utf8mb4 x'%x'", v)
}

func (mysql) convertTime(expr, typeName string) (string, string) {
	if typeName == "DATE" {
		return expr, typeName
	}
	return cast(expr, "DATETIME(6)"), "DATETIME"
}

func (mysql) printed(c *Column) string {
	switch {
	case c.binary():
		return c.Ref
	case c.Results != "" && c.Results != "binary":
		return cast("CONVERT("+c.Ref+" USING "+c.Results+")", "BINARY")
	}
	return cast(utf8mb4(c.Ref), "BINARY")
}

// group gives a time as text, since an expression's zone need not be the connection's.
func (d mysql) group(c *Column) string {
	switch {
	case c.Field.Kind != resource.String:
		return cast(c.Ref, "BINARY")
	case c.as.timed(), c.as == floats: // which the driver spells
		return c.Ref
	}
	return c.orZero(d.printed(c), "''")
}

func (mysql) zeroTime(*Column) string { return cast("'0001-01-01'", "DATETIME(6)") }

// seconds reads a zero year, month or day as the driver does.
func (mysql) seconds(c *Column) string {
	return fill("(COALESCE(TO_SECONDS($),IF(YEAR($)=0,366*86400,"+
		"TO_SECONDS(MAKEDATE(YEAR($),1)+INTERVAL MONTH($)-1 MONTH)+(DAY($)-1)*86400+TIME_TO_SEC(TIME($)) DIV 1))"+
		"-62167219200)", c.Ref)
}

func (mysql) digest(exprs []string) string {
	return "SHA2(CONCAT_WS(',',QUOTE(CAST(" + strings.Join(exprs, " AS BINARY)),QUOTE(CAST(") + " AS BINARY))),256)"
}

func (mysql) storedKey(c *Column) string {
	switch c.family {
	case floats:
		return c.Ref + "+0e0"
	case bits:
		return c.Ref + "+0"
	case uuids, others:
		return cast(c.Ref, "CHAR")
	}
	return cast(c.Ref, "BINARY")
}

func (mysql) rows(s *SQL, names []string, n int, cell func(row, column int)) {
	s.Join(n, " UNION ALL ", func(i int) {
		s.Write("SELECT ").Join(len(names), ",", func(j int) {
			cell(i, j)
			s.Write(" AS ", names[j])
		})
	})
}

func astral(r rune) bool { return r > 0xFFFF }

// bind sends as hexadecimal what the connection would convert or refuse.
func (d mysql) bind(c *Column, b bound) bound {
	switch v := b.value.(type) {
	case []byte:
		return bound{place: strings.Replace(b.place, Var, "UNHEX("+Var+")", 1), value: hex.EncodeToString(v)}
	case string:
		if (c.Results == "utf8" || c.Results == "utf8mb3") && strings.ContainsFunc(v, astral) {
			return d.bind(c, bound{place: strings.Replace(b.place, Var, utf8mb4(Var), 1), value: []byte(v)})
		}
	}
	return b
}

// places returns how many fit beside a number's whole part, in the 65 digits of a decimal.
func (mysql) places(number string) int {
	whole, _, _ := strings.Cut(strings.TrimPrefix(number, "-"), ".")
	return min(65-len(whole), 30)
}

func (d mysql) decimal(number string) bound {
	return bound{place: cast(Var, fmt.Sprintf("DECIMAL(65,%d)", max(d.places(number), 0))), value: number}
}

func (d mysql) ceiling(_ *Column, n decimal.Decimal) (bound, bool) {
	places := d.places(n.String())
	if places < 0 {
		return bound{first: n.IsNegative()}, false
	}
	next := n.RoundCeil(int32(places))
	return d.decimal(next.String()), next.Equal(n)
}

// notFinite gives an empty range, since no column holds an infinity.
func (mysql) notFinite(_ *Column, x float64) []operand {
	if math.IsNaN(x) {
		return nil
	}
	return []operand{{from: bound{first: x < 0}, until: bound{first: x < 0}, ranged: true}}
}

// instant keeps the zero date before the earliest bound.
func (d mysql) instant(c *Column, t time.Time) bound {
	const clockType = "DATETIME(6)"
	b := c.typedInstant(t, clockType, c.at("0001-01-01 00:00:00"))
	switch clock, isText := b.value.(string); {
	case !isText, c.derived:
	case c.Type != "TIMESTAMP":
		b.strays = append(b.strays, d.strays(c, clock)...)
	case t.Year() < 1970: // which Oracle's MySQL would take for the zero date itself
		b.place = cast(Var, clockType)
	}
	return b
}

// strays returns the conditions for the dates with a zero month or day that are stored after a
// clock and print before it. The driver reads 1987-03-00 as the last of February, and 1987-00-15
// as 15 December 1986. They are stored just before the first of a month, where an index finds them.
func (mysql) strays(c *Column, clock string) (terms []string) {
	date, _ := time.Parse(time.DateOnly, clock[:len(time.DateOnly)])
	hour := strings.TrimSuffix(clock[len(time.DateOnly):], " 00:00:00")
	before := func(first time.Time, from, until string) {
		if from != until && first.Year() <= 9999 {
			terms = append(terms, fill(fmt.Sprintf(
				"$ >= '%s' AND $ < '%s' AND CAST($ AS BINARY) >= '%s' AND CAST($ AS BINARY) < '%s'",
				first.Add(-day).Format(time.DateOnly), first.Format(time.DateOnly), from, until), c.compared))
		}
	}
	if next := date.Add(day); next.Day() == 1 {
		before(next, next.Format("2006-01-")+"00", next.Format("2006-01-")+"00"+hour)
	}
	newYear := time.Date(date.Year()+1, 1, 1, 0, 0, 0, 0, time.UTC)
	if n, month := 31-int(newYear.Sub(date)/day)+1, newYear.Format("2006-")+"00-"; n >= 0 {
		before(newYear, month+"00", fmt.Sprintf("%s%02d%s", month, n, hour))
	}
	return terms
}

func (mysql) readTime(c *Column, text string) (time.Time, error) {
	switch {
	case strings.HasPrefix(text, "0000"):
		return time.Time{}, nil
	case c.isDate():
		return time.Parse(time.DateOnly, text)
	}
	return time.ParseInLocation(time.DateTime, text, c.wall())
}

func (d mysql) position(c *Column, position driver.Value) (string, bound) {
	v, isBytes := position.([]byte)
	switch {
	case !isBytes, c.as == binaries, c.as == documents, c.as == texts && c.Charset != "":
		return c.sought, bound{place: c.soughtPlace, value: position}
	case c.as.timed() && bytes.Contains(v, []byte("-00")): // a zero date, which the server may refuse to read
		return c.Position, bound{place: c.soughtPlace, value: v}
	case c.as == decimals:
		return c.sought, d.decimal(string(v))
	}
	return c.sought, bound{place: c.soughtPlace, value: string(v)}
}

func (d mysql) key(c *Column, key driver.Value) bound {
	v := c.keyValue(key)
	if b, ok := v.([]byte); ok && !c.binary() && !c.textual() {
		v = string(b)
	}
	switch digits, isText := v.(string); {
	case c.Collation != "" && isText:
		return bound{place: d.collated(c, utf8mb4(Var)), value: v}
	case c.Collation != "":
		return bound{place: d.collated(c, Var), value: v}
	case c.family == binaries:
		return bound{place: cast(Var, "BINARY"), value: v}
	case isText && (c.family == decimals || c.family == integers || c.family == bits):
		return d.decimal(digits)
	}
	return bound{place: Var, value: v}
}

// quoted returns a literal of ours. MySQL 8 matches an expression to its index only if
// its literals name their character set.
func (mysql) quoted(text string) string { return "_utf8mb4'" + text + "'" }

func (d mysql) member(c *Column, keys []string) node {
	doc := c.Ref
	if c.family != documents {
		doc = when("JSON_VALID("+utf8mb4(doc)+")", utf8mb4(doc))
	}
	return d.node("JSON_EXTRACT(" + doc + "," + d.quoted(jsonPath(keys)) + ")")
}

const mysqlUTC = "CAST(LEFT(REGEXP_SUBSTR($,_utf8mb4'^.{19}[.0-9]*'),26) AS DATETIME(6))-INTERVAL " +
	"IF(RIGHT($,1)=_utf8mb4'Z',0,TIME_TO_SEC(RIGHT($,5)) DIV 1*IF(SUBSTR($,-6,1)=_utf8mb4'-',-1,1)) SECOND"

func (d mysql) node(json string) node {
	content := "JSON_UNQUOTE(" + json + ")"
	is := func(names ...string) string {
		return "JSON_TYPE(" + json + ") IN (" + d.quoted(strings.Join(names, "',_utf8mb4'")) + ")"
	}
	matches := func(pattern string) string { return content + " REGEXP " + d.quoted("^"+pattern+"$") }
	size := "abs((" + content + "+0e0))"
	return node{
		json: json, content: content, isString: is("STRING"), isArray: is("ARRAY"),
		isNumber:  is("INTEGER", "UNSIGNED INTEGER", "DOUBLE", "DECIMAL"),
		isDecimal: matches(decimalPattern),
		size:      size,
		whole:     wholeNumber(size, cast(content, mysqlDecimal), "SIGNED"),
		boolean:   when(is("BOOLEAN"), content+"="+d.quoted("true")),
		time:      when(matches(timePattern), fill(mysqlUTC, content)),
		date:      when(matches(datePattern), cast(content, "DATETIME(6)")),
	}
}

func (d mysql) list(c *Column, keys []string, element *resource.Field) *list {
	array := d.member(c, keys).array()
	rows := "JSON_TABLE(" + array + ",'$[*]' COLUMNS(" + item + " JSON PATH '$')) AS " + items
	return &list{array: array, rows: rows, element: c.scalarAt(d.node(item), element)}
}

// copyOf widens a FLOAT, which would print with six digits.
func (mysql) copyOf(c *Column) string {
	if c.family == floats {
		return cast(c.Ref+"+0e0", "BINARY")
	}
	return cast(c.Ref, "BINARY")
}

func (mysql) putBack(c *Column, copied driver.Value) bound {
	if c.family == documents { // which takes no bytes
		return bound{place: utf8mb4(Var), value: copied}
	}
	return bound{place: Var, value: copied}
}
