package write_test

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// A site is a database whose tables the test makes by hand.
type site struct {
	world
	engine testdb.Engine
	dsn    string
	log    *strings.Builder
}

func onEach(t *testing.T, test func(*testing.T, *site), engines ...testdb.Engine) {
	t.Parallel()
	if engines == nil {
		engines = testdb.Engines
	}
	for _, engine := range engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			s := &site{engine: engine, dsn: engine.DSN(t), log: new(strings.Builder)}
			if engine == testdb.SQLite {
				s.dsn += "&_pragma=foreign_keys(1)&_time_format=sqlite"
			}
			s.world = world{t: t, db: engine.Connect(t, s.dsn, &gorm.Config{})}
			test(t, s)
		})
	}
}

// reconnect returns a handle that has prepared nothing for a table which was made anew.
func (s *site) reconnect() *gorm.DB {
	return s.engine.Connect(s.t.(*testing.T), s.dsn, &gorm.Config{NamingStrategy: s.db.NamingStrategy})
}

// pick returns this database's part of "SQLite|PostgreSQL|MySQL and MariaDB", or the one part.
func (s *site) pick(text string) string {
	parts := strings.Split(text, "|")
	return parts[min(map[testdb.Engine]int{testdb.Postgres: 1, testdb.MariaDB: 2, testdb.MySQL: 2}[s.engine], len(parts)-1)]
}

func (s *site) exec(statements ...string) {
	s.t.Helper()
	serial := s.pick("integer PRIMARY KEY|serial PRIMARY KEY|integer AUTO_INCREMENT PRIMARY KEY")
	for _, statement := range statements {
		must(s.t, s.db.Exec(strings.ReplaceAll(s.pick(statement), "SERIAL", serial)).Error)
	}
}

// rows fails unless the query gives these rows, each with commas between its values.
func (s *site) rows(query string, want ...string) {
	s.t.Helper()
	if got := s.read(query); !slices.Equal(got, want) {
		s.t.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func (s *site) read(query string) (all []string) {
	s.t.Helper()
	rows, err := s.db.Raw(query).Rows()
	must(s.t, err)
	defer rows.Close()
	names, _ := rows.Columns()
	for rows.Next() {
		values, into, texts := make([]sql.NullString, len(names)), []any{}, []string{}
		for i := range values {
			into = append(into, &values[i])
		}
		must(s.t, rows.Scan(into...))
		for _, v := range values {
			texts = append(texts, map[bool]string{true: v.String, false: "NULL"}[v.Valid])
		}
		all = append(all, strings.Join(texts, ","))
	}
	must(s.t, rows.Err())
	return all
}

// refused is want for a call that must fail, and leave the table as it was.
func (s *site) refused(table, line string, texts ...string) {
	s.t.Helper()
	query := "SELECT * FROM " + table + " ORDER BY 1"
	before := s.read(query)
	s.want(line, append(texts, "error: ")...)
	s.rows(query, before...)
}

// A declaration is what directives would say of a model, which becomes the resource "thing".
type declaration[M any] struct {
	// fields are Go fields. All are creatable, and all but the key updatable.
	fields string
	key    []string
	edit   func(*runtime.Resource[M])
	check  func(before, after *M) error
}

func (d declaration[M]) on(s *site) {
	s.t.Helper()
	exposed := runtime.Resource[M]{Spec: resource.Spec{
		Name: "thing", Plural: "things", MaxResults: 25, MaxWrites: 20, Key: d.key,
		Abilities: []resource.Ability{resource.Get, resource.Create, resource.Update, resource.Delete},
	}}
	if d.key == nil {
		exposed.Spec.Key = []string{"id"}
	} else if len(d.key) > 1 {
		exposed.Spec.MaxWrites = 0
	}
	_, exposed.Spec.AfterFind = reflect.TypeFor[*M]().MethodByName("AfterFind")
	for path := range strings.FieldsSeq(d.fields) {
		path, values, _ := strings.Cut(path, "=")
		f := resource.Field{Name: schema.NamingStrategy{}.ColumnName("", path), Path: path, Creatable: true}
		goField, _ := reflect.TypeFor[M]().FieldByName(path)
		f.Nullable, f.Updatable = goField.Type.Kind() == reflect.Pointer, !slices.Contains(exposed.Spec.Key, f.Name)
		f.Updatable = f.Updatable && !strings.Contains(goField.Tag.Get("gorm"), "primaryKey")
		if f.Kind, _ = scalarOf(reflect.Zero(goField.Type)); values == "json" {
			f.As = resource.AsJSON
		} else if values != "" {
			for stored := range strings.SplitSeq(values, ",") {
				f.Values = append(f.Values, resource.Choice{Stored: stored})
			}
		}
		exposed.Fields = append(exposed.Fields, runtime.Expose(f, func(m *M) scalar.Value {
			_, v := scalarOf(reflect.ValueOf(m).Elem().FieldByName(path))
			return v
		}))
	}
	if d.edit != nil {
		d.edit(&exposed)
	}
	grant := func(struct{}, context.Context, policy.Caller) (policy.Grant[M], error) {
		return policy.AllowAll[M](), nil
	}
	permit := func(struct{}, context.Context, policy.Caller) (policy.Permit[M], error) {
		if d.check != nil {
			return policy.PermitIf(d.check), nil
		}
		return policy.PermitIf(func(_, _ *M) error { return nil }), nil
	}
	binding := runtime.Bind(exposed, grant)
	for _, ability := range exposed.Spec.Abilities[1:] {
		binding = binding.With(runtime.BindWrite(ability, permit))
	}
	var err error
	s.tools, err = runtime.Build(s.db, struct{}{}, []runtime.Binding[struct{}]{binding},
		runtime.WithCreateTables(), runtime.WithLogger(slog.New(slog.NewTextHandler(s.log, nil))))
	must(s.t, err)
}

func scalarOf(v reflect.Value) (resource.Kind, scalar.Value) {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		kind, _ := scalarOf(reflect.Zero(v.Type().Elem()))
		return kind, scalar.Null()
	}
	switch held := reflect.Indirect(v).Interface().(type) {
	case string:
		return resource.String, scalar.String(held)
	case bool:
		return resource.Bool, scalar.Bool(held)
	case float64:
		return resource.Float, scalar.Float64(held)
	case time.Time:
		return resource.Time, scalar.Time(held)
	case decimal.Decimal:
		return resource.Decimal, scalar.Decimal(held)
	case uuid.UUID:
		return resource.UUID, scalar.UUID(held)
	}
	return resource.Int, scalar.Int(reflect.Indirect(v).Int())
}

// A cell has a column of each type in turn, and one that no write names. Its tags are as gorm gen's.
type cell[V any] struct {
	ID    int    `gorm:"column:id"`
	V     V      `gorm:"column:v"`
	Other string `gorm:"column:other"`
}

func (cell[V]) TableName(names schema.Namer) string { return names.TableName("cell") }

// A column is a type, with what a call gives and the SQL literal that must then be stored.
// No literal means that the call is refused. Each text may differ by database, as in pick.
type column struct {
	sqlType string
	values  [][2]string
	run     func(*site, string, column)
}

func of[V any](sqlType string, pairs ...string) column {
	c := column{sqlType: sqlType, run: runColumn[V]}
	for pair := range slices.Chunk(pairs, 2) {
		c.values = append(c.values, [2]string(pair))
	}
	return c
}

func (c column) fields() string {
	if strings.Contains(c.sqlType, "json") {
		return "ID V=json"
	}
	return "ID V"
}

const someUUID = "123e4567-e89b-12d3-a456-426614174abc"

var columns = []column{
	of[bool]("boolean", "false", "false", "true", "true"),
	of[int]("integer|smallint", "0", "0", "-7", "-7", "40000", "40000|", "1.5", ""),
	of[*int]("bigint", "0", "0", "9007199254740993", "9007199254740993"),
	of[int]("integer|integer|year", "2031", "2031", "69", "69|69|"),
	of[string]("varchar(3)", `""`, "''", `"é'😀"`, "'é''😀'", `"four"`, ""),
	of[*string]("char(4)", `""`, "''", `"ab"`, "'ab'"),
	of[string]("text|jsonb|json", `"[1, 2]"`, "'[1, 2]'|'[1, 2]'|JSON_ARRAY(1, 2)"),
	of[string]("text|inet|text", `"10.0.0.1"`, "'10.0.0.1'", `"10.0"`, "'10.0'||'10.0'"),
	of[string]("text|uuid|char(36)", `"`+someUUID+`"`, "'"+someUUID+"'"),
	of[string]("decimal(6,2)", `"1.5"`, "1.5", `"1.005"`, "1.005|"),
	of[float64]("real|real|float", "0", "0", "0.5", "0.5", "1e39", "1e39|", "16777217", "16777217|"),
	of[float64]("real|cents|decimal(6,2)", "1.25", "1.25", "1.005", "1.005|"),
	of[decimal.Decimal]("decimal(40,20)", "0", "0", `"2.50"`, "2.5", `"0.12345678901234567891"`, "|0.12345678901234567891"),
	of[time.Time]("datetime|timestamptz(0)|datetime", `"2026-12-31T23:59:59.7Z"`,
		"'2026-12-31 23:59:59.7+00:00'|'2026-12-31 23:59:59Z'|'2026-12-31 23:59:59'"),
	of[*time.Time]("date", `"2026-03-01"`, "'2026-03-01 00:00:00+00:00'|'2026-03-01'", `"2026-03-01T10:00:00Z"`, ""),
	of[*uuid.UUID]("text|uuid|char(36)", `"`+strings.ToUpper(someUUID)+`"`, "'"+someUUID+"'", `"x"`, ""),
}

func TestEachWriteStoresItsValueOrNothing(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		if s.engine == testdb.Postgres {
			s.exec("CREATE DOMAIN cents AS numeric(6,2)")
		}
		for i, c := range columns {
			t.Run(s.pick(c.sqlType), func(t *testing.T) {
				own, prefix := *s, fmt.Sprintf("t%d_", i)
				config := &gorm.Config{NamingStrategy: schema.NamingStrategy{TablePrefix: prefix}}
				own.world = world{t: t, db: s.engine.Connect(t, s.dsn, config)}
				c.run(&own, prefix+"cells", c)
			})
		}
	})
}

// runColumn writes each value into a new record and over a NULL, and then each over another
// in a seeded order.
func runColumn[V any](s *site, table string, c column) {
	s.exec("CREATE TABLE "+table+" (id SERIAL, v "+s.pick(c.sqlType)+", other varchar(9) NOT NULL DEFAULT 'table')",
		"INSERT INTO "+table+" (id, other) VALUES (900, 'kept')")
	declaration[cell[V]]{fields: c.fields()}.on(s)
	write := func(call, where string, value [2]string) {
		s.t.Helper()
		call, stored := fmt.Sprintf(call, value[0]), s.pick(value[1])
		if stored == "" {
			s.refused(table, call, "set.v", "!internal")
			return
		}
		s.want(call, `"applied"`)
		s.rows("SELECT count(*) FROM "+table+" WHERE v = "+stored+" AND "+where, "1")
	}
	const update, updated = `bob update_thing {"id":900,"set":{"v":%s}}`, "id = 900 AND other = 'kept'"
	for _, value := range c.values {
		s.exec("DELETE FROM "+table+" WHERE id <> 900", "UPDATE "+table+" SET v = NULL")
		write(`bob create_thing {"set":{"v":%s}}`, "other = 'table'", value)
		write(update, updated, value)
	}
	dice := rand.New(rand.NewPCG(27, uint64(len(table)+len(c.sqlType))))
	for range 2 * len(c.values) {
		write(update, updated, c.values[dice.IntN(len(c.values))])
	}
	if reflect.TypeFor[V]().Kind() == reflect.Pointer {
		s.want(`bob update_thing {"id":900,"clear":["v"]}`, `"applied"`)
		s.rows("SELECT v, other FROM "+table+" WHERE id = 900", "NULL,kept")
	}
	runOmitted[V](s, table, c)
}
