package runtime_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

var (
	ours    = Guard{OrgID: 1}
	refused = Guard{OrgID: 1, Refused: true}
	theirs  = Guard{OrgID: 2}
)

// A kit is the fixture's tools on one database.
type kit struct {
	*testing.T
	db    *gorm.DB
	tools []runtime.Tool
	log   *logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// each runs test on every database.
func each(t *testing.T, test func(k *kit), options ...runtime.Option) {
	t.Helper()
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) { test(newKit(t, db, options...)) })
}

// embedded is for what does not depend on the database.
func embedded(t *testing.T, options ...runtime.Option) *kit {
	return newKit(t, testdb.SQLite.Open(t), options...)
}

func newKit(t *testing.T, db *gorm.DB, options ...runtime.Option) *kit {
	t.Helper()
	migrate(t, db)
	return (&kit{T: t, db: db}).with(options...)
}

func migrate(t testing.TB, db *gorm.DB) {
	t.Helper()
	db.DisableForeignKeyConstraintWhenMigrating = true
	if db.Name() == "postgres" {
		must(t, db.Exec("CREATE TYPE mood AS ENUM ('sad', 'glad', 'mad')").Error)
	}
	must(t, db.Migrator().CreateTable(&Person{}, &Item{}, &Part{}, &Tag{}, &Label{}, &Odd{}, &Slot{}, &Gadget{}, &Swipe{}, &Wage{}))
	must(t, db.Exec("CREATE TABLE item_tags (item_id bigint, tag_id bigint)").Error)
}

// with returns other tools on the same database.
func (k *kit) with(options ...runtime.Option) *kit {
	k.Helper()
	log := &logBuffer{}
	options = append([]runtime.Option{runtime.WithCreateIndexes(), runtime.WithLogger(slog.New(slog.NewTextHandler(log, nil)))}, options...)
	tools, err := Tools(k.db, Rules, options...)
	must(k, err)
	return &kit{T: k.T, db: k.db, tools: tools, log: log}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (k *kit) create(records any) {
	k.Helper()
	must(k, k.db.CreateInBatches(records, 100).Error)
}

func (k *kit) exec(sql string, args ...any) {
	k.Helper()
	must(k, k.db.Exec(sql, args...).Error)
}

func (k *kit) tool(name string) runtime.Tool {
	k.Helper()
	for _, tool := range k.tools {
		if tool.Name == name {
			return tool
		}
	}
	k.Fatalf("no tool %s", name)
	return runtime.Tool{}
}

var outputSchemas sync.Map

// try calls a tool, and holds every result to the tool's output schema.
func (k *kit) try(caller policy.Caller, name, args string) (string, error) {
	k.Helper()
	tool := k.tool(name)
	raw, err := tool.Call(k.Context(), caller, json.RawMessage(args))
	if err != nil {
		return "", err
	}
	resolved, ok := outputSchemas.Load(name)
	if !ok {
		var schema jsonschema.Schema
		must(k, json.Unmarshal(tool.OutputSchema, &schema))
		closeObjects(&schema, strings.HasPrefix(name, "aggregate_"))
		resolved, err = schema.Resolve(nil)
		must(k, err)
		outputSchemas.Store(name, resolved)
	}
	var instance any
	if err := errors.Join(json.Unmarshal(raw, &instance), resolved.(*jsonschema.Resolved).Validate(instance)); err != nil {
		k.Fatalf("%s %s gave %s: %v", name, args, raw, err)
	}
	if strings.HasPrefix(name, "aggregate_") {
		k.wantOnlyAskedColumns(raw, args)
	}
	return string(raw), nil
}

// closeObjects makes a schema refuse a column that it does not name. An aggregate's
// columns depend on its call, and a relation behind a permission names none.
func closeObjects(s *jsonschema.Schema, aggregate bool) {
	if len(s.Properties) > 0 {
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	for _, part := range slices.AppendSeq(slices.Clone(s.AnyOf), maps.Values(s.Properties)) {
		closeObjects(part, aggregate)
	}
	if s.Items != nil && !aggregate {
		closeObjects(s.Items, false)
	}
}

func (k *kit) wantOnlyAskedColumns(result json.RawMessage, args string) {
	k.Helper()
	var l listing
	must(k, json.Unmarshal(result, &l))
	for _, row := range l.Rows {
		for name := range row {
			if name != "count" && !strings.Contains(args, name) {
				k.Fatalf("%s gave the column %s", args, name)
			}
		}
	}
}

func (k *kit) call(caller policy.Caller, name, args string) string {
	k.Helper()
	result, err := k.try(caller, name, args)
	if err != nil {
		k.Fatalf("%s %s: %v\n%s", name, args, err, k.log)
	}
	return result
}

func (k *kit) want(caller policy.Caller, name, args, want string) {
	k.Helper()
	if got := k.call(caller, name, args); got != want {
		k.Errorf("%s %s\n got %s\nwant %s", name, args, got, want)
	}
}

// fails wants an error that says something.
func (k *kit) fails(caller policy.Caller, name, args, says string) {
	k.Helper()
	_ = k.failure(caller, name, args, says)
}

func (k *kit) failure(caller policy.Caller, name, args, says string) error {
	k.Helper()
	result, err := k.try(caller, name, args)
	if err == nil || !strings.Contains(err.Error(), says) {
		k.Fatalf("%s %.200s gave %s, %v; want an error with %q", name, args, result, err, says)
	}
	return err
}

// failsInside wants an internal error, whose cause is logged under its reference.
func (k *kit) failsInside(caller policy.Caller, name, args, cause string) {
	k.Helper()
	internal, _ := errors.AsType[runtime.InternalError](k.failure(caller, name, args, "internal error; reference "))
	_, entry, _ := strings.Cut(k.log.String(), "reference="+internal.Reference)
	if !strings.Contains(entry, cause) {
		k.Errorf("%s %s logged %q; want %q", name, args, entry, cause)
	}
}

type listing struct {
	Rows       []map[string]json.RawMessage
	Denied     *int
	Truncated  bool
	NextCursor string `json:"next_cursor"`
	Clipped    []string
	Note       string
}

func (k *kit) list(caller policy.Caller, name, args string) (l listing) {
	k.Helper()
	must(k, json.Unmarshal([]byte(k.call(caller, name, args)), &l))
	return l
}

func withCursor(args, cursor string) string {
	return strings.Replace(fmt.Sprintf(`{"cursor":%q,%s`, cursor, args[1:]), ",}", "}", 1)
}

// all follows the cursors, and adds the pages up.
func (k *kit) all(caller policy.Caller, name, args string) listing {
	k.Helper()
	whole := k.list(caller, name, args)
	for page, n := whole, 0; page.Truncated; n++ {
		if n > 500 || page.NextCursor == "" {
			k.Fatalf("%s %s: paging does not end", name, args)
		}
		page = k.list(caller, name, withCursor(args, page.NextCursor))
		whole.Rows = append(whole.Rows, page.Rows...)
		if whole.Denied == nil {
			whole.Denied = page.Denied
		} else if page.Denied != nil {
			*whole.Denied += *page.Denied
		}
	}
	return whole
}

// column joins one field of the rows, as JSON.
func (l listing) column(name string) string {
	values := make([]string, len(l.Rows))
	for i, row := range l.Rows {
		values[i] = string(row[name])
	}
	return strings.Join(values, " ")
}

// ids wants these ids over all pages.
func (k *kit) ids(caller policy.Caller, name, args, want string) {
	k.Helper()
	if got := k.all(caller, name, args).column("id"); got != want {
		k.Errorf("%s %.300s gave ids [%s]; want [%s]", name, args, got, want)
	}
}

// queries moves the kit to new tools, and counts the queries that reach their driver.
// The first call on a table also sends some that describe it.
func (k *kit) queries() *int {
	n := new(int)
	k.db = testdb.Watch(k, k.db, func(string) { *n++ })
	*k = *k.with()
	*n = 0
	return n
}

func quote(v any) string {
	raw, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(raw)
}

const noRow = `{"row":null,"note":"No such record, or you may not view it."}`
