package dialect_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"gorm.io/driver/mysql"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// A balancer gives each connection another server, on which a statement has that server's number.
type balancer struct {
	*tape
	statement string
	servers   atomic.Int64
	kills     chan string
}

func (b *balancer) Connect(context.Context) (driver.Conn, error) {
	return &balanced{b, b.servers.Add(1)}, nil
}

type balanced struct {
	*balancer
	server int64
}

func (c *balanced) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return &answer{[]string{"Id", "Info"}, []string{"", ""}, [][]string{{encode(c.server), encode(c.statement)}}}, nil
}

func (c *balanced) ExecContext(_ context.Context, statement string, _ []driver.NamedValue) (driver.Result, error) {
	c.kills <- fmt.Sprint(statement, " on ", c.server)
	return driver.ResultNoRows, nil
}

func TestKillGoesWhereItsLookUpWent(t *testing.T) {
	servers := &balancer{tape: new(tape), kills: make(chan string, 1)}
	pool := sql.OpenDB(servers)
	defer pool.Close()
	pool.SetMaxIdleConns(0)
	d, err := dialect.Of(&gorm.DB{Config: &gorm.Config{Dialector: mysql.New(mysql.Config{})}})
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	guard := d.Guard(ctx, false)
	servers.statement = guard.Before + "SELECT 1"
	cancel()
	guard.Release(ctx, pool, true)
	select {
	case kill := <-servers.kills:
		if kill != "KILL CONNECTION 1 on 1" {
			t.Errorf("it sent %s", kill)
		}
	case <-time.After(30 * time.Second):
		t.Error("it killed nothing")
	}
}
