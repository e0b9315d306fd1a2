package dialect

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

// mysql is Oracle's MySQL and MariaDB, which share a driver.
type mysql struct{}

const noRows = " (SELECT NULL FROM DUAL WHERE 1=0) "

func isMariaDB(version string) bool { return strings.Contains(version, "MariaDB") }

func (mysql) Traits() *Traits { return &mysqlTraits }

var mysqlTraits = Traits{
	CountsChanges: true, ForUpdate: " FOR UPDATE", storage: &mysqlStorage, versionQuery: "SELECT version()",
	sameAs: " <=> ", inNothing: " IN" + noRows, notInNothing: " NOT IN" + noRows,
	missed: utf8mb4("$") + " COLLATE utf8mb4_bin REGEXP " + mysql{}.literal("["+unspacedText+"]"),
	divide: " DIV ", ascending: "$ IS NULL,$", descending: "$ DESC",
	digits: cast("$", mysqlDecimal), dividend: "CAST($ AS DECIMAL(65,20))",
	yearMonth: "EXTRACT(YEAR_MONTH FROM FROM_DAYS($+366))",
	kinds: map[resource.Kind]typed{
		resource.String: {"TEXT", "CAST($ AS CHAR CHARACTER SET utf8mb4)"}, resource.UUID: {"TEXT", "$"},
		resource.Int: {"BIGINT", "CAST($ AS SIGNED)"}, resource.Bool: {"INT", "($<>0)"},
		resource.Time:  {"DATETIME", "$"},
		resource.Float: {"DOUBLE", "($+0e0)"}, resource.Decimal: {"DECIMAL", cast("$", mysqlDecimal)},
	},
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
// The second gives a default that is an expression. MySQL's catalog puts a backslash before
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

// product needs MariaDB 10.6 for JSON_TABLE, and MySQL 8.0.17 for a binary collation that does not pad.
func (mysql) product(version string) product {
	if isMariaDB(version) {
		return product{
			name: "MariaDB", oldest: "10.6",
			documentQuery: `SELECT count(*) > 0 FROM information_schema.check_constraints WHERE constraint_schema` +
				inSchema + ` AND table_name = ? AND check_clause = concat('json_valid(', ?, ')')`,
		}
	}
	other := containsAny(strings.ToLower(version), "tidb", "vitess", "oceanbase", "dolt")
	return product{name: "MySQL", oldest: "8.0.17", other: other, movesTies: true}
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

func (mysql) match(s *SQL, f *FullText, terms []arguments.Term, contains *SQL) {
	s.Write("(MATCH (", f.list(Table+"."), ")")
	s.Bind(" AGAINST ("+Var+" IN BOOLEAN MODE)", "+"+strings.Join(phrases(terms), " +"))
	if !contains.Empty() {
		s.Write(" OR ", f.Missed(), " AND ").Append(contains)
	}
	s.Write(")")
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

// Holding shares its lock as a foreign key's constraint does.
func (mysql) Holding() Holding {
	return Holding{Lock: " FOR UPDATE", Shared: " LOCK IN SHARE MODE", Denied: "Error 1142", Fresh: sql.LevelReadCommitted}
}

func (mysql) PlaceQuery() string {
	return "SELECT concat(coalesce(DATABASE(), ''), '@', @@hostname, ':', @@port)"
}
