package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/agentkit/agentkit/runtime/gateway/internal/client"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

// After a failure to connect, calls fail at once for a pause that doubles.
const (
	firstPause = 100 * time.Millisecond
	lastPause  = 5 * time.Second
)

var (
	errClosed  = errors.New("the gateway is closed")
	errLeftOut = errors.New("it had no usable definition at the start, so it is not offered until a restart")
)

// A link keeps one upstream connected and checked. It works only when a call needs it.
type link struct {
	Upstream
	target client.Target
	pause  *client.Pause
	// pins is nil unless the upstream is pinned.
	pins map[string]definition
	// offered has the upstream's names for the tools that agents were given.
	offered map[string]bool
	log     *slog.Logger
	running turns.Places

	state atomic.Pointer[state]
	// flight makes concurrent calls share one refresh, and changing keeps close from
	// overlapping it.
	flight   singleflight.Group
	changing sync.Mutex
	lifetime context.Context
	end      context.CancelFunc
	closing  sync.WaitGroup
}

// A state is the outcome of one check. It never changes.
type state struct {
	checked time.Time
	// Either session or down is set.
	session *client.Session
	down    error
	pause   time.Duration
	// Each listed tool of an upstream that is up is in one of these.
	definitions map[string]definition
	refused     map[string]error
}

func newLink(u Upstream, pins map[string]definition, log *slog.Logger) *link {
	log = log.With("upstream", u.Namespace)
	l := &link{Upstream: u.orDefaults(), pause: new(client.Pause), pins: pins, offered: map[string]bool{}, log: log}
	l.target = u.target(log, l.pause)
	l.lifetime, l.end = context.WithCancel(context.Background())
	l.state.Store(new(state))
	return l
}

// current returns a state that is recent enough to act on.
func (l *link) current(ctx context.Context) (*state, error) {
	if s := l.state.Load(); l.holds(s) {
		return s, nil
	}
	select {
	case result := <-l.flight.DoChan("", func() (any, error) { return l.refresh(), nil }):
		return result.Val.(*state), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *link) holds(s *state) bool {
	if s.session == nil {
		return time.Since(s.checked) < s.pause
	}
	return time.Since(s.checked) < l.Recheck && !s.session.Stale()
}

// refresh lists the upstream's tools, on a new session if the old one fails to.
func (l *link) refresh() *state {
	l.changing.Lock()
	defer l.changing.Unlock()
	old := l.state.Load()
	if l.lifetime.Err() != nil {
		return &state{down: errClosed}
	}
	if l.holds(old) {
		return old
	}
	next, err := l.check(old.session)
	if err != nil && old.session != nil {
		next, err = l.check(nil)
	}
	if err != nil {
		next = &state{checked: time.Now(), down: err, pause: min(max(2*old.pause, firstPause), lastPause)}
	}
	l.state.Store(next)
	if l.lifetime.Err() == nil {
		l.report(old, next)
	}
	return next
}

// check lists the tools on a session, or on a new one. It closes a session that fails.
func (l *link) check(session *client.Session) (_ *state, err error) {
	ctx, cancel := context.WithTimeout(l.lifetime, l.ConnectTimeout)
	defer cancel()
	if session == nil {
		if session, err = client.Dial(ctx, l.target); err != nil {
			return nil, fmt.Errorf("connecting: %w", err)
		}
	}
	tools, err := session.List(ctx)
	if err != nil {
		l.closing.Go(session.Close)
		return nil, fmt.Errorf("listing its tools: %w", err)
	}
	s := &state{checked: time.Now(), session: session, definitions: map[string]definition{}, refused: map[string]error{}}
	listed := newListing(tools)
	for _, t := range l.Tools {
		d, err := listed.find(t.Name)
		if err == nil && l.pins != nil {
			err = d.compare(l.pins[t.Name])
		}
		if err != nil {
			s.refused[t.Name] = err
		} else {
			s.definitions[t.Name] = d
		}
	}
	return s, nil
}

// report logs what changed, so that a long outage is one entry.
func (l *link) report(old, next *state) {
	if next.down != nil {
		if old.down == nil {
			l.log.Error("agentkit: upstream is unavailable", "cause", next.down)
		}
		return
	}
	if old.down != nil {
		l.log.Info("agentkit: upstream is back")
	}
	for _, t := range l.Tools {
		switch was, is := old.refused[t.Name], next.refused[t.Name]; {
		case is != nil && (was == nil || was.Error() != is.Error()):
			l.log.Error("agentkit: upstream tool is refused", "tool", t.Name, "cause", is)
		case is == nil && was != nil:
			l.log.Info("agentkit: upstream tool is back", "tool", t.Name)
		}
	}
}

func (l *link) problems() (problems []Problem) {
	s := l.state.Load()
	if s.down != nil {
		return []Problem{{Namespace: l.Namespace, Err: s.down}}
	}
	for _, t := range l.Tools {
		err := s.refused[t.Name]
		if err == nil && !l.offered[t.Name] {
			err = errLeftOut
		}
		if err != nil && !slices.ContainsFunc(problems, func(p Problem) bool { return p.Tool == t.Name }) {
			problems = append(problems, Problem{Namespace: l.Namespace, Tool: t.Name, Err: err})
		}
	}
	return problems
}

func (l *link) close() {
	l.end()
	l.changing.Lock()
	defer l.changing.Unlock()
	if old := l.state.Swap(&state{down: errClosed}); old.session != nil {
		old.session.Close()
	}
	l.closing.Wait()
}
