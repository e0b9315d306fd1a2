package write_test

import (
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
)

func TestAHookThatSavesItsRecordWritesNoChildOrLinkAgain(t *testing.T) {
	inEveryClub(t, func(_ *testing.T, w *world) {
		w.change(`bob create_invoice {"set":{"number":"hook","lines":[{"sku":"a","count":2},{"sku":"b","count":3}]},` +
			`"link":{"tags":[1]}}`)
		w.sql("SELECT sku FROM invoice_lines ORDER BY id", "a!", "b!")
		w.sql("SELECT margin FROM invoices WHERE id > 4", 50)
		w.change(`bob update_invoice {"id":5,"set":{"state":"sent"},"link":{"tags":[2]}}`)
		w.sql("SELECT tag_id FROM invoice_tags WHERE invoice_id = 5 ORDER BY 1", 1, 2)
	})
}

func TestUndoLosesNoJoinRow(t *testing.T) {
	inEveryClub(t, func(t *testing.T, w *world) {
		undo := w.change(`bob update_invoice {"id":2,"link":{"readers":[2]}}`)
		must(t, w.db.Exec("UPDATE readers SET role = 'owner' WHERE invoice_id = 2").Error)
		w.harmless(undo, "readers has changed since")
		must(t, w.db.Exec("UPDATE readers SET role = 'guest' WHERE invoice_id = 2").Error)
		w.want(undo, `"applied"`)

		// Without a key, one link may have several rows.
		must(t, w.db.Exec("DROP TABLE invoice_tags").Error)
		must(t, w.db.Exec("CREATE TABLE invoice_tags (invoice_id bigint, tag_id bigint)").Error)
		must(t, w.db.Exec("INSERT INTO invoice_tags VALUES (1, 1), (1, 1)").Error)
		w.harmless(w.change(`bob update_invoice {"id":1,"unlink":{"tags":[1]}}`), "no exact copy")
	})
}

func TestADeletedJoinRowGivesWayOnlyIfItMust(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		newClub(t, s.db)
		for unique, rows := range map[string]int{"": 2, ", UNIQUE (invoice_id, person_id)": 1} {
			s.exec("DROP TABLE readers", "CREATE TABLE readers (id SERIAL, invoice_id bigint, person_id bigint, "+
				"deleted_at "+s.pick("datetime|timestamptz|datetime(3)")+unique+")")
			db := s.reconnect()
			must(t, db.SetupJoinTable(&club.Invoice{}, "Readers", &reader{}))
			w := (&world{t: t, db: db}).under(club.Rules{})
			w.change(`bob update_invoice {"id":1,"link":{"readers":[1,2]}}`)
			w.change(`bob update_invoice {"id":1,"unlink":{"readers":[1,2]}}`)
			w.change(`bob update_invoice {"id":1,"link":{"readers":[1]}}`)
			w.sql("SELECT person_id FROM readers WHERE deleted_at IS NULL", 1)
			w.sql("SELECT count(*) FROM readers GROUP BY person_id ORDER BY person_id", rows, 1)
		}
	})
}

// A folder's hook may delete what is in it.
type folder struct {
	ID        int
	Name      string
	DeletedAt gorm.DeletedAt
}

func (*folder) AfterDelete(*gorm.DB) error { return nil }

func TestARestoreSaysWhatItLeaves(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&folder{}))
		declaration[folder]{fields: "ID Name", edit: withUndo[folder]}.on(s)
		s.change(`bob create_thing {"set":{}}`)
		s.want(s.change(`bob update_thing {"id":1,"set":{"name":"a"}}`), `"applied"`, "!Only these")
		undo := s.change(`bob delete_thing {"id":1}`)
		s.want(plus(undo, `"dry_run":true`), "Only these records come back")
		s.want(undo, `"applied"`, "Only these records come back")
	}, testdb.SQLite)
}

func TestALinkRemovesNoDeletedJoinRowThatIsOutOfItsWay(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		newClub(t, s.db)
		s.exec("DROP TABLE readers", "CREATE TABLE readers (id SERIAL, invoice_id bigint, person_id bigint, "+
			"term int DEFAULT 2, deleted_at "+s.pick("datetime|timestamptz|datetime(3)")+", UNIQUE (invoice_id, person_id, term))",
			"INSERT INTO readers (invoice_id, person_id, term, deleted_at) VALUES (1, 1, 1, '2026-01-01'), (1, 1, 2, '2026-01-01')")
		db := s.reconnect()
		must(t, db.SetupJoinTable(&club.Invoice{}, "Readers", &reader{}))
		w := (&world{t: t, db: db}).under(club.Rules{})
		w.want(`bob update_invoice {"id":1,"link":{"readers":[1]}}`, "error: ", "unique")
		w.sql("SELECT term FROM readers WHERE deleted_at IS NOT NULL ORDER BY term", 1, 2)
	})
}

// A reader is a join model with a key of its own.
type reader struct {
	ID, InvoiceID, PersonID uint
	DeletedAt               gorm.DeletedAt
}

func withUndo[M any](r *runtime.Resource[M]) {
	r.Spec.Abilities = append(r.Spec.Abilities, resource.Undo)
}

type heading struct {
	ID    int
	Slug  string `gorm:"size:20;unique"`
	Title string
	Done  bool
}

func (h *heading) BeforeSave(tx *gorm.DB) error {
	tx.Statement.SetColumn("Slug", strings.ToLower(h.Title))
	return nil
}

func TestAChangeHasTheKeyThatAHookGave(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&heading{}))
		declaration[heading]{fields: "Slug Title", key: []string{"slug"}, edit: withUndo[heading]}.on(s)
		s.exec("INSERT INTO headings (slug, title) VALUES ('one', 'One')")
		undo := s.change(`bob update_thing {"slug":"one","set":{"title":"Two"}}`)
		s.rows("SELECT record_key FROM agentkit_change_records", `slug="two"`)
		s.want(undo, `"applied"`)
		s.rows("SELECT slug, title FROM headings", "one,One")
	})
}

func TestAZeroOverNullShowsAsAChange(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&heading{}))
		declaration[heading]{fields: "ID Done", edit: withUndo[heading]}.on(s)
		s.exec("INSERT INTO headings (slug, title) VALUES ('one', 'One')")
		const set, filled = `bob update_thing {"id":1,"set":{"done":false}}`, `"changed":{"done":{"from":null,"to":false}}`
		s.want(plus(set, `"dry_run":true`), filled)
		undo := s.change(set, filled)
		s.want(set, `"changed":{}`)
		s.want(undo, `"changed":{"done":{"from":false,"to":null}}`)
		s.rows("SELECT done FROM headings", "NULL")
	})
}

type voucher struct {
	ID   string `gorm:"type:char(4)"`
	Uses int
}

func TestTwoSpellingsOfAKeyDoNotWriteTwice(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&voucher{}))
		declaration[voucher]{fields: "ID Uses"}.on(s)
		s.exec("INSERT INTO vouchers VALUES ('a', 0), ('b', 0)")
		s.refused("vouchers", `bob update_thing {"id":["a","b","a "],"set":{"uses":1}}`, "are one record")
		s.change(`bob update_thing {"id":["a","b"],"set":{"uses":1}}`)
	}, testdb.Postgres)
}
