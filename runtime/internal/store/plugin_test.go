package store_test

import (
	"slices"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// GORM's tracing plugin registers these callbacks, and by default exports each statement
// with its values. Ours hold restricted fields, subjects and the hashes of secrets.
func TestPluginsDoNotSeeStoredValues(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		var exported []any
		export := func(tx *gorm.DB) { exported = append(exported, tx.Statement.Vars...) }
		must(t, db.Callback().Raw().After("gorm:raw").Register("otel:after:raw", export))
		must(t, db.Callback().Row().After("gorm:row").Register("otel:after:row", export))

		ctx := t.Context()
		d, err := store.Open(ctx, db, things)
		must(t, err)
		must(t, d.Transaction(ctx, func(tx store.DB) error {
			return tx.Insert(ctx, "things", []string{"name", "n"}, [][]any{{"private", 1}})
		}))
		changed, err := d.Exec(ctx, "UPDATE things SET n = 2 WHERE name = ?", "private")
		must(t, err)
		found, err := store.Select(ctx, d, store.Int, "SELECT n FROM things WHERE name IN ?", []string{"private", "other"})
		must(t, err)
		must(t, db.Exec("DELETE FROM things WHERE name = ?", "the application's").Error)

		if changed != 1 || !slices.Equal(found, []int64{2}) {
			t.Errorf("changed %d rows, and found %v", changed, found)
		}
		if slices.Contains(exported, any("private")) || !slices.Contains(exported, any("the application's")) {
			t.Errorf("the plugin exported %v", exported)
		}
	})
}
