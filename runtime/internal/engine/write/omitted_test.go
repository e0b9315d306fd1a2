package write_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

// runOmitted leaves the column out of a create, once for each way in which a table can declare it.
func runOmitted[V any](s *site, table string, c column) {
	var literal string
	for _, value := range c.values {
		if stored := s.pick(value[1]); stored != "" {
			literal = stored
		}
	}
	for declared, stored := range map[string]string{
		"NULL": "IS NULL", "NOT NULL": "", "NOT NULL DEFAULT (" + literal + ")": "= " + literal,
	} {
		s.exec("DROP TABLE "+table, "CREATE TABLE "+table+" (id SERIAL, v "+s.pick(c.sqlType)+" "+declared+", other text)")
		s.db = s.reconnect()
		declaration[cell[V]]{fields: c.fields()}.on(s)
		const call = `bob create_thing {"set":{}}`
		if stored == "" {
			s.refused(table, call, "set.v is required")
			continue
		} else if _, flag := any(*new(V)).(bool); flag && declared == "NULL" {
			stored = "= false"
		}
		_, changed, _ := strings.Cut(s.want(call, `"applied"`), `"changed"`)
		has(s.t, "changed", changed, map[bool]string{true: "!"}[stored == "IS NULL"]+`"v"`)
		s.rows("SELECT count(*) FROM "+table+" WHERE other = '' AND v "+stored, "1")
	}
}

type essay struct {
	ID, Views int
	Body      string
	Price     decimal.Decimal `gorm:"type:decimal(6,2)"`
	Due       time.Time
	Rating    *int
}

// The application's SQL counts on a plain field never being NULL, though its column allows that.
func TestAPlainFieldOfAMigratedModelKeepsItsZero(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&essay{}))
		declaration[essay]{fields: "ID Views Body Price Due Rating"}.on(s)
		s.want(`bob create_thing {"set":{}}`, `"applied"`)
		s.rows("SELECT views + 1, body, due, rating FROM essays WHERE price = 0", "1,,NULL,NULL")
	})
}

func TestACreateNamesAllThatItLacks(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE cells (id SERIAL, v integer NOT NULL, other text NOT NULL)")
		declaration[cell[int]]{fields: "ID V Other"}.on(s)
		s.refused("cells", `bob create_thing {"records":[{"v":0,"other":""},{}]}`,
			"records[1].v is required. records[1].other is required")
	}, testdb.SQLite)
}

func TestAFieldThatIsLeftOutGetsItsValueForNull(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.want(`bob create_gadget {"set":{"name":"a"}}`, `"expires":null`)
		w.sql("SELECT expires FROM gadgets", -1)
	})
}

// A flyer's hook hides it if it is a draft. No tag tells of its table's default.
type flyer struct {
	ID     int
	Title  string
	Public bool
	Views  int
}

func (m *flyer) BeforeCreate(*gorm.DB) error {
	m.Public = m.Public && m.Title != "draft"
	return nil
}

// A bulletin's default is an expression, which GORM leaves to the table.
type bulletin struct {
	ID     int
	Title  string
	Public bool `gorm:"default:(true)"`
}

func TestAZeroIsNotLostToADefault(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		const columns = " (id SERIAL, title text, public boolean DEFAULT true, views integer DEFAULT 0)"
		s.exec("CREATE TABLE flyers"+columns, "CREATE TABLE bulletins"+columns)
		const call = `bob create_thing {"set":{"title":"draft"}}`
		declare := func(keeps, discards []string) {
			declaration[flyer]{fields: "ID Title", edit: func(r *runtime.Resource[flyer]) {
				r.Spec.HookKeeps, r.Spec.HookDiscards = keeps, discards
			}}.on(s)
		}
		declare(nil, nil)
		s.refused("flyers", call)
		has(t, "the log", s.log.String(), "flyer.Public is zero after the hooks", "hook=keep")
		findings := func() string { return fmt.Sprint(inspect.Diagnose(t.Context(), s.tools)) }
		has(t, "doctor", findings(), "flyer.Public is zero after the hooks", "!flyer.Views", "!flyer.Title")
		declare([]string{"Public"}, nil)
		has(t, "doctor", findings(), "!flyer.Public")
		s.want(call, `"applied"`)
		declare(nil, []string{"Public"})
		s.want(call, `"applied"`)
		s.rows("SELECT id FROM flyers WHERE NOT public", s.read("SELECT min(id) FROM flyers")...)
		s.rows("SELECT id FROM flyers WHERE public", s.read("SELECT max(id) FROM flyers")...)

		hide := func(_, after *bulletin) error {
			after.Public = after.Public && after.Title != "draft"
			return nil
		}
		declaration[bulletin]{fields: "ID Title", check: hide}.on(s)
		s.refused("bulletins", call)
		has(t, "the log", s.log.String(), "gives to Public; put each in its field's tag")
		s.want(`bob create_thing {"set":{"title":"final"}}`, `"applied"`)
		s.rows("SELECT title FROM bulletins WHERE public", "final")
	})
}

func TestAZeroForAChildIsNotLostToADefault(t *testing.T) {
	t.Parallel()
	w := newClub(t, testdb.SQLite.Open(t))
	must(t, w.db.Exec("ALTER TABLE invoice_lines DROP price; ALTER TABLE invoice_lines ADD price integer DEFAULT 5").Error)
	w = w.under(club.Rules{}) // whose permit prices a line by its count
	w.harmless(`bob create_invoice {"set":{"number":"a","lines":[{"sku":"free","count":0}]}}`, "error: ")
	w.want(`bob create_invoice {"set":{"number":"a","lines":[{"sku":"two","count":2}]}}`, `"price":20`)
}

func TestAKeyIsDrawnFromItsDefault(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		for made, length := range map[string]string{
			s.pick("hex(randomblob(18))|gen_random_uuid()|uuid()"):                                                 "36",
			s.pick("hex(randomblob(17))|concat('k?', md5(random()::text))|concat('k?', replace(uuid(), '-', ''))"): "34",
		} {
			s.exec("DROP TABLE IF EXISTS tokens")
			_, err := s.db.ConnPool.ExecContext(t.Context(),
				"CREATE TABLE tokens (id varchar(36) DEFAULT ("+made+") PRIMARY KEY, size integer)")
			must(t, err)
			s.db = s.reconnect()
			declaration[token]{fields: "ID Size"}.on(s)
			got := s.want(`bob create_thing {"records":[{"size":1},{"size":2}]}`, `"applied"`)
			for i, id := range s.read("SELECT id FROM tokens ORDER BY size") {
				has(t, "the rows", got, fmt.Sprintf(`"id":%q,"size":%d`, id, i+1))
			}
			s.rows("SELECT length(id) FROM tokens", length, length)
			has(t, "doctor", s.doctor(), "!cannot report it")
		}
	})
}

func TestAKeyThatCannotBeKnownIsRefused(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		for made, problem := range map[string]string{"'a'": "cannot report it", "(hex(size))": "cannot be worked out"} {
			s.exec("DROP TABLE IF EXISTS tokens", "CREATE TABLE tokens (size integer, id varchar(9) DEFAULT "+made+" PRIMARY KEY)")
			s.db = s.reconnect()
			declaration[token]{fields: "ID Size"}.on(s)
			s.refused("tokens", `bob create_thing {"set":{"size":1}}`, "!outside")
			has(t, "the log", s.log.String(), problem, "set it in a BeforeCreate hook")
			has(t, "doctor", s.doctor(), "cannot report it")
		}
	}, testdb.MySQL)
}

// A payment leaves a receipt with its key.
type payment struct{ ID, Amount int }

func (p *payment) AfterCreate(tx *gorm.DB) error {
	return tx.Exec("INSERT INTO receipts VALUES (?, ?)", p.ID, p.Amount).Error
}

func TestARowThatGoesToAnotherTableIsFound(t *testing.T) {
	const inherited = "CREATE TABLE payments (id SERIAL, amount integer); CREATE TABLE large () INHERITS (payments); "
	const rule = inherited + "CREATE RULE r AS ON INSERT TO payments WHERE new.amount > 9 DO INSTEAD "
	for name, tables := range map[string]string{
		"a rule that keeps the key": rule + "INSERT INTO large VALUES (new.id, new.amount)",
		"a rule that draws another": rule + "INSERT INTO large VALUES (DEFAULT, new.amount)",
		"a rule that drops the row": rule + "NOTHING",
		"a trigger": inherited + `CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN INSERT INTO large VALUES (new.*); RETURN NULL; END'; CREATE TRIGGER t BEFORE INSERT ON payments
			FOR EACH ROW WHEN (new.amount > 9) EXECUTE FUNCTION f()`,
		"partitions": `CREATE TABLE payments (id serial, amount integer) PARTITION BY RANGE (amount);
			CREATE TABLE large PARTITION OF payments FOR VALUES FROM (10) TO (99);
			CREATE TABLE small PARTITION OF payments DEFAULT`,
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, s *site) {
				s.exec(tables, "CREATE TABLE receipts (id integer, amount integer)")
				declaration[payment]{fields: "ID Amount"}.on(s)
				has(t, "doctor", s.doctor(), "!refuses", "!cannot report it")
				s.want(`bob create_thing {"set":{"amount":1}}`, `"row":{"id":1,"amount":1}`)
				if strings.HasSuffix(tables, "NOTHING") {
					s.refused("payments", `bob create_thing {"set":{"amount":10}}`, "the application protects it")
					return
				}
				got := s.want(`bob create_thing {"set":{"amount":10}}`, `"applied"`)
				id := strings.Join(s.read("SELECT id FROM large"), " ")
				has(t, "the row", got, `"row":{"id":`+id+`,"amount":10}`)
				s.rows("SELECT * FROM receipts ORDER BY id", "1,1", id+",10")
				s.want(`bob update_thing {"id":`+id+`,"set":{"amount":11}}`, `"applied"`)
				s.want(`bob delete_thing {"id":1}`, `"applied"`)
				s.want(`bob create_thing {"set":{"id":70,"amount":2}}`, `"applied"`)
				s.rows("SELECT * FROM payments ORDER BY id", id+",11", "70,2")
			}, testdb.Postgres)
		})
	}
}
