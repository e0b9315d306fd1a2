// Package storetest has what the tests of stored things share.
package storetest

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gorm.io/gorm"
)

// Restore runs testdata/v1/NAME.DRIVER.sql, whose statements end their lines with
// a semicolon.
func Restore(t *testing.T, db *gorm.DB, name string) {
	t.Helper()
	script, err := os.ReadFile(filepath.Join("testdata", "v1", name+"."+db.Name()+".sql"))
	Must(t, err)
	for statement := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(script), "\r\n", "\n")), ";\n") {
		Must(t, db.Exec(statement).Error)
	}
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A Log is text that can be read while other goroutines write it.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

// Logger returns a logger that writes to l.
func (l *Log) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Count returns how often text occurs.
func (l *Log) Count(text string) int { return strings.Count(l.String(), text) }
