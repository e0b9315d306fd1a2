package write_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
)

// A draft has no tags, so only its table knows the defaults.
type draft struct {
	Code              string `gorm:"primaryKey"`
	State, Kind, Note string
	OwnerID, Open     int
	SentAt            time.Time
}

func TestACreateInventsNothing(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE owners (id integer PRIMARY KEY)", `CREATE TABLE drafts (code varchar(9) PRIMARY KEY,
			state varchar(9) DEFAULT 'draft', kind varchar(9), note varchar(9), owner_id integer, open integer DEFAULT 1,
			sent_at timestamp NULL, FOREIGN KEY (owner_id) REFERENCES owners (id))`)
		drafts := declaration[draft]{fields: "Code State=draft,sent Kind=a,b Note OwnerID SentAt", key: []string{"code"}}
		drafts.on(s)
		s.refused("drafts", `bob create_thing {"set":{"kind":"a"}}`, "set.code is required")
		s.refused("drafts", `bob create_thing {"set":{"code":"x"}}`, "set.kind is required")
		s.want(`bob create_thing {"set":{"code":"x","kind":"a"}}`, `"state":"draft"`)
		s.rows("SELECT * FROM drafts", "x,draft,a,,NULL,1,NULL")

		// The permit judges a default, and its own zero is not lost to one.
		for _, check := range []func(_, after *draft) error{
			func(_, after *draft) error { after.Open = 0; return nil },
			func(_, after *draft) error { return map[string]error{"draft": policy.ErrNeedsApproval}[after.State] },
		} {
			s.log.Reset()
			drafts.check = check
			drafts.on(s)
			s.refused("drafts", `bob create_thing {"set":{"code":"y","kind":"a"}}`)
			has(t, "the log", s.log.String(), "put each in its field's tag")
		}
	})
}

func TestAYearThatIsLeftOutIsNull(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		if s.engine == testdb.Postgres {
			s.exec("CREATE DOMAIN year AS integer CHECK (VALUE > 1900)")
		}
		s.exec("CREATE TABLE cells (id SERIAL, v year, other text)")
		declaration[cell[int]]{fields: "ID V Other"}.on(s)
		s.want(`bob create_thing {"set":{"other":"a"}}`, `"applied"`)
		s.rows("SELECT v FROM cells", "NULL")
	}, testdb.Postgres, testdb.MariaDB, testdb.MySQL)
}

func TestAKeyOfZeroIsStoredOrRefused(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE cells (id SERIAL, v integer, other text)")
		declaration[cell[int]]{fields: "ID V"}.on(s)
		const call = `bob create_thing {"set":{"id":0,"v":1}}`
		if s.engine == testdb.MySQL || s.engine == testdb.MariaDB { // where a zero asks for the next number
			s.refused("cells", call, "set.id cannot be stored exactly")
			return
		}
		s.want(call, `"id":0`)
		s.want(`bob update_thing {"id":0,"set":{"v":2}}`, `"applied"`)
		s.rows("SELECT id, v FROM cells", "0,2")
	})
}

// An event has its time of creation in its key, as a partitioned table requires.
type event struct {
	Name      string    `gorm:"primaryKey;size:9"`
	CreatedAt time.Time `gorm:"primaryKey"`
	Code      string    `gorm:"size:9;unique"`
	Size      int
}

func (e *event) BeforeCreate(*gorm.DB) error {
	e.Code = strings.ToUpper(e.Code)
	return nil
}

func TestARecordIsFoundByItsPrimaryKey(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.db = s.engine.Connect(t, s.dsn, &gorm.Config{NowFunc: func() time.Time { return time.Unix(1.8e9, 999_999_999) }})
		must(t, s.db.AutoMigrate(&event{}))
		declaration[event]{fields: "Code Name Size", key: []string{"code"}}.on(s)
		s.want(`bob create_thing {"set":{"name":"a","code":"low"}}`, `"row":{"code":"LOW"`)
		s.want(`bob update_thing {"code":"LOW","set":{"size":2}}`, `"to":2`)
		s.rows("SELECT name, code, size FROM events", "a,LOW,2")
		s.want(`bob delete_thing {"code":"LOW"}`, `"applied"`)
		s.rows("SELECT name FROM events")
	})
}

type device struct {
	ID        uuid.UUID
	Size      int
	DeletedAt gorm.DeletedAt
}

func TestAKeyIsTakenAsItIsStored(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE devices (id varchar(36) PRIMARY KEY, size integer, deleted_at timestamp NULL)",
			"INSERT INTO devices (id) VALUES ('"+strings.ToUpper(someUUID)+"'), ('"+uuid.Nil.String()+"')")
		declaration[device]{fields: "ID Size"}.on(s)
		s.want(`bob update_thing {"id":"`+someUUID+`","set":{"size":2}}`, `"to":2`)
		s.want(`bob delete_thing {"id":"`+someUUID+`"}`, `"applied"`)
		s.rows("SELECT id, size FROM devices WHERE deleted_at IS NOT NULL", strings.ToUpper(someUUID)+",2")
	})
}

type token struct {
	ID   string
	Size int
}

func TestATriggerMayWriteForAView(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE kept (id text PRIMARY KEY, size integer)", "CREATE VIEW tokens AS SELECT * FROM kept")
		for verb, body := range map[string]string{
			"INSERT": "INSERT INTO kept VALUES (new.id, new.size);",
			"UPDATE": "UPDATE kept SET size = new.size WHERE id = old.id AND new.size < 9;",
			"DELETE": "DELETE FROM kept WHERE id = old.id;",
		} {
			trigger := "CREATE TRIGGER on_" + verb + " INSTEAD OF " + verb + " ON tokens FOR EACH ROW "
			if s.engine == testdb.Postgres {
				s.exec("CREATE FUNCTION do_" + verb + "() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN " + body + " RETURN NULL; END'")
			}
			s.exec(trigger + s.pick("BEGIN "+body+" END|EXECUTE FUNCTION do_"+verb+"()"))
		}
		declaration[token]{fields: "ID Size"}.on(s)
		s.want(`bob create_thing {"set":{"id":"a","size":1}}`, `"applied"`)
		s.want(`bob update_thing {"id":"a","set":{"size":2}}`, `"to":2`)
		s.refused("kept", `bob update_thing {"id":"a","set":{"size":9}}`, "the application protects it")
		s.want(`bob delete_thing {"id":"a"}`, `"applied"`)
		s.rows("SELECT id FROM kept")
	}, testdb.SQLite, testdb.Postgres)
}
