package dialect

import (
	"context"
	"database/sql/driver"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

type sqlite struct{ standard }

func (sqlite) Traits() *Traits { return &sqliteTraits }

var sqliteTraits = Traits{
	Embedded: true, Prepares: true, untyped: true, storage: &sqliteStorage, versionQuery: "SELECT sqlite_version()",
	sameAs: " IS ", inNothing: " IN () ", notInNothing: " NOT IN () ",
	divide: "/", ascending: "$ NULLS LAST", descending: "$ DESC", digits: "$", dividend: "1e0*($)",
	yearMonth: "CAST(strftime('%Y%m',$+1721425.5) AS INTEGER)",
	kinds: map[resource.Kind]typed{
		resource.String: {"TEXT", "CAST($ AS text)"}, resource.UUID: {"TEXT", "$"}, resource.Time: {"DATETIME", "$"},
		resource.Int: {"INTEGER", "CAST(iif(typeof($)='real',round($),$) AS INTEGER)"}, resource.Bool: {"INTEGER", "($<>0)"},
		resource.Float: {"REAL", "CAST($ AS REAL)"}, resource.Decimal: {"NUMERIC", "CAST($ AS NUMERIC)"},
	},
}

// Guard has the result worked out before its first row, since the driver interrupts
// a statement only until then.
func (sqlite) Guard(_ context.Context, several bool) Guard {
	if !several {
		return Guard{}
	}
	return Guard{Before: "WITH agentkit_page AS MATERIALIZED (", After: ") SELECT * FROM agentkit_page"}
}

func (sqlite) Cause(err error) Cause {
	if strings.Contains(err.Error(), "integer overflow") {
		return Overflow
	}
	return SomeRecord
}

func (sqlite) Conflicts(err error) bool {
	return driverSays(err, "database is locked", "database table is locked")
}

var (
	sqliteRules  = map[string]Constraint{"UNIQUE": Unique, "FOREIGN KEY": ForeignKey, "NOT NULL": NotNull, "CHECK": Check}
	sqliteFailed = regexp.MustCompile(`(UNIQUE|FOREIGN KEY|NOT NULL|CHECK) constraint failed(.*)`)
	sqliteName   = regexp.MustCompile(`(?:\w+\.)?([A-Za-z_]\w*)`)
)

// violation reads SQLite's own words, which every driver passes on. A trigger's error has
// none of them, so the driver must say that it is a constraint's: in words, or by its code.
func (sqlite) violation(err error) (v Violation) {
	const constraintCode = 19
	var code reflect.Value
	if fields := reflect.ValueOf(err); fields.Kind() == reflect.Struct {
		code = fields.FieldByName("Code")
	}
	switch failed := sqliteFailed.FindStringSubmatch(err.Error()); {
	case failed != nil:
		v.Broke = sqliteRules[failed[1]]
		for _, name := range sqliteName.FindAllStringSubmatch(failed[2], -1) {
			v.Names = append(v.Names, name[1])
		}
	case containsAny(err.Error(), "cannot store ", "datatype mismatch", "malformed JSON"):
		v.Broke = ColumnType
	case containsAny(err.Error(), "constraint failed"), code.CanInt() && code.Int() == constraintCode:
		v.Broke = Trigger
	}
	return v
}

func (sqlite) rulesQueries() []string {
	return []string{`SELECT name, CASE WHEN hidden > 1 THEN 'generated'
			WHEN pk AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1 THEN 'counter'
			WHEN upper(dflt_value) <> 'NULL' THEN 'default' ELSE '' END, '' FROM pragma_table_xinfo(?2, nullif(?1, ''))
		UNION ALL SELECT "from", 'refers', '' FROM pragma_foreign_key_list(?2, nullif(?1, ''))`}
}

func (sqlite) settingsQuery() string { return "SELECT '2000-01-01 00:00:00', sqlite_version(), '', ''" }

// columnsQuery knows that of all primary keys, only the row's number cannot be NULL unless it says so.
func (sqlite) columnsQuery() string {
	return `SELECT name, type, type, NOT ("notnull" OR pk AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1),
		0, '', '', 0, '[]', 0 FROM pragma_table_xinfo(?2, nullif(?1, ''))`
}

func (sqlite) indexesQuery(db *gorm.DB, table, _ string) *gorm.DB {
	return db.Raw(`SELECT m.name AS name, coalesce(i.name, '') AS held, coalesce(m.sql, '') AS definition
		FROM sqlite_master m, pragma_index_info(m.name) i
		WHERE m.type = 'index' AND m.tbl_name = ? COLLATE NOCASE`, bare(table))
}

// product needs version 3.38 for unixepoch, and for JSON in every build.
func (sqlite) product(string) product { return product{name: "SQLite", oldest: "3.38"} }

// family follows SQLite's rules of affinity, but for the types that drivers read as times.
func (sqlite) family(typeName string) family {
	switch {
	case zoneless(typeName):
		return instants
	case typeName == "DATE":
		return dates
	case containsAny(typeName, "INT"):
		return integers
	case containsAny(typeName, "CHAR", "CLOB", "TEXT"):
		return texts
	case containsAny(typeName, "BLOB"), typeName == "":
		return binaries
	case containsAny(typeName, "REAL", "FLOA", "DOUB"): //nolint:misspell // SQLite's own rule
		return floats
	}
	return decimals
}

// SQLite has no type for times. Its drivers read text with any offset, the text of
// Go's Time.String, and integers: seconds since 1970, or milliseconds past 1e12.
const (
	sqliteSecond = "iif(typeof($)='integer',datetime(iif(abs($)>1e12,$/1e3,$),'unixepoch')," +
		"coalesce(datetime($),datetime(substr($,1,19)||substr($,20+instr(substr($,20),' '),3)" +
		"||':'||substr($,23+instr(substr($,20),' '),2))))"
	sqliteFraction = "iif(typeof($)='integer',(abs($)>1e12)*($%1000+1000)%1000/1e3,CAST('0'||substr($,20) AS REAL))"
	// sqliteInstant is a time in UTC to the nanosecond, as text that sorts, with a 0 before
	// its fraction. SQLite's own functions stop at milliseconds.
	sqliteInstant = "(" + sqliteSecond + "||printf('%.9f'," + sqliteFraction + "))"
	// sqliteDay is a date as it was written, whatever its offset.
	sqliteDay = "unixepoch(iif(typeof($)='integer',date(iif(abs($)>1e12,$/1e3,$),'unixepoch'),substr($,1,10)))"
	// sqliteMarked puts a letter before text. The driver would otherwise turn it into a
	// time, if it comes from a column of a time's type or of none.
	sqliteMarked = "iif(typeof($)='text','t'||$,$)"
)

func (d sqlite) prepare(c *Column) {
	kind := c.Field.Kind
	c.Wall, c.tick, c.printedPlace = nil, time.Nanosecond, cast(Var, "BLOB")
	switch {
	case kind == resource.Decimal:
		d.prepareDecimal(c)
	case c.counts():
	case c.family == dates && (kind == resource.Time || kind == resource.String):
		c.compared = fill(sqliteDay, c.Ref)
	case kind == resource.Time, c.family == instants && kind == resource.String:
		c.as, c.compared = instants, fill(sqliteInstant, c.Ref)
	case c.textual() && kind != resource.UUID:
		c.exact = c.Ref + " COLLATE BINARY"
	}
	switch c.Misfit = d.misfit(c); {
	case c.as.timed() && kind == resource.String: // which may hold what is no time
		c.MayBeNull = true
	case c.compared != c.Ref:
	case c.family == binaries, c.family.timed(), c.textual(), kind == resource.String:
		c.Position = fill(sqliteMarked, c.Ref)
	}
}

// prepareDecimal allows for a decimal being kept as a float, whose error rounding removes
// from a sum only while the digits are few.
func (d sqlite) prepareDecimal(c *Column) {
	c.place = cast(Var, "NUMERIC")
	if c.textual() { // which keeps digits that a comparison of numbers drops
		c.exact = fill("iif(instr($,'.'),rtrim(rtrim($,'0'),'.'),$)", c.Ref)
	}
	if room := d.capacity(c); room.digits > 0 && room.digits <= 15 {
		c.sumScale = strconv.Itoa(room.scale)
	} else {
		c.roughSum = true
	}
}

// misfit has conditions that the column's own index serves.
func (sqlite) misfit(c *Column) Misfit {
	switch {
	case c.Field.Kind == resource.Time:
		condition := c.Ref + " <> '' AND " + c.compared + " IS NULL"
		if zoneless(c.Type) && c.Zone != time.UTC { // in which the driver reads text that has no offset
			condition += fill(" OR typeof($)='text' AND $ <> '' AND substr($,17) NOT GLOB '*[+Z-]*'", c.Ref)
		}
		return Misfit{
			Condition: "(" + condition + ")", Problem: "holds times in a form that SQLite cannot compare", Refuses: true,
			Cure: "store them as text with an offset, which _time_format=sqlite in the DSN does, and rewrite the old rows",
		}
	case c.Field.Kind == resource.Bool && c.as.numeric():
		return Misfit{ // any text comes after any number
			Condition: c.Ref + " >= ''", Problem: "holds booleans as text", Refuses: true,
			Cure: "rewrite them as 0 and 1",
		}
	}
	return Misfit{}
}

func (sqlite) indexKey(_ *Column, key IndexKey) IndexKey { return key }

// capacity holds a column to the size that it declares, though SQLite itself does not.
func (sqlite) capacity(c *Column) (room capacity) {
	switch {
	case c.family == integers:
		room.bits = 64
	case strings.Contains(c.Type, "CHAR"):
		room.characters, _ = declaredSize(c.Type)
	case strings.HasPrefix(c.Type, "DECIMAL"), strings.HasPrefix(c.Type, "NUMERIC"):
		room.digits, room.scale = declaredSize(c.Type)
	}
	return room
}

func (sqlite) fitTime(_ *Column, t time.Time) (time.Time, error) { return t, nil }

func (sqlite) literal(v driver.Value) string {
	if plain, ok := plainLiteral(v); ok {
		return plain
	}
	switch v := v.(type) {
	case float64:
		return fmt.Sprint(math.Copysign(9, v), "e999")
	case []byte:
		return fmt.Sprintf("x'%x'", v)
	}
	return fmt.Sprintf("CAST(x'%x' AS TEXT)", v)
}

func (sqlite) convertTime(expr, _ string) (string, string) { return expr, "DATETIME" }

func (sqlite) printed(c *Column) string { return cast(c.Ref, "BLOB") }

func (d sqlite) group(c *Column) string {
	switch kind := c.Field.Kind; {
	case kind == resource.Time:
		return c.compared
	case kind == resource.UUID, c.as.timed(): // which the driver spells
		return c.Ref
	case c.textual():
		return c.orZero(d.printed(c), "x''")
	}
	return c.orZero(fill("iif(typeof($)='real',$,CAST($ AS BLOB))", c.Ref), "x''")
}

func (d sqlite) zeroTime(c *Column) string {
	if c.isDate() {
		return strconv.Itoa(value.FirstSecond)
	}
	return d.literal(d.instant(c, time.Time{}).value)
}

func (sqlite) seconds(c *Column) string {
	if c.isDate() {
		return c.compared
	}
	return "unixepoch(" + fill(sqliteSecond, c.Ref) + ")"
}

// digest lists the expressions, since SQLite has no hash function.
func (sqlite) digest(exprs []string) string {
	return "quote(" + strings.Join(exprs, "),quote(") + ")"
}

func (sqlite) storedKey(c *Column) string { return fill(sqliteMarked, c.Ref) }

func (sqlite) notFinite(c *Column, x float64) []operand {
	if math.IsNaN(x) {
		return nil
	}
	return c.oneOf(x)
}

func (sqlite) instant(c *Column, t time.Time) bound {
	if c.isDate() {
		return c.at(t.Unix())
	}
	return c.at(t.Format(time.DateTime) + "0" + t.Format(".000000000"))
}

func (sqlite) readTime(_ *Column, text string) (time.Time, error) {
	return time.Parse(time.DateTime, strings.Replace(text, "0.", ".", 1))
}

func (sqlite) position(c *Column, position driver.Value) (string, bound) {
	if v, ok := position.(string); ok && c.Position != c.sought { // and so marked
		position = strings.TrimPrefix(v, "t")
	}
	return c.sought, bound{place: c.soughtPlace, value: position}
}

func (sqlite) key(c *Column, key driver.Value) bound {
	stored, _ := key.(StoredKey)
	if marked, ok := stored.Value.(string); ok && c.family != integers {
		return bound{place: Var, value: marked[1:]}
	}
	return bound{place: Var, value: c.keyValue(key)}
}

func (d sqlite) member(c *Column, keys []string) node {
	text := cast(c.Ref, "TEXT")
	at := when("json_valid("+text+")", text) + ",'" + jsonPath(keys) + "'"
	return d.node("json_type("+at+")", "json_extract("+at+")")
}

const sqliteRFC3339 = "$ GLOB '*-*-*T*:*:[0-5][0-9]*' AND ($ GLOB '*Z' OR $ GLOB '*[+-][01][0-9]:[0-5][0-9]')" +
	" AND date(substr($,1,10),'+0 days')=substr($,1,10) AND datetime($) IS NOT NULL"

// node takes the name of a JSON type, and the value, which for a number is no text.
func (sqlite) node(kind, content string) node {
	isNumber := kind + " IN ('integer','real')"
	return node{
		json: content, content: content, isString: kind + " IN ('text')", isArray: kind + " IN ('array')",
		isNumber:  isNumber,
		isDecimal: fill("$ GLOB '*[0-9]' AND $ NOT GLOB '*[^0-9.-]*' AND json_valid($)", content),
		size:      "abs(" + cast(content, "REAL") + ")",
		isWhole:   " AND " + content + "=" + cast(content, "INTEGER"),
		whole:     cast(content, "INTEGER"),
		boolean:   when(kind+" IN ('true','false')", kind+"='true'"),
		time:      fill(when(sqliteRFC3339, "$"), content),
		date:      fill(when("date($,'+0 days')=$", "$"), content),
	}
}

func (d sqlite) list(c *Column, keys []string, element *resource.Field) *list {
	array, each := d.member(c, keys).array(), d.node(items+".type", items+".atom")
	return &list{array: array, rows: "json_each(" + array + ") AS " + items, element: c.scalarAt(each, element)}
}

// like leaves values beyond ASCII to GLOB, since LIKE knows neither their case nor their accents.
func (sqlite) like(s *SQL, c *Column, text string) {
	const longestPattern = 50_000 // SQLITE_MAX_LIKE_PATTERN_LENGTH
	plain := strings.Map(unaccented, text)
	pattern := anySpelling(plain)
	if pattern == "" || len(pattern) > longestPattern {
		c.containing(s.Write(c.Ref, " LIKE "), Var, text)
		return
	}
	c.containing(s.Write("(", c.Ref, " LIKE "), Var, plain)
	s.Write(" OR length(", c.Ref, ") < length(", cast(c.Ref, "BLOB"), ") AND ", c.Ref).Bind(" GLOB "+Var+")", pattern)
}

// unaccented returns the ASCII letter beneath an accented one, and any other character as it is.
func unaccented(r rune) rune {
	if parts := norm.NFD.String(string(r)); unicode.IsLetter(r) && parts[0] <= unicode.MaxASCII {
		return rune(parts[0])
	}
	return r
}

// accented has the Latin letters that are written over each ASCII one.
var accented = sync.OnceValue(func() map[rune]string {
	letters := map[rune]string{}
	for r := 'À'; r <= 'ỿ'; r++ {
		if base := unaccented(r); base != r {
			letters[base] += string(r)
		}
	}
	return letters
})

// anySpelling returns the GLOB pattern for values that contain an unaccented text, in any
// case and with any accents. It is empty if the text has only one spelling.
func anySpelling(text string) string {
	pattern, varies := "*", false
	for _, r := range text {
		class := string(r) + accented()[r]
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			class, varies = class+string(other)+accented()[other], true
		}
		if class != string(r) || strings.ContainsRune("*?[", r) {
			class = "[" + class + "]"
		}
		pattern += class
	}
	if !varies {
		return ""
	}
	return pattern + "*"
}

// match fails if a migration has rebuilt the table, since the index that it names went with the triggers.
func (d sqlite) match(s *SQL, f *FullText, terms []arguments.Term, contains *SQL) {
	s.Bind(Table+".rowid IN (SELECT rowid FROM "+Var, ownIndex{f})
	s.Bind(" WHERE "+f.quote(f.name)+" MATCH "+Var, strings.Join(phrases(terms), " "))
	s.Write(" UNION ALL SELECT rowid FROM ", f.quote(f.table), " INDEXED BY ", f.quote(d.part(f, "unspaced")))
	s.Write(" WHERE ", d.unspaced(f), " AND ").Append(contains).Write(")")
}

// unspaced returns the condition of the index that has the rows whose words FTS5 does not split.
func (d sqlite) unspaced(f *FullText) string {
	return f.anyColumn("$ GLOB "+d.literal("*["+unspacedText+"]*"), "")
}

// ownIndex names an FTS5 index, if the statement reads the table that it indexes.
// Its row numbers would pick another table's rows by this one's words.
type ownIndex struct{ *FullText }

func (f ownIndex) Build(b clause.Builder) {
	stmt, ok := b.(*gorm.Statement)
	if !ok || stmt.Table != bare(f.table) || stmt.TableExpr != nil && stmt.TableExpr.SQL != f.quote(f.table) {
		_ = b.AddError(fmt.Errorf(
			"a GORM plugin chose another table than %s, which its full-text index does not cover; use search=like", f.table))
		return
	}
	stmt.SQL.WriteString(f.quote(f.name))
}

// part names a trigger or an index that belongs to the full-text index.
func (sqlite) part(f *FullText, name string) string { return f.name + "_" + strings.ToLower(name) }

// createFullText relies on the plain index for one more thing: VACUUM renumbers the rows of a
// table only if it has no index at all.
func (d sqlite) createFullText(f *FullText) []string {
	index, columns := f.quote(f.name), f.list("")
	add := fmt.Sprintf("INSERT INTO %s(rowid, %s) VALUES (new.rowid, %s);", index, columns, f.list("new."))
	remove := fmt.Sprintf("INSERT INTO %s(%[1]s, rowid, %s) VALUES ('delete', old.rowid, %s);",
		index, columns, f.list("old."))
	trigger := func(event, body string) string {
		const create = "CREATE TRIGGER IF NOT EXISTS %s AFTER %s ON %s BEGIN %s END"
		return fmt.Sprintf(create, f.quote(d.part(f, event)), event, f.quote(f.table), body)
	}
	content := strings.ReplaceAll(f.table, "'", "''")
	return []string{
		fmt.Sprintf("CREATE VIRTUAL TABLE IF NOT EXISTS %s USING fts5(%s, content='%s')", index, columns, content),
		trigger("INSERT", add), trigger("DELETE", remove), trigger("UPDATE", remove+" "+add),
		fmt.Sprintf("CREATE INDEX IF NOT EXISTS %s ON %s ((0)) WHERE %s",
			f.quote(d.part(f, "unspaced")), f.quote(f.table), d.unspaced(f)),
		fmt.Sprintf("INSERT INTO %s(%[1]s) VALUES ('rebuild')", index),
	}
}

// fullTextQuery counts the triggers too, which a migration that rebuilds the table drops.
func (d sqlite) fullTextQuery(db *gorm.DB, f *FullText) *gorm.DB {
	return db.Raw("SELECT count(*) = 5 FROM sqlite_master WHERE name IN ?",
		[]string{f.name, d.part(f, "INSERT"), d.part(f, "DELETE"), d.part(f, "UPDATE"), d.part(f, "unspaced")})
}

var sqliteStorage = Storage{
	Types: strings.NewReplacer(
		"{serial}", "INTEGER PRIMARY KEY",
		"{name}", "TEXT", "{word}", "TEXT", "{text}", "TEXT", "{document}", "TEXT"),
	Parameters: 500, // the pure Go driver binds in quadratic time
	OnConflict: "ON CONFLICT ({key}) DO UPDATE SET",
	OnTaken:    "ON CONFLICT DO NOTHING",
	Proposed:   "excluded.%s",
	Greatest:   "MAX",
	Names:      "SELECT name FROM pragma_table_info(?) UNION ALL SELECT name FROM pragma_index_list(?)",
}

func (sqlite) putBack(_ *Column, copied driver.Value) bound {
	switch v := copied.(type) {
	case string:
		return bound{place: Var, value: strings.TrimPrefix(v, "t")}
	case []byte: // a driver may send none as NULL
		return bound{place: "coalesce(" + Var + ",x'')", value: v}
	}
	return bound{place: Var, value: copied}
}

func (sqlite) Holding() Holding { return Holding{} }

func (sqlite) PlaceQuery() string {
	return "SELECT iif(file = '', 'memory', file) FROM pragma_database_list WHERE name = 'main'"
}
