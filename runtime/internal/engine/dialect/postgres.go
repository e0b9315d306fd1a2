package dialect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
)

type postgres struct{ standard }

func (postgres) Traits() *Traits { return &postgresTraits }

var postgresTraits = Traits{
	Strict: true, Aborts: true, Lateral: true, Prepares: true, ReusesPlans: true, ForUpdate: " FOR UPDATE", seeksRows: true, words: "split",
	storage: &postgresStorage, versionQuery: "SELECT version()",
	sameAs: " IS NOT DISTINCT FROM ", inNothing: " = ANY('{}') ", notInNothing: " <> ALL('{}') ",
	divide: "/", ascending: "$", descending: "$ DESC NULLS LAST",
	digits: "CAST(CAST(CAST($ AS float8) AS text) AS numeric)", dividend: "CAST($ AS numeric(1000,20))",
	yearMonth: "CAST(to_char(CAST(DATE '0001-01-01'+CAST($ AS int) AS timestamp),'YYYYMM') AS bigint)",
	kinds: map[resource.Kind]typed{
		resource.String: {"TEXT", "CAST($ AS text)"}, resource.UUID: {"TEXT", "$"}, resource.Time: {"TIMESTAMPTZ", "$"},
		resource.Int: {"INT8", "CAST($ AS bigint)"}, resource.Bool: {"BOOL", "CAST($ AS boolean)"},
		resource.Float: {"FLOAT8", "CAST($ AS float8)"}, resource.Decimal: {"NUMERIC", "CAST($ AS numeric)"},
	},
}

// Guard relies on the driver, which cancels a statement by itself. But the JIT compiler
// heeds no cancel, and takes minutes over a long expression, so such a statement runs without it.
func (postgres) Guard(context.Context, bool) Guard { return Guard{setUp: "SET LOCAL jit = off"} }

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
	return d.state(err) == "40001" || d.state(err) == "40P01" || d.state(err) == "55P03"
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

// product needs version 13 for normalize.
func (postgres) product(version string) product {
	return product{
		name: "PostgreSQL", oldest: "13", movesTies: true,
		other: !strings.HasPrefix(version, "PostgreSQL ") || containsAny(version, "-YB-", "Redshift", "Greenplum"),
	}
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

// Holding takes no shared lock, since two writes whose hooks then update the record would deadlock.
func (postgres) Holding() Holding {
	return Holding{Lock: " FOR NO KEY UPDATE", NoWait: " NOWAIT", Allowed: `SELECT EXISTS (SELECT 1 FROM pg_class
		WHERE oid = to_regclass($1) AND relkind IN ('r','p') AND has_any_column_privilege(oid, 'UPDATE'))`}
}

func (postgres) PlaceQuery() string {
	return `SELECT concat(current_database(), '.', current_schema(),
		'@' || host(inet_server_addr()), ':' || inet_server_port())`
}
