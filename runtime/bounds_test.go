package runtime_test

import (
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/scalar"
)

func TestAFloatTotalIsComparedAsItPrints(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		r := things(resource.Field{Kind: resource.Float}, scalar.Float64[float64])
		k := thingsOf(t, db, r, "double precision", "-2", "0", "0.30000000000000004")
		for condition, want := range map[string]string{
			`"eq":0`: "0", `"ne":0`: "-2 0.3", `"gt":0`: "0.3", `"lte":0`: "-2 0",
			`"eq":0.3`: "0.3", `"gt":0.3`: "", `"lt":0.3`: "-2 0", `"eq":"NaN"`: "", `"lt":"Infinity"`: "-2 0 0.3",
			`"lte":1.7976931348623157e308`: "-2 0 0.3", `"gte":-1.7976931348623157e308`: "-2 0 0.3",
		} {
			args := `{"group_by":["v"],"sort":["v"],"metrics":["sum_v"],"having":{"sum_v":{` + condition + `}}}`
			if got := k.list(unchecked, k.name("aggregate"), args).column("sum_v"); got != want {
				t.Errorf("%s gives %q; want %q", condition, got, want)
			}
		}
	})
}

// In New York, that time is still in the year 0.
func TestATimestampComesAfterTheFirstHourOfTheYearOne(t *testing.T) {
	onMySQL(t, func(t *testing.T, engine testdb.Engine) {
		db := engine.Connect(t, withSetting(engine.DSN(t), "loc=America%2FNew_York"), &gorm.Config{})
		k := thingsOf(t, db, things(timeField, scalar.Time[time.Time]), "timestamp NULL", "'2026-11-01'")
		k.gives("list", `{"filter":{"v":{"gte":"0001-01-01T01:00:00Z"}}}`, "1")
	})
}
