// Package servers has the benchmark's Go servers. All of them answer get_ticket and
// list_tickets with the same five columns of one organisation's tickets.
package servers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// The names of the servers.
const (
	Check    = "check"
	AllowAll = "allowall"
	Stored   = "stored"
	Baseline = "baseline"
	Floor    = "floor"
	GORM     = "gorm"
	// Typed reads the five columns, as AllowAll does, and TypedWhole all, as Check does.
	Typed      = "typed"
	TypedWhole = "typedwhole"
)

// What every server has in common.
const (
	Pool     = 4
	PageSize = 25
	Org      = 1
	// Subjects is how many callers there are. Each request comes from a random one.
	Subjects = 200
	// GetSQL and ListSQL are for the servers that take SQL. Each has a %s for the scope's value.
	GetSQL  = "SELECT id, subject, status, priority, created_at FROM tickets WHERE id = $1 AND org_id = %s"
	ListSQL = "SELECT id, subject, status, priority, created_at FROM tickets WHERE status = $1 AND org_id = %s ORDER BY id LIMIT 25"
)

// A Config describes one server.
type Config struct {
	Name, Address string
	DSN, Schema   string
	// Subjects has each caller by bearer token, for a server that does not store them.
	Subjects map[string]string
	// Dir is where audit files go.
	Dir string
	// Profiling adds /debug/pprof to an agentkit server.
	Profiling bool
}

// Serve runs the server until ctx ends.
func Serve(ctx context.Context, c Config) error {
	switch c.Name {
	case Check, AllowAll, Stored:
		return serveAgentkit(ctx, c)
	case Baseline:
		return serveBaseline(ctx, c)
	case Floor:
		return serveFloor(ctx, c)
	case Typed, TypedWhole:
		return serveTyped(ctx, c)
	case GORM:
		return serveGORM(ctx, c)
	}
	return fmt.Errorf("no server is named %q", c.Name)
}

// Open returns a GORM handle on a schema, with a pool of the common size.
func Open(dsn, schema string) (*gorm.DB, error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["search_path"] = schema
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(Pool)
	pool.SetMaxIdleConns(Pool)
	return gorm.Open(postgres.New(postgres.Config{Conn: pool}), &gorm.Config{Logger: logger.Discard})
}

// subject returns who made a request, or "" for a wrong token.
func (c Config) subject(r *http.Request) string {
	return c.Subjects[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

// listen serves handler to the bearers of the tokens.
func (c Config) listen(ctx context.Context, handler http.Handler) error {
	web := &http.Server{Addr: c.Address, ReadTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	web.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.subject(r) == "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
	defer context.AfterFunc(ctx, func() { web.Close() })()
	if err := web.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
