package runtime_test

import (
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// datesAre wants the things 1, 2 and 3 to have the last day of February and twice the first of March.
func (k *thingKit) datesAre(printed string) {
	k.Helper()
	if got := k.list(unchecked, k.name("list"), `{}`).column("v"); got != printed {
		k.Errorf("the dates print as %s; want %s", got, printed)
	}
	k.gives("list", `{"filter":{"v":"2026-03-01"}}`, "2 3")
	k.gives("list", `{"filter":{"v":{"lt":"2026-03-01"}}}`, "1")
	k.gives("list", `{"filter":{"id":[1,2,3]},"sort":["-v"],"limit":1}`, "3 2 1")
	const byDay = `{"filter":{"id":[1,2,3]},"group_by":["v"],"interval":"day","sort":["v"],"metrics":["count","min_v","max_v"]}`
	const want = `[{"count":1,"max_v":"2026-02-28","min_v":"2026-02-28","v":"2026-02-28"},` +
		`{"count":2,"max_v":"2026-03-01","min_v":"2026-03-01","v":"2026-03-01"}]`
	for _, totals := range []listing{k.list(unchecked, k.name("aggregate"), byDay), k.list(checked, k.name("aggregate"), byDay)} {
		if got := quote(totals.Rows); got != want {
			k.Errorf("the days are %s", got)
		}
	}
}

func TestADateInAColumnWithoutAZoneIsTheStoredOne(t *testing.T) {
	t.Parallel()
	r := things(resource.Field{Kind: resource.Time, As: resource.AsDate}, scalar.Time[time.Time])
	for engine, setting := range map[testdb.Engine]string{testdb.Postgres: "TimeZone=", testdb.MariaDB: "loc=", testdb.MySQL: "loc="} {
		t.Run(string(engine), func(t *testing.T) {
			dsn := engine.DSN(t)
			for _, zone := range []string{"Japan", "Jamaica"} {
				db := engine.Connect(t, withSetting(dsn, setting+zone), &gorm.Config{})
				k := thingsOf(t, db, r, byDatabase(db, "timestamp", "datetime", ""),
					"'2026-02-28 23:30:00'", "'2026-03-01 00:00:00'", "'2026-03-01 23:30:00'")
				k.datesAre(`"2026-02-28" "2026-03-01" "2026-03-01"`)
			}
		})
	}
}

type datedDocument string

func TestADateInJSON(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		r := things[datedDocument](resource.Field{}, nil)
		r.Fields[1] = runtime.Expose[Thing[datedDocument]](resource.Field{
			Name: "v", Path: "V", JSON: "on", Kind: resource.Time, As: resource.AsDate,
			Nullable: true, Filterable: true, Sortable: true,
		}, nil)
		k := thingsOf(t, db, r, byDatabase(db, "jsonb", "json", "text"), `'{"on":"2026-02-28"}'`, `'{"on":"2026-03-01"}'`,
			`'{"on":"2026-03-01T10:00:00Z"}'`, `'{"on":"2026-02-30"}'`, `'{"on":20260301}'`)
		k.datesAre(`"2026-02-28" "2026-03-01" "2026-03-01" null null`)
	})
}
