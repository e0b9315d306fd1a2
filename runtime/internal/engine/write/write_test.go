package write_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

func TestWrites(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		// Nothing may ask the pool for a second connection.
		pool, err := w.db.DB()
		must(t, err)
		pool.SetMaxOpenConns(1)

		w.want(`bob update_task {"id":1,"set":{"status":"held","points":0},"clear":["project_id"],"expect":{"status":"open"},"request_id":"a"}`,
			`{"status":"applied","request_id":"a","results":[{"row":{"id":1,"title":"first","status":"held","points":0,"owner":"bob","project_id":null,"code":null},`+
				`"changed":{"status":{"from":"open","to":"held"},"points":{"from":1,"to":0},"project_id":{"from":1,"to":null}}}],"change":"`)
		w.sql("SELECT private FROM tasks WHERE id = 1 AND updated_at > created_at", "hidden")
		w.want(`bob update_task {"id":[2,1,"2"],"set":{"title":"both","code":null}}`, `"from":"second"`, `"from":"first"`, "leaves its field alone: code")
		w.want(`bob update_task {"id":2,"set":{"title":"both","project_id":2}}`, `"applied"`, `"changed":{}`)
		w.want(`bob create_task {"set":{"title":"new","project_id":1}}`, `"row":{"id":5,"title":"new","status":"open","points":0,"owner":"bob"`, "!budget")
		w.want(`bob spend_task {"id":[5,2],"points":5}`, `"points":{"from":0,"to":5}`, `"points":{"from":2,"to":7}`)
		w.want(`bob delete_task {"id":5}`, `"results":[{"row":null,"changed":{}}]`)
		w.sql("SELECT id FROM tasks WHERE deleted_at IS NOT NULL", 5)
		w.want(`bob update_task {"id":2,"set":{"owner":"ann"}}`, `"applied"`, `"results":[{"row":null,"changed":{}}]`)
		w.sql("SELECT owner FROM tasks WHERE id = 2", "ann")
		w.sql("SELECT count(*) FROM agentkit_changes WHERE status = 'applied'", 7)

		w.inert(`bob update_task {"id":1,"set":{"points":101},"dry_run":true}`, `"preview"`, `"points":{"from":0,"to":101}`, "needs a person", "!request_id")
		w.inert(`bob create_task {"set":{"title":"x"},"dry_run":true}`, `"row":null`, `"status":{"from":null,"to":"open"}`, `"owner":{"from":null,"to":"bob"}`)
		w.inert(`bob notify_task {"id":1,"channel":"mail","dry_run":true}`, `"preview"`)
		w.inert(`bob create_gadget {"set":{"name":"invalid"},"dry_run":true}`, `"preview"`)

		for _, number := range []int{0, 1} {
			w.want(fmt.Sprintf(`bob create_seat {"set":{"hall":"a","number":%d,"guest":"g"}}`, number), `"applied"`)
		}
		w.want(`bob update_seat {"hall":"a","number":0,"set":{"guest":"zero"}}`, `"to":"zero"`)
		w.sql("SELECT guest FROM seats ORDER BY number", "zero", "g")
		for _, hall := range []string{"A", "a "} { // or a list of keys could name one record twice
			w.inert(`bob delete_seat {"hall":"`+hall+`","number":0}`, "no such record")
		}
		w.want(`bob delete_seat {"hall":"a","number":0}`, `"applied"`)
		w.sql("SELECT guest FROM seats", "g")
	})
}

func TestARefusalChangesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.want(`bob update_task {"id":2,"set":{"status":"held"}}`, "applied")
		for line, text := range map[string]string{
			`rex update_task {"id":1,"set":{"points":5}}`:                                "forbidden",
			`bob update_task {"id":[1,3],"set":{"points":5}}`:                            "no such record, or you may not view it: id=3",
			`bob update_task {"id":4,"set":{"points":5}}`:                                "no such record, or you may not view it: id=4",
			`bob update_task {"id":0,"set":{"points":5}}`:                                "no such record",
			`bob update_task {"id":[],"set":{"points":5}}`:                               "empty list",
			`bob update_task {"id":[1,2,3,4],"set":{"points":5}}`:                        "at most 3",
			`bob update_task {"set":{"points":5}}`:                                       "id is required",
			`bob update_task {"id":1}`:                                                   "nothing to change",
			`bob update_task {"id":1,"set":{"project_id":null}}`:                         "name it in clear",
			`bob delete_task {"id":1,"expect":{"project_id":null}}`:                      "null is no condition",
			`bob delete_task {"id":1,"expect":{"project_id":{"eq":null}}}`:               "null is no condition",
			`bob delete_task {"id":1,"expect":{"or":[{"project_id":null}]}}`:             "null is no condition",
			`bob delete_task {"id":1,"expect":{"project_id":{"is_null":true}}}`:          "expect does not hold",
			`bob update_task {"id":1,"points":5}`:                                        `write {"set": {"points"`,
			`bob update_task {"id":1,"set":{"points":101},"approved":true}`:              "unknown argument",
			`bob update_task {"id":1,"set":{"org":2}}`:                                   "unknown writable field",
			`bob update_task {"id":1,"set":{"id":9}}`:                                    "unknown writable field",
			`bob update_task {"id":1,"set":{"budget":1}}`:                                "budget is restricted",
			`bob update_task {"id":1,"set":{"points":5},"expect":{"budget":7001}}`:       "budget is restricted",
			`bob update_task {"id":[1,2],"set":{"points":5},"expect":{"status":"open"}}`: "expect does not hold for id=2",
			`bob update_task {"id":1,"set":{"points":13}}`:                               "error: that is unlucky",
			`bob update_task {"id":1,"set":{"project_id":2}}`:                            "set.project_id names no record that you may view",
			`bob update_task {"id":1,"set":{"project_id":3}}`:                            "set.project_id names no record that you may view",
			`bob create_task {"set":{"title":"x","project_id":0}}`:                       "set.project_id names no record that you may view",
			`bob update_task {"id":1,"set":{"title":"emigrate"}}`:                        "outside what you may view",
			`bob create_task {"set":{"title":"emigrate"}}`:                               "outside what you may view",
			`bob update_task {"id":1,"set":{"code":"taken"}}`:                            "error: set.code must be unique, and is already taken; nothing was changed",
			`bob update_task {"id":[1,2],"set":{"code":"same"}}`:                         "must be unique",
			`bob update_task {"id":1,"set":{"code":"x"},"clear":["code"]}`:               "both set and clear",
			`bob update_task {"id":1,"clear":["title"]}`:                                 "valid: project_id, code",
			`bob delete_task {"id":[1,2]}`:                                               "forbidden: this caller may not use this tool (id=2); none of the records",
			`bob create_task {"set":{"title":" "}}`:                                      "not empty",
			`bob create_task {}`:                                                         "set.title is required",
			`bob spend_task {"id":1,"points":300}`:                                       "points must be a whole number from -128 to 127",
			`bob notify_task {"id":[1,2],"channel":"mail"}`:                              "at most 1",
			`bob notify_task {"id":1}`:                                                   "channel is required",
		} {
			w.inert(line, "error: ", text)
		}
		reading := policy.Caller{Subject: "ann"}
		has(t, "without mcp:write", w.try(t.Context(), reading, "delete_task", `{"id":1}`), "forbidden")
		if tool := w.tool("delete_task"); tool.VisibleTo(reading) || tool.ReadOnly || tool.Additive || !w.tool("create_task").Additive {
			t.Errorf("the tool is offered for reading, or has untrue hints: %+v", tool)
		}
	})
}

func TestFaultyPoliciesRefuse(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t))
	for _, check := range []func(_, after *desk.Task) error{
		func(_, _ *desk.Task) error { return errors.New("detail") },
		func(_, _ *desk.Task) error { panic("detail") },
		func(_, _ *desk.Task) error { return errors.Join(policy.ErrNeedsApproval, errors.New("detail")) },
		func(_, after *desk.Task) error { after.ID = 4; return nil },
	} {
		w.with(desk.Rules{Check: check}).inert(`bob update_task {"id":1,"set":{"points":5}}`, "internal error", "!detail")
	}
	acting := func(run func(*gorm.DB, *desk.Task) error) *world {
		return w.with(desk.Rules{Run: func(_ context.Context, tx *gorm.DB, task *desk.Task) error { return run(tx, task) }})
	}
	acting(func(*gorm.DB, *desk.Task) error { panic("detail") }).inert(`bob spend_task {"id":1,"points":5}`, "internal error")
	acting(func(tx *gorm.DB, task *desk.Task) error { return tx.Model(task).Update("org", 2).Error }).
		inert(`bob spend_task {"id":1,"points":5}`, "outside what you may view")
	acting(func(tx *gorm.DB, task *desk.Task) error { return tx.Delete(task).Error }).want(`bob spend_task {"id":2,"points":5}`, `"applied"`, `"row":null`)

	other := newWorld(t, testdb.SQLite.Open(t))
	w.with(desk.Rules{Options: []policy.Option{policy.On(other.db)}}).inert(`bob delete_task {"id":1}`, "another database")
	w.with(desk.Rules{Options: []policy.Option{policy.On(w.db.WithContext(t.Context()))}}).want(`bob spend_task {"id":1,"points":5}`, "applied")

	// A change through a pointer is a change, and what the check does to before is none.
	w.with(desk.Rules{Check: func(before, after *desk.Task) error {
		*after.ProjectID, before.Private = 2, "scribbled"
		after.Project = &desk.Project{ID: 3, Name: "upserted"}
		return nil
	}}).want(`ann update_task {"id":1,"set":{"points":9}}`, `"project_id":{"from":1,"to":2}`)
	w.sql("SELECT private FROM tasks WHERE id = 1", "hidden")
	w.sql("SELECT name FROM projects ORDER BY id", "open", "secret", "theirs")
}

func TestGORMBehavesAsItDoesElsewhere(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.want(`bob create_gadget {"set":{"name":"One","pin":"1234","enabled":false,"retries":0,"color":"red"}}`, `"slug":"one"`, `"enabled":false,"retries":0`, "!1234")
		w.want(`bob create_gadget {"set":{"name":"Two"}}`, `"enabled":true,"retries":3`)
		w.want(`bob update_gadget {"id":1,"set":{"name":"Uno"}}`, `"slug":{"from":"one","to":"uno"}`, `"renames":{"from":0,"to":1}`, `"updated_at":{"from"`)
		w.want(`bob update_gadget {"id":1,"set":{"color":"blue"}}`, `"renames":1,`, `"color":{"from":"red","to":"blue"}`)
		w.sql("SELECT color FROM gadgets WHERE id = 1", `"blue"`)
		w.sql("SELECT pin FROM gadgets WHERE id = 1", "1234")
		w.inert(`bob update_gadget {"id":1,"set":{"level":"low"},"expect":{"pin":"1234"}}`, "expect does not hold")
		w.inert(`bob update_gadget {"id":1,"set":{"name":"invalid"}}`, "internal error", "!detail")
		w.inert(`bob update_gadget {"id":1,"set":{"name":"late"}}`, "internal error")
		w.inert(`bob create_gadget {"set":{"name":"late","enabled":false}}`, "internal error")
		w.inert(`bob update_gadget {"id":2,"set":{"retries":4},"dry_run":true}`, `"changed":{"retries":{"from":3,"to":4}}`, `"attempts":4`)
		w.want(`bob update_gadget {"id":2,"set":{"retries":4}}`, `"attempts":{"from":4,"to":5}`)
		w.want(`bob delete_gadget {"id":2}`, "applied")
		w.sql("SELECT text FROM traces ORDER BY id", "saved One", "saved Two", "saved Uno", "saved Uno", "saved Two", "deleted Two")

		const values = `"level":"high","price":"9999.5","weight":0.1,"timeout":"1h30m0s","serial":"123e4567-e89b-12d3-a456-426614174000","label":"ééééééé😀éé",` +
			`"color":"","city":"Oslo","made_on":"2026-03-01","seen_at":"2026-03-01T09:30:00Z","expires":"2030-01-01T00:00:00Z"`
		w.want(`bob update_gadget {"id":1,"set":{`+values+`}}`, values)
		w.want(`bob create_gadget {"set":{`+values+`}}`, values)
		// The same values again run no hook, which would move updated_at.
		w.want(`bob update_gadget {"id":1,"set":{`+strings.NewReplacer("9999.5", "9999.500", "09:30:00Z", "10:30:00+01:00").Replace(values)+`}}`, `"changed":{}`)
		w.want(`bob update_gadget {"id":1,"clear":["serial","label","city","made_on","expires"]}`, `"serial":null,"label":null`, `"city":null,"made_on":null`)
		w.sql("SELECT expires FROM gadgets WHERE id = 1", -1)
	})
}

func TestEveryBadValueIsNamedAtOnce(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.inert(`bob create_gadget {"set":{"nme":"x","name":"`+strings.Repeat("é", 21)+`","enabled":"yes","retries":256,"level":7,"price":"1.005","weight":1e39,`+
			`"timeout":5,"serial":"x","label":"a\u0000","made_on":"2026-01-01T10:00:00Z","expires":"1969-12-31T23:59:59Z"}}`,
			`did you mean "name"`, "set.name must be text of at most 20 characters", "set.enabled must be true or false",
			"set.retries must be a whole number from 0 to 255", "set.level must be one of: low, high", "set.price must be a number with at most 4 digits before the point, and 2 after",
			"set.weight must be a smaller", "set.timeout must be a duration", "set.serial must be a uuid", "set.label must be text without a NUL",
			"set.made_on must be a date", "set.expires must be another value")
		w.inert(`bob create_gadget {"set":{"price":10000,"weight":"NaN","retries":-1}}`, "set.price", "set.weight", "set.retries")
	})
}

func TestAWriteGuessesAtNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		must(t, w.db.Create([]desk.Page{{Slug: "a", Body: "t"}, {Slug: "b", Body: `["t"]`}, {Slug: `["a","b"]`}}).Error)
		w.want(`bob update_page {"slug":"[\"a\",\"b\"]","set":{"score":1.25}}`, `"applied"`)
		w.sql("SELECT slug FROM pages WHERE score > 0", `["a","b"]`)

		w.inert(`bob update_page {"slug":"a","set":{"score":2},"expect":{"body":"[\"t\"]"}}`, "expect does not hold")
		w.inert(`bob update_page {"slug":"a","set":{"score":2},"expect":{"body":"{\"ne\":\"u\"}"}}`, "expect does not hold")
		w.want(`bob update_page {"slug":"b","set":{"score":2},"expect":{"body":"[\"t\"]"}}`, `"applied"`)
		w.want(`bob list_pages {"filter":{"body":"[\"t\"]"}}`, `"slug":"a"`, `filter.body was read as JSON; to match that very text, write {\"eq\": TEXT}`)

		w.inert(`bob update_page {"slug":"a","set":{"score":1.005}}`, "set.score must be a number with at most 4 digits before the point, and 2 after it")
		w.inert(`bob update_page {"slug":"a","set":{"score":2},"dry_run":""}`, "dry_run must be true or false")
	})
}

func TestAChangeTooLargeToRecordIsRefused(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		for _, slug := range []string{"a", "b"} {
			must(t, w.db.Create(&desk.Page{Slug: slug, Body: strings.Repeat("x", 4<<20)}).Error)
		}
		w.want(`bob update_page {"slug":["a","b"],"set":{"body":"short"}}`, "would be over 7 MiB; name fewer records")
		w.sql("SELECT count(*) FROM pages WHERE body = 'short'", 0)
		w.want(`bob update_page {"slug":"a","set":{"body":"short"}}`, `"applied"`)
	})
}

func TestAResultAlwaysFits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t)).with(desk.Rules{}, runtime.WithLimits(runtime.Limits{ResultBytes: 4096}))
	got := w.want(`bob create_seat {"set":{"hall":"a","number":1,"guest":"`+strings.Repeat("é", 9000)+`"}}`, `"applied"`, `"clipped":["guest"]`)
	if w.sql("SELECT length(guest) FROM seats", 9000); len(got) > 4096 {
		t.Errorf("the result has %d bytes", len(got))
	}
	must(t, w.db.Create(&desk.Seat{Hall: "a", Number: 2, Wishes: []string{"aisle", strings.Repeat("é", 9000)}}).Error)
	w.want(`bob update_seat {"hall":"a","number":2,"set":{"guest":"Ann"}}`, `"wishes":["aisle","éé`, `é…"]`, `"clipped":["wishes"]`)
}

func TestTheTableIsMadeOnlyOnRequest(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		_, err := desk.Tools(db, desk.Rules{})
		missing, ok := errors.AsType[*store.MissingError](err)
		if !ok || db.Migrator().HasTable("agentkit_changes") {
			t.Fatalf("got %v", err)
		}
		has(t, "the error", err.Error(), "CREATE TABLE IF NOT EXISTS agentkit_changes", "WithCreateTables")
		for _, statement := range missing.Statements {
			must(t, db.Exec(statement).Error)
		}
		_, err = desk.Tools(db, desk.Rules{})
		must(t, err)
	})
}

func TestPluginsAndSettings(t *testing.T) {
	t.Parallel()
	engine := testdb.SQLite
	w := newWorld(t, engine.Connect(t, engine.DSN(t), &gorm.Config{PrepareStmt: true, TranslateError: true, SkipDefaultTransaction: true}))
	must(t, w.db.Callback().Update().Before("gorm:update").Register("stamp", func(db *gorm.DB) { db.Statement.SetColumn("Private", "stamped") }))
	w.want(`bob update_task {"id":1,"set":{"points":5}}`, `"applied"`, "!stamped")
	w.sql("SELECT private FROM tasks WHERE id = 1", "stamped")
	w.inert(`bob update_task {"id":[1,2],"set":{"code":"same"}}`, "must be unique")

	// A plugin that picks the database would take the write out of its transaction.
	other := newWorld(t, engine.Open(t))
	must(t, w.db.Callback().Query().Before("gorm:query").Register("route", func(db *gorm.DB) {
		if db.Statement.Model != nil && db.Statement.Table == "tasks" {
			db.Statement.ConnPool = other.db.ConnPool
		}
	}))
	w.want(`bob update_task {"id":1,"set":{"points":6}}`, "another database")
}

func TestATenancyPluginWeakensNoWrite(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		only := func(condition string) func(*gorm.DB) {
			return func(db *gorm.DB) {
				if db.Statement.Table == "tasks" {
					db.Statement.AddClause(clause.Where{Exprs: []clause.Expression{clause.Expr{SQL: condition}}})
				}
			}
		}
		must(t, w.db.Callback().Query().Before("gorm:query").Register("tenant", only("org = 1")))
		must(t, w.db.Callback().Update().Before("gorm:update").Register("protect", only("title <> 'second'")))
		acting := func(sql string) *world {
			return w.with(desk.Rules{Run: func(_ context.Context, tx *gorm.DB, task *desk.Task) error { return tx.Exec(sql, task.ID).Error }})
		}
		const spend = `bob spend_task {"id":1,"points":1}`
		acting("UPDATE tasks SET org = 2 WHERE id = ?").want(spend, "outside what you may view")
		w.want(`bob update_task {"id":[1,2],"set":{"points":9}}`, "the application protects it")
		w.sql("SELECT points FROM tasks WHERE org = 1 ORDER BY id", 1, 2, 3)
		acting("UPDATE tasks SET deleted_at = created_at WHERE id = ?").want(spend, `"applied"`, `"row":null`)
	})
}

// MySQL counts no row for an update that changes no stored value, and rounds a time.
func TestATimeFinerThanItsColumn(t *testing.T) {
	t.Parallel()
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			w := newWorld(t, engine.Connect(t, engine.DSN(t), &gorm.Config{NowFunc: func() time.Time { return time.Unix(1e9, 0) }}))
			w.want(`bob create_gadget {"set":{"name":"a","seen_at":"2026-12-31T23:59:59.9996Z"}}`, `"seen_at":"2026-12-31T23:59:59.999Z"`)
			w.inert(`bob update_gadget {"id":1,"set":{"seen_at":"0001-01-01T00:00:00Z"}}`, "set.seen_at must be a time after")
			// The pin is masked, so it seems to change.
			for range 2 {
				w.want(`bob update_gadget {"id":1,"set":{"pin":"1234"}}`, `"applied"`)
			}
		})
	}
}

// The tags say nothing of these types, and the connection's clock is behind UTC.
func TestTheDatabasesOwnColumnsAreRespected(t *testing.T) {
	t.Parallel()
	const mysql = "ALTER TABLE gadgets MODIFY retries TINYINT, MODIFY label ENUM('a','it''s'), MODIFY city VARCHAR(3) NOT NULL DEFAULT ''"
	for engine, c := range map[testdb.Engine]struct{ zone, alter, retries string }{
		testdb.MariaDB: {"&loc=America%2FNew_York", mysql, "from -128 to 127"},
		testdb.MySQL:   {"&loc=America%2FNew_York", mysql, "from -128 to 127"},
		testdb.Postgres: {"&TimeZone=America/New_York", "CREATE TYPE label AS ENUM ('a','it''s'); ALTER TABLE gadgets ALTER retries TYPE numeric(2), " +
			"ALTER label TYPE label USING NULL, ALTER city TYPE varchar(3), ALTER city SET NOT NULL, ALTER seen_at TYPE timestamp", "at most 2 digits"},
	} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			db := engine.Connect(t, engine.DSN(t)+c.zone, &gorm.Config{})
			must(t, db.AutoMigrate(&desk.Gadget{}, &desk.Trace{}))
			must(t, db.Exec(c.alter).Error)
			w := (&world{t: t, db: db}).with(desk.Rules{})
			const values = `"label":"it's","color":"","city":"Rio","made_on":"2026-03-01","seen_at":"2026-03-01T02:30:00Z"`
			w.want(`bob create_gadget {"set":{`+values+`}}`, values)
			w.want(`bob update_gadget {"id":1,"set":{"retries":200,"label":"b","city":"Oslo"}}`, c.retries, "one of: a, it's", "at most 3 characters")
			w.want(`bob update_gadget {"id":1,"clear":["city"]}`, "city cannot be null")
		})
	}
}

func TestNullsAreLeftOut(t *testing.T) {
	t.Parallel()
	newWorld(t, testdb.SQLite.Open(t)).want(`bob update_task {"id":[1],"set":{"title":null,"points":5},"clear":null,`+
		`"dry_run":null,"request_id":null,"expect":{"title":null,"status":"open"}}`, `"to":5`)
}

func TestTheDefinitionsSayWhatTheToolsTake(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.SQLite.Open(t))
	has(t, "a list of keys", w.tool("update_task").Description, "up to 3 tasks by a list of id", "!one task")
	has(t, "one key", w.tool("notify_task").Description, "one task by id")
	has(t, "the input", string(w.tool("update_task").InputSchema), "To make it null, name it in clear", "is_null", "!operators")
}

func TestADeferredConstraintIsARefusal(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testdb.Postgres.Open(t))
	must(t, w.db.Exec("ALTER TABLE tasks ADD UNIQUE (title) DEFERRABLE INITIALLY DEFERRED").Error)
	w.inert(`bob update_task {"id":1,"set":{"title":"second"}}`, "must be unique", "!unknown")
}
