package table

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A failure in this file means that GORM has changed under internals.go.

type Inner struct{ Depth int }

type sample struct {
	ID uint
	*Inner
	Name      string
	Count     int
	Big       int64
	Huge      uint64
	Ratio     float64
	Done      bool
	At        time.Time
	DeletedAt gorm.DeletedAt
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGORMShowsItsScopesAndCallbacks(t *testing.T) {
	db := testdb.SQLite.Open(t)
	if hasScopes(db.Statement) || !hasScopes(db.Scopes(func(db *gorm.DB) *gorm.DB { return db }).Statement) {
		t.Error("Statement.scopes does not hold the scopes")
	}
	session := Session{db: db}
	if session.HasPlugins() {
		t.Error("a plain handle seems to have plugins")
	}
	if allocations := testing.AllocsPerRun(10, func() { session.HasPlugins() }); allocations > 0 {
		t.Errorf("looking for plugins allocates %v times", allocations)
	}
	query := db.Callback().Query()
	wantMasking := func(want string) {
		t.Helper()
		if got := session.MaskingCallbacks([]string{"metrics"}); !session.HasPlugins() || strings.Join(got, " ") != want {
			t.Errorf("the callbacks that may mask are %q; want %q", got, want)
		}
	}
	shared := func(*gorm.DB) {}
	must(t, query.Before("gorm:query").Register("tenant", shared))
	must(t, query.Before("*").Register("route", func(*gorm.DB) {}))
	wantMasking("")
	must(t, query.After("gorm:query").Register("metrics", shared))
	must(t, query.After("gorm:query").Register("otel:after:select", func(*gorm.DB) {}))
	wantMasking("")
	must(t, query.Register("last", func(*gorm.DB) {}))
	must(t, query.Replace("gorm:preload", func(*gorm.DB) {}))
	wantMasking("gorm:preload last")
	must(t, query.Replace("gorm:query", func(*gorm.DB) {}))
	wantMasking("gorm:preload gorm:query last")
}

// Each of these needs a decision: whether a shadow copies it, a handle may carry it,
// or a plugin's use of it is dropped.
func TestGORMHasNothingNew(t *testing.T) {
	t.Parallel()
	for typ, want := range map[reflect.Type]string{
		reflect.TypeFor[schema.Schema](): "Name ModelType Table PrioritizedPrimaryField DBNames PrimaryFields PrimaryFieldDBNames Fields FieldsByName FieldsByBindName " +
			"FieldsByDBName FieldsWithDefaultDBValue Relationships CreateClauses QueryClauses UpdateClauses DeleteClauses " +
			"BeforeCreate AfterCreate BeforeUpdate AfterUpdate BeforeDelete AfterDelete BeforeSave AfterSave AfterFind err initialized namer cacheStore",
		reflect.TypeFor[gorm.Statement](): "DB TableExpr Table Model Unscoped Dest ReflectValue Clauses BuildClauses Distinct Selects Omits ColumnMapping Joins Preloads " +
			"Settings ConnPool Schema Context RaiseErrorOnNotFound SkipHooks SQL Vars CurDestIndex attrs assigns scopes Result",
	} {
		for f := range typ.Fields() {
			if !slices.Contains(strings.Fields(want), f.Name) {
				t.Errorf("%s has the new field %s", typ, f.Name)
			}
		}
	}
	if got := strings.Join(testdb.SQLite.Open(t).Callback().Query().Clauses, ","); got != "SELECT,FROM,WHERE,GROUP BY,ORDER BY,LIMIT,FOR" {
		t.Errorf("a query has the clauses %s", got)
	}
}

func TestAShadowLoadsWhatFindDoes(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(t, db.AutoMigrate(&sample{}))
	must(t, db.Create([]sample{{Inner: &Inner{3}, Name: "a", Count: -1, Big: 1 << 60, Huge: 1 << 40, Ratio: 0.1, Done: true, At: time.Unix(1e9, 5).UTC()}, {}, {}}).Error)
	must(t, db.Exec("INSERT INTO samples (id) VALUES (4)").Error)
	must(t, db.Delete(&sample{ID: 3}).Error)

	handle, err := NewHandle(db)
	must(t, err)
	r := Resource{Spec: &resource.Spec{}, Type: reflect.TypeFor[sample](), NewSlice: func(int) any { return new([]*sample) }}
	parsed, err := handle.Schema(r)
	must(t, err)
	model, err := handle.Model(r, parsed)
	must(t, err)
	if f := model.find("Depth"); f == nil || f.DBName != "depth" {
		t.Errorf("the field of an embedded pointer is %v", f)
	}
	for _, f := range parsed.Fields {
		if cells[f.FieldType] != nil && withCell(f) == f {
			t.Errorf("GORM no longer scans %s into a pointer to a pointer", f.Name)
		}
	}

	session := handle.Session(t.Context(), nil)
	table, err := model.Table(session)
	must(t, err)
	batch, err := table.Find(session, &Select{
		Load: Load{Whole: true}, Where: Where{Scope: []clause.Expr{{SQL: "id > 0"}}}, Order: dialect.Order{{Column: table.Identity[0]}}, Limit: 9,
	})
	must(t, err)
	var got, want []*sample
	for _, row := range batch.Rows {
		record := row.Record.(*sample)
		if got = append(got, record); len(row.Position) != 1 || row.Position[0] != int64(record.ID) {
			t.Errorf("the record %d has the extra columns %v", record.ID, row.Position)
		}
	}
	if must(t, db.Find(&want).Error); len(want) != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v; want %+v", got, want)
	}
}
