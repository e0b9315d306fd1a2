// Package turns shares something scarce among subjects, so that one who asks for
// too much waits, and nobody else does.
package turns

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
)

// The ways in which a wait for a turn fails, besides being canceled.
var (
	ErrLate = errors.New("no turn came before the deadline")
	ErrFull = errors.New("too much is waiting already")
)

// A Room is what a [Queue] shares out.
type Room struct {
	// Size is how much may be held at once.
	Size int
	// Backlog is how much one subject may be waiting for. All together may be waiting
	// for four times as much.
	Backlog int
}

// A Queue gives a subject more only if as much stays free as that subject already
// holds. So one busy subject gets half of the room, two get a third each, and what
// is left is there for a newcomer. The zero Queue is ready for use.
type Queue struct {
	mu           sync.Mutex
	size         int
	held, wanted int
	subjects     map[string]*subject
	// line has the subjects that are waiting, with the one served last at its end.
	line []*subject
}

type subject struct {
	held, wanted int
	waiters      []*waiter
}

type waiter struct {
	weight int
	ready  chan struct{}
}

// Take waits until the subject may hold weight more of the room. Unless it fails,
// call [Queue.Give] afterwards.
func (q *Queue) Take(ctx context.Context, room Room, name string, weight int) error {
	w, err := q.join(room, name, weight)
	if w == nil {
		return err
	}
	select {
	case <-w.ready:
		return nil
	case <-ctx.Done():
	}
	q.leave(name, w)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ErrLate
	}
	return ctx.Err()
}

// Give returns what [Queue.Take] gave.
func (q *Queue) Give(name string, weight int) {
	q.mu.Lock()
	q.hold(q.subjects[name], -weight)
	woke := q.settle(name)
	q.mu.Unlock()
	if woke {
		// Go would run the waiter only once this goroutine has sent its answer, and its
		// connection would be idle until then.
		runtime.Gosched()
	}
}

// join returns no waiter if the subject has its turn at once, or is refused.
func (q *Queue) join(room Room, name string, weight int) (*waiter, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.subjects == nil {
		q.subjects = map[string]*subject{}
	}
	s := q.subjects[name]
	if s == nil {
		s = new(subject)
	}
	q.size = room.Size
	if len(s.waiters) == 0 && q.fits(s, weight) {
		q.subjects[name] = s
		q.hold(s, weight)
		return nil, nil
	}
	if s.wanted+weight > room.Backlog || (q.wanted+weight)/4 > room.Backlog {
		return nil, ErrFull
	}
	if len(s.waiters) == 0 {
		q.subjects[name], q.line = s, append(q.line, s)
	}
	w := &waiter{weight: weight, ready: make(chan struct{})}
	s.waiters = append(s.waiters, w)
	s.wanted, q.wanted = s.wanted+weight, q.wanted+weight
	return w, nil
}

// leave takes a waiter out of the line, or gives back the turn that came too late.
func (q *Queue) leave(name string, w *waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := q.subjects[name]
	if i := slices.Index(s.waiters, w); i >= 0 {
		q.dequeue(s, i)
	} else {
		q.hold(s, -w.weight)
	}
	q.settle(name)
}

func (q *Queue) fits(s *subject, weight int) bool { return q.size-q.held-weight >= s.held }

func (q *Queue) hold(s *subject, weight int) { s.held, q.held = s.held+weight, q.held+weight }

func (q *Queue) dequeue(s *subject, i int) {
	weight := s.waiters[i].weight
	s.wanted, q.wanted = s.wanted-weight, q.wanted-weight
	if s.waiters = slices.Delete(s.waiters, i, i+1); len(s.waiters) == 0 {
		q.line = slices.DeleteFunc(q.line, func(other *subject) bool { return other == s })
	}
}

// settle hands out the turns that have come free, and forgets the named subject if
// it has nothing left. It reports whether any waiter got a turn.
func (q *Queue) settle(name string) (woke bool) {
	for i := q.next(); i >= 0; i = q.next() {
		s := q.line[i]
		w := s.waiters[0]
		q.line = append(slices.Delete(q.line, i, i+1), s)
		q.dequeue(s, 0)
		q.hold(s, w.weight)
		close(w.ready)
		woke = true
	}
	if s := q.subjects[name]; s.held == 0 && len(s.waiters) == 0 {
		delete(q.subjects, name)
	}
	return woke
}

// next returns the place in line of the subject that holds least, among those whose
// next turn fits, or -1.
func (q *Queue) next() int {
	best := -1
	for i, s := range q.line {
		if q.fits(s, s.waiters[0].weight) && (best < 0 || s.held < q.line[best].held) {
			best = i
		}
	}
	return best
}
