package dialect

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

type postgres struct{}

func (postgres) Traits() Traits {
	return Traits{
		Strict: true, Lateral: true, ForUpdate: " FOR UPDATE", seeksRows: true, words: "split",
		sameAs: " IS NOT DISTINCT FROM ", inNothing: " = ANY('{}') ", notInNothing: " <> ALL('{}') ",
	}
}

// Guard relies on the driver, which cancels a statement by itself. But the JIT compiler
// heeds no cancel, and takes minutes over a long expression, so such a statement runs without it.
func (postgres) Guard(context.Context, bool) Guard { return Guard{setUp: "SET LOCAL jit = off"} }

func (postgres) Prepares() bool { return true }

// state returns an error's SQLSTATE, or nothing.
func (postgres) state(err error) string {
	var coded interface{ SQLState() string }
	if !errors.As(err, &coded) {
		return ""
	}
	return coded.SQLState()
}

func (d postgres) Cause(err error) Cause {
	switch state := d.state(err); {
	case state == "0A000":
		return StalePlan
	case len(state) != 5, slices.Contains([]string{"08", "25", "28", "40", "42", "53", "55", "57"}, state[:2]):
		return NoRecord
	}
	return SomeRecord
}

func (d postgres) Conflicts(err error) bool {
	return d.state(err) == "40001" || d.state(err) == "40P01"
}

var (
	postgresRules = map[string]Constraint{
		"23505": Unique, "23503": ForeignKey, "23001": ForeignKey, "23502": NotNull,
		"22": ColumnType, "23": Check, "44": Check, "P0": Trigger, "27": Trigger,
	}
	doubleQuoted = regexp.MustCompile(`"([^"]+)"`)
)

// violation finds the column first in the message of a NOT NULL, and a constraint last in
// the others. Only a message of the class 23 is sure to quote no value.
func (d postgres) violation(err error) Violation {
	state := d.state(err)
	if len(state) != 5 {
		return Violation{}
	} else if state == "42501" && strings.Contains(err.Error(), "new row violates row-level security") {
		return Violation{Broke: Check}
	}
	v := Violation{Broke: cmp.Or(postgresRules[state], postgresRules[state[:2]])}
	switch names := doubleQuoted.FindAllStringSubmatch(err.Error(), -1); {
	case names == nil, state[:2] != "23":
	case v.Broke == NotNull:
		v.Names = names[0][1:]
	default:
		v.Names = names[len(names)-1][1:]
	}
	return v
}

func (postgres) rulesQueries() []string {
	return []string{`SELECT a.attname, r.fact, r.name FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
		LEFT JOIN pg_attrdef ON adrelid = a.attrelid AND adnum = a.attnum, pg_get_expr(adbin, adrelid) AS e, LATERAL (
		SELECT 'default', coalesce(e, '') WHERE a.atthasdef OR a.attidentity <> '' OR t.typdefault IS NOT NULL
		UNION SELECT 'drawn', 'currval' || substr(e, 8) WHERE e ~ '^nextval[(][^()]*[)]$'
		UNION SELECT 'diverted', '' FROM pg_class WHERE oid = a.attrelid AND relkind = 'r'
			AND (oid IN (SELECT ev_class FROM pg_rewrite WHERE ev_type = '3' AND is_instead)
			OR relhassubclass AND oid IN (SELECT tgrelid FROM pg_trigger WHERE tgtype & 7 = 7))
		UNION SELECT 'generated', '' WHERE a.attgenerated <> '' OR a.attidentity = 'a'
		UNION SELECT 'narrow', '' FROM pg_constraint WHERE contypid = a.atttypid
		UNION SELECT 'barred', '' FROM pg_depend d JOIN pg_class s ON s.oid = d.objid
			WHERE d.refobjid = a.attrelid AND d.refobjsubid = a.attnum AND a.atthasdef
			AND CASE WHEN s.relkind = 'S' THEN NOT has_sequence_privilege(s.oid, 'USAGE, UPDATE') END
		UNION SELECT 'trigger', '' FROM pg_trigger WHERE tgrelid = a.attrelid AND tgtype & 7 = 7
		UNION SELECT CASE contype WHEN 'f' THEN 'refers' ELSE 'constraint' END, CAST(conname AS text) FROM pg_constraint
			WHERE conrelid = a.attrelid AND a.attnum = ANY(conkey) OR contypid = a.atttypid
		UNION SELECT 'constraint', CAST(relname AS text) FROM pg_index JOIN pg_class c ON c.oid = indexrelid
			WHERE indrelid = a.attrelid AND indisunique AND a.attnum = ANY(indkey)) AS r(fact, name)
		WHERE a.attrelid = to_regclass(concat_ws('.', quote_ident(nullif($1, '')), quote_ident($2)))
		AND a.attnum > 0 AND NOT a.attisdropped`}
}

// settingsQuery looks for another collation where the default is C or POSIX, which know
// the case of ASCII alone.
func (postgres) settingsQuery() string {
	return `SELECT CAST('2000-01-01' AS timestamp), version(), current_setting('server_encoding'),
		coalesce((SELECT quote_ident(collname) FROM pg_collation, pg_database
			WHERE datname = current_database() AND datctype IN ('C', 'POSIX') AND encoding = 6
			AND collname IN ('C.utf8', 'und-x-icu') ORDER BY collname LIMIT 1), '"default"')`
}

// columnsQuery takes a domain for its base type. A type whose operators are off the search
// path, or that a domain hides, compares as text and sorts otherwise, and so gets no name.
func (postgres) columnsQuery() string {
	return `SELECT a.attname,
		CASE WHEN t.typtype = 'e' THEN CASE WHEN t.oid = d.oid THEN 'enum' ELSE '' END
			WHEN t.typcategory = 'A' THEN '_' || CASE WHEN e.typtype = 'e' THEN '' ELSE e.typname END
			WHEN pg_type_is_visible(t.oid) THEN t.typname ELSE '' END,
		format_type(t.oid, -1), NOT a.attnotnull, greatest(a.atttypmod, d.typtypmod), '',
		CASE WHEN c.collname <> 'default'
			THEN CAST(c.collnamespace AS regnamespace) || '.' || quote_ident(c.collname) ELSE '' END,
		t.typname = 'citext' OR NOT coalesce(c.collisdeterministic, true),
		CAST(to_json(ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)) AS text),
		NOT (pg_type_is_visible(t.oid) AND (e.typcategory IN ('B','D','I','N','S','T','V')
			OR e.typname IN ('uuid','bytea','macaddr','macaddr8','jsonb')))
		FROM pg_attribute a JOIN pg_type d ON d.oid = a.atttypid
		JOIN pg_type t ON t.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
		JOIN pg_type e ON e.oid = CASE WHEN t.typcategory = 'A' THEN t.typelem ELSE t.oid END
		LEFT JOIN pg_collation c ON c.oid = a.attcollation
		WHERE a.attrelid = to_regclass(concat_ws('.', quote_ident(nullif($1, '')), quote_ident($2)))
		AND a.attnum > 0 AND NOT a.attisdropped`
}

func (postgres) indexesQuery(db *gorm.DB, _, quoted string) *gorm.DB {
	return db.Raw(`SELECT c.relname AS name, coalesce(a.attname, '') AS held, m.amname IN ('gin', 'gist') AS inverted
		FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
		LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid
			AND a.attnum = ANY((CAST(i.indkey AS int2[]))[0:i.indnkeyatts-1])
		JOIN pg_am m ON m.oid = c.relam
		WHERE i.indrelid = to_regclass(?) AND i.indisvalid`, quoted)
}

func (postgres) movesTies(Connection) bool { return true }

func (postgres) versionQuery() string { return "SELECT version()" }

// product needs version 13 for normalize.
func (postgres) product(version string) product {
	return product{
		name: "PostgreSQL", oldest: "13",
		other: !strings.HasPrefix(version, "PostgreSQL ") || containsAny(version, "-YB-", "Redshift", "Greenplum"),
	}
}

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

var postgresTypes = map[resource.Kind]string{
	resource.String: "TEXT", resource.UUID: "TEXT", resource.Int: "INT8", resource.Float: "FLOAT8",
	resource.Decimal: "NUMERIC", resource.Bool: "BOOL", resource.Time: "TIMESTAMPTZ",
}

func (postgres) typeOf(kind resource.Kind) string { return postgresTypes[kind] }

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

func (postgres) Divide(expr string, by int64) string { return fmt.Sprintf("(%s/%d)", expr, by) }

func (postgres) OrderTerm(expr string, descending, mayBeNull bool) string {
	switch {
	case descending && mayBeNull:
		return expr + " DESC NULLS LAST"
	case descending:
		return expr + " DESC"
	}
	return expr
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

var postgresCasts = map[resource.Kind]string{
	resource.String: "text", resource.Int: "bigint", resource.Float: "float8",
	resource.Decimal: "numeric", resource.Bool: "boolean",
}

func (postgres) convert(expr string, kind resource.Kind) string {
	if as, ok := postgresCasts[kind]; ok {
		return cast(expr, as)
	}
	return expr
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

func (postgres) digits(expr string) string {
	return cast(cast(cast(expr, "float8"), "text"), "numeric")
}

func (postgres) dividend(expr string) string { return cast(expr, "numeric(1000,20)") }

func (postgres) zeroTime(*Column) string { return "'0001-01-01 00:00:00+00'" }

func (postgres) seconds(c *Column) string {
	return cast("floor(extract(epoch FROM "+c.Ref+"))", "bigint")
}

func (postgres) yearMonth(days string) string {
	return cast("to_char(CAST(DATE '0001-01-01'+"+cast(days, "int")+" AS timestamp),'YYYYMM')", "bigint")
}

func (postgres) digest(exprs []string) string {
	return "sha256(convert_to(" + cast("ROW("+strings.Join(exprs, ",")+")", "text") + ",'UTF8'))"
}

func (postgres) storedKey(c *Column) string { return cast(c.Ref, "text") }

func (postgres) rows(s *SQL, names []string, n int, cell func(row, column int)) {
	valuesList(s, names, n, cell)
}

func (postgres) bind(_ *Column, place string, v any) bound { return bound{place: place, value: v} }

func (postgres) ceiling(c *Column, d decimal.Decimal) (bound, bool) { return c.at(d.String()), true }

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
		l := &list{array: c.Ref, rows: "unnest(" + c.Ref + ")" + alias, element: c.dialect.over(item, element, stored)}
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

func (d postgres) like(s *SQL, c *Column, text string) {
	place := Var
	switch {
	case c.binary(): // decoding it would fail on a row that is not UTF-8
		s.Write("encode(", c.Ref, ",'escape')")
		place = "encode(convert_to(" + Var + ",'UTF8'),'escape')"
	case c.textual() && !c.Loose && (ascii(text) || c.Collation == "" && c.Folding == `"default"`):
		s.Write(c.Ref)
	default: // the column's collation may refuse patterns, or know the case of ASCII alone
		s.Write("(", d.printed(c), ") COLLATE ", c.Folding)
	}
	c.containing(s.Write(" ILIKE "), place, text)
}

func (postgres) indexable(_ []*Column, t arguments.Term) ([]arguments.Term, bool) {
	return []arguments.Term{t}, true
}

// words returns text without accents, punctuation or [unspacedText]. The parser would otherwise
// keep report.pdf and 新款Kindle in one piece, and read -2041 in INV-2041.
func (postgres) words(f *FullText, text string) string {
	const punctuation = "\u2000-\u206f\u3000-\u3004\uff01-\uff0f\uff1a-\uff20"
	dividers := "[:punct:]"
	if text = "(" + text + `) COLLATE "C"`; f.connection.Results == "UTF8" {
		text = "regexp_replace(normalize(" + text + `, NFD), E'[\\u0300-\\u036f]', '', 'g')`
		dividers += strings.Trim(strconv.QuoteToASCII(punctuation+unspacedText), `"`)
	}
	return "regexp_replace(" + text + ", E'[" + strings.ReplaceAll(dividers, `\`, `\\`) + "]', ' ', 'g')"
}

func (d postgres) vector(f *FullText, prefix string) string {
	columns := "coalesce(" + prefix + strings.Join(f.columns, ", '') || ' ' || coalesce("+prefix) + ", '')"
	return "to_tsvector('simple', " + d.words(f, columns) + ")"
}

func (d postgres) match(s *SQL, f *FullText, terms []arguments.Term, _ *SQL) {
	s.Write(d.vector(f, Table+"."), " @@ (").Join(len(terms), " && ", func(i int) {
		s.Bind("phraseto_tsquery('simple', "+d.words(f, cast(Var, "text"))+")", terms[i].Text)
	}).Write(")")
}

func (d postgres) createFullText(f *FullText) []string {
	const create = "CREATE INDEX IF NOT EXISTS %s ON %s USING gin (%s)"
	return []string{fmt.Sprintf(create, f.quote(f.name), f.quote(f.table), d.vector(f, ""))}
}

func (postgres) fullTextQuery(db *gorm.DB, f *FullText) *gorm.DB {
	return db.Raw(`SELECT count(*) > 0 FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
		WHERE i.indrelid = to_regclass(?) AND i.indisvalid AND c.relname = ?`, f.quote(f.table), f.name)
}

var postgresStorage = Storage{
	Types: strings.NewReplacer(
		"{serial}", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
		"{name}", `TEXT COLLATE "C"`, "{word}", `TEXT COLLATE "C"`, "{text}", "TEXT", "{document}", "TEXT"),
	Parameters: 2000,
	OnConflict: "ON CONFLICT ({key}) DO UPDATE SET",
	OnTaken:    "ON CONFLICT DO NOTHING",
	Proposed:   "excluded.%s",
	Greatest:   "GREATEST",
	Names: `SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped
		UNION ALL SELECT relname FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
		WHERE indrelid = to_regclass(?)`,
}

func (postgres) Storage() *Storage { return &postgresStorage }
