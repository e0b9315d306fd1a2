package runtime_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// A Thing has one exposed value, whose tag says that it cannot be NULL.
type Thing[V any] struct {
	V  V `gorm:"not null"`
	ID int64
}

func (Thing[V]) TableName() string { return "things" }

var (
	stringField = resource.Field{Kind: resource.String, Searchable: true}
	timeField   = resource.Field{Kind: resource.Time}
)

func things[V any](v resource.Field, read func(V) scalar.Value) runtime.Resource[Thing[V]] {
	v.Name, v.Path, v.Filterable, v.Sortable = "v", "V", true, true
	abilities := []resource.Ability{resource.Get, resource.List, resource.Aggregate}
	if v.Searchable {
		abilities = append(abilities, resource.Search)
	}
	return runtime.Resource[Thing[V]]{
		Spec: resource.Spec{Name: "thing", Plural: "things", MaxResults: 25, Key: []string{"id"}, Abilities: abilities},
		Fields: []runtime.Field[Thing[V]]{
			runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int, Sortable: true}, func(t *Thing[V]) scalar.Value { return scalar.Int(t.ID) }),
			runtime.Expose(v, func(t *Thing[V]) scalar.Value { return read(t.V) }),
		},
	}
}

// thingsOf makes the table anew, with a row for each value.
func thingsOf[V any](t *testing.T, db *gorm.DB, r runtime.Resource[Thing[V]], column string, values ...string) *thingKit {
	t.Helper()
	k := &thingKit{&kit{T: t, db: db, log: &logBuffer{}}}
	k.exec("DROP TABLE IF EXISTS things")
	k.exec("CREATE TABLE things (id integer PRIMARY KEY, v " + column + ")")
	rows := make([]string, len(values))
	for i, v := range values {
		rows[i] = fmt.Sprintf("(%d, %s)", i+1, v)
	}
	leniently(t, db, "INSERT INTO things VALUES "+strings.Join(rows, ","))
	return serving(t, db, r)
}

// serving builds the tools of a table that is there.
func serving[V any](t *testing.T, db *gorm.DB, r runtime.Resource[Thing[V]]) *thingKit {
	t.Helper()
	k := &thingKit{&kit{T: t, db: db, log: &logBuffer{}}}
	var err error
	k.tools, err = runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{runtime.Bind(r, anyone[Thing[V]])},
		runtime.WithCreateIndexes(), runtime.WithLogger(slog.New(slog.NewTextHandler(k.log, nil))))
	must(t, err)
	for i := range k.tools {
		k.tools[i].Name += fmt.Sprintf(" %T", *new(V)) // since a kit knows output schemas by name
	}
	return k
}

type thingKit struct{ *kit }

func (k *thingKit) name(tool string) string {
	return k.tools[slices.IndexFunc(k.tools, func(t runtime.Tool) bool { return strings.HasPrefix(t.Name, tool) })].Name
}

func (k *thingKit) gives(tool, args, ids string) {
	k.Helper()
	k.ids(unchecked, k.name(tool), args, ids)
}

func (k *thingKit) warns(says string, fatal bool) {
	k.Helper()
	if f := finding(k.diagnose(), says); f == nil || f.Fatal != fatal {
		k.Errorf("doctor says %+v; want %q", k.diagnose(), says)
	}
}

func everywhere(t *testing.T, test func(t *testing.T, db *gorm.DB)) {
	t.Parallel()
	testdb.Each(t, test)
}

func onMySQL(t *testing.T, test func(t *testing.T, engine testdb.Engine)) {
	t.Parallel()
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) { test(t, engine) })
	}
}

func TestTheDatabaseSaysWhatMayBeNull(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		k := thingsOf(t, db, things(resource.Field{Kind: resource.Int}, scalar.Int[int]), "integer", "3", "NULL", "1", "NULL")
		k.gives("list", `{"filter":{"v":0}}`, "2 4")
	})
}

// sorts pages through a sort, in pages of one and in one page.
func (k *thingKit) sorts(keys, ids string) {
	k.Helper()
	k.gives("list", `{"sort":[`+keys+`],"limit":1}`, ids)
	k.gives("list", `{"sort":[`+keys+`]}`, ids)
}

func TestANullSortsWhereItPrints(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		ints := resource.Field{Kind: resource.Int}
		k := thingsOf(t, db, things(ints, scalar.Int[int]), "integer", "3", "NULL", "-1", "0", "NULL", "-2", "1")
		k.sorts(`"v"`, "6 3 2 5 4 7 1")
		k.sorts(`"-v"`, "1 7 4 5 2 3 6")
		k.sorts(`"v","-id"`, "6 3 5 4 2 7 1")
		k.sorts(`"-v","id"`, "1 7 2 4 5 3 6")
		k.gives("list", `{"sort":["v"],"filter":{"v":{"gte":-1,"lt":3}},"limit":2}`, "3 2 5 4 7")

		ints.Null, ints.Nullable = []string{"-1"}, true
		k = thingsOf(t, db, things(ints, scalar.Int[int16]), "integer", "3", "NULL", "-1", "-2")
		k.sorts(`"v"`, "4 2 1 3")
		k.sorts(`"-v","id"`, "1 2 4 3")

		between := func(k *thingKit) { // a value, a NULL, a stored zero and a NULL
			k.sorts(`"v"`, "2 4 3 1")
			k.sorts(`"-v"`, "1 3 4 2")
			k.sorts(`"v","-id"`, "4 3 2 1")
		}
		between(thingsOf(t, db, things(stringField, scalar.String[string]), "text", "'a'", "NULL", "''", "NULL"))
		flags := things(resource.Field{Kind: resource.Bool}, scalar.Bool[bool])
		between(thingsOf(t, db, flags, "boolean", "true", "NULL", "false", "NULL"))
		zero := byDatabase(db, "'0001-01-01 00:00:00Z'", "'0000-00-00'", "'0001-01-01 00:00:00Z'")
		for _, column := range []string{byDatabase(db, "timestamptz", "datetime", "datetime"), "timestamp NULL", "date"} {
			between(thingsOf(t, db, things(timeField, scalar.Time[time.Time]), column, "'2026-01-01'", "NULL", zero, "NULL"))
		}
	})
}

func TestAColumnThatCannotBeComparedIsRefused(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	refused := func(k *thingKit, cure string) {
		for tool, args := range map[string]string{"list": `{"sort":["v"]}`, "aggregate": `{"group_by":["v"]}`} {
			k.fails(unchecked, k.name(tool), args, "since its column v holds")
		}
		k.gives("list", `{}`, "1")
		k.warns(cure, true)
	}
	refused(thingsOf(t, db, things(resource.Field{Kind: resource.Bool}, scalar.Bool[bool]), "boolean", "'t'"), "rewrite them as 0 and 1")
	for setting, stored := range map[string]string{"_time_integer_format=unix_nano": "1770105600000000000", "_timezone=Asia/Tokyo": "'2026-02-03 08:00:00'"} {
		db := testdb.SQLite.Connect(t, withSetting(testdb.SQLite.DSN(t), setting), &gorm.Config{})
		k := thingsOf(t, db, things(timeField, scalar.Time[time.Time]), "datetime", stored)
		k.fails(unchecked, k.name("list"), `{"filter":{"v":"2026-02-03"}}`, "_time_format=sqlite")
		k.fails(unchecked, k.name("list"), `{"sort":["v"]}`, "its column v holds times")
		k.warns("_time_format=sqlite", true)
	}
}

func TestOneBadlyStoredValueAmongManyIsRefused(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	refused := func(k *thingKit, filter, bad string) {
		k.gives("list", `{"filter":{"id":1,"v":`+filter+`}}`, "1")
		k.exec("UPDATE things SET v = " + bad + " WHERE id = 700")
		k.fails(unchecked, k.name("list"), `{"filter":{"v":`+filter+`}}`, "since its column v holds")
		k.fails(unchecked, k.name("list"), `{"filter":{"or":[{"id":1},{"v":`+filter+`}]}}`, "since its column v holds")
		k.fails(checked, k.name("list"), `{"sort":["v"]}`, "since its column v holds")
		k.fails(unchecked, k.name("aggregate"), `{"group_by":["v"]}`, "since its column v holds")
		k.gives("list", `{"filter":{"id":1,"v":`+filter+`}}`, "1") // which that record cannot be part of
	}
	flags, times := things(resource.Field{Kind: resource.Bool}, scalar.Bool[bool]), things(timeField, scalar.Time[time.Time])
	refused(thingsOf(t, db, flags, "boolean", slices.Repeat([]string{"1"}, 1400)...), "true", "'t'")
	refused(thingsOf(t, db, times, "datetime", slices.Repeat([]string{"'2026-02-03 08:00:00Z'"}, 1400)...),
		`"2026-02-03"`, "1770105600000000000")
}

func TestABadlyStoredTimeRefusesTheOrderOfAnInclude(t *testing.T) {
	t.Parallel()
	r := things(timeField, scalar.Time[time.Time])
	r.Spec.Order, r.Spec.Includes = []string{"v"}, []resource.Include{{Name: "twins", Target: "thing", Many: true, On: "ID:ID"}}
	k := thingsOf(t, testdb.SQLite.Open(t), r, "datetime", "1770105600000000000")
	k.fails(unchecked, k.name("get"), `{"id":1,"include":["twins"]}`, "its column v holds times")
}

func TestAUUIDIsFoundInAnySpelling(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		r, upper := things(resource.Field{Kind: resource.UUID}, scalar.UUID[uuid.UUID]), strings.ToUpper(someUUID)
		k := thingsOf(t, db, r, "varchar(45)", "'"+someUUID+"'", "'{"+someUUID+"}'", "'{"+upper+"}'", "'urn:uuid:"+someUUID+"'",
			"'urn:uuid:"+upper+"'", "'"+strings.ReplaceAll(upper, "-", "")+"'", "'"+uuid.Max.String()+"'")
		k.gives("list", `{"filter":{"v":"`+someUUID+`"}}`, "1 2 3 4 5 6")
		k.gives("list", `{"filter":{"v":{"ne":"`+someUUID+`"}}}`, "7")
		if got := k.list(unchecked, k.name("aggregate"), `{"group_by":["v"],"sort":["v"]}`).column("count"); got != "6 1" {
			t.Errorf("the groups count %s", got)
		}
		if f := finding(k.diagnose(), "mixed case"); f != nil {
			t.Errorf("doctor says %+v", f)
		}
		thingsOf(t, db, r, "varchar(45)"+byDatabase(db, "", " COLLATE utf8mb4_bin", ""),
			"'Aa0e4567-e89b-12d3-a456-426614174000'").warns("things.v holds uuids in mixed case", false)
	})
}

func TestADateWithAZeroPartIsFoundAsItPrints(t *testing.T) {
	onMySQL(t, func(t *testing.T, engine testdb.Engine) {
		db := engine.Open(t)
		for _, column := range []string{"date", "datetime"} {
			k := thingsOf(t, db, things(timeField, scalar.Time[time.Time]), column+", KEY (v)", "'1987-00-00 10:00:00'",
				"'1986-12-00 10:00:00'", "'1987-00-15 10:00:00'", "'1987-01-00 10:00:00'", "'1987-03-00 10:00:00'", "'1986-12-15'")
			for filter, ids := range map[string]string{
				`"1986-11-30"`: "1 2", `"1986-12-15"`: "3 6", `"1986-12-31"`: "4", `"1987-02-28"`: "5", `"1987-01-01"`: "",
				`{"gte":"1986-12-01"}`: "3 4 5 6", `{"lt":"1986-12-16"}`: "1 2 3 6", `{"lt":"1986-11-30"}`: "",
				`{"gt":"1986-11-30T11:00:00Z","lt":"1986-12-31T11:00:00Z"}`: "3 4 6", `{"gt":"1987-02-28T11:00:00Z"}`: "",
			} {
				k.gives("list", `{"filter":{"v":`+filter+`}}`, ids)
			}
		}
	})
}

func TestAPaddedEnumPrintsItsLabel(t *testing.T) {
	t.Parallel()
	tier := resource.Field{Kind: resource.String, Values: []resource.Choice{{Label: "gold", Stored: "g"}}}
	k := thingsOf(t, testdb.Postgres.Open(t), things(tier, scalar.String[Mood]), "char(8)", "'g'")
	for tool, args := range map[string]string{"list": `{"filter":{"v":"gold"}}`, "aggregate": `{"group_by":["v"]}`} {
		if got := k.list(unchecked, k.name(tool), args).column("v"); got != `"gold"` {
			t.Errorf("%s gives %s", tool, got)
		}
	}
}

func TestADayStartsAtItsFirstMidnight(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		k := thingsOf(t, db, things(timeField, scalar.Time[time.Time]), byDatabase(db, "timestamp", "datetime", "datetime"),
			"'2021-10-28 20:59:59'", "'2021-10-28 21:00:00'", "'2021-10-28 22:30:00'", "'2021-10-29 21:59:59'", "'2021-10-29 22:00:00'")
		k.gives("list", `{"filter":{"v":"2021-10-29"},"time_zone":"Asia/Amman"}`, "2 3 4")
		if got := k.list(unchecked, k.name("aggregate"), `{"group_by":["v"],"interval":"day","time_zone":"Asia/Amman","sort":["v"]}`).column("count"); got != "1 3 1" {
			t.Errorf("the days count %s", got)
		}
	})
}

// Where the server's zone is New York, these times read 01:30, 01:10 and 01:30 again.
func TestPagesPassThroughARepeatedHour(t *testing.T) {
	onMySQL(t, func(t *testing.T, engine testdb.Engine) {
		dsn := engine.DSN(t)
		k := thingsOf(t, engine.Connect(t, dsn, &gorm.Config{}), things(timeField, scalar.Time[time.Time]), "timestamp NULL, KEY (v)", "'2026-11-01'")
		must(t, engine.Connect(t, withSetting(dsn, "time_zone=%27%2B00%3A00%27"), &gorm.Config{}).Exec(
			"INSERT INTO things VALUES (2, '2026-11-01 05:30:00'), (3, '2026-11-01 06:10:00'), (4, '2026-11-01 06:30:00')").Error)
		k.gives("list", `{"sort":["v"],"limit":1,"filter":{"id":[2,3,4]}}`, "2 3 4")
		k.gives("list", `{"sort":["-v"],"limit":1,"filter":{"id":[2,3,4]}}`, "4 3 2")
	})
}

func TestSearchFoldsCaseInAnyCollation(t *testing.T) {
	t.Parallel()
	db := testdb.Postgres.Open(t)
	must(t, db.Exec(matrixSetUp[testdb.Postgres][2]).Error)
	for _, collation := range []string{"caseless", `"C"`} {
		k := thingsOf(t, db, things(stringField, scalar.String[string]), "text COLLATE "+collation, "'ÉCLAIR'", "'North'", "'north'")
		k.gives("search", `{"query":"éclair"}`, "1")
		k.gives("search", `{"query":"NORT"}`, "2 3")
		k.gives("list", `{"filter":{"v":"north"}}`, "3")
	}
}

func fullText(r runtime.Resource[Thing[string]]) runtime.Resource[Thing[string]] {
	r.Spec.Search = resource.SearchFullText
	return r
}

func TestACharacterThatMySQLLacksIsNoError(t *testing.T) {
	onMySQL(t, func(t *testing.T, engine testdb.Engine) {
		dsn, plain := engine.DSN(t), things(stringField, scalar.String[string])
		for _, setting := range []string{"", "charset=utf8"} {
			db := engine.Connect(t, withSetting(dsn, setting), &gorm.Config{})
			for column, emoji := range map[string]string{"varchar(20) CHARACTER SET latin1": "", "varchar(20)": "2"} {
				for _, r := range []runtime.Resource[Thing[string]]{plain, fullText(plain)} {
					k := thingsOf(t, db, r, column, "'café noir'", map[string]string{"": "'?'", "2": "_utf8mb4 x'f09f9880'"}[emoji])
					k.gives("search", `{"query":"😀"}`, emoji)
					k.gives("search", `{"query":"café OR принтер OR 𐐀𐐁𐐂"}`, "1")
					k.gives("list", `{"filter":{"v":"😀"}}`, emoji)
				}
			}
		}
		thingsOf(t, engine.Connect(t, withSetting(dsn, "charset=utf8"), &gorm.Config{}), plain, "text", "''").warns("charset=utf8mb4", false)
	})
}

func TestFullTextFindsAWordWithinUnspacedText(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		r, filler := fullText(things(stringField, scalar.String[string])), slices.Repeat([]string{"'filler'"}, 600)
		values := []string{"'新款Kindle保护壳'", "'a kindle case'", "'rekindled'", "'ราคาKindle，INV-2041'", "'保护壳'"}
		k := thingsOf(t, db, r, "text", slices.Concat(filler, values, filler)...)
		k.gives("search", `{"query":"kindle 保护壳"}`, "601")
		if db.Name() == "mysql" { // where only the index is asked
			k.gives("search", `{"query":"Kindle"}`, "602")
			k.warns("use search=like", false)
			return
		}
		k.gives("search", `{"query":"Kindle"}`, "601 602 604")
		k.gives("search", `{"query":"kindle INV-2041 OR case"}`, "602 604")
		k.exec("UPDATE things SET v = 'プリンターEpson' WHERE id = 900")
		k.gives("search", `{"query":"epson"}`, "900")
	})
}

func TestFullTextOnSQLiteSurvivesAVacuumAndRefusesARebuiltTable(t *testing.T) {
	t.Parallel()
	db, r := testdb.SQLite.Open(t), fullText(things(stringField, scalar.String[string]))
	must(t, db.Exec("CREATE TABLE things (id bigint, v text)").Error) // whose rows have no number of their own
	must(t, db.Exec("INSERT INTO things VALUES (1, 'apple'), (2, 'pear'), (3, 'plum')").Error)
	k := serving(t, db, r)
	k.exec("DELETE FROM things WHERE id = 1")
	k.exec("VACUUM")
	k.gives("search", `{"query":"pear"}`, "2")
	_, err := db.Migrator().ColumnTypes(&Thing[string]{}) // which parses the SQL of each index
	must(t, err)

	k.exec("CREATE TABLE rebuilt AS SELECT * FROM things")
	k.exec("DROP TABLE things")
	k.exec("ALTER TABLE rebuilt RENAME TO things")
	k.failsInside(unchecked, k.name("search"), `{"query":"pear"}`, "no such index: things_fts")
}

// dropFTS drops SQLite's index, which outlives its table.
func dropFTS(k *thingKit) {
	var name string
	if k.db.Name() == "sqlite" {
		must(k, k.db.Raw("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%'").Scan(&name).Error)
		k.exec("DROP TABLE " + name)
	}
}

func TestFullTextSearchesAnEnum(t *testing.T) {
	each(t, func(k *kit) {
		expose := func(name, path string, read func(*Odd) scalar.Value) runtime.Field[Odd] {
			return runtime.Expose(resource.Field{Name: name, Path: path, Kind: resource.String, Nullable: true, Searchable: true}, read)
		}
		r := runtime.Resource[Odd]{
			Spec: resource.Spec{Name: "mood", Plural: "moods", MaxResults: 9, Abilities: []resource.Ability{resource.Search}, Search: resource.SearchFullText},
			Fields: []runtime.Field[Odd]{
				expose("id", "User", func(o *Odd) scalar.Value { return scalar.String(o.User) }),
				expose("mood", "Mood", func(o *Odd) scalar.Value { return scalar.Pointer(o.Mood, scalar.String) }),
			},
		}
		k.odds(Odd{User: "anna", Mood: new(Mood("glad"))}, Odd{User: "bert", Mood: new(Mood("sad"))}, Odd{User: "glad"})
		var err error
		k.tools, err = runtime.Build(k.db, struct{}{}, []runtime.Binding[struct{}]{runtime.Bind(r, anyone[Odd])}, runtime.WithCreateIndexes())
		must(k, err)
		k.searches("search_moods", map[string]string{"glad": `"anna" "glad"`, "bert sad": `"bert"`, "anna sad": ""})
	})
}

func TestAMigrationWhileServing(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		k := thingsOf(t, db, things(stringField, scalar.String[string]), "varchar(9)", "'20'", "'9'")
		pool, err := db.DB()
		must(t, err)
		pool.SetMaxIdleConns(4)
		burst := func(args, ids string) { // so that several connections have the plan
			var calls sync.WaitGroup
			for range 4 {
				calls.Go(func() {
					if raw, err := k.tools[1].Call(context.Background(), unchecked, []byte(args)); err != nil || !strings.Contains(string(raw), ids) {
						t.Errorf("%s gave %s, %v\n%s", args, raw, err, k.log)
					}
				})
			}
			calls.Wait()
		}
		const filter = `{"filter":{"v":["9","none"]}}`
		burst(filter, `[{"id":2,"v":"9"}]`)
		if db.Name() == "postgres" {
			for _, change := range []string{"varchar(99)", "integer USING CAST(v AS integer)"} {
				k.exec("ALTER TABLE things ALTER v TYPE " + change)
				burst(filter, `[{"id":2,"v":"9"}]`)
			}
			k.gives("list", `{"sort":["v"],"limit":1}`, "2 1")
		}
		k.exec("ALTER TABLE things DROP COLUMN v")
		k.gives("list", `{"fields":["id"]}`, "1 2")
		k.failsInside(checked, k.name("list"), `{"fields":["id"]}`, "things lacks the columns v; migrate it")
		k.exec("ALTER TABLE things ADD COLUMN v integer")
		k.ids(checked, k.name("list"), `{}`, "1 2")
	})
}

func TestAMigrationThatFailsNoQueryIsNoticed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		k := thingsOf(t, testdb.SQLite.Open(t), things(resource.Field{Kind: resource.Int}, scalar.Int[int]), "integer NOT NULL", "1")
		k.gives("list", `{"sort":["-v"]}`, "1")
		k.exec("DROP TABLE things")
		k.exec("CREATE TABLE things (id integer PRIMARY KEY, v text)")
		k.exec("INSERT INTO things VALUES (1, '9'), (2, NULL), (3, '20')")
		time.Sleep(time.Minute)
		k.gives("list", `{"sort":["-v"],"limit":1}`, "3 1 2")
	})
}

func TestTheLogNamesARecordThatCannotBeRead(t *testing.T) {
	t.Parallel()
	db := testdb.Postgres.Open(t)
	for _, make := range []func() *thingKit{
		func() *thingKit {
			return thingsOf(t, db, things(timeField, scalar.Time[time.Time]), "timestamptz", "now()", "'infinity'", "now()")
		},
		func() *thingKit {
			return thingsOf(t, db, things(resource.Field{Kind: resource.Decimal}, scalar.Decimal[decimal.Decimal]), "numeric", "1", "'NaN'", "2")
		},
	} {
		k := make()
		k.failsInside(unchecked, k.name("list"), `{"fields":["v"]}`, "the record id=2 of things")
		k.failsInside(checked, k.name("get"), `{"id":2}`, "the record id=2 of things")
		k.gives("list", `{"filter":{"id":[1,3]}}`, "1 3")
	}
}

func TestPagesWithoutAKeyHoldEveryRowOnce(t *testing.T) {
	each(t, func(k *kit) {
		var swipes []Swipe
		for i := range 40 { // which tie on all that is exposed but for a tenth, and differ in what the check reads
			swipes = append(swipes, Swipe{Guard: Guard{OrgID: 1, Refused: i%3 == 0}, Door: []string{"a", "A"}[i%2], N: new(i / 36)})
		}
		k.create(swipes)
		whole := k.all(Checked, "list_swipes", `{"limit":3,"sort":["n"]}`)
		if doors := whole.column("door"); strings.Count(doors, "a") != 13 || strings.Count(doors, "A") != 13 {
			k.Errorf("the pages have %s", doors)
		}
	})
}
