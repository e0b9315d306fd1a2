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

func TestALateLoadGivesEachRecordItsOwnFields(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(t, db.AutoMigrate(&sample{}))
	must(t, db.Create([]sample{{ID: 1, Big: 1}, {ID: 2e6, Big: 2}, {ID: 3e6, Big: 3}}).Error)
	table, handle := tableOf[sample](t, db, resource.Field{Name: "twice", SQL: "big * 2", Kind: resource.Int, Nullable: true})
	load := Load{Whole: true, Fields: []int{0}, Late: func(Row) bool { return true }}
	batch, err := table.Find(handle.Session(t.Context(), nil), &Select{Load: load, Limit: 9})
	if must(t, err); len(batch.Rows) != 3 {
		t.Fatalf("there are %d rows", len(batch.Rows))
	}
	for _, row := range batch.Rows {
		if record, got := row.Record.(*sample), table.Value(0, row).Int(); got != 2*record.Big {
			t.Errorf("the record %d has %d", record.ID, got)
		}
	}
}
