package cli

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"gorm.io/gorm"
	gormlog "gorm.io/gorm/logger"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

const (
	cursorKeysVariable = "AGENTKIT_CURSOR_KEYS"
	closeTimeout       = 15 * time.Second
)

// A session is one run of a command. It opens each thing when it is first asked
// for, and closes them all in reverse.
type session struct {
	app App
	ctx context.Context
	// unfrozen is ctx, but lets tables be created even under ManualMigration.
	unfrozen    context.Context
	out, errOut io.Writer
	log         *slog.Logger
	// jsonLog is true if every line of standard error should be JSON.
	jsonLog bool
	// options may be added to until the backend is opened.
	options    []runtime.Option
	cursorKeys [][]byte
	// auditor is that of the server, once it is built.
	auditor runtime.Auditor

	backend func() (Backend, error)
	tokens  func() (*auth.Tokens, error)
	events  func() (*audit.Table, error)
	traces  func() (*audit.Traces, error)
	closers []func(context.Context) error
}

// run adapts a command's body to cobra. The session's context ends on the first
// interrupt, and a second one ends the process.
func (c *commands) run(body func(s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cmd.SilenceUsage = true
		if err := refuseEmptyGuards(cmd); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop)
		s, err := c.newSession(ctx, cmd)
		if err != nil {
			return err
		}
		if s.jsonLog {
			defer logEverythingTo(s.log)()
		}
		err = errors.Join(body(s, args), s.close())
		if err != nil && s.jsonLog {
			cmd.SilenceErrors = true
			s.log.Error("agentkit: the command failed", "cause", err.Error())
		}
		return err
	}
}

func (c *commands) newSession(ctx context.Context, cmd *cobra.Command) (*session, error) {
	if c.app.Name == "" || c.app.Open == nil {
		return nil, errors.New("cli.App needs a Name and an Open function")
	}
	s := &session{app: c.app, ctx: ctx, unfrozen: ctx, out: cmd.OutOrStdout(), errOut: cmd.ErrOrStderr()}
	var err error
	if s.log, err = c.log.logger(s.errOut); err != nil {
		return nil, err
	}
	s.log, s.jsonLog = cmp.Or(c.app.Logger, s.log), c.app.Logger == nil && c.log.format == "json"
	if c.app.ManualMigration {
		s.ctx = store.Frozen(ctx)
	}
	if s.cursorKeys, err = cursorKeys(); err != nil {
		return nil, err
	}
	s.options = []runtime.Option{runtime.WithLogger(s.log), runtime.WithLimits(s.app.Limits), runtime.WithChangeRetention(s.app.Audit.Retention)}
	if s.cursorKeys != nil {
		s.options = append(s.options, runtime.WithCursorKeys(s.cursorKeys...))
	}
	s.app.Audit.Logger, s.app.Traces.Logger = cmp.Or(s.app.Audit.Logger, s.log), cmp.Or(s.app.Traces.Logger, s.log)
	s.backend = sync.OnceValues(s.open)
	s.tokens = stored(s, auth.Open, auth.Options{Logger: s.log})
	s.events = stored(s, audit.OpenTable, s.app.Audit)
	s.traces = stored(s, audit.OpenTraces, s.app.Traces)
	return s, nil
}

func cursorKeys() ([][]byte, error) {
	value := os.Getenv(cursorKeysVariable)
	if value == "" {
		return nil, nil
	}
	var keys [][]byte
	for i, key := range strings.Split(value, ",") {
		if key = strings.TrimSpace(key); len(key) < 32 {
			return nil, fmt.Errorf("key %d of %s has %d characters and needs 32; make one with: openssl rand -base64 32", i+1, cursorKeysVariable, len(key))
		}
		keys = append(keys, []byte(key))
	}
	return keys, nil
}

// key derives a key for one purpose from the cursor key, so that replicas which
// share that one share all. It is nil without a cursor key.
func (s *session) key(purpose string) []byte {
	if s.cursorKeys == nil {
		return nil
	}
	mac := hmac.New(sha256.New, s.cursorKeys[0])
	mac.Write([]byte("agentkit " + purpose))
	return mac.Sum(nil)
}

func (s *session) open() (Backend, error) {
	if stdout := os.Stdout; s.out == stdout {
		// Standard output is for the protocol, or for a result that a script reads.
		gormlog.Default = s.gormLogger()
		os.Stdout = os.Stderr
		defer func() { os.Stdout = stdout }()
	}
	// What Open starts, such as a gateway, must outlast the calls that are still in
	// flight after an interrupt. So an interrupt cancels it only while it runs.
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.ctx))
	defer context.AfterFunc(s.ctx, cancel)()
	backend, err := s.app.Open(ctx, slices.Clip(s.options))
	s.closers = append(s.closers, func(context.Context) error {
		defer cancel()
		if backend.Close == nil {
			return nil
		}
		return backend.Close()
	})
	return backend, err
}

// onlyReads keeps a command that reads the audit from being told that it cannot write.
func (s *session) onlyReads() {
	quiet := slog.New(slog.DiscardHandler)
	s.events = stored(s, audit.OpenTable, audit.Options{Retention: -1, Logger: quiet})
	options := s.app.Traces
	options.Logger = quiet
	s.traces = stored(s, audit.OpenTraces, options)
}

type closer interface{ Close(context.Context) error }

// stored returns a function that opens one of agentkit's tables, once.
func stored[T closer, O any](s *session, open func(context.Context, *gorm.DB, O) (T, error), options O) func() (T, error) {
	return sync.OnceValues(func() (table T, err error) {
		backend, err := s.backend()
		if backend.DB == nil {
			return table, cmp.Or(err, errors.New("the application's Open returned no DB for agentkit's tables"))
		}
		if table, err = open(s.ctx, backend.DB, options); err == nil {
			s.closers = append(s.closers, table.Close)
		}
		return table, withAdvice(err)
	})
}

func (s *session) close() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), closeTimeout)
	defer cancel()
	var errs []error
	for _, end := range slices.Backward(s.closers) {
		errs = append(errs, end(ctx))
	}
	return errors.Join(errs...)
}
