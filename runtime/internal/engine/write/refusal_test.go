package write_test

import (
	"crypto/rand"
	"reflect"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// doctor returns the findings that are fatal.
func (s *site) doctor() string {
	var all []string
	for _, finding := range inspect.Diagnose(s.t.Context(), s.tools) {
		if finding.Fatal {
			all = append(all, finding.Message)
		}
	}
	return strings.Join(all, "\n")
}

type parcel struct {
	ID, Weight, Twice, Bay int
	Label, Notes           *string
	ParentID               *int
	Secret                 string
}

func TestTheDatabasesRefusalsAreExplained(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec(`CREATE TABLE parcels (id SERIAL, weight integer, twice integer GENERATED ALWAYS AS (weight * 2) STORED,
			bay integer, label varchar(9) NOT NULL, notes `+s.pick("text CHECK (json_valid(notes))|jsonb|json")+`,
			parent_id integer, secret varchar(9), CONSTRAINT one_each UNIQUE (label, secret),
			CONSTRAINT chk_parcels_weight CHECK (weight >= 0),
			CONSTRAINT within FOREIGN KEY (parent_id) REFERENCES parcels (id) ON DELETE RESTRICT)`,
			"INSERT INTO parcels (label, secret) VALUES ('a', 'hush')",
			"INSERT INTO parcels (label, secret, parent_id) VALUES ('b', 'hush', 1)")
		if s.engine == testdb.Postgres {
			s.exec("CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'hush'; END$$")
		}
		s.exec("CREATE TRIGGER stop BEFORE UPDATE ON parcels FOR EACH ROW " + s.pick(
			"WHEN new.bay = 13 BEGIN SELECT RAISE(ABORT, 'hush'); END|WHEN (new.bay = 13) EXECUTE FUNCTION stop()|"+
				"IF new.bay = 13 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'hush'; END IF"))
		// Only the database knows that parent_id names a record.
		parcels := declaration[parcel]{fields: "ID Weight Twice Bay Label Notes=json ParentID"}
		parcels.on(s)
		s.refused("parcels", `bob update_thing {"id":1,"set":{"parent_id":2}}`, "internal error")
		has(t, "the log", s.log.String(), "parcels.parent_id is a foreign key")
		has(t, "doctor", s.doctor(), "parcels.parent_id is a foreign key")

		parcels.edit = func(r *runtime.Resource[parcel]) {
			parent := resource.Field{
				Name: "parent_id", Path: "ParentID", Kind: resource.Int, Nullable: true, Updatable: true, Unchecked: true,
			}
			r.Fields[6] = runtime.Expose(parent, func(p *parcel) scalar.Value {
				_, v := scalarOf(reflect.ValueOf(p.ParentID))
				return v
			})
		}
		parcels.on(s)
		for call, text := range map[string]string{
			`update_thing {"id":2,"set":{"weight":-1,"bay":1}}`:   "set.weight breaks a rule",
			`update_thing {"id":2,"set":{"label":"a","bay":1}}`:   "set.label must be unique",
			`update_thing {"id":2,"set":{"parent_id":9,"bay":1}}`: "set.parent_id would break a link",
			`update_thing {"id":2,"set":{"notes":"{","bay":1}}`:   "set.notes ",
			`update_thing {"id":2,"set":{"twice":4}}`:             "set.twice must be left out",
			`update_thing {"id":2,"set":{"bay":13}}`:              "a trigger of the database refused",
			`create_thing {"set":{"bay":1}}`:                      "set.label is required",
			`create_thing {"set":{"id":1,"label":"c"}}`:           "set.id must be unique",
			`delete_thing {"id":1}`:                               "other records still refer to this one",
		} {
			s.refused("parcels", "bob "+call, text, "!hush", "!secret")
		}
		s.want(`bob create_thing {"set":{"label":"c","weight":2}}`, `"twice":4`)
		has(t, "doctor", s.doctor(), "parcels.twice is generated", "!NOT NULL", "!refuses", "!foreign")

		s.exec("CREATE TABLE cells (id SERIAL, v integer, other text, forgotten integer NOT NULL)")
		declaration[cell[int]]{fields: "ID V"}.on(s)
		has(t, "doctor", s.doctor(), "cells.forgotten is NOT NULL")
		s.refused("cells", `bob create_thing {"set":{"v":1}}`, "internal error", "!forgotten")

		// Its tag has a default that the table lacks.
		s.exec("CREATE TABLE bulletins (id SERIAL, title text, public boolean NOT NULL)")
		declaration[bulletin]{fields: "ID Title"}.on(s)
		has(t, "doctor", s.doctor(), "bulletins.public is NOT NULL")
		s.refused("bulletins", `bob create_thing {"set":{}}`, "internal error")
	})
}

func TestACommitThatLostIsNotUnknown(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE cells (id SERIAL, v integer, other text)",
			"CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE serialization_failure; END$$",
			"CREATE CONSTRAINT TRIGGER lose AFTER INSERT ON cells INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION lose()")
		declaration[cell[int]]{fields: "ID V"}.on(s)
		s.refused("cells", `bob create_thing {"set":{"v":1}}`, "another change got in the way")
	}, testdb.Postgres)
}

// The owner of a table can give up privileges, unless it is a superuser.
func TestACreateNeedsNoOtherPrivilege(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE cells (id integer PRIMARY KEY, v integer, other text)")
		cells := declaration[cell[int]]{fields: "ID V"}
		cells.on(s)
		if s.read("SELECT current_setting('is_superuser')")[0] == "on" {
			role, schema := "agentkit_"+strings.ToLower(rand.Text()[:12]), s.read("SELECT current_schema()")[0]
			s.exec("CREATE ROLE "+role, "GRANT ALL ON SCHEMA "+schema+" TO "+role,
				"GRANT ALL ON ALL TABLES IN SCHEMA "+schema+" TO "+role, "REVOKE UPDATE, DELETE ON cells FROM "+role)
			admin := *s
			t.Cleanup(func() { admin.exec("DROP OWNED BY "+role, "DROP ROLE "+role) })
			s.db = s.engine.Connect(t, s.dsn+"&role="+role, &gorm.Config{})
			cells.on(s)
		} else {
			s.exec("REVOKE UPDATE, DELETE ON cells FROM current_user")
		}
		s.want(`bob create_thing {"set":{"id":1,"v":1}}`, `"applied"`)
		has(t, "doctor", s.doctor(), "refuses UPDATE on cells", "refuses DELETE on cells", "!INSERT", "!sequence")

		s.exec("CREATE TABLE reminders (id SERIAL, due timestamptz, updated_at timestamptz)",
			"REVOKE ALL ON SEQUENCE reminders_id_seq FROM current_user")
		declaration[reminder]{fields: "ID Due"}.on(s)
		has(t, "doctor", s.doctor(), "sequence of reminders.id")
	}, testdb.Postgres)
}

func TestDoctorAsksForWhatLinksAndApprovalsNeed(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		// A view of distinct rows takes no write, whoever the user is.
		s.tools = newClub(t, s.db).tools
		has(t, "doctor", s.doctor(), "!refuses")
		for _, table := range []string{"invoice_tags", "readers", "agentkit_changes"} {
			s.exec("ALTER TABLE "+table+" RENAME TO all_"+table, "CREATE VIEW "+table+" AS SELECT DISTINCT * FROM all_"+table)
		}
		has(t, "doctor", s.doctor(), "INSERT on invoice_tags", "DELETE on invoice_tags", "!UPDATE on invoice_tags",
			"UPDATE on readers", "UPDATE on agentkit_changes", "!on watches")
	})
}
