package runtime_test

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/testdb"
)

// The first setting of each database is its default.
var driverSettings = map[testdb.Engine][]string{
	testdb.SQLite: {"", "PrepareStmt", "_time_format="},
	testdb.Postgres: {
		"", "default_query_exec_mode=simple_protocol&TimeZone=Asia/Tokyo", "default_query_exec_mode=simple_protocol&TimeZone=America/Chicago",
		"PrepareStmt&TimeZone=America/New_York",
	},
	testdb.MariaDB: mysqlSettings,
	testdb.MySQL:   mysqlSettings,
}

var mysqlSettings = []string{
	"", "PrepareStmt&loc=America%2FNew_York", "interpolateParams=true&loc=Europe%2FBerlin&time_zone=%27%2B09%3A00%27", "charset=utf8", "parseTime=false",
}

var matrixSetUp = map[testdb.Engine][]string{testdb.Postgres: {
	"CREATE TYPE context_kind AS ENUM ('sad', 'glad', 'mad')",
	"CREATE DOMAIN code AS varchar(9)",
	"CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
}}

// A trait is a way in which a column type departs from the usual.
type trait uint

const (
	sensitive trait = 1 << iota // driver settings bear on it
	byPlace                     // it sorts as its values are listed, and not as plain SQL does
	numerals                    // numbers as text: a number field sorts as listed, and only SQLite can index it
	scans                       // no index serves its filters
	prefixed                    // its index takes a length
	unjoined                    // it is a document, which no link can be
	spelled                     // the driver spells it for a string field, whose groups SQL then orders by value and Go by text
	strays                      // it holds dates that Oracle's MySQL turns to zero in a temporary table
)

// A columnType is a column's type, with values in their natural order, and the Go
// types that must be able to load them.
type columnType struct {
	sql, values, loads string
	traits             trait
}

func (c columnType) has(t trait) bool { return c.traits&t != 0 }

// lossy reports the cells whose printed values do not tell their rows apart: bytes
// that are no text, and the six digits that MySQL's text protocol sends of a FLOAT,
// which only a float32 field is spared.
func (c columnType) lossy(goType, setting string) bool {
	return (c.loads == "uuid" || c.loads == "bit") && goType == "string" || c.sql == "float" && goType != "float32" && strings.Contains(setting, "interpolateParams")
}

const (
	numbers    = "string int64 float64 float32 decimal"
	fractions  = "string float64 float32 decimal"
	words      = "'North'|'a b'|'north'|'éclair'|'😀'"
	digits     = "'9'|'20'|'100'"
	lowerUUIDs = "'0a0e4567-e89b-12d3-a456-426614174000'|'f23e4567-e89b-12d3-a456-42661417400a'"
	upperUUIDs = "'0A0E4567-E89B-12D3-A456-426614174000'|'F23E4567-E89B-12D3-A456-42661417400A'"
	// In New York, 02:30 on 8 March does not exist, and 01:30 on 1 November comes twice.
	// In Amman, the first hour of 29 October 2021 came twice.
	wallTimes = "'2021-10-28 21:30:00'|'2026-03-08 01:45:00'|'2026-03-08 02:30:00'|'2026-03-29 02:30:00'|'2026-11-01 01:30:00.5'|'2026-11-01 02:00:00'"
	days      = "'1999-12-31'|'2026-03-08'|'2026-03-09'"
)

func columnTypesOf(engine testdb.Engine) []columnType {
	common := []columnType{
		{"smallint", "-3|0|9|20|100", numbers, 0},
		{"integer", "0|1", numbers + " uint64 bool", 0},
		{"decimal(8,2)", "-0.25|9.5|20|100", fractions, spelled},
		{"double precision", "-1.5|0.1|20|1e6", fractions, spelled},
		{"boolean", "FALSE|TRUE", "string bool", 0},
		{"varchar(20)", words, "string", sensitive},
		{"char(4)", "'AB'|'ab'|'abcd'", "string", 0},
		{"varchar(9)", digits, numbers + " uint64", numerals},
		{"varchar(5)", "'0'|'false'|'t'|'true'", "string bool", 0},
		{"char(36)", lowerUUIDs, "string uuid", 0},
		{"varchar(36)", upperUUIDs, "string uuid", 0},
		{"date", days, "string time", sensitive | spelled},
	}
	return slices.Concat(common, map[testdb.Engine][]columnType{
		testdb.Postgres: postgresTypes, testdb.SQLite: sqliteTypes,
		testdb.MariaDB: append([]columnType{
			{"uuid", lowerUUIDs, "string uuid", 0},
			{"inet6", "'2001:db8::9'|'2001:db8::10'", "string", 0},
			{"json", `'[1]'|'{"a": 1}'`, "string", prefixed},
		}, mysqlTypes...),
		testdb.MySQL: append([]columnType{{"json", `'[1]'|'{"a": 1}'`, "string", scans | byPlace | unjoined}}, mysqlTypes...),
	}[engine])
}

var postgresTypes = []columnType{
	{"bigint", "-9223372036854775808|9007199254740992|9007199254740993", numbers, 0},
	{"numeric", "0.1|0.1234567890123456789|0.1234567890123456791|9.5|20", fractions, 0},
	{"numeric(20)", "1|18446744073709551614|18446744073709551615", "string uint64 decimal", 0},
	{"real", "0.1|0.10000001|16777216", fractions, sensitive | spelled},
	{"text", words, "string", 0},
	{`text COLLATE "C"`, words, "string", 0},
	{"text COLLATE caseless", words, "string", 0},
	{"citext", "'a'|'B'|'NORTH'|'north'", "string", 0},
	{"code", "'a'|'b'", "string", 0},
	{"context_kind", "'glad'|'mad'|'sad'", "string", byPlace},
	{"uuid", lowerUUIDs, "string uuid", 0},
	{"bytea", "'a0'|'né'", "string", 0},
	{"timestamp", wallTimes, "string time", sensitive | spelled},
	{"timestamptz", "'2021-10-28 21:30:00Z'|'2026-11-01 05:30:00Z'|'2026-11-01 06:30:00.000001Z'", "string time", sensitive | spelled},
	{"time", "'09:00'|'10:30:00.5'", "string", 0},
	{"interval", "'-01:00'|'9 days'|'1 mon'|'30 days'|'1 year 2 days 03:04:05.5'", "string", 0},
	{"inet", "'192.0.2.9'|'192.0.2.10'|'192.0.2.0/24'|'2001:db8::1'", "string", 0},
	{"cidr", "'192.0.2.0/24'|'198.51.100.0/24'", "string", 0},
	{"macaddr", "'08:00:2b:01:02:03'|'08:00:2b:01:02:0a'", "string", 0},
	{"money", "9|20|100", "string", scans},
	{"bit(1)", "B'0'|B'1'", "string bool", numerals},
	{"jsonb", `'[1]'|'{"a": 1}'`, "string", scans},
	{"json", `'[1]'|'{"a":  1}'`, "string", scans | byPlace | unjoined},
	{"text[]", "'{a}'|'{a,b}'", "string", scans},
}

var mysqlTypes = []columnType{
	{"bigint", "-9223372036854775808|9007199254740992|9007199254740993", numbers, 0},
	{"bigint unsigned", "1|18446744073709551614|18446744073709551615", "string uint64 decimal", 0},
	{"decimal(30,20)", "0.1|0.1234567890123456789|0.1234567890123456791|9.5|20", fractions, 0},
	{"float", "0.5|1.25|16777216", fractions, sensitive | spelled},
	{"year", "1999|2026", numbers, 0},
	{"text", words, "string", sensitive | prefixed},
	{"varchar(20) COLLATE utf8mb4_bin", words, "string", sensitive},
	{"varchar(20) CHARACTER SET latin1", "'?'|'Café'|'café'|'zoo'", "string", sensitive},
	{"enum('sad','glad','mad')", "'glad'|'mad'|'sad'", "string", byPlace},
	{"set('b','a')", "'a'|'b'|'b,a'", "string", byPlace},
	{"varbinary(9)", "'A0'|'a0'|'né'", "string", sensitive},
	{"binary(16)", "x'0a0e4567e89b12d3a456426614174000'|x'f23e4567e89b12d3a45642661417400a'", "uuid", sensitive},
	{"bit(1)", "0|1", "bit", sensitive},
	{"datetime(6)", wallTimes, "string time", sensitive | spelled},
	{"timestamp(6) NULL", wallTimes, "string time", sensitive | spelled},
	{"datetime", "'0000-00-00'|'2026-01-01 10:00:00'", "string time", sensitive | spelled},
	{"date NULL", "'0000-00-00'|'1986-12-15'|'1987-00-00'|'1987-01-01'", "string time", sensitive | spelled | strays},
	{"time", "'09:00'|'10:30'", "string", 0},
}

var sqliteTypes = []columnType{
	{"bigint", "-1|9|9007199254740992", numbers, 0},
	{"text COLLATE NOCASE", words, "string", 0},
	{"text", upperUUIDs, "string uuid", 0},
	{"uuid", lowerUUIDs, "string uuid", 0},
	{"blob", "x'0a0e4567e89b12d3a456426614174000'|x'f23e4567e89b12d3a45642661417400a'", "uuid", 0},
	{"BLOB", "'2026-01-01x'|'a0'|x'6131'", "string", 0},
	{"json", `'[1]'|'{"a": 1}'`, "string", 0},
	{"datetime", "'2021-10-29 00:30:00+03:00'|'2026-02-03T13:30:00+05:30'|'2026-02-03 08:00:00.5Z'|'2026-02-03 03:00:00.500000001-05:00'", "string time", sensitive | spelled},
	{"DATETIME", "'2026-02-03 13:30:00 +0530 IST'|'2026-02-03 08:00:00.5 +0000 UTC'|'2026-02-03 04:00:00 -0500 EST m=+0.000012'", "string time", sensitive | spelled},
	{"timestamp", "-62135596800|1770105600|1770105600500|'2026-02-03 09:00:00'", "string time", sensitive | spelled},
}
