package dialect_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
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

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/fleet"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/ledger"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

var update = flag.Bool("update", false, "rewrite the golden SQL and the recorded answers, which needs every server")

// testdata/<database>.sql has the statements that each call in testdata/calls.txt sends.
// The calls run against a recording of the database's answers, so they need no server.
// Where there is one, they run against it too, which shows that the recording is true.
func TestGoldenSQL(t *testing.T) {
	for _, engine := range testdb.Engines {
		golden, recording := "testdata/"+string(engine)+".sql", "testdata/"+string(engine)+".recording"
		t.Run(string(engine)+"/live", func(t *testing.T) {
			if *update {
				t.Setenv("AGENTKIT_TEST_REQUIRE", "1")
			}
			live := &tape{live: seeded(t, engine), answers: map[string]answer{}}
			got := transcript(t, engine, live)
			if *update {
				must(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			if *update && engine != testdb.SQLite {
				saveAnswers(t, recording, live.answers)
			}
			compare(t, golden, got)
		})
		if engine != testdb.SQLite { // which is always there
			t.Run(string(engine)+"/recorded", func(t *testing.T) {
				compare(t, golden, transcript(t, engine, &tape{answers: loadAnswers(t, recording)}))
			})
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compare(t *testing.T, golden, got string) {
	t.Helper()
	want, err := os.ReadFile(golden)
	must(t, err)
	ours, theirs := strings.Split(got+"(the end)", "\n\n"), strings.Split(string(want)+"(the end)", "\n\n")
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			t.Fatalf("%s differs; if that is meant, run this test with -update and every server\n got %s\nwant %s",
				golden, ours[i], theirs[i])
		}
	}
}

// An exchange is one line of a recording.
type exchange struct {
	Statement string
	Answer    answer
}

func saveAnswers(t *testing.T, path string, answers map[string]answer) {
	var out bytes.Buffer
	lines := json.NewEncoder(&out)
	lines.SetEscapeHTML(false)
	for _, statement := range slices.Sorted(maps.Keys(answers)) {
		must(t, lines.Encode(exchange{statement, answers[statement]}))
	}
	must(t, os.WriteFile(path, out.Bytes(), 0o644))
}

func loadAnswers(t *testing.T, path string) map[string]answer {
	raw, err := os.ReadFile(path)
	must(t, err)
	answers := map[string]answer{}
	for line := range bytes.Lines(raw) {
		var e exchange
		must(t, json.Unmarshal(line, &e))
		answers[e.Statement] = e.Answer
	}
	return answers
}

// seeded returns a database with the fixtures' tables, and enough rows to page and include.
func seeded(t *testing.T, engine testdb.Engine) *sql.DB {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	db := engine.Connect(t, engine.DSN(t), &gorm.Config{
		DisableForeignKeyConstraintWhenMigrating: true, NowFunc: func() time.Time { return noon },
	})
	switch engine {
	case testdb.Postgres:
		must(t, db.Exec("CREATE TYPE mood AS ENUM ('sad', 'glad', 'mad')").Error)
	case testdb.MariaDB, testdb.MySQL: // whose default changes with the version
		must(t, db.Exec("ALTER DATABASE COLLATE utf8mb4_general_ci").Error)
	}
	must(t, db.Migrator().CreateTable(&Person{}, &Item{}, &Part{}, &Tag{}, &Label{}, &Odd{}, &Slot{}, &Gadget{},
		&Swipe{}, &Wage{}, &fleet.Node{}, &fleet.Masked{}))
	must(t, db.Exec("CREATE TABLE item_tags (item_id bigint, tag_id bigint)").Error)
	must(t, db.Exec(ledger.Tables[db.Name()]).Error)
	ours := Guard{OrgID: 1}
	for n := 1; n <= 2; n++ {
		id, name := uint(n), fmt.Sprint("name ", n)
		for _, record := range []any{
			&Person{Guard: ours, Login: name, Name: name},
			&Item{Guard: ours, Title: name, Status: "open", Grade: 1, OwnerID: &id, Day: &noon, Price: decimal.New(15, -1)},
			&Part{Guard: ours, ItemID: id, Name: name},
			&Odd{ID: int64(n), Guard: ours, Mood: new(Mood("sad")), Naive: &Naive{Time: noon}},
			&Slot{Aisle: name, Guard: ours},
			&Gadget{ID: uuid.UUID{15: byte(n)}, Guard: ours},
			&Swipe{Guard: ours, Door: name},
			&fleet.Node{ID: int64(n), OrgID: 1, Alias: name, Expires: 1e9},
			&ledger.Entry{ID: uint64(n), Essay: name, Legacy: name, Raw: name},
		} {
			must(t, db.Create(record).Error)
		}
	}
	_, err := Tools(db, Rules, runtime.WithCreateIndexes())
	must(t, err)
	pool, err := db.DB()
	must(t, err)
	return pool
}

func toolsOn(t *testing.T, engine testdb.Engine, through *tape) []runtime.Tool {
	pool := sql.OpenDB(through)
	pool.SetMaxOpenConns(1)
	t.Cleanup(func() { must(t, pool.Close()) })
	dialector := mysql.New(mysql.Config{Conn: pool, SkipInitializeWithVersion: true})
	switch engine {
	case testdb.Postgres:
		dialector = postgres.New(postgres.Config{Conn: pool})
	case testdb.SQLite:
		dialector = sqlite.New(sqlite.Config{Conn: pool})
	}
	db, err := gorm.Open(dialector, &gorm.Config{Logger: logger.Discard})
	must(t, err)
	options := []runtime.Option{
		runtime.WithLogger(slog.New(slog.DiscardHandler)), runtime.WithCursorKeys(make([]byte, 32)),
		runtime.WithLimits(runtime.Limits{Deadline: time.Minute}),
	}
	items, err := Tools(db, Rules, options...)
	must(t, err)
	nodes, err := fleet.Tools(db, fleet.Rules{}, options...)
	must(t, err)
	entries, err := ledger.Tools(db, ledger.Open{}, options...)
	must(t, err)
	return slices.Concat(items, nodes, entries)
}

// transcript returns each call with its statements, and then those that doctor advises.
// It leaves out the statements that describe or sample tables, which a call may repeat at any time.
func transcript(t *testing.T, engine testdb.Engine, through *tape) string {
	tools := toolsOn(t, engine, through)
	findings := inspect.Diagnose(t.Context(), tools)
	describing := slices.Clone(through.sent)
	calls, err := os.ReadFile("testdata/calls.txt")
	must(t, err)
	var out strings.Builder
	for line := range strings.Lines(string(calls)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		through.sent = nil
		err := call(t, tools, line)
		fmt.Fprintln(&out, "--", line)
		for _, statement := range through.sent {
			if !slices.Contains(describing, statement) && !strings.Contains(statement, "agentkit_probed") {
				fmt.Fprintln(&out, statement)
			}
		}
		if err != nil {
			t.Errorf("%s: %v, after\n%.2000s", line, err, through.sent[max(len(through.sent)-1, 0):])
		}
		fmt.Fprintln(&out)
	}
	for _, f := range findings {
		if f.Statements != nil || f.Fatal {
			fmt.Fprintf(&out, "-- doctor: %s\n%s;\n\n", f.Message, strings.Join(f.Statements, ";\n"))
		}
	}
	return out.String()
}

// call runs a line of calls.txt, and asks for its second page if it has one.
func call(t *testing.T, tools []runtime.Tool, line string) error {
	parts := strings.SplitN(line, " ", 3)
	caller, args := policy.Caller{Subject: parts[0], Scopes: Trusted.Scopes}, parts[2]
	i := slices.IndexFunc(tools, func(tool runtime.Tool) bool { return tool.Name == parts[1] })
	if i < 0 {
		t.Fatalf("there is no tool %s", parts[1])
	}
	result, err := tools[i].Call(t.Context(), caller, []byte(args))
	if err != nil {
		return err
	}
	var page struct {
		Cursor string `json:"next_cursor"`
	}
	if must(t, json.Unmarshal(result, &page)); page.Cursor != "" {
		_, err = tools[i].Call(t.Context(), caller, fmt.Appendf(nil, `{"cursor":%q,%s`, page.Cursor, args[1:]))
	}
	return err
}
