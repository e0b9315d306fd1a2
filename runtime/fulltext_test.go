package runtime_test

import (
	"errors"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

func (k *kit) searches(tool string, ids map[string]string) {
	k.Helper()
	for query, want := range ids {
		k.ids(Checked, tool, `{"limit":2,"query":`+quote(query)+`}`, want)
	}
}

func (k *kit) notes(notes ...string) {
	k.Helper()
	items := make([]Item, len(notes))
	for i := range notes {
		items[i].Note = &notes[i]
	}
	k.numbered(items...)
}

// dropFullText does to the index of items what a careless migration might.
func (k *kit) dropFullText() {
	k.Helper()
	var name string
	must(k, k.db.Raw(map[string]string{
		"postgres": "SELECT indexname FROM pg_indexes WHERE schemaname = current_schema() AND indexname LIKE 'items_fts%'",
		"mysql":    "SELECT index_name FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_type = 'FULLTEXT' LIMIT 1",
		"sqlite":   "SELECT name FROM sqlite_master WHERE name LIKE 'items_fts%update'",
	}[k.db.Name()]).Scan(&name).Error)
	k.exec(map[string]string{"postgres": "DROP INDEX ", "mysql": "ALTER TABLE items DROP INDEX ", "sqlite": "DROP TRIGGER "}[k.db.Name()] + name)
}

func TestSearch(t *testing.T) {
	each(t, func(k *kit) {
		k.play("items", scenario{"wildcards", likeWildcards}, scenario{"grammar", searchGrammar}, scenario{"scripts", searchScripts},
			scenario{"awkward words", awkwardWords}, scenario{"punctuation", wordsWithinPunctuation},
			scenario{"accents", likeAccents}, scenario{"any text", anyQueryRuns}, scenario{"writes", indexFollowsWrites})
	})
}

func likeWildcards(k *kit) {
	k.notes("100%", "1000", "a_b", "axb", `back\slash`, "backslash", "wow!", "wow", "!%", "[a]", "it's ?")
	k.searches("search_items", map[string]string{
		"100%": "1", "%": "1 9", "a_b": "3", "_": "3", `\`: "5", `k\s`: "5", `\%`: "", "wow!": "7", "!": "7 9", "!%": "9", "!!": "", "[a]": "10",
		"'": "11", "?": "11", "SLASH": "5 6",
	})
}

func likeAccents(k *kit) {
	k.notes("Café Müller", "cafe", "ПРИНТЕР сломан", "Việt [é*?]", "éxyz")
	k.searches("search_items", map[string]string{"принтер": "3", "CAFÉ müll": "1", "[É*?]": "4", "é*z": "", "é?y": "", strings.Repeat("o", 500): ""})
	if k.db.Name() != "postgres" { // whose pg_trgm index serves only the text as it is stored
		k.searches("search_items", map[string]string{"cafe": "1 2", "CAFÉ": "1 2", "muller": "1", "viet": "4"})
	}
}

func searchGrammar(k *kit) {
	k.numbered(
		Item{Title: "Red fox", Note: new("jumps high")}, Item{Title: "fox", Note: new("turned red")}, Item{Title: "lamp"}, Item{Note: new("red lamps")},
		Item{Guard: refused, Title: "red fox lamp"}, Item{Guard: theirs, Title: "red fox lamp"},
		Item{Title: "red fox lamp", Model: gorm.Model{DeletedAt: gorm.DeletedAt{Valid: true, Time: instant("2026-01-01T00:00:00Z")}}},
		Item{Guard: Guard{OrgID: 1, Marker: "hidden"}, Code: new("hidden")})
	for _, tool := range []string{"search_items", "search_indexed"} {
		k.searches(tool, map[string]string{
			"fox red": "1 2", "FOX": "1 2", `"red fox"`: "1", `"fox red"`: "", `"red fox`: "1", `"red fox" high`: "1", "fox lamp": "", "hidden": "",
			"jumps OR turned": "1 2", `fox high OR "red lamps"`: "1 4", "OR jumps OR OR": "1", "jumps or turned": "", "-fox jumps zebra": "",
		})
		k.fails(Checked, tool, `{"query":" "}`, "query is required")
		k.fails(Checked, tool, `{"query":"`+strings.Repeat("é", 501)+`"}`, "over 500 characters")
	}
	// LIKE finds parts of words, and an index whole ones.
	k.searches("search_items", map[string]string{"lamp": "3 4", "ump": "1"})
	k.searches("search_indexed", map[string]string{"lamp": "3", "ump": "", "lam*": ""})
	k.want(Trusted, "aggregate_indexed", `{"query":"fox OR lamp"}`, `{"rows":[{"count":4}],"denied":0,"truncated":false}`)
}

func searchScripts(k *kit) {
	k.notes("東京のプリンターが故障", "打印机坏了 printer", "принтер сломан", "프린터 고장", "café 😀", "tea 😁", "เครื่องพิมพ์เสีย")
	for _, tool := range []string{"search_items", "search_indexed"} {
		k.searches(tool, map[string]string{
			"東京": "1", "プリンター 故障": "1", "京東": "", "机": "2", "printer 打印": "2", "東京 OR printer": "1 2", "принтер": "3", "고장": "4", "프린터": "4",
			"café": "5", "😀": "5", "พิมพ์": "7",
		})
	}
}

func awkwardWords(k *kit) {
	long := strings.Repeat("z", 90)
	k.notes("learn c++ today", "write to a@b.c or ann@example.com", "the end of it", "go 42", "don't panic", "NEAR AND NOT", "e-mail snake_case v1.2.3", long, "=> ???")
	k.searches("search_indexed", map[string]string{
		"c++ learn": "1", "a@b.c": "2", "ann@example.com": "2", "the": "3", "the end": "3", `"end of it"`: "3", `"end it"`: "", "go": "4", "42": "4", "don't": "5",
		"NEAR": "6", "AND": "6", "NOT NEAR": "6", "e-mail": "7", "snake_case": "7", "v1.2.3": "7", long: "8", "=>": "9", "(panic)": "5", "panic,": "5",
	})
}

func wordsWithinPunctuation(k *kit) {
	k.notes("paid INV-2041 today", "see report.pdf", "Café Müller", "at https://example.com/docs/start", "2041 and inv")
	k.searches("search_indexed", map[string]string{
		"2041": "1 5", "INV-2041": "1", "report": "2", "pdf": "2", "report.pdf": "2", "docs": "4",
		"cafe": "3", "CAFÉ muller": "3",
	})
}

func anyQueryRuns(k *kit) {
	k.notes("red fox")
	pieces := append(strings.Fields(`" "" ' '' \ + - * ~ < > ( ) @ @3 : ^ & | ! <-> :* { } , ; -- /* % _ ? $1 . OR AND NOT NEAR( note: fox a the é 東 😀 𝐚𝐛𝐜 ª`), " ", " ", "\n", "\x01", "\u0301", "\u200b")
	queries := append([]string{strings.Repeat("a ", 250), strings.Repeat("fox OR ", 71), strings.Repeat("𝐚", 500), "'; DROP TABLE items; --"}, pieces...)
	d := newDice(11)
	for range 100 {
		queries = append(queries, strings.Join(some(d, 2, 8, pieces), ""))
	}
	for _, query := range queries {
		for _, tool := range []string{"search_items", "search_indexed"} {
			if _, err := k.try(Checked, tool, `{"query":`+quote(query)+`}`); err != nil && !strings.Contains(err.Error(), "query is required") {
				k.Errorf("%s %q: %v\n%s", tool, query, err, k.log)
			}
		}
	}
	k.searches("search_indexed", map[string]string{"fox": "1"})
}

func indexFollowsWrites(k *kit) {
	k.notes("apple", "apple pear", "plum")
	k.exec("UPDATE items SET note = 'cherry' WHERE id = 1")
	k.exec("DELETE FROM items WHERE id = 3")
	k.exec("INSERT INTO items (id, org_id, price, title) VALUES (3, 1, 0, 'cherry')")
	k.searches("search_indexed", map[string]string{"apple": "2", "cherry": "1 3", "plum": ""})
}

func TestAMissingFullTextIndexFailsAtStartUp(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		migrate(t, db)
		k := &kit{T: t, db: db, log: &logBuffer{}}
		k.notes("written before the index")
		for range 2 {
			_, err := Tools(db, Rules)
			missing, ok := errors.AsType[*runtime.MissingIndexError](err)
			if !ok || missing.Resource != "indexed" || !strings.Contains(err.Error(), "WithCreateIndexes, or run:\n\n"+missing.Statements[0]) {
				t.Fatalf("got %v", err)
			}
			for _, statement := range missing.Statements {
				k.exec(statement)
			}
			k.tools, err = Tools(db, Rules)
			must(t, err)
			k.searches("search_indexed", map[string]string{"written": "1"})
			k.dropFullText()
		}
	})
}

func TestAnIndexThatCannotBeBuiltLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(t, db.Exec("CREATE TABLE items (id integer PRIMARY KEY, title text, note text) WITHOUT ROWID").Error)
	if _, err := Tools(db, Rules, runtime.WithCreateIndexes()); err == nil || !strings.Contains(err.Error(), "indexed: creating its full-text index") {
		t.Errorf("got %v", err)
	}
	must(t, db.Exec("INSERT INTO items VALUES (1, 'the application', 'still writes')").Error)
}
