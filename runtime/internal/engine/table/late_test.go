package table

import (
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/resource"
)

// A restore, and the record of a delete, load a soft-deleted record in this way.
func TestALateLoadWorksOutTheFieldsOfASoftDeletedRecord(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(t, db.AutoMigrate(&sample{}))
	must(t, db.Create(&sample{ID: 1, Big: 4}).Error)
	must(t, db.Delete(&sample{ID: 1}).Error)
	table, handle := tableOf[sample](t, db, resource.Field{Name: "twice", SQL: "big * 2", Kind: resource.Int, Nullable: true})
	load := Load{Whole: true, Fields: []int{0}, Late: func(Row) bool { return true }}
	batch, err := table.Find(handle.Session(t.Context(), nil).PastSoftDelete(), &Select{Load: load, Limit: 1})
	must(t, err)
	if got := table.Value(0, batch.Rows[0]).String(); got != "8" {
		t.Errorf("the field is %s", got)
	}
}
