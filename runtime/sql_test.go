package runtime_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/fleet"
	"github.com/agentkit/agentkit/runtime/sqltools"
)

// withSQL returns a kit on the same database whose resources are tables too.
func (k *kit) withSQL(options ...runtime.Option) *kit { return k.withTables(SQLTools, options...) }

func (k *kit) withTables(build func(*gorm.DB, []runtime.Option) ([]runtime.Tool, error), options ...runtime.Option) *kit {
	k.Helper()
	log := &logBuffer{}
	tools, err := build(k.db, sqltools.With("", append(options, runtime.WithLogger(slog.New(slog.NewTextHandler(log, nil))))))
	must(k, err)
	return &kit{T: k.T, db: k.db, tools: tools, log: log}
}

func asSQL(sql string) string { return `{"sql":` + quote(sql) + `}` }

// answers takes pairs of a query and its rows.
func (k *kit) answers(caller policy.Caller, cases ...string) {
	k.Helper()
	for pair := range slices.Chunk(cases, 2) {
		if got := k.rowsOf(caller, asSQL(pair[0])); got != pair[1] {
			k.Errorf("%s\n got %s\nwant %s", pair[0], got, pair[1])
		}
	}
}

func (k *kit) rowsOf(caller policy.Caller, args string) string {
	k.Helper()
	var result struct{ Rows json.RawMessage }
	must(k, json.Unmarshal([]byte(k.call(caller, "query_sql", args)), &result))
	return string(result.Rows[1 : len(result.Rows)-1])
}

func (k *kit) stock() {
	k.create([]Person{{ID: 1, Guard: ours, Login: "ann", Name: "Ann"}, {ID: 2, Guard: refused, Login: "bo", Name: "Bo"}})
	first := Item{
		Guard: ours, Title: "lamp", Note: new(strings.Repeat("é", 3000)), Status: "open", Grade: 2, Big: 1<<53 + 1, Ratio: 0.1,
		Price: decimal.RequireFromString("0.10"), Done: true, Day: new(instant("2026-03-08T00:00:00Z")), Seen: 1500,
		Span: 90*time.Minute + time.Second/2, Salary: 7, OwnerID: new(uint(1)),
	}
	first.CreatedAt = instant("2026-11-30T23:30:00.9-01:00")
	k.create([]Item{
		first, {Guard: ours, Status: "open", Grade: 1, Price: decimal.RequireFromString("0.20"), OwnerID: new(uint(2))},
		{Guard: refused, Status: "closed", Price: decimal.New(5, 0), OwnerID: new(uint(1))}, {Guard: theirs, Status: "open"},
	})
	k.create([]Tag{{Guard: ours, Name: "red"}, {Guard: refused, Name: "secret"}, {Guard: ours, Name: "new"}})
	k.exec("INSERT INTO item_tags VALUES (1, 1), (1, 2), (2, 1), (2, 3), (3, 1), (4, 1)")
	k.create([]Part{{Guard: ours, ItemID: 1, Name: "bulb"}, {Guard: ours, ItemID: 3, Name: "cord"}})
	k.create([]Wage{{Guard: ours, Amount: 5}, {Guard: ours, Amount: 900, Private: true}})
}

func TestSQLSeesVisibleRecordsAsTheyPrint(t *testing.T) {
	each(t, func(k *kit) {
		k.stock()
		k = k.withSQL()
		k.want(Trusted, "query_sql", asSQL("SELECT count(*) AS n, sum(price) AS total FROM items"),
			`{"rows":[{"n":3,"total":5.3}],"denied":0,"truncated":false}`)
		k.want(Checked, "query_sql", asSQL("SELECT count(*) AS n, sum(price) AS total FROM items"),
			`{"rows":[{"n":2,"total":0.3}],"truncated":false,"note":"Records that you may not view are left out uncounted."}`)
		k.answers(Checked,
			"SELECT length(note) AS n, grade, big, ratio, done, created_at, due_at, day, seen, span FROM items WHERE id = 1",
			`{"n":3000,"grade":"high","big":"9007199254740993","ratio":0.1,"done":1,"created_at":"2026-12-01 00:30:00",`+
				`"due_at":null,"day":"2026-03-08","seen":"1970-01-01 00:00:01","span":5400.5}`,
			"SELECT id FROM items ORDER BY grade", `{"id":2},{"id":1}`,
			"SELECT sum(amount) AS n FROM wages", `{"n":5}`,
			"SELECT group_concat(item_id || '-' || tag_id) AS pairs FROM items_tags", `{"pairs":"1-1,2-1,2-3"}`,
			"SELECT item_id FROM items_tags JOIN tags ON id = tag_id WHERE name IN ('new', 'secret')", `{"item_id":2}`,
			"SELECT * FROM items_owner", `{"item_id":1,"owner_login":"ann"}`,
			"SELECT * FROM parts_item", `{"part_id":1,"item_id":1}`,
		)
	})
}

func fleetTables(t *testing.T, db *gorm.DB) *kit {
	nodes := someNodes()
	nodes[1].Retired = nil // MySQL refuses the zero time
	return newFleet(t, db, nodes).withTables(fleet.SQLTools)
}

func TestSQLSeesDerivedFieldsAndLists(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		k := fleetTables(t, db)
		k.create([]fleet.Masked{{ID: 1, Quota: 5, Host: host("1")}, {ID: 2, Private: true, Quota: 9, Host: host("2"), Roles: fleet.Roles{"x"}}})
		k.answers(Trusted,
			`SELECT alias, expires, "left", online, version, ports FROM nodes WHERE id < 3`,
			`{"alias":"b","expires":"2001-09-09 01:46:40","left":7,"online":1,"version":"1.10","ports":"[80,443]"},`+
				`{"alias":null,"expires":null,"left":0,"online":0,"version":null,"ports":"[]"}`,
			"SELECT n.id FROM nodes n, json_each(n.tags) WHERE value = 'dev'", `{"id":4}`,
			`SELECT "left", version FROM maskeds`, `{"left":4,"version":"1"},{"left":null,"version":"***"}`,
		)
	})
}

func TestSQLKeepsToGrants(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.stock()
	k = k.withSQL()
	revealed := Granted(policy.AllowAll[Item](policy.Reveal("salary")))
	k.answers(revealed, "SELECT sum(salary) AS n FROM items", `{"n":7}`)
	k.fails(Checked, "query_sql", asSQL("SELECT id FROM items WHERE salary > 1"), "items.salary is restricted")
	k.fails(Checked, "query_sql", asSQL("SELECT marker FROM items"), "no such column: marker")
	err := k.failure(Granted(policy.Deny[Tag]()), "query_sql", asSQL("SELECT 1 FROM items, tags"), "may not read the table tags")
	if !errors.Is(err, runtime.ErrForbidden) {
		t.Errorf("%v is not ErrForbidden", err)
	}
	// A link that is not revealed, or whose end is denied, is no table.
	for link, caller := range map[string]policy.Caller{"quiets_owner": Checked, "items_tags": Granted(policy.Deny[Tag]())} {
		k.fails(caller, "query_sql", asSQL("SELECT * FROM "+link), "no such table: "+link)
		k.fails(caller, "describe_tables", `{"tables":["`+link+`"]}`, "no such table: "+link)
		near := link[:len(link)-1]
		for tool, args := range map[string]string{
			"query_sql": asSQL("SELECT * FROM " + near), "describe_tables": `{"tables":["` + near + `"]}`,
		} {
			if err := k.failure(caller, tool, args, "parts_item"); strings.Contains(err.Error(), link) {
				t.Errorf("%s is in %v", link, err)
			}
		}
	}

	// What is restricted, denied or behind a permission has no name.
	outsider := Granted(policy.Deny[Tag]())
	outsider.Scopes = nil
	_, unknown := k.try(outsider, "query_sql", asSQL("SELECT * FROM peopl"))
	_, total := k.try(outsider, "query_sql", `{"sql":"SELECT 1","totals":{"t":{"table":"x"}}}`)
	for text, hidden := range map[string][]string{
		k.call(outsider, "describe_tables", `{}`):                  {"people", "login", "salary", "tags", "owner"},
		k.call(Checked, "query_sql", asSQL("SELECT * FROM items")): {"salary"},
		unknown.Error() + total.Error():                            {"people", "owner"},
		k.tool("query_sql").Description:                            {"people"},
	} {
		if i := slices.IndexFunc(hidden, func(name string) bool { return strings.Contains(text, name) }); i >= 0 {
			t.Errorf("%s is in %s", hidden[i], text)
		}
	}
	k.fails(outsider, "query_sql", asSQL("SELECT * FROM people"), "no such table: people.")
	k.fails(outsider, "describe_tables", `{"tables":["people"]}`, "no such table: people.")
	k.fails(outsider, "describe_tables", `{"tables":["tags"]}`, "forbidden")
}

func TestDescribeTables(t *testing.T) {
	t.Parallel()
	k := embedded(t).withSQL(runtime.WithLimits(runtime.Limits{ResultBytes: 4096}))
	k.want(Checked, "describe_tables", `{"tables":["tags","slots"]}`, `{"schema":`+quote(`CREATE TABLE tags (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL
);

CREATE TABLE slots (
  aisle TEXT NOT NULL,
  level INTEGER NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (aisle, level)
);

-- Links each of items to its tags.
CREATE TABLE items_tags (
  item_id INTEGER NOT NULL,
  tag_id INTEGER NOT NULL,
  PRIMARY KEY (item_id, tag_id)
);
-- Join: items_tags.item_id = items.id
-- Join: items_tags.tag_id = tags.id
`)+`}`)
	all := k.call(Checked, "describe_tables", `{}`)
	for _, part := range []string{
		"status TEXT NOT NULL, -- Values: 'open', 'pending', 'closed'", "In ascending order: 'low', 'high'", "span REAL NOT NULL -- In seconds.",
		`\"order\" INTEGER`, "These did not fit; ask for those that you need: ",
	} {
		if !strings.Contains(all, part) || len(all) > 4096 {
			t.Errorf("%s is not in the %d bytes of %s", part, len(all), all)
		}
	}
	// What the caller may not read is not among those that did not fit.
	if !strings.Contains(all, "parts_item") || strings.Contains(all, "quiets_owner") {
		t.Errorf("the wrong links are named in %s", all)
	}
}

func TestSQLArguments(t *testing.T) {
	t.Parallel()
	k := embedded(t).withSQL()
	for args, says := range map[string]string{
		`{}`:                                     "sql is required",
		`{"query":"SELECT 1"}`:                   `unknown argument "query"`,
		`{"sql":"SELECT 1","totals":{"a b":{}}}`: "cannot be a table's name",
		`{"sql":"SELECT 1","totals":{"items":{"table":"items"}}}`:                             "has the name of a table",
		`{"sql":"SELECT 1","totals":{"t":{"table":"tags"}}}`:                                  "valid: items, odds, parts, swipes, wages",
		`{"sql":"SELECT 1","totals":{"t":{"table":"items","limit":3}}}`:                       "takes no limit",
		`{"sql":"SELECT 1","totals":{"t":{"table":"items","metrics":["sum"]}}}`:               `totals.t: unknown metric "sum"`,
		`{"sql":"SELECT * FROM t","totals":{"t":{"table":"items","metrics":["sum_salary"]}}}`: "salary is restricted",
	} {
		if err := k.failure(Checked, "query_sql", args, says); !errors.As(err, new(runtime.ArgumentError)) {
			t.Errorf("%s gave a %T", args, err)
		}
	}
}

func TestTotalsAreTablesWithAllTheirGroups(t *testing.T) {
	each(t, func(k *kit) {
		k.stock()
		k.create(slices.Repeat([]Swipe{{Guard: ours}}, 30))
		for i := range 30 { // more groups than a result may have
			k.create([]Swipe{{Guard: ours, Door: fmt.Sprint(i), N: &i}})
		}
		k = k.withSQL()
		for _, caller := range []policy.Caller{Trusted, Checked} { // in the database, and in Go
			for args, want := range map[string]string{
				`{"sql":"SELECT count(*) AS n, max(count) AS most, sum(sum_n) AS total FROM t",` +
					`"totals":{"t":{"table":"swipes","group_by":["door"],"metrics":["count","sum_n"]}}}`: `{"n":31,"most":30,"total":435}`,
				`{"sql":"SELECT * FROM t","totals":{"t":{"table":"items","filter":{"id":1},"group_by":["created_at","owner.name","grade"],` +
					`"interval":"month","metrics":["sum_price","avg_span","max_seen","sum_big"]}}}`: `{"created_at":"2026-12-01","owner_name":"Ann",` +
					`"grade":"high","sum_price":0.1,"avg_span":5400.5,"max_seen":"1970-01-01 00:00:01","sum_big":"9007199254740993"}`,
			} {
				if got := k.rowsOf(caller, args); got != want {
					k.Errorf("%s for %s\n got %s\nwant %s", args, caller.Subject, got, want)
				}
			}
		}
	})
}

func TestSQLJoinsTwoDatabases(t *testing.T) {
	each(t, func(k *kit) {
		k.stock()
		other := embedded(k.T)
		other.create([]Person{{ID: 1, Login: "ada", Name: "Ada"}})
		k.withSQL().answers(Granted(policy.AllowAll[Person](policy.On(other.db))),
			"SELECT i.title, p.name FROM items i JOIN items_owner o ON o.item_id = i.id JOIN people p ON p.login = o.owner_login",
			`{"title":"lamp","name":"Ada"}`,
			"SELECT item_id FROM items_owner WHERE owner_login = 'ada'", `{"item_id":1}`)
	})
}

func TestSQLNotesWhatItRounds(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.exec("ALTER TABLE items DROP COLUMN price")
	k.exec("ALTER TABLE items ADD COLUMN price text")
	k.create([]Item{{Guard: ours, Price: decimal.RequireFromString("1234567890.1234567")}})
	k.withSQL().want(Trusted, "query_sql", asSQL("SELECT price FROM items"),
		`{"rows":[{"price":1234567890.12346}],"denied":0,"truncated":false,"note":"price has values of over 15 digits, which SQL rounds."}`)
}

// explained returns a query's answer, and the statements that reached the database.
func (k *kit) explained(caller policy.Caller, sql string) (string, []string) {
	k.Helper()
	report := &percall.Report{Explain: true}
	result, err := k.tool("query_sql").Call(percall.WithReport(k.Context(), report), caller, json.RawMessage(asSQL(sql)))
	if err != nil {
		k.Fatalf("%s: %v\n%s", sql, err, k.log)
	}
	return string(result), report.Statements
}

func TestSQLLoadsOnlyWhatItNeeds(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.stock()
	k = k.withSQL()
	_, statements := k.explained(Trusted, "SELECT upper(title) || 'agent' FROM items WHERE status = 'open' AND note = 'word'")
	sent := strings.Join(statements, "\n")
	if !strings.Contains(sent, `"open"`) && !strings.Contains(sent, `'open'`) || len(statements) != 1 ||
		slices.ContainsFunc([]string{"price", "agent'", "word", "upper"}, func(s string) bool { return strings.Contains(sent, s) }) {
		t.Errorf("sent %s", sent)
	}
}

// operands returns a column's values as SQL, and some that are beside them. Its JSON
// hides the column's type, since arithmetic on a time is refused.
func (k *kit) operands(table, column string) (operands []string) {
	const day = "'[0-9][0-9][0-9][0-9]-??-??"
	rows := k.list(Checked, "query_sql", asSQL(`WITH t(x) AS MATERIALIZED (SELECT json_array(`+column+`) ->> 0 FROM `+table+`)
		SELECT json_group_array(v) AS v FROM (SELECT quote(x) AS v FROM t UNION SELECT CASE
			WHEN typeof(x) <> 'text' THEN quote(x + 0.5)
			WHEN x GLOB `+day+` *' THEN quote(x || '.5')
			WHEN x GLOB `+day+`' THEN quote(x || ' 09:00')
			ELSE 'upper(' || quote(x) || ')' END FROM t)`)).Rows
	var list string
	must(k, json.Unmarshal(rows[0]["v"], &list))
	must(k, json.Unmarshal([]byte(list), &operands))
	return operands
}

// narrowsAlike compares each column's conditions on a table with the same on a copy that was
// loaded whole.
func (k *kit) narrowsAlike(d dice, table string, columns ...string) (narrowed int) {
	k.Helper()
	for _, c := range columns {
		operands := k.operands(table, c)
		for _, operator := range []string{"= %s", "<> %s", "< %s", "<= %s", "> %s", ">= %s", "IN (%s, %s)", "IS %s", "IS NOT NULL"} {
			condition := c + " " + operator
			for strings.Contains(condition, "%s") {
				condition = strings.Replace(condition, "%s", pick(d, operands...), 1)
			}
			ask := "SELECT count(*), group_concat(quote(" + c + ") ORDER BY quote(" + c + ")) FROM t WHERE " + condition
			got, sent := k.explained(Checked, "WITH t AS NOT MATERIALIZED (SELECT "+c+" FROM "+table+") "+ask)
			want, whole := k.explained(Checked, "WITH t AS MATERIALIZED (SELECT "+c+" FROM "+table+") "+ask)
			if got != want {
				k.Errorf("%s WHERE %s\n got %s\nwant %s\nafter %s", table, condition, got, want, sent)
			}
			if !slices.Equal(sent, whole) {
				narrowed++
			}
		}
	}
	return narrowed
}

func TestNarrowingALoadChangesNoAnswer(t *testing.T) {
	each(t, func(k *kit) {
		d := newDice(26)
		items := d.items(40)
		for i := range items {
			items[i].OwnerID = new(uint(1 + i%3))
			k.exec("INSERT INTO item_tags VALUES (?, ?), (?, 4)", i+1, 1+i%3, i+1)
		}
		k.create(items)
		// These fields show NULL as their zero values.
		k.exec("UPDATE items SET title = NULL, big = NULL, created_at = NULL, grade = NULL, done = NULL, seen = NULL WHERE id % 7 = 0")
		for i, text := range []string{"ab", "Ab", "c", "12345"} {
			id := uuid.NewMD5(uuid.Nil, []byte(text))
			k.create([]Person{{Guard: ours, Login: fmt.Sprint(text, i)}})
			k.create([]Tag{{Guard: ours}})
			k.create([]Slot{{Guard: ours, Aisle: text, Level: i}})
			k.create([]Gadget{{Guard: ours, ID: id}})
			k.create([]Swipe{{Guard: ours, Door: text}, {Guard: ours, Door: text}})
			k.create([]Odd{{
				ID: int64(i), Guard: ours, User: text, UID: id, Ref: maybe(d, UUIDText(id.String())), Level: 0.1 * float64(i), Small: 0.1 * Single(i),
				Amount: decimal.NewNullDecimal(decimal.New(int64(i), -4)), Card: Card(text), Shout: Shout(text), Boxed: text,
				Mood: new(pick[Mood](d, "sad", "glad")), Naive: &Naive{Time: d.moment()},
			}})
		}
		k = k.withSQL()
		narrowed := 0
		for _, columns := range []string{
			"items id title code status grade score big ratio weight price done created_at due_at day seen span",
			"odds user uid ref amount level count card shout boxed mood small naive",
			"slots aisle level", "gadgets id", "swipes door", "items_tags item_id tag_id", "items_owner owner_login",
		} {
			names := strings.Fields(columns)
			narrowed += k.narrowsAlike(d, names[0], names[1:]...)
		}
		if narrowed < 150 {
			k.Errorf("only %d loads were narrowed", narrowed)
		}
	})
}

func TestPaddingIsNoPartOfText(t *testing.T) {
	each(t, func(k *kit) {
		if k.db.Name() == "sqlite" {
			k.Skip("it does not pad")
		}
		k.exec(byDatabase(k.db, "ALTER TABLE items ALTER code TYPE char(3), ALTER status TYPE char(8)",
			"ALTER TABLE items MODIFY code char(3), MODIFY status char(8)", ""))
		k.create([]Item{{Guard: ours, Code: new("ab"), Status: "open"}, {Guard: ours, Code: new("abc"), Status: "closed"}})
		k = k.withSQL()
		k.answers(Trusted,
			"SELECT code, status FROM items WHERE code = 'ab' AND status = 'open'", `{"code":"ab","status":"open"}`,
			"SELECT code FROM items WHERE code <> 'ab'", `{"code":"abc"}`,
			"SELECT status FROM items WHERE status <> 'open'", `{"status":"closed"}`,
			"SELECT sum(status <> 'open') AS n FROM items", `{"n":1}`)
		k.fails(Trusted, "query_sql", asSQL("SELECT id FROM items WHERE code = 'ab '"), "items.code has no spaces at its end")
		const grouped = `{"sql":"SELECT count FROM t WHERE code = 'ab'","totals":{"t":{"table":"items","group_by":["code"]}}}`
		if got := k.rowsOf(Trusted, grouped); got != `{"count":1}` {
			k.Errorf("the group of ab is %s", got)
		}
	})
}

func TestNarrowingByDerivedFieldsChangesNoAnswer(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		k := fleetTables(t, db)
		columns := strings.Fields(`alias expires credit retired tags "left" label share cost spent due online version cores`)
		if narrowed := k.narrowsAlike(newDice(26), "nodes", columns...); narrowed < 50 {
			t.Errorf("only %d loads were narrowed", narrowed)
		}
	})
}
