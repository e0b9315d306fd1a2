package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/internal/trail"
)

const fileLayout = "audit-2006-01-02.jsonl"

// A File is an auditor that appends a line of JSON per event to one file per UTC
// day, such as audit-2026-12-01.jsonl. Processes on one machine may share a folder.
type File struct {
	*eventQueue
	dir     string
	options Options

	// The rest belongs to the queue's goroutine.
	lines   bytes.Buffer
	encoder slog.Handler
	pruned  time.Time
}

// OpenFile creates dir if need be, and fails if it cannot write there. Only the
// owner can read the files.
func OpenFile(dir string, options Options) (*File, error) {
	f := &File{dir: dir, options: options.orDefaults()}
	f.encoder = slog.NewJSONHandler(printable.JSONWriter(&f.lines), nil)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	if err := f.append(time.Now(), nil); err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	f.eventQueue = startQueue("audit file", f.options.Logger, f.write)
	return f, nil
}

func (f *File) write(ctx context.Context, events []runtime.Event) error {
	var attrs []slog.Attr
	f.lines.Reset()
	for i, e := range events {
		record := slog.NewRecord(e.Time.UTC(), slog.LevelInfo, "agentkit: call", 0)
		attrs = trail.AppendAttrs(attrs[:0], e)
		record.AddAttrs(attrs...)
		if err := f.encoder.Handle(ctx, record); err != nil {
			return err
		}
		if i+1 < len(events) && events[i+1].Time.Truncate(day).Equal(e.Time.Truncate(day)) {
			continue
		}
		if err := f.append(e.Time, f.lines.Bytes()); err != nil {
			return err
		}
		f.lines.Reset()
	}
	if f.options.Retention > 0 && time.Since(f.pruned) > time.Hour {
		f.pruned = time.Now()
		if err := f.prune(); err != nil {
			f.options.Logger.Error("agentkit: old audit files were not removed", "cause", err)
		}
	}
	return nil
}

// append opens the file anew for each batch, so one that was moved away or
// deleted does not swallow events.
func (f *File) append(t time.Time, lines []byte) error {
	file, err := os.OpenFile(filepath.Join(f.dir, t.UTC().Format(fileLayout)), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if torn(file) {
		lines = append([]byte{'\n'}, lines...)
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}

// torn reports whether a crash or a full disk left half a line, which would spoil
// the next one.
func torn(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	if _, err = file.ReadAt(last[:], info.Size()-1); err != nil || last[0] == '\n' {
		return false
	}
	// Another process may be in the middle of a write.
	time.Sleep(250 * time.Millisecond)
	later, err := file.Stat()
	return err == nil && later.Size() == info.Size()
}

func (f *File) prune() error {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if date, notOurs := time.Parse(fileLayout, entry.Name()); notOurs == nil && time.Since(date.Add(day)) > f.options.Retention {
			err = errors.Join(err, os.Remove(filepath.Join(f.dir, entry.Name())))
		}
	}
	return err
}
