package runtime_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
)

func (k *kit) beforeQuery(plugin func(*gorm.DB)) {
	must(k, k.db.Callback().Query().Before("gorm:query").Register("before", plugin))
}

func (k *kit) afterQuery(plugin func(*gorm.DB)) {
	must(k, k.db.Callback().Query().After("gorm:query").Register("after", plugin))
}

func TestAPluginsORStaysInsideTheScope(t *testing.T) {
	each(t, func(k *kit) {
		k.create([]Item{{Guard: ours, Title: "own"}, {Guard: ours, Done: true}, {Guard: theirs, Done: true}, {Guard: ours}})
		var plugin func(*gorm.DB)
		k.beforeQuery(func(tx *gorm.DB) { plugin(tx) })
		for _, plugin = range []func(*gorm.DB){
			func(tx *gorm.DB) { tx.Where("title = ?", "own").Or("done = ?", true) },
			func(tx *gorm.DB) { tx.Where("title = ?\nOR done = ?", "own", true) },
		} {
			k.want(Trusted, "get_item", `{"id":99}`, noRow)
			k.ids(Trusted, "list_items", `{"limit":1}`, "1 2")
			k.want(Trusted, "aggregate_items", `{}`, `{"rows":[{"count":2}],"denied":0,"truncated":false}`)
		}
		plugin = func(tx *gorm.DB) {
			tx.Statement.Clauses["WHERE"] = clause.Clause{Name: "WHERE", Expression: gorm.Expr("1=1")}
		}
		k.failsInside(Trusted, "list_items", `{}`, "replaced the WHERE clause")
	})
}

func TestAMaskingPluginSeesTheWholeRecord(t *testing.T) {
	each(t, maskingPlugin)
}

func maskingPlugin(k *kit) {
	k.create([]Tag{{Guard: Guard{OrgID: 1, Marker: "private"}, Name: "secret"}})
	report := &percall.Report{Explain: true}
	_, err := k.tool("list_tags").Call(percall.WithReport(k.Context(), report), Trusted, nil)
	if must(k, err); strings.Contains(strings.Join(report.Statements, " "), "marker") {
		k.Errorf("without a plugin, unexposed columns are loaded: %s", report.Statements)
	}
	k.afterQuery(func(tx *gorm.DB) {
		if tags, ok := tx.Statement.Dest.(*[]*Tag); ok {
			for _, tag := range *tags {
				if tag.Marker == "private" {
					tag.Name = "***"
				}
			}
		}
	})
	k.want(Trusted, "list_tags", `{}`, `{"rows":[{"id":1,"name":"***"}],"denied":0,"truncated":false}`)
}

func TestAPluginThatDropsRowsFailsAListWithoutAKey(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create(slices.Repeat([]Swipe{{Guard: ours}}, 5))
	k.afterQuery(func(tx *gorm.DB) {
		if swipes, ok := tx.Statement.Dest.(*[]*Swipe); ok && len(*swipes) > 0 {
			*swipes = (*swipes)[1:]
		}
	})
	k.failsInside(Trusted, "list_swipes", `{"limit":2}`, "replaced the rows")
}

func TestAFullTextIndexServesOnlyItsOwnTable(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: ours, Title: "storm"}})
	k.exec("CREATE TABLE other_items AS SELECT * FROM items")
	k.exec("UPDATE other_items SET title = 'calm'")
	k.beforeQuery(func(tx *gorm.DB) { tx.Table("other_items") })
	k.failsInside(Trusted, "search_indexed", `{"query":"storm"}`, "its full-text index does not cover")
}

func TestCallsLeaveNoStatementsPreparedOnMariaDB(t *testing.T) {
	t.Parallel()
	k := newKit(t, testdb.MariaDB.Connect(t, testdb.MariaDB.DSN(t), &gorm.Config{PrepareStmt: true}))
	k.create([]Item{{Guard: ours}})
	k.ids(Trusted, "list_items", `{}`, "1")
	prepared := k.db.ConnPool.(*gorm.PreparedStmtDB).Stmts
	before := len(prepared.Keys())
	for n := range 5 {
		k.ids(Trusted, "list_items", fmt.Sprintf(`{"filter":{"id":[%s1]}}`, strings.Repeat("2,", n)), "1")
	}
	if after := len(prepared.Keys()); after != before {
		t.Errorf("five calls left %d statements prepared", after-before)
	}
}

func TestAPluginIsKnownWhateverTheCountOfCallbacks(t *testing.T) {
	t.Parallel()
	mask := func(tx *gorm.DB) {
		if tags, ok := tx.Statement.Dest.(*[]*Tag); ok && len(*tags) > 0 && (*tags)[0].Marker == "private" {
			(*tags)[0].Name = "***"
		}
	}
	for name, install := range map[string]func(*kit){
		"beside a removed one": func(k *kit) { must(k, k.db.Callback().Query().Remove("gorm:preload")); k.afterQuery(mask) },
		"under GORM's name": func(k *kit) {
			must(k, k.db.Callback().Query().Remove("gorm:after_query"))
			must(k, k.db.Callback().Query().Register("gorm:after_query", mask))
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := embedded(t)
			k.create([]Tag{{Guard: Guard{OrgID: 1, Marker: "private"}, Name: "secret"}})
			install(k)
			k.want(Trusted, "list_tags", `{}`, `{"rows":[{"id":1,"name":"***"}],"denied":0,"truncated":false}`)
		})
	}
}

func TestAPluginsClauseIsKeptOrRefusesTheCall(t *testing.T) {
	t.Parallel()
	k := embedded(t)
	k.create([]Item{{Guard: ours, Title: "secret"}})
	k.ids(Trusted, "list_items", `{}`, "1")
	var plugin func(*gorm.DB) *gorm.DB
	k.beforeQuery(func(tx *gorm.DB) { plugin(tx) })
	for _, c := range []struct {
		dropped string
		plugin  func(*gorm.DB) *gorm.DB
	}{
		{"LIMIT", func(tx *gorm.DB) *gorm.DB { return tx.Limit(0) }},
		{"ORDER BY", func(tx *gorm.DB) *gorm.DB { return tx.Order("id") }},
		{"GROUP BY", func(tx *gorm.DB) *gorm.DB { return tx.Group("id").Having("1=0") }},
		{"FOR", func(tx *gorm.DB) *gorm.DB { return tx.Clauses(clause.Locking{Strength: "SHARE"}) }},
		{"SELECT", func(tx *gorm.DB) *gorm.DB { return tx.Select("id", "org_id") }},
		{"SELECT", func(tx *gorm.DB) *gorm.DB { return tx.Select("id, ? AS title", "***") }},
	} {
		plugin = c.plugin
		for name, args := range map[string]string{"list_items": `{}`, "get_item": `{"id":1}`, "aggregate_items": `{}`} {
			k.failsInside(Trusted, name, args, "adds a "+c.dropped+" clause")
		}
	}
}

// This is how gorm.io/plugin/dbresolver marks a handle, and picks its database.
func TestAHandleKeepsItsChoiceOfDatabase(t *testing.T) {
	t.Parallel()
	replica, primary := embedded(t), embedded(t)
	primary.create([]Item{{Guard: ours}})
	replica.beforeQuery(func(tx *gorm.DB) {
		if _, write := tx.Statement.Settings.Load("gorm:db_resolver:write"); write {
			tx.Statement.ConnPool = primary.db.ConnPool
		}
	})
	replica.ids(Trusted, "list_items", `{}`, "")
	replica.db = replica.db.Set("gorm:db_resolver:write", struct{}{})
	for k, i := replica.with(), 0; i < 2; i++ {
		k.ids(Trusted, "list_items", `{"include":["parts"]}`, "1")
		k.want(Trusted, "aggregate_items", `{}`, `{"rows":[{"count":1}],"denied":0,"truncated":false}`)
	}
}
