package write_test

import (
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

const serial = "123e4567-e89b-12d3-a456-426614174abc"

// guarded asks a person about the title "paid", refuses "void" and one code, and notes
// the title "noted".
var guarded = desk.Rules{Check: func(_, after *desk.Task) error {
	switch {
	case after.Title == "paid":
		return policy.ErrNeedsApproval
	case after.Title == "void", after.Owner == serial:
		return runtime.PublicError("not that")
	case after.Title == "noted":
		after.Private = "noted"
	}
	return nil
}}

func TestThePermitJudgesWhatAColumnStores(t *testing.T) {
	t.Parallel()
	const mysql = "ALTER TABLE tasks MODIFY title CHAR(10)"
	for engine, alter := range map[testdb.Engine]string{
		testdb.Postgres: "ALTER TABLE tasks ALTER title TYPE char(10), ALTER owner TYPE uuid USING NULL",
		testdb.MariaDB:  mysql + ", DROP owner, ADD owner UUID",
		testdb.MySQL:    mysql,
	} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, engine.Open(t))
			must(t, w.db.Exec(alter).Error)
			w = w.with(guarded)
			w.want(`ann update_task {"id":1,"set":{"title":"paid "}}`, `!"applied"`, "!internal")
			w.inert(`ann update_task {"id":1,"set":{"title":"void  "}}`, "not that")
			if engine != testdb.MySQL { // which has no such type
				w.inert(`ann update_task {"id":1,"set":{"owner":"`+strings.ToUpper(serial)+`"}}`, "not that")
			}
			w.sql("SELECT trim(title) FROM tasks WHERE id = 1", "first")
			w.want(`ann update_task {"id":1,"set":{"title":"noted"}}`, `"applied"`)
		})
	}
}

func TestThePermitJudgesWhatAPluginStores(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		lower := func(db *gorm.DB) {
			if task, ok := db.Statement.Dest.(*desk.Task); ok {
				task.Title = strings.ToLower(task.Title)
			}
		}
		must(t, w.db.Callback().Create().Before("gorm:create").Register("lower", lower))
		must(t, w.db.Callback().Update().Before("gorm:update").Register("lower", lower))
		w = w.with(guarded)
		for _, call := range []string{`bob update_task {"id":1,`, `bob create_task {`} {
			w.inert(call+`"set":{"title":"PAID"}}`, "set.title would be stored as another value", "nothing was changed")
			w.inert(call+`"set":{"title":"NOTED"}}`, "set.title would be stored as another value")
			w.inert(call+`"set":{"title":"VOID"}}`, "not that")
			w.want(call+`"set":{"title":"FINE"}}`, `"applied"`, `"title":"fine"`)
		}
	})
}
