package write_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

// A profile's permit clears its settings, of which the type knows one key, and its other column.
type profile struct {
	ID       int
	Name     string
	Settings struct{ Theme string } `gorm:"serializer:json"`
	Other    *string
}

var profiles = declaration[profile]{fields: "ID Name", edit: withUndo[profile], check: func(_, after *profile) error {
	if after != nil && after.Name == "reset" {
		after.Settings.Theme, after.Other = "", nil
	}
	return nil
}}

func TestUndoKeepsKeysThatGoDoesNotKnow(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE profiles (id SERIAL, name text, settings "+s.pick("text|jsonb|json")+", other text)",
			`INSERT INTO profiles VALUES (1, 'a', '{"Theme": "dark", "beta": [1.50, "é"]}', NULL)`)
		profiles.on(s)
		const reset = `ann update_thing {"id":1,"set":{"name":"reset"}}`
		before := s.read("SELECT * FROM profiles")
		s.want(s.change(reset), `"applied"`)
		s.rows("SELECT * FROM profiles", before...)

		undo := s.change(reset)
		s.exec(`UPDATE profiles SET settings = '{"Theme": "", "added": true}'`)
		s.refused("profiles", undo, "has changed since")
	})
}

func TestUndoRestoresEveryTypeAsItWasStored(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		// Each is a type, a value, and perhaps how to read that with all its digits.
		mysql := []string{
			"float;1.2345678;other+0e0", "double;0.1e0+0.2e0", "decimal(30,10);12345678901234567890.5", "bit(9);b'100000001'",
			"bigint unsigned;18446744073709551615", "varchar(9) CHARACTER SET latin1;'é '", "text CHARACTER SET utf16;'é😀'",
			"varbinary(9);x'ff00'", "blob;''", "enum('2','1');'1'", "set('a','b');'a,b'", "time(3);'-100:00:00.5'", "year;2020",
			"datetime(6);'2020-01-02 03:04:05.000006'", "timestamp NULL;'2020-01-02'", "json;'[\"😀\"]'", "char(4);''",
			"geometry;POINT(1.1,-2.2)",
		}
		for _, kind := range map[testdb.Engine][]string{
			testdb.MySQL: mysql, testdb.MariaDB: append(mysql, "uuid;uuid()", "inet6;'::1'"),
			testdb.SQLite: {
				"datetime;'2020-01-02 03:04';+other", "real;0.1+0.2", "integer;'text'", "blob;x'';quote(other)", "blob;x'ff00'",
				"text;'t'||char(0)||'é';hex(other)", "text;''", "blob;7;quote(other)",
			},
			testdb.Postgres: {
				"real;1.2345678", "float8;'NaN'", "numeric;1.500", "bit(3);'101'", `bytea;'\xff00'`, "json;'{ \"a\":1, \"a\":2}'",
				"timestamptz;'infinity'", "timestamp;'2020-01-02 03:04:05.000006'", "interval;'1 month -2 days'", "char(4);'a'",
				"int[];'[2:3]={1,NULL}'", "inet;'10.0.0.1'", "money;1.5", "boolean;true", "point;'(1.1,2)'", "xml;'<a/>'",
			},
		}[s.engine] {
			parts := append(strings.Split(kind, ";"), "other")
			s.db = s.engine.Connect(t, s.dsn, &gorm.Config{}) // a connection keeps the plans for the last table
			pool, _ := s.db.DB()
			s.exec("DROP TABLE IF EXISTS profiles", "CREATE TABLE profiles (id SERIAL, name text, settings text, other "+parts[0]+")")
			must(t, s.db.Exec("INSERT INTO profiles VALUES (1, 'a', NULL, "+parts[1]+")").Error)
			profiles.on(s)
			query := "SELECT " + parts[2] + ", settings /* " + parts[0] + " */ FROM profiles"
			before, undo := s.read(query), s.change(`ann update_thing {"id":1,"set":{"name":"reset"}}`)
			s.rows("SELECT count(other) FROM profiles", "0")
			s.want(undo, `"applied"`)
			s.rows(query, before...)
			must(t, pool.Close())
		}
	})
}

func TestUndoRestoresAllOfAJoinRow(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		must(t, w.db.Exec("ALTER TABLE invoice_tags ADD COLUMN why varchar(9) DEFAULT 'none'").Error)
		must(t, w.db.Exec("UPDATE invoice_tags SET why = 'audit'").Error)
		must(t, w.db.Exec("UPDATE readers SET role = NULL").Error)
		w.want(w.change(`bob update_invoice {"id":1,"unlink":{"tags":[1],"readers":[1]}}`), `"applied"`)
		w.sql("SELECT why FROM invoice_tags WHERE tag_id = 1", "audit")
		w.sql("SELECT person_id FROM readers WHERE role IS NULL AND deleted_at IS NULL", 1)

		undo := w.change(`bob update_invoice {"id":3,"link":{"tags":[1]}}`)
		must(t, w.db.Exec("UPDATE invoice_tags SET why = 'edited' WHERE invoice_id = 3").Error)
		w.harmless(undo, "tags has changed since")
	})
}

type memo struct {
	ID          int
	Title, Body string
	CreatedAt   *time.Time
}

func TestUndoLeavesAnotherRecordWithTheSameKey(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&memo{}))
		declaration[memo]{fields: "ID Title Body", edit: withUndo[memo]}.on(s)
		for _, c := range [][3]string{
			{"NULL", "NULL", "without a CreatedAt"}, {"'2020-01-01'", "NULL", "without a CreatedAt"},
			{"'2020-01-01'", "'2021-01-01'", "another has its key"},
		} {
			s.exec("DELETE FROM memos", "INSERT INTO memos VALUES (1, 'mine', 'secret', "+c[0]+")")
			undo := s.change(`ann update_thing {"id":1,"set":{"body":""}}`)
			s.exec("DELETE FROM memos", "INSERT INTO memos VALUES (1, 'theirs', '', "+c[1]+")")
			s.refused("memos", undo, c[2])
			s.change(`ann update_thing {"id":1,"set":{"title":"still theirs"}}`)
			s.refused("memos", undo, c[2])
		}
	})
}

func TestUndoLinksToNoOtherTargetWithTheSameKey(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		undo := w.change(`bob update_invoice {"id":1,"unlink":{"tags":[1]}}`)
		must(t, w.db.Exec("DELETE FROM tags WHERE id = 1").Error)
		must(t, w.db.Exec("INSERT INTO tags (id, org, name) VALUES (1, 1, 'other')").Error)
		w.harmless(undo, "the target of a link in tags has changed since")
	})
}

type jotting struct {
	ID        int
	Title     string
	UpdatedAt time.Time
	DeletedAt gorm.DeletedAt
}

// A slip shows its code only under a context with the key slip{}.
type slip struct {
	ID          int
	Title, Code string
	CreatedAt   time.Time
}

func (s *slip) AfterFind(tx *gorm.DB) error {
	if tx.Statement.Context.Value(slip{}) == nil {
		s.Code = "****"
	}
	return nil
}

func TestChangesWithoutACreatedAtAreUndoneInTurn(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&jotting{}))
		must(t, s.db.Create(&jotting{Title: "a"}).Error)
		declaration[jotting]{fields: "ID Title", edit: withUndo[jotting]}.on(s)
		first, second := s.change(`ann update_thing {"id":1,"set":{"title":"b"}}`), s.change(`ann delete_thing {"id":1}`)
		s.want(second, `"applied"`)
		s.exec("UPDATE jottings SET updated_at = '2030-01-01'")
		s.want(first, `"applied"`)
		s.rows("SELECT title FROM jottings WHERE deleted_at IS NULL", "a")
	})
}

func TestAnOperatorIsNotShownWhatAHookMasksForThem(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&slip{}))
		must(t, s.db.Create(&slip{Title: "a", Code: "first"}).Error)
		declaration[slip]{fields: "ID Title Code", edit: withUndo[slip]}.on(s)
		trusted, operator := context.WithValue(t.Context(), slip{}, true), desk.Caller("bob", runtime.ScopeAdmin)
		id := changeOf(s.try(trusted, desk.Caller("ann"), "update_thing", `{"id":1,"set":{"title":"b","code":"second"}}`))
		has(t, "the change", s.newest(operator).Text(), `title: "a" -> "b"`, "!first", "!second", "left out")
		change, err := s.changes().Get(trusted, operator, id)
		must(t, err)
		has(t, "without the mask", change.Text(), `code: "first" -> "second"`)

		undo, err := s.changes().PreviewUndo(t.Context(), operator, id)
		must(t, err)
		has(t, "the undo", undo.Text(), `title: "b" -> "a"`, "!first", "!second")
	})
}

func TestAnApprovalIsForALinksTargetAsItWasShown(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		w = w.under(club.Rules{Check: func(_, _ *club.Invoice) error { return policy.ErrNeedsApproval }})
		const call = `bob update_invoice {"id":3,"link":{"tags":[1]},"request_id":"r"}`
		w.want(call, "needs_approval", `"red"`)
		w.decide("bob", true)
		must(t, w.db.Exec("UPDATE tags SET name = 'urgent' WHERE id = 1").Error)
		w.harmless(call, "needs approval again", `"urgent"`)
		w.decide("bob", true)
		w.want(call, `"applied"`)
	})
}
