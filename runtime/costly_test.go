package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/fleet"
)

// anyOf returns an or of some branches, each of which has a list of values in the place of %s.
func anyOf(branches int, branch string, values int, value func(n int) string) string {
	all, list := make([]string, branches), make([]string, values)
	for i := range all {
		for j := range list {
			list[j] = value(i*values + j)
		}
		all[i] = fmt.Sprintf(branch, "["+strings.Join(list, ",")+"]")
	}
	return `{"fields":["id"],"filter":{"or":[` + strings.Join(all, ",") + `]}}`
}

func someTag(n int) string { return fmt.Sprintf(`"tag %d"`, n) }

func TestAFilterHasACapOnItsValues(t *testing.T) {
	t.Parallel()
	k := newFleet(t, testdb.SQLite.Open(t), someNodes())
	k.ids(unchecked, "list_nodes", anyOf(10, `{"tags":{"has":%s}}`, 100, someTag), "")
	k.fails(unchecked, "list_nodes", anyOf(11, `{"tags":{"has":%s}}`, 100, someTag), "at most 1000 values in all")
}

func TestAHasReadsItsListOnce(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		k := newFleet(t, db, []fleet.Node{{Tags: []string{`a"b\`, "{c,d}", "NULL"}}, {Tags: []string{"c"}}})
		reads := func(values int) int {
			report := &percall.Report{Explain: true}
			args := anyOf(1, `{"tags":{"has":%s}}`, values, someTag)
			_, err := k.tool("list_nodes").Call(percall.WithReport(t.Context(), report), unchecked, []byte(args))
			must(t, err)
			return strings.Count(report.Statements[0], "tags")
		}
		if one, many := reads(1), reads(100); one != many {
			t.Errorf("the statement names the column %d times for one value, and %d for many", one, many)
		}
		for _, tag := range []string{`a"b\`, "{c,d}", "NULL"} {
			k.ids(unchecked, "list_nodes", `{"filter":{"tags":{"has":["x",`+quote(tag)+`]}}}`, "1")
		}
	})
}

// The JIT compiler heeds no cancel. Here the scope admits records only while it is off.
func TestALongStatementIsNeverCompiled(t *testing.T) {
	t.Parallel()
	db := testdb.Postgres.Connect(t, withSetting(testdb.Postgres.DSN(t), "jit=on"), &gorm.Config{})
	pool, err := db.DB()
	must(t, err)
	pool.SetMaxOpenConns(1)
	k := newKit(t, db)
	k.numbered(Item{Ratio: 1})
	caller := Granted(policy.AllowAll[Item](policy.Where("current_setting('jit') = ?", "off")))
	try := func() {
		k.ids(caller, "list_items", anyOf(5, `{"ratio":%s}`, 100, func(n int) string { return fmt.Sprint(n) }), "1")
		k.ids(caller, "list_items", `{}`, "") // the connection is left as it was
	}
	try()
	k.beforeQuery(func(*gorm.DB) {}) // which sends queries through GORM
	try()
}

func TestGroupingByAListReadsOnlyTheScope(t *testing.T) {
	onMySQL(t, func(t *testing.T, engine testdb.Engine) {
		const others = 1000
		nodes := []fleet.Node{{Tags: []string{"a", "b"}}, {Tags: []string{"a"}}}
		for range others {
			nodes = append(nodes, fleet.Node{OrgID: 2, Tags: []string{"a", "b", "c"}})
		}
		k := newFleet(t, engine.Open(t), nodes)
		pool, err := k.db.DB()
		must(t, err)
		pool.SetMaxOpenConns(1)
		k.exec("CREATE INDEX nodes_org ON nodes (org_id)")
		k.exec("ANALYZE TABLE nodes")
		rowsRead := func() (sum int) {
			var counters []struct{ Value int }
			must(t, k.db.Raw("SHOW SESSION STATUS LIKE 'Handler_read%'").Scan(&counters).Error)
			for _, c := range counters {
				sum += c.Value
			}
			return sum
		}
		k.call(unchecked, "aggregate_nodes", `{}`)
		before := rowsRead()
		groups := k.list(unchecked, "aggregate_nodes", `{"group_by":["tags"],"sort":["tags"]}`)
		if read := rowsRead() - before; read >= others || groups.column("count") != "2 1" {
			t.Errorf("it read %d rows, and gave %s", read, quote(groups.Rows))
		}
	})
}
