package console

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/store"
)

const (
	formTable = "agentkit_console_forms"
	formAge   = 30 * 24 * time.Hour
)

var (
	//go:embed schema.sql
	formSQL    string
	formSchema = store.Schema{Name: "console", Version: 1, SQL: formSQL}
)

// Forms is a table of the forms that have run a hand-written or proxied tool that
// writes. It holds only an id and a time for each, for 30 days.
type Forms struct {
	db     store.DB
	pruner *store.Pruner
}

// OpenForms creates the table if it is missing.
func OpenForms(ctx context.Context, db *gorm.DB) (*Forms, error) {
	d, err := store.Open(ctx, db, formSchema)
	if err != nil {
		return nil, fmt.Errorf("console: %w", err)
	}
	prune := func(ctx context.Context) error {
		return d.DeleteBelow(ctx, formTable, "sent_at", time.Now().Add(-formAge).UnixMicro())
	}
	return &Forms{d, store.NewPruner(time.Hour, slog.Default(), prune)}, nil
}

// claim reports whether this is the form's first post on any replica.
func (f *Forms) claim(ctx context.Context, id string) (first bool, _ error) {
	err := f.db.Insert(ctx, formTable, []string{"id", "sent_at"}, [][]any{{id, time.Now().UnixMicro()}})
	if err == nil {
		f.pruner.Start()
		return true, nil
	}
	if found, _ := store.Select(ctx, f.db, store.String, "SELECT id FROM "+formTable+" WHERE id = ?", id); len(found) > 0 {
		return false, nil
	}
	return false, err
}
