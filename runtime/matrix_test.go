package runtime_test

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/libtnb/sqlite"
	"github.com/shopspring/decimal"
	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// The matrix is column types by Go types by databases by driver settings. Every cell
// that GORM can load must give right answers; docs/column-types.md is its summary.
func TestEveryColumnTypeUnderEveryGoType(t *testing.T) {
	t.Parallel()
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			dsn := withExtensions(t, engine, engine.DSN(t))
			var pools []matrixPool
			for _, setting := range driverSettings[engine] {
				pools = append(pools, connect(t, engine, dsn, setting))
			}
			admin := pools[0].open(t, "")
			for _, statement := range matrixSetUp[engine] {
				must(t, admin.Exec(statement).Error)
			}
			for n, column := range columnTypesOf(engine) {
				t.Run(column.sql, func(t *testing.T) { column.try(t, fmt.Sprint("cells", n), pools, rand.New(rand.NewPCG(14, uint64(n)))) })
			}
		})
	}
}

// withExtensions puts citext on the search path, and makes PostgreSQL use any index
// that it can. With enable_seqscan=off a scan would seem so costly that it was compiled.
// A database has an extension only once, so tests share it.
func withExtensions(t *testing.T, engine testdb.Engine, dsn string) string {
	if engine != testdb.Postgres {
		return dsn
	}
	must(t, engine.Connect(t, dsn, &gorm.Config{}).Exec(
		"DO $$ BEGIN CREATE EXTENSION IF NOT EXISTS citext SCHEMA public; EXCEPTION WHEN unique_violation OR duplicate_object THEN END $$").Error)
	return withSetting(regexp.MustCompile(`search_path=\w+`).ReplaceAllString(dsn, "$0,public"),
		"seq_page_cost=20&random_page_cost=0.01")
}

// withSetting adds the parameters of a setting to a DSN, which is a URL or has keywords.
func withSetting(dsn, setting string) string {
	for parameter := range strings.SplitSeq(setting, "&") {
		if strings.Contains(parameter, "=") {
			dsn += map[bool]string{true: "&", false: " "}[strings.Contains(dsn, "?")] + parameter
		}
	}
	return dsn
}

// A matrixPool is a pool with some driver settings.
type matrixPool struct {
	engine  testdb.Engine
	setting string
	pool    *sql.DB
}

func connect(t *testing.T, engine testdb.Engine, dsn, setting string) matrixPool {
	pool, err := engine.Connect(t, withSetting(dsn, setting), &gorm.Config{}).DB()
	must(t, err)
	return matrixPool{engine, setting, pool}
}

// oneTable maps every model to one table.
type oneTable struct {
	schema.NamingStrategy
	name string
}

func (n oneTable) TableName(string) string { return n.name }

func (c matrixPool) open(t *testing.T, table string) *gorm.DB {
	dialector := mysql.New(mysql.Config{Conn: c.pool, SkipInitializeWithVersion: true})
	switch c.engine {
	case testdb.Postgres:
		dialector = postgres.New(postgres.Config{Conn: c.pool})
	case testdb.SQLite:
		dialector = sqlite.New(sqlite.Config{Conn: c.pool})
	}
	db, err := gorm.Open(dialector, &gorm.Config{
		Logger: logger.Discard, DisableAutomaticPing: true, NamingStrategy: oneTable{name: table}, PrepareStmt: strings.Contains(c.setting, "PrepareStmt"),
	})
	must(t, err)
	return db
}

// try fills a table with each value, one of them twice, and two NULLs, in a seeded order.
func (c columnType) try(t *testing.T, table string, pools []matrixPool, dice *rand.Rand) {
	values := strings.Split(c.values, "|")
	ranks := append(dice.Perm(len(values)), dice.IntN(len(values)), -1, -1)
	dice.Shuffle(len(ranks), func(i, j int) { ranks[i], ranks[j] = ranks[j], ranks[i] })
	var rows []string
	for i, rank := range ranks {
		rows = append(rows, fmt.Sprintf("(%d, %d, %s)", i+1, rank, append([]string{"NULL"}, values...)[rank+1]))
	}
	db := pools[0].open(t, table)
	must(t, db.Exec("CREATE TABLE "+table+" (id integer PRIMARY KEY, place integer, v "+c.sql+")").Error)
	leniently(t, db, "INSERT INTO "+table+" VALUES "+strings.Join(rows, ","))
	if !c.has(scans) {
		must(t, db.Exec("CREATE INDEX "+table+"_v ON "+table+" (v"+map[bool]string{true: "(20)"}[c.has(prefixed)]+")").Error)
	}
	if readsAlike(t, table, pools[0]); c.has(sensitive) {
		readsAlike(t, table, pools[1:]...)
	}
	var loaded []string
	for _, goType := range goTypes {
		other := 1 + dice.IntN(len(pools)-1)
		for i, pool := range pools {
			// A type that settings bear on meets them all, and any other meets two.
			if i > 0 && (!slices.Contains(loaded, goType.name) || !c.has(sensitive) && i != other) {
				continue
			}
			cell := matrixCell{columnType: c, goType: goType, table: table, connection: pool}
			t.Run(goType.name+" "+pool.setting, func(t *testing.T) {
				if cell.run(t) && i == 0 {
					loaded = append(loaded, goType.name)
				}
			})
		}
	}
	for name := range strings.FieldsSeq(c.loads) {
		if !slices.Contains(loaded, name) && !t.Failed() {
			t.Errorf("GORM loads it into %v, and not into %s", loaded, name)
		}
	}
}

// A Cell has a unique index as far as GORM knows, so that V can be a key.
type Cell[V any] struct {
	ID int64
	V  *V `gorm:"uniqueIndex;not null"`
}

// Bit is a boolean that is stored as one byte.
type Bit bool

func (b Bit) Value() (driver.Value, error) { return []byte{map[Bit]byte{true: 1}[b]}, nil }

func (b *Bit) Scan(src any) error {
	raw, ok := src.([]byte)
	if !ok || len(raw) != 1 || raw[0] > 1 {
		return fmt.Errorf("%v is no bit", src)
	}
	*b = raw[0] == 1
	return nil
}

type goType struct {
	name  string
	field resource.Field
	// build returns no tools if GORM cannot load the column.
	build func(*gorm.DB, ...runtime.Option) ([]runtime.Tool, error)
}

var goTypes = []goType{
	typed("string", resource.Field{Kind: resource.String, As: resource.AsJSON}, scalar.String[string]),
	typed("int64", resource.Field{Kind: resource.Int}, scalar.Int[int64]),
	typed("uint64", resource.Field{Kind: resource.Int}, scalar.Uint[uint64]),
	typed("float64", resource.Field{Kind: resource.Float}, scalar.Float64[float64]),
	typed("float32", resource.Field{Kind: resource.Float}, scalar.Float32[float32]),
	typed("decimal", resource.Field{Kind: resource.Decimal}, scalar.Decimal[decimal.Decimal]),
	typed("bool", resource.Field{Kind: resource.Bool}, scalar.Bool[bool]),
	typed("time", resource.Field{Kind: resource.Time}, scalar.Time[time.Time]),
	typed("uuid", resource.Field{Kind: resource.UUID}, scalar.UUID[uuid.UUID]),
	typed("bit", resource.Field{Kind: resource.Bool, Encoded: true}, scalar.Bool[Bit]),
}

// The callers of hand-written resources: SQL totals for the first, and Go for the second.
var (
	unchecked = policy.Caller{Subject: "unchecked"}
	checked   = policy.Caller{Subject: "checked"}
)

func anyone[T any](_ struct{}, _ context.Context, caller policy.Caller) (policy.Grant[T], error) {
	if caller.Subject == checked.Subject {
		return policy.AllowIf(func(*T) bool { return true }), nil
	}
	return policy.AllowAll[T](), nil
}

func typed[V any](name string, v resource.Field, read func(V) scalar.Value) goType {
	v.Name, v.Path, v.Nullable, v.Filterable, v.Sortable = "v", "V", true, true, !v.Encoded
	fields := []runtime.Field[Cell[V]]{
		runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int}, func(c *Cell[V]) scalar.Value { return scalar.Int(c.ID) }),
		runtime.Expose(v, func(c *Cell[V]) scalar.Value { return scalar.Pointer(c.V, read) }),
	}
	byID := resource.Spec{
		Name: "cell", Plural: "cells", MaxResults: 25, Key: []string{"id"}, Denied: resource.DeniedAlways,
		Abilities: []resource.Ability{resource.List, resource.Aggregate}, Includes: []resource.Include{{Name: "twins", Target: "cell", Many: true, On: "V:V"}},
	}
	byV := resource.Spec{Name: "keyed", Plural: "keyeds", MaxResults: 25, Key: []string{"v"}, Abilities: []resource.Ability{resource.Get}}
	return goType{name, v, func(db *gorm.DB, options ...runtime.Option) ([]runtime.Tool, error) {
		if db.Find(new([]Cell[V])).Error != nil {
			return nil, nil //nolint:nilerr // a cell that GORM cannot load has no tools to test
		}
		return runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{
			runtime.Bind(runtime.Resource[Cell[V]]{Spec: byID, Fields: fields}, anyone[Cell[V]]),
			runtime.Bind(runtime.Resource[Cell[V]]{Spec: byV, Fields: fields}, anyone[Cell[V]]),
		}, options...)
	}}
}

// A matrixCell is one point of the matrix.
type matrixCell struct {
	columnType
	goType     goType
	table      string
	connection matrixPool

	t     *testing.T
	db    *gorm.DB
	tools []runtime.Tool
	log   *logBuffer
	// printed has each row's V as JSON, by id from 1.
	printed []string
}

// run reports whether GORM can load the cell.
func (c *matrixCell) run(t *testing.T) bool {
	c.t, c.db, c.log = t, c.connection.open(t, c.table), &logBuffer{}
	var err error
	c.tools, err = c.goType.build(c.db, runtime.WithLogger(slog.New(slog.NewTextHandler(c.log, nil))))
	if must(t, err); c.tools == nil || c.lossy(c.goType.name, c.connection.setting) {
		return false
	}
	for _, row := range c.call(unchecked, "list_cells", `{}`).Rows {
		c.printed = append(c.printed, string(row["v"]))
	}
	c.findsWhatItPrints()
	if !c.has(strays) || c.goType.name != "string" {
		c.totalsAgree()
	}
	if !c.goType.field.Encoded {
		c.pagesInOrder()
	}
	if !c.has(strays) && !c.has(unjoined) {
		c.includesTheJoin()
	}
	if !c.has(scans) && c.connection.setting == "" && (!c.has(numerals) || !c.counts() || c.db.Name() == "sqlite") {
		c.usesTheIndex()
	}
	return true
}

func (c *matrixCell) counts() bool {
	return slices.Contains([]resource.Kind{resource.Int, resource.Float, resource.Decimal}, c.goType.field.Kind)
}

type cellResult struct {
	listing
	Row map[string]json.RawMessage
}

func (c *matrixCell) callIn(ctx context.Context, caller policy.Caller, name, args string) (result cellResult) {
	c.t.Helper()
	tool := c.tools[slices.IndexFunc(c.tools, func(tool runtime.Tool) bool { return tool.Name == name })]
	raw, err := tool.Call(ctx, caller, json.RawMessage(args))
	if err != nil {
		c.t.Fatalf("%s %s: %v\n%s", name, args, err, c.log)
	}
	must(c.t, json.Unmarshal(raw, &result))
	return result
}

func (c *matrixCell) call(caller policy.Caller, name, args string) cellResult {
	c.t.Helper()
	return c.callIn(c.t.Context(), caller, name, args)
}

// finds wants the rows whose printed value passes a test.
func (c *matrixCell) finds(op, operand string, passes func(printed string) bool) {
	c.t.Helper()
	var want []string
	for i, printed := range c.printed {
		if passes(printed) {
			want = append(want, fmt.Sprint(i+1))
		}
	}
	if got := c.call(unchecked, "list_cells", `{"filter":{"v":{"`+op+`":`+operand+`}}}`).column("id"); got != strings.Join(want, " ") {
		c.t.Errorf("%s %s gave [%s]; want %v of %v", op, operand, got, want, c.printed)
	}
}

func (c *matrixCell) values() []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.printed))), func(v string) bool { return v == "null" })
}

func (c *matrixCell) findsWhatItPrints() {
	for i, v := range c.values() {
		c.finds("eq", v, func(p string) bool { return p == v })
		if got := string(c.call(unchecked, "get_keyed", `{"v":`+v+`}`).Row["v"]); got != v {
			c.t.Errorf("get of %s gave %s", v, got)
		}
		if i == 0 {
			c.finds("ne", v, func(p string) bool { return p != v })
		}
		if c.counts() || c.goType.field.Kind == resource.Time {
			c.finds("gt", v, func(p string) bool { return p != "null" && comparePrinted(p, v) > 0 })
			c.finds("lt", v, func(p string) bool { return p != "null" && comparePrinted(p, v) < 0 })
		}
	}
	if c.goType.name == "string" {
		c.finds("in", `["1x", "😀 no such", "2026-02-30", "{"]`, func(string) bool { return false })
	}
}

func comparePrinted(a, b string) int {
	var from, to time.Time
	if json.Unmarshal([]byte(a), &from) == nil && json.Unmarshal([]byte(b), &to) == nil {
		return from.Compare(to)
	}
	return decimal.RequireFromString(strings.Trim(a, `"`)).Cmp(decimal.RequireFromString(strings.Trim(b, `"`)))
}

func (c *matrixCell) plainSQL(query string) string {
	var results []string
	must(c.t, c.db.Raw(strings.ReplaceAll(query, "$cells", c.table)).Scan(&results).Error)
	return strings.Join(results, " ")
}

func (c *matrixCell) pagesInOrder() {
	by := "v"
	if c.has(byPlace) || c.has(numerals) && c.counts() || c.db.Name() == "sqlite" && c.has(sensitive) && c.has(spelled) {
		by = "place"
	}
	for sort, direction := range map[string]string{"v": "", "-v": " DESC"} {
		var got []string
		args := `{"limit":1,"sort":["` + sort + `"]}`
		for page := c.call(unchecked, "list_cells", args); len(got) <= len(c.printed); page = c.call(unchecked, "list_cells", withCursor(args, page.NextCursor)) {
			if got = append(got, page.column("id")); !page.Truncated {
				break
			}
		}
		if want := c.plainSQL("SELECT id FROM $cells ORDER BY v IS NULL, " + by + direction + ", id" + direction); strings.Join(got, " ") != want {
			c.t.Errorf("pages by %s gave %v; want [%s] of %v", sort, got, want, c.printed)
		}
	}
}

func (c *matrixCell) includesTheJoin() {
	var got []string
	for _, row := range c.call(unchecked, "list_cells", `{"include":["twins"]}`).Rows {
		var twins listing
		must(c.t, json.Unmarshal(row["twins"], &twins))
		for _, twin := range twins.Rows {
			got = append(got, fmt.Sprintf("%s%02s", row["id"], twin["id"]))
		}
	}
	if want := c.plainSQL("SELECT a.id*100+b.id FROM $cells a JOIN $cells b ON a.v = b.v ORDER BY 1"); strings.Join(got, " ") != want {
		c.t.Errorf("the include joins %v; want [%s] of %v", got, want, c.printed)
	}
}

func (c *matrixCell) totalsAgree() {
	if c.goType.field.Encoded {
		return
	}
	calls := []string{`{"group_by":["v"],"metrics":["count"],"sort":["v"]}`}
	if c.goType.field.Kind == resource.Time {
		calls = []string{`{"group_by":["v"],"interval":"day","time_zone":"Asia/Amman","sort":["v"]}`}
	} else if c.counts() {
		calls = append(calls, `{"metrics":["min_v","max_v","sum_v"]}`)
	}
	for _, args := range calls {
		if inSQL, folded := c.groups(unchecked, args), c.groups(checked, args); !slices.Equal(inSQL, folded) {
			c.t.Errorf("%s\nin SQL %s\nfolded %s", args, inSQL, folded)
		}
	}
}

func (c *matrixCell) groups(caller policy.Caller, args string) (groups []string) {
	for _, row := range c.call(caller, "aggregate_cells", args).Rows {
		groups = append(groups, quote(row))
	}
	if c.has(spelled) && c.goType.name == "string" {
		slices.Sort(groups)
	}
	return groups
}

func (c *matrixCell) usesTheIndex() {
	for _, f := range inspect.Diagnose(c.t.Context(), c.tools) {
		if f.Statements != nil && c.db.Name() == "sqlite" { // which compares some types through an expression
			must(c.t, c.db.Exec(f.Statements[0]).Error)
		}
	}
	report := &percall.Report{Explain: true}
	values := c.values()
	c.callIn(percall.WithReport(c.t.Context(), report), unchecked, "aggregate_cells", `{"filter":{"v":{"eq":`+values[len(values)/2]+`}}}`)
	if plan, indexed := explain(c.t, c.db, report.Statements[0]); !indexed {
		c.t.Errorf("no index serves %s:\n%s", report.Statements[0], plan)
	}
}

// explain returns the plan by which a count finds its rows, and whether an index picks them.
func explain(t testing.TB, db *gorm.DB, statement string) (plan string, indexed bool) {
	_, statement, _ = strings.Cut(statement, "SELECT 1 AS agentkit_0")
	statement, _, _ = strings.Cut(statement, ") AS agentkit_rows")
	pool, err := db.DB()
	must(t, err)
	rows, err := pool.QueryContext(t.Context(), byDatabase(db, "EXPLAIN", "EXPLAIN FORMAT=JSON", "EXPLAIN QUERY PLAN")+" SELECT 1"+statement)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var line, skipped string
		if db.Name() == "sqlite" {
			must(t, rows.Scan(&skipped, &skipped, &skipped, &line))
		} else {
			must(t, rows.Scan(&line))
		}
		plan += line + "\n"
	}
	must(t, rows.Err())
	signs := strings.Split(byDatabase(db, "Index Cond", `"possible_keys"|"lookup_condition"|"ranges"`, "SEARCH "), "|")
	return plan, slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(plan, sign) })
}

func byDatabase(db *gorm.DB, postgres, mysql, sqlite string) string {
	return cmp.Or(map[string]string{"postgres": postgres, "mysql": mysql}[db.Name()], sqlite)
}

// leniently runs a statement that may store the zero dates that Oracle's MySQL refuses by default.
func leniently(t testing.TB, db *gorm.DB, statement string, args ...any) {
	t.Helper()
	must(t, db.Connection(func(db *gorm.DB) error {
		if db = db.Session(&gorm.Session{}); db.Name() == "mysql" {
			must(t, db.Exec("SET sql_mode = ''").Error)
			defer db.Exec("SET sql_mode = DEFAULT")
		}
		return db.Exec(statement, args...).Error
	}))
}
