package plugins

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/plugin/dbresolver"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/examples/helpdesk/seed"
	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// unscoped leaves it to the tenancy callback to keep organisations apart.
type unscoped struct {
	tools.Rules
	// on, if it is set, gives the policy of a table its handle.
	on func(ctx context.Context, table string) *gorm.DB
}

func (u unscoped) options(ctx context.Context, table string) []policy.Option {
	if u.on == nil {
		return nil
	}
	return []policy.Option{policy.On(u.on(ctx, table))}
}

func (u unscoped) Ticket(ctx context.Context, _ policy.Caller) (policy.Grant[models.Ticket], error) {
	return policy.AllowAll[models.Ticket](u.options(ctx, "tickets")...), nil
}

func (u unscoped) Customer(ctx context.Context, _ policy.Caller) (policy.Grant[models.Customer], error) {
	return policy.AllowAll[models.Customer](u.options(ctx, "customers")...), nil
}

type orgKey struct{}

// tenancy keeps a query to the organisation in its context, or else to the first.
func tenancy(tx *gorm.DB) {
	if s := tx.Statement.Schema; s != nil && s.LookUpField("OrgID") != nil {
		org, _ := tx.Statement.Context.Value(orgKey{}).(int)
		tx.Where(clause.Eq{Column: clause.Column{Table: clause.CurrentTable, Name: "org_id"}, Value: max(org, 1)})
	}
}

// A desk is the helpdesk's database, with three replicas that are the database itself.
type desk struct {
	testing.TB
	dsn       string
	db, plain *gorm.DB
	rules     unscoped
}

func newDesk(t testing.TB, engine testdb.Engine) desk {
	d := desk{TB: t, dsn: engine.DSN(t)}
	d.db, d.plain = engine.Connect(t, d.dsn, &gorm.Config{}), engine.Connect(t, d.dsn, &gorm.Config{})
	must(t, seed.Load(t.Context(), d.plain, time.Now()))
	// One ticket in ten names another organisation's customer, whom no total may show.
	must(t, d.plain.Exec("UPDATE tickets SET customer_id = (SELECT max(id) FROM customers WHERE org_id = 2) WHERE id % 10 = 0").Error)
	return d
}

// pool returns a dialector with a pool of its own.
func (d desk) pool() gorm.Dialector {
	pool, err := testdb.Engine(d.db.Name()).Connect(d, d.dsn, &gorm.Config{}).DB()
	must(d, err)
	if d.db.Name() == "postgres" {
		return postgres.New(postgres.Config{Conn: pool})
	}
	return sqlite.New(sqlite.Config{Conn: pool})
}

func (d desk) replicas() *dbresolver.DBResolver {
	return dbresolver.Register(dbresolver.Config{Replicas: []gorm.Dialector{d.pool(), d.pool(), d.pool()}})
}

// byPlan returns a function that totals tickets through their customers.
func (d desk) byPlan(resolver *dbresolver.DBResolver, limits runtime.Limits) func() (string, error) {
	all, err := tools.Tools(d.db, d.rules, runtime.WithCreateIndexes(), runtime.WithCreateTables(),
		runtime.WithLimits(limits), runtime.WithLogger(slog.New(slog.DiscardHandler)))
	must(d, err)
	must(d, d.db.Use(resolver))
	must(d, d.db.Callback().Query().Before("gorm:query").Register("tenancy", tenancy))
	tool := all[slices.IndexFunc(all, func(tool runtime.Tool) bool { return tool.Name == "aggregate_tickets" })]
	return func() (string, error) {
		const args = `{"filter":{"customer":{"seats":{"gt":0}}},"group_by":["customer.plan"]}`
		result, err := tool.Call(d.Context(), policy.Caller{Subject: "alice"}, []byte(args))
		return string(result), err
	}
}

// want returns what plain SQL makes of the same question.
func (d desk) want() string {
	var groups []struct {
		Plan  string
		Count int
	}
	must(d, d.plain.Raw(`SELECT c.plan, count(*) AS count FROM tickets t JOIN customers c ON c.id = t.customer_id
		WHERE t.org_id = 1 AND c.org_id = 1 AND t.deleted_at IS NULL AND c.seats > 0 GROUP BY 1 ORDER BY 1`).Scan(&groups).Error)
	var rows []string
	for _, g := range groups {
		rows = append(rows, fmt.Sprintf(`{"customer.plan":%q,"count":%d}`, g.Plan, g.Count))
	}
	return `{"rows":[` + strings.Join(rows, ",") + `],"denied":0,"truncated":false}`
}

func TestATotalThroughARelationRunsInTheDatabase(t *testing.T) {
	t.Parallel()
	d := newDesk(t, testdb.SQLite)
	total, want := d.byPlan(d.replicas(), runtime.Limits{ScanBudget: 5}), d.want()
	for range 20 { // each of which picks its replicas anew
		if got, err := total(); got != want {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestPoliciesThatEachMakeTheSameHandleShareAStatement(t *testing.T) {
	t.Parallel()
	type traceKey struct{}
	inOrg := func(ctx context.Context, db *gorm.DB, org int) *gorm.DB {
		return db.WithContext(context.WithValue(context.WithValue(ctx, orgKey{}, org), traceKey{}, "a"))
	}
	for name, c := range map[string]struct {
		on     func(ctx context.Context, db *gorm.DB, customers bool) *gorm.DB
		shared bool
	}{
		"one tenant":  {func(ctx context.Context, db *gorm.DB, _ bool) *gorm.DB { return inOrg(ctx, db, 1) }, true},
		"the primary": {func(_ context.Context, db *gorm.DB, _ bool) *gorm.DB { return db.Clauses(dbresolver.Write) }, true},
		"any replica": {func(_ context.Context, db *gorm.DB, _ bool) *gorm.DB { return db.Clauses(dbresolver.Read) }, true},
		"two tenants": {func(ctx context.Context, db *gorm.DB, customers bool) *gorm.DB {
			return inOrg(ctx, db, map[bool]int{false: 1, true: 2}[customers])
		}, false},
		"a value that cannot be compared": {func(ctx context.Context, db *gorm.DB, _ bool) *gorm.DB {
			return db.WithContext(context.WithValue(ctx, traceKey{}, []int{1}))
		}, false},
		"the primary and a replica": {func(_ context.Context, db *gorm.DB, customers bool) *gorm.DB {
			return db.Clauses(map[bool]dbresolver.Operation{false: dbresolver.Write, true: dbresolver.Read}[customers])
		}, false},
	} {
		d := newDesk(t, testdb.SQLite)
		d.rules.on = func(ctx context.Context, table string) *gorm.DB { return c.on(ctx, d.db, table == "customers") }
		got, err := d.byPlan(d.replicas(), runtime.Limits{ScanBudget: 5})()
		if c.shared && got != d.want() || !c.shared && !strings.Contains(fmt.Sprint(err), "a handle that differs") {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestModelsInDifferentDatabasesAreJoinedInGo(t *testing.T) {
	t.Parallel()
	d, far := newDesk(t, testdb.SQLite), newDesk(t, testdb.SQLite)
	must(t, d.plain.Exec("UPDATE customers SET plan = 'free'").Error)
	resolver := d.replicas().Register(dbresolver.Config{Sources: []gorm.Dialector{far.pool()}}, &models.Customer{})
	if got, err := d.byPlan(resolver, runtime.Limits{})(); got != far.want() {
		t.Errorf("got %s, %v; want %s", got, err, far.want())
	}
}

func BenchmarkATotalOfAMillionThroughARelation(b *testing.B) {
	d := newDesk(b, testdb.Postgres)
	must(b, d.plain.Exec(`INSERT INTO tickets (org_id, customer_id, status)
		SELECT 1, customer_id, status FROM tickets, generate_series(1, 5000) WHERE org_id = 1 LIMIT 1000000`).Error)
	must(b, d.plain.Exec("ANALYZE tickets, customers").Error)
	total, want := d.byPlan(d.replicas(), runtime.Limits{}), d.want()
	b.Run("agentkit", func(b *testing.B) {
		for b.Loop() {
			if got, err := total(); got != want {
				b.Fatalf("got %s, %v; want %s", got, err, want)
			}
		}
	})
	b.Run("plain SQL", func(b *testing.B) {
		for b.Loop() {
			d.want()
		}
	})
	b.Log(want)
}
