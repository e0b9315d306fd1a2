package audit_test

import (
	"fmt"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
)

// PostgreSQL's driver keeps every text that it has run prepared, on each connection.
func TestBatchesOfAnySizeShareFewStatements(t *testing.T) {
	db := testdb.Postgres.Open(t)
	pool, err := db.DB()
	must(t, err)
	pool.SetMaxOpenConns(1)
	table := openTable(t, db, audit.Options{})
	var batch []runtime.Event
	recorded := 0
	for i := range 120 {
		event := whole
		event.Subject = fmt.Sprint("user", i)
		batch = append(batch, event)
		record(t, table, batch...)
		recorded += len(batch)
	}
	var prepared, stored int
	must(t, db.Raw("SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE 'INSERT INTO agentkit_audit%'").Scan(&prepared).Error)
	must(t, db.Raw("SELECT count(*) FROM agentkit_audit_events").Scan(&stored).Error)
	if prepared > 20 || stored != recorded {
		t.Errorf("%d statements stored %d of %d events", prepared, stored, recorded)
	}
}
