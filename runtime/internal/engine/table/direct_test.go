package table

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

type (
	grade string
	level int8
	// shout is a Scanner of a kind that the scan plan could otherwise fill by itself.
	shout string

	Place struct {
		City  string
		Floor *int
	}
	Stamp struct{ Stamped time.Time }
)

func (s *shout) Scan(src any) error {
	*s = shout(strings.ToUpper(fmt.Sprintf("%s", src)))
	return nil
}

func (s shout) Value() (driver.Value, error) { return string(s), nil }

type specimen struct {
	ID uint
	*Place
	Stamp
	Home      *Place `gorm:"embedded;embeddedPrefix:home_"`
	Name      string
	Grade     grade
	Level     level
	Big       int64
	Small     uint16
	Ratio     float64
	Rough     float32
	Done      bool
	Note      *string
	Due       *time.Time
	Count     sql.NullInt64
	Price     decimal.Decimal `gorm:"type:decimal(8,2)"`
	Shout     shout
	Raw       []byte
	Unread    string `gorm:"->:false;<-:create"`
	DeletedAt gorm.DeletedAt
}

func tableOf[T any](t *testing.T, db *gorm.DB, fields ...resource.Field) (*Table, Handle) {
	t.Helper()
	handle, err := NewHandle(db)
	must(t, err)
	r := Resource{Spec: &resource.Spec{Fields: fields}, Type: reflect.TypeFor[T](), NewSlice: func(int) any { return new([]*T) }}
	for range fields {
		r.Read = append(r.Read, func(Record) value.Value { return value.Value{} })
	}
	parsed, err := handle.Schema(r)
	must(t, err)
	model, err := handle.Model(r, parsed)
	must(t, err)
	table, err := model.Table(handle.Session(t.Context(), nil))
	must(t, err)
	return table, handle
}

// seedSpecimens stores 40 records, with a quarter of each column NULL.
func seedSpecimens(t *testing.T, db *gorm.DB, dice *rand.Rand) {
	must(t, db.AutoMigrate(&specimen{}))
	var records []specimen
	for range 40 {
		word, at := []string{"", "a", "Né", "😀 b"}[dice.IntN(4)], time.Unix(dice.Int64N(2e9), 0).UTC()
		records = append(records, specimen{
			Place: &Place{word, new(dice.IntN(3))}, Stamp: Stamp{at}, Home: &Place{City: word + "x"}, Name: word, Grade: grade(word),
			Level: level(dice.Int()), Big: int64(dice.Uint64()), Small: uint16(dice.Uint32()), Ratio: dice.NormFloat64(),
			Rough: float32(dice.IntN(9)) / 4, Done: dice.IntN(2) == 0, Note: &word, Due: &at, Count: sql.NullInt64{Int64: dice.Int64N(3), Valid: true},
			Price: decimal.New(dice.Int64N(9999), -2), Shout: shout(word), Raw: []byte(word + "\x00"), Unread: "unread",
		})
	}
	must(t, db.Create(records).Error)
	some := func() (ids []int) { return dice.Perm(len(records))[:len(records)/4] }
	stmt := &gorm.Statement{DB: db}
	must(t, stmt.Parse(&specimen{}))
	for _, column := range stmt.Schema.DBNames[1:] {
		must(t, db.Exec("UPDATE specimens SET "+stmt.Quote(column)+" = NULL WHERE id IN ?", some()).Error)
	}
	must(t, db.Delete(&specimen{}, some()).Error)
}

// A trial is a query, and how its session is set.
type trial struct {
	query               Select
	fenced, withDeleted bool
}

func randomTrial(table *Table, dice *rand.Rand) trial {
	often, seldom := func() bool { return dice.IntN(2) == 0 }, func() bool { return dice.IntN(6) == 0 }
	scopes := [][]clause.Expr{
		nil,
		{{SQL: "id > ?", Vars: []any{dice.IntN(20)}}},
		{{SQL: "id < ?", Vars: []any{20 + dice.IntN(20)}}},
		{{SQL: "id IN ?", Vars: []any{dice.Perm(40)[:dice.IntN(3)]}}},
		{{SQL: "grade <> ?", Vars: []any{grade("a")}}, {SQL: "done = ? OR id > ?", Vars: []any{often(), dice.IntN(40)}}},
	}
	q := Select{
		Load: Load{Whole: often(), Fields: []int{dice.IntN(2)}}, Where: Where{Scope: scopes[dice.IntN(len(scopes))]},
		Limit: []int{1, 3, 50}[dice.IntN(3)], Lock: seldom(), Order: dialect.Order{{Column: table.Identity[0], Descending: seldom()}},
	}
	switch dice.IntN(6) {
	case 0:
		q.After = []driver.Value{dice.Int64N(40)}
	case 1:
		q.Order, q.Where.Only = nil, []driver.Value{dice.Int64N(40)}
	case 2:
		q.Order = append(dialect.Order{{Column: table.Columns[1]}}, q.Order...)
		if often() {
			q.Run = dialect.Nulls
		}
	}
	return trial{query: q, fenced: seldom(), withDeleted: seldom()}
}

// guardTag is the part of a statement that differs by design.
var guardTag = regexp.MustCompile(`agentkit [A-Z0-9]+`)

func (tr trial) run(t *testing.T, table *Table, handle Handle) (rows []Row, statement string) {
	t.Helper()
	var statements []string
	session := handle.Session(t.Context(), &statements)
	if tr.fenced {
		session = session.Fenced()
	}
	if tr.withDeleted {
		session = session.WithDeleted()
	}
	batch, err := table.Find(session, &tr.query)
	must(t, err)
	for _, row := range batch.Rows {
		rows = append(rows, Row{Record: row.Record, Position: row.Position})
	}
	return rows, guardTag.ReplaceAllString(strings.Join(statements, ";"), "")
}

func TestADirectReadEqualsOneThroughGORM(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		dice := rand.New(rand.NewPCG(25, 1))
		seedSpecimens(t, db, dice)
		table, handle := tableOf[specimen](t, db,
			resource.Field{Name: "name", Path: "Name", Kind: resource.String}, resource.Field{Name: "big", Path: "Big", Kind: resource.Int})
		trials, rows, statements := make([]trial, 300), make([][]Row, 300), make([]string, 300)
		for i := range trials {
			trials[i] = randomTrial(table, dice)
			rows[i], statements[i] = trials[i].run(t, table, handle)
		}
		if cached := table.statements.Len(); cached == 0 || cached > mostCached || len(slices.Concat(rows...)) < len(trials) {
			t.Fatalf("%d statements are cached, and the trials gave %d rows", cached, len(slices.Concat(rows...)))
		}

		callbacks := 0
		must(t, db.Callback().Query().Before("gorm:query").Register("count", func(*gorm.DB) { callbacks++ }))
		for i, tr := range trials {
			// With a plugin, a fenced statement gains a subquery.
			want, statement := tr.run(t, table, handle)
			if !reflect.DeepEqual(rows[i], want) || statements[i] != statement && !tr.fenced {
				t.Fatalf("directly, %s\ngave %+v\nthrough GORM, %s\ngave %+v", statements[i], rows[i], statement, want)
			}
		}
		if callbacks < len(trials) {
			t.Errorf("a callback that was registered late saw %d of %d queries", callbacks, len(trials))
		}
	})
}

// A field that is missing from the shape would make one statement stand for another.
func TestAShapeCoversItsStatement(t *testing.T) {
	t.Parallel()
	for typ, known := range map[reflect.Type]string{
		reflect.TypeFor[statement](): "columns extras load join where layers results orderBy limit offset bytes reuses lock skipLocked table guard sent derived",
		reflect.TypeFor[condition](): "scope asked fenced deleted keyless written",
	} {
		for f := range typ.Fields() {
			if !slices.Contains(strings.Fields(known), f.Name) {
				t.Errorf("if %s.%s changes the SQL, add it to shape; then list it here", typ.Name(), f.Name)
			}
		}
	}
}

type tenantKey struct{}

// tenant is a field type that narrows each query to the tenant in its context.
type tenant int

func (tenant) QueryClauses(*schema.Field) []clause.Interface {
	return []clause.Interface{tenantClause{}}
}

type tenantClause struct{ clause.Where }

func (tenantClause) ModifyStatement(stmt *gorm.Statement) {
	condition := clause.Expr{SQL: fmt.Sprint("tenant = ", stmt.Context.Value(tenantKey{}))}
	if stmt.Context.Value(tenantKey{}) != nil {
		stmt.AddClause(clause.Where{Exprs: []clause.Expression{condition}})
	}
}

func TestAClauseThatReadsTheContextIsNeverCached(t *testing.T) {
	t.Parallel()
	type lease struct {
		ID     int
		Tenant tenant
	}
	db := testdb.SQLite.Open(t)
	must(t, db.AutoMigrate(&lease{}))
	must(t, db.Create([]lease{{1, 1}, {2, 2}}).Error)
	table, handle := tableOf[lease](t, db)
	for _, want := range []tenant{1, 2} {
		batch, err := table.Find(handle.Session(context.WithValue(t.Context(), tenantKey{}, want), nil), &Select{Load: Load{Whole: true}, Limit: 9})
		if must(t, err); len(batch.Rows) != 1 || batch.Rows[0].Record.(*lease).Tenant != want {
			t.Errorf("tenant %d got %+v", want, batch.Rows)
		}
	}
}
