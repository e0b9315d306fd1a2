package dialect

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

// mysql is Oracle's MySQL and MariaDB, which share a driver.
type mysql struct{}

func isMariaDB(version string) bool { return strings.Contains(version, "MariaDB") }

func (mysql) Traits() Traits {
	const nothing = " (SELECT NULL FROM DUAL WHERE 1=0) "
	return Traits{
		CountsChanges: true, ForUpdate: " FOR UPDATE", loose: true,
		sameAs: " <=> ", inNothing: " IN" + nothing, notInNothing: " NOT IN" + nothing,
	}
}

// Guard gives a statement its own time limit, and a tag by which to kill it, since the
// driver merely hangs up. Each of the two servers takes the other's limit for a comment.
func (d mysql) Guard(ctx context.Context, _ bool) Guard {
	const step = 100 * time.Millisecond
	tag := guardMark + rand.Text() + " */ "
	g := Guard{Before: tag, stop: func(ctx context.Context, pool gorm.ConnPool) { d.kill(ctx, pool, tag) }}
	if deadline, ok := ctx.Deadline(); ok {
		left := max(time.Until(deadline), 0).Truncate(step) + step
		g.Hint = fmt.Sprintf("/*+ MAX_EXECUTION_TIME(%d) */ ", left.Milliseconds())
		g.Before += fmt.Sprintf("/*M! SET STATEMENT max_statement_time=%.1f FOR */ ", left.Seconds())
	}
	return g
}

// kill has nobody to tell of a failure, after which the time limit still holds. A
// transaction keeps it on one server, since on another the id would be a stranger's.
func (d mysql) kill(ctx context.Context, pool gorm.ConnPool, tag string) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	tx, err := begin(ctx, pool)
	if err != nil {
		return
	}
	if id, found := d.running(ctx, tx, tag); found {
		_, _ = tx.ExecContext(ctx, fmt.Sprintf("KILL CONNECTION %d", id))
	}
	_ = tx.Rollback()
}

// running returns the connection whose statement starts with a text. On Oracle's MySQL,
// information_schema.processlist would fail while anyone's statement holds an emoji.
func (mysql) running(ctx context.Context, pool gorm.ConnPool, start string) (id uint64, found bool) {
	rows, err := pool.QueryContext(ctx, "SHOW PROCESSLIST")
	if err != nil {
		return 0, false
	}
	defer rows.Close()
	var statement sql.NullString
	columns, _ := rows.Columns()
	into := make([]any, len(columns))
	for i, name := range columns {
		switch name {
		case "Id":
			into[i] = &id
		case "Info":
			into[i] = &statement
		default:
			into[i] = new(sql.RawBytes)
		}
	}
	for !found && rows.Next() {
		found = rows.Scan(into...) == nil && strings.HasPrefix(statement.String, start)
	}
	return id, found && rows.Err() == nil
}

// Prepares is false since guards make ever new texts. Prepared statements are limited for
// the whole server, so ours would end by failing the application's own.
func (mysql) Prepares() bool { return false }

func (mysql) Cause(error) Cause { return SomeRecord }

func (mysql) Conflicts(err error) bool {
	return driverSays(err, "Error 1213", "Error 1205", "Error 1020")
}

var (
	mysqlRules = map[string]Constraint{
		"1062": Unique, "1586": Unique, "1048": NotNull, "1364": NotNull, "1423": NotNull,
		"1216": ForeignKey, "1217": ForeignKey, "1451": ForeignKey, "1452": ForeignKey,
		"3819": Check, "4025": Check, "1369": Check, "1526": Check, "1644": Trigger, "45": Trigger,
		"1265": ColumnType, "1366": ColumnType, "3988": ColumnType, "22": ColumnType,
	}
	mysqlCode = regexp.MustCompile(`^Error (\d+)(?: \((\w\w))?`)
	// mysqlName finds the last name in a message, since a value may come before it.
	mysqlName = regexp.MustCompile("(?is).*(?:for key|constraint|column|field) (?:`[^`]*`\\.)*['`]([^'`]*)")
)

func (mysql) violation(err error) Violation {
	code := mysqlCode.FindStringSubmatch(err.Error())
	if code == nil {
		return Violation{}
	}
	v := Violation{Broke: cmp.Or(mysqlRules[code[1]], mysqlRules[code[2]])}
	if name := mysqlName.FindStringSubmatch(err.Error()); name != nil && v.Broke != Trigger {
		v.Names = []string{bare(name[1])}
	}
	return v
}

// rulesQueries allows for MariaDB, which spells a default of NULL as that word.
// rulesQueries gives a default that is an expression. MySQL's catalog puts a backslash before
// each quote in one, and garbles other backslashes and all but ASCII, so those are left out.
func (mysql) rulesQueries() []string {
	const ofTable = " WHERE table_schema" + inSchema + " AND table_name = ?"
	return []string{
		`SELECT column_name, CASE WHEN extra LIKE '%auto_increment%' THEN 'counter'
			WHEN generation_expression <> '' THEN 'generated' WHEN column_default <> 'NULL' THEN 'default'
			WHEN data_type = 'year' THEN 'narrow'
			WHEN EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = DATABASE()
				AND event_object_table = table_name AND event_manipulation = 'INSERT' AND action_timing = 'BEFORE')
			THEN 'trigger' ELSE '' END, '' FROM information_schema.columns` + ofTable,
		`SELECT name, 'default', e FROM (SELECT column_name AS name,
			replace(column_default, concat(char(92 USING ascii), ''''), '''') AS e FROM information_schema.columns` + ofTable + `
			AND (extra LIKE 'DEFAULT_GENERATED%' OR version() LIKE '%MariaDB%' AND column_default LIKE '%)')) AS d
			WHERE length(e) = char_length(e) AND instr(e, char(92 USING ascii)) = 0`,
		`SELECT column_name, IF(referenced_table_name IS NULL, 'constraint', 'refers'), constraint_name
			FROM information_schema.key_column_usage` + ofTable + " AND column_name IS NOT NULL",
	}
}

func (mysql) settingsQuery() string {
	return "SELECT CAST('2000-01-01' AS DATETIME), version(), coalesce(@@character_set_results, 'utf8mb4'), ''"
}

// inSchema takes the name of a database, or nothing for the connection's own.
const inSchema = " = coalesce(nullif(?, ''), DATABASE())"

func (mysql) columnsQuery() string {
	return `SELECT column_name, data_type, column_type, is_nullable = 'YES', coalesce(character_maximum_length, 0),
		coalesce(character_set_name, ''), coalesce(collation_name, ''), 0, '[]', 0
		FROM information_schema.columns WHERE table_schema` + inSchema + ` AND table_name = ?`
}

func (mysql) indexesQuery(db *gorm.DB, table, _ string) *gorm.DB {
	return db.Raw(`SELECT index_name AS name, coalesce(column_name, '') AS held FROM information_schema.statistics
		WHERE table_schema`+inSchema+` AND table_name = ? AND index_type <> 'FULLTEXT'`, schemaOf(table), bare(table))
}

func (mysql) movesTies(c Connection) bool { return !isMariaDB(c.Version) }

func (mysql) versionQuery() string { return "SELECT version()" }

// product needs MariaDB 10.6 for JSON_TABLE, and MySQL 8.0.17 for a binary collation that
// does not pad. A column of any character set converts to that, where a cast to bytes would
// miss the accents of latin1.
func (mysql) product(version string) product {
	const collated = "CONVERT(? USING utf8mb4) COLLATE "
	if isMariaDB(version) {
		return product{
			name: "MariaDB", oldest: "10.6", exactText: collated + "utf8mb4_nopad_bin",
			documentQuery: `SELECT count(*) > 0 FROM information_schema.check_constraints WHERE constraint_schema` +
				inSchema + ` AND table_name = ? AND check_clause = concat('json_valid(', ?, ')')`,
		}
	}
	other := containsAny(strings.ToLower(version), "tidb", "vitess", "oceanbase", "dolt")
	return product{name: "MySQL", oldest: "8.0.17", other: other, exactText: collated + "utf8mb4_0900_bin"}
}

var mysqlFamilies = familyNames{
	texts:    "CHAR VARCHAR TINYTEXT TEXT MEDIUMTEXT LONGTEXT ENUM SET",
	integers: "TINYINT SMALLINT MEDIUMINT INT BIGINT YEAR",
	binaries: "BINARY VARBINARY TINYBLOB BLOB MEDIUMBLOB LONGBLOB",
	decimals: "DECIMAL", floats: "FLOAT DOUBLE", instants: "DATETIME TIMESTAMP", dates: "DATE",
	uuids: "UUID", bits: "BIT", documents: "JSON",
}

func (mysql) family(typeName string) family { return mysqlFamilies.of(typeName) }

var mysqlTypes = map[resource.Kind]string{
	resource.String: "TEXT", resource.UUID: "TEXT", resource.Int: "BIGINT", resource.Float: "DOUBLE",
	resource.Decimal: "DECIMAL", resource.Bool: "INT", resource.Time: "DATETIME",
}

func (mysql) typeOf(kind resource.Kind) string { return mysqlTypes[kind] }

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

func (mysql) Divide(expr string, by int64) string { return fmt.Sprintf("(%s DIV %d)", expr, by) }

func (mysql) OrderTerm(expr string, descending, mayBeNull bool) string {
	switch {
	case descending:
		return expr + " DESC"
	case mayBeNull:
		return expr + " IS NULL," + expr
	}
	return expr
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

func (mysql) convert(expr string, kind resource.Kind) string {
	switch kind {
	case resource.String:
		return cast(expr, "CHAR CHARACTER SET utf8mb4")
	case resource.Int:
		return cast(expr, "SIGNED")
	case resource.Float:
		return "(" + expr + "+0e0)"
	case resource.Decimal:
		return cast(expr, mysqlDecimal)
	case resource.Bool:
		return "(" + expr + "<>0)"
	}
	return expr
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

func (mysql) digits(expr string) string { return cast(expr, mysqlDecimal) }

func (mysql) dividend(expr string) string { return cast(expr, "DECIMAL(65,20)") }

func (mysql) zeroTime(*Column) string { return cast("'0001-01-01'", "DATETIME(6)") }

// seconds reads a zero year, month or day as the driver does.
func (mysql) seconds(c *Column) string {
	return fill("(COALESCE(TO_SECONDS($),IF(YEAR($)=0,366*86400,"+
		"TO_SECONDS(MAKEDATE(YEAR($),1)+INTERVAL MONTH($)-1 MONTH)+(DAY($)-1)*86400+TIME_TO_SEC(TIME($)) DIV 1))"+
		"-62167219200)", c.Ref)
}

func (mysql) yearMonth(days string) string {
	return "EXTRACT(YEAR_MONTH FROM FROM_DAYS(" + days + "+366))"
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
func (d mysql) bind(c *Column, place string, v any) bound {
	switch v := v.(type) {
	case []byte:
		return bound{place: strings.Replace(place, Var, "UNHEX("+Var+")", 1), value: hex.EncodeToString(v)}
	case string:
		if (c.Results == "utf8" || c.Results == "utf8mb3") && strings.ContainsFunc(v, astral) {
			return d.bind(c, strings.Replace(place, Var, utf8mb4(Var), 1), []byte(v))
		}
	}
	return bound{place: place, value: v}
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
	b := c.typedInstant(t, "DATETIME(6)", c.at("0001-01-01 00:00:00"))
	switch clock, isText := b.value.(string); {
	case !isText, c.derived:
	case c.Type != "TIMESTAMP":
		b.strays = d.strays(c, clock)
	case t.Year() < 1970: // which Oracle's MySQL would take for the zero date itself
		b.place = cast(Var, b.clockType)
	}
	return b
}

// strays returns the condition for the dates with a zero month or day that are stored after a
// clock and print before it. The driver reads 1987-03-00 as the last of February, and 1987-00-15
// as 15 December 1986. They are stored just before the first of a month, where an index finds them.
func (mysql) strays(c *Column, clock string) string {
	date, _ := time.Parse(time.DateOnly, clock[:len(time.DateOnly)])
	hour := strings.TrimSuffix(clock[len(time.DateOnly):], " 00:00:00")
	var terms []string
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
	return strings.Join(terms, " OR ")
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
	size := "abs(" + d.convert(content, resource.Float) + ")"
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

// like picks a collation that suits the text. MariaDB's usual one takes all emoji for
// the same, and others heed case or lack characters.
func (d mysql) like(s *SQL, c *Column, text string) {
	switch {
	case strings.ContainsFunc(text, astral) && strings.ToLower(text) == strings.ToUpper(text):
		s.Write(utf8mb4(c.Ref), " COLLATE utf8mb4_bin")
	case d.narrow(c), !strings.HasSuffix(c.Collation, "_ci"):
		s.Write(utf8mb4(c.Ref), " COLLATE utf8mb4_general_ci")
	default:
		s.Write(c.Ref)
	}
	c.containing(s.Write(" LIKE "), Var, text)
}

func (d mysql) indexable(columns []*Column, t arguments.Term) (found []arguments.Term, whole bool) {
	// MATCH answers a character that its columns or the connection lack with an error.
	lacks := func(c *Column) bool {
		return d.narrow(c) &&
			(strings.ContainsFunc(t.Text, astral) || !strings.HasPrefix(c.Charset, "utf8") && !ascii(t.Text))
	}
	if slices.ContainsFunc(columns, lacks) {
		return nil, false
	}
	words := strings.FieldsFunc(t.Text, func(r rune) bool { return !alphanumeric(r) && r != '_' && !unicode.IsMark(r) })
	if !slices.ContainsFunc(words, d.unindexed) {
		return []arguments.Term{{Text: strings.Join(words, " ")}}, true
	}
	for _, w := range slices.DeleteFunc(words, d.unindexed) {
		found = append(found, arguments.Term{Text: w})
	}
	return found, false
}

// stopWords are InnoDB's default ones, of three letters and more.
var stopWords = strings.Fields("about are com for from how that the this und was what when where who will with www")

func (mysql) unindexed(word string) bool {
	n := utf8.RuneCountInString(word)
	return n < 3 || n > 84 || slices.Contains(stopWords, strings.ToLower(word))
}

// match reads the whole scope, since no index here can tell which rows have [unspacedText].
func (d mysql) match(s *SQL, f *FullText, terms []arguments.Term, contains *SQL) {
	unspaced := "length($) > char_length($) AND $ COLLATE utf8mb4_bin REGEXP " + d.literal("["+unspacedText+"]")
	s.Write("(MATCH (", f.list(Table+"."), ")")
	s.Bind(" AGAINST ("+Var+" IN BOOLEAN MODE)", "+"+strings.Join(phrases(terms), " +"))
	s.Write(" OR ", f.anyColumn(fill(unspaced, utf8mb4("$")), Table+"."), " AND ").Append(contains).Write(")")
}

func (mysql) createFullText(f *FullText) []string {
	return []string{fmt.Sprintf("CREATE FULLTEXT INDEX %s ON %s (%s)", f.quote(f.name), f.quote(f.table), f.list(""))}
}

// fullTextQuery needs no table, since the index's name holds the table's.
func (mysql) fullTextQuery(db *gorm.DB, f *FullText) *gorm.DB {
	return db.Raw(`SELECT count(*) > 0 FROM information_schema.statistics
		WHERE table_schema`+inSchema+` AND index_name = ?`, schemaOf(f.table), f.name)
}

var mysqlStorage = Storage{
	// A text collation would take "Alice " for "alice".
	Types: strings.NewReplacer(
		"{serial}", "BIGINT AUTO_INCREMENT PRIMARY KEY",
		"{name}", "VARBINARY(255)", "{word}", "VARBINARY(32)", "{text}", "VARBINARY(8000)", "{document}", "LONGBLOB"),
	Parameters: 2000,
	OnConflict: "ON DUPLICATE KEY UPDATE",
	// The count tells an insert from an update only if the update changes the row.
	OnTaken:  "ON DUPLICATE KEY UPDATE {column} = {column} ^ 1",
	Proposed: "VALUES(%s)",
	Greatest: "GREATEST",
	Names: `SELECT column_name FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ?
		UNION ALL SELECT index_name FROM information_schema.statistics
		WHERE table_schema = DATABASE() AND table_name = ?`,
}

func (mysql) Storage() *Storage { return &mysqlStorage }
