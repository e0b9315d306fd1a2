package runtime_test

import (
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// thingsWhere returns the tools of the things within a scope.
func thingsWhere(t *testing.T, db *gorm.DB, sql string, args ...any) *thingKit {
	t.Helper()
	r := things(stringField, scalar.String[string])
	return granting(t, db, r, policy.AllowAll[Thing[string]](policy.Where(sql, args...)))
}

// The worlds differ in records whose owners merely resemble the caller.
func TestWorldsThatDifferInOwnersWithLikeNamesAnswerAlike(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		columns := []string{"varchar(20)", "text"}
		if db.Name() == "mysql" {
			columns = append(columns, "varchar(20) CHARACTER SET latin1", "varchar(20) COLLATE utf8mb4_bin")
		}
		for _, column := range columns {
			for _, others := range []string{"'a'|'b'|'c'", "'Zoé'|'zoe'|'zoé '"} {
				values := strings.Split("'zoé'|"+others, "|")
				thingsOf(t, db, things(stringField, scalar.String[string]), column, values...)
				for sql, args := range map[string][]any{
					"v = ?":                  {"zoé"},
					"? = v":                  {"zoé"},
					"v IN ?":                 {[]string{"zoé", "bo"}},
					"v IN (?) OR id IN (?)":  {[]string{"zoé"}, []int{}},
					"id > ? AND v IN (?, ?)": {0, "bo", "zoé"},
					"id IN (SELECT other.id FROM things AS other WHERE other.v = ?)": {"zoé"},
				} {
					k := thingsWhere(t, db, sql, args...)
					k.gives("list", `{}`, "1")
					k.want(unchecked, k.name("get"), `{"id":2}`, noRow)
					k.want(unchecked, k.name("aggregate"), `{}`, `{"rows":[{"count":1}],"denied":0,"truncated":false}`)
				}
			}
		}
	})
}

func TestAnExactScopeStillFindsEveryTypeOfColumn(t *testing.T) {
	onMySQL(t, func(t *testing.T, engine testdb.Engine) {
		const id = "0b1e6c1a-7a53-4c52-9d3e-5f0a4b6c7d8e"
		type example struct {
			column, values, sql string
			arg                 any
			ids                 string
		}
		examples := []example{
			{"enum('a','b')", "'a'|'b'", "v = ?", "b", "2"},
			{"enum('a','b')", "'a'|'b'", "v = ?", "B", ""},
			{"enum('a','b')", "'a'|'b'", "v = ?", 2, "2"},
			{"char(36)", "'" + id + "'|''", "v = ?", id, "1"},
			{"varbinary(9)", "'é'|x'ff'", "v = ?", "é", "1"},
			{"varbinary(9)", "'é'|x'ff'", "v = ?", "\xff", "2"},
			{"bigint", "7|8", "v = ?", "7", "1"},
			{"date", "'2026-01-01'|'2026-03-01'", "v > ?", "2026-02-01", "2"},
			{"varchar(9)", "'/a/x'|'/A/x'", "v LIKE ?", "/a/%", "1"},
			{"varchar(9)", "'a'|'A'|'b'", "v <> ?", "a", "3"},
			{"varchar(9)", "'a'|'A'|'b'", "lower(v) = lower(?)", "A", "1 2"},
			{"varchar(9)", "'a'|'A'|'b'", "v COLLATE utf8mb4_general_ci = ?", "A", "1 2"},
			{"varchar(9)", "'alice'|'0'|'5x'", "v = ?", 0, "2"},
			{"varchar(9)", "'alice'|'5'|'5x'", "things.`v` IN (?)", []int{0, 5}, "2"},
			{"varchar(9)", "'alice'|'0'", "id IN (SELECT n FROM (SELECT id AS n, v AS who FROM things) AS m WHERE m.who = ?)", 0, "2"},
			{"varchar(9)", "'alice'|'0'", "(id, 1) IN (SELECT id, `für` = ? FROM (SELECT id, v `für` FROM things) m)", 0, "2"},
			{"bit(1)", "1|0", "v = ?", 0, "2"},
			{"decimal(4,2)", "1|0", "v = ?", 0, "2"},
			{"varchar(9)", "'10'|'9'", "v >= ?", 10, "1"},
			{"varchar(9)", "'alice'|'0'", "v IN ('x', ?)", 0, "2"},
			{"time", "'10:00'|'11:00'", "v = ?", "10:00", "1"},
			{"date", "'2026-01-01'|NULL", "v = ? OR v IS NULL", 0, "2"},
			{"bigint", "9007199254740992|9007199254740993", "v <> ?", "9007199254740993", "1"},
			{"int", "1|2", "EXISTS (SELECT 1 FROM (SELECT 'Ann' AS v) AS m WHERE m.v = ?)", "ann", ""},
			{"varchar(9)", "'a'|'A'", "concat(v, '') = ?", "a", "1"},
			{"varchar(9)", "'a '|'a'", "id = 1 AND ? = v", "a", ""},
		}
		if engine == testdb.MariaDB {
			examples = append(examples, example{"uuid", "'" + id + "'|uuid()", "v = ?", id, "1"})
		} else {
			examples = append(examples, example{"text", `'{"n":0}'|'{"n":1}'`, `v->"$.n" = ?`, 0, "1"})
			examples = append(examples, example{"text", `'{"n":0}'|'{"n":"ann"}'`, `v->>"$.n" = ?`, 0, "1"})
			examples = append(examples, example{"text", `'{"n":0}'|'{"n":"ann"}'`, `v->>'$.n' = ?`, 0, "1"})
		}
		db := engine.Open(t)
		for _, e := range examples {
			t.Run(e.column+" "+e.sql, func(t *testing.T) {
				thingsOf(t, db, things(stringField, scalar.String[string]), e.column, strings.Split(e.values, "|")...)
				thingsWhere(t, db, e.sql, e.arg).gives("list", `{"fields":["id"]}`, e.ids)
			})
		}
		thingsOf(t, db, things(stringField, scalar.String[string]), "date", "'2026-01-01'", "'2026-02-01'")
		thingsWhere(t, db, "date_format(date(v), ?) = ?", "%Y-%m", "2026-02").gives("list", `{"fields":["id"]}`, "2")
	})
}

func TestAStringPrintsAWholeJSONColumnOnlyIfItIsDeclaredTo(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		column, field := byDatabase(db, "jsonb", "json", "json"), stringField
		k := thingsOf(t, db, things(field, scalar.String[string]), column, `'{"a": 1}'`)
		k.fails(unchecked, k.name("list"), `{}`, "declare the field as=json")
		k.warns("v would print the whole JSON document in its column v", true)

		field.As = resource.AsJSON
		thingsOf(t, db, things(field, scalar.String[string]), column, `'{"a": 1}'`).holds(`"{\"a\": 1}"`)
	})
}
