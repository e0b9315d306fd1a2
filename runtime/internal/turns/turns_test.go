package turns

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func heldIn(q *Queue) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.held
}

// keepBusy has a subject ask for 50 turns, again and again, until ctx ends.
func keepBusy(ctx context.Context, running *sync.WaitGroup, q *Queue, room Room, name string) {
	for range 50 {
		running.Go(func() {
			for ctx.Err() == nil && q.Take(ctx, room, name, 1) == nil {
				time.Sleep(time.Second)
				q.Give(name, 1)
			}
		})
	}
}

func TestBusySubjectsLeaveRoomForANewcomer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			q       Queue
			running sync.WaitGroup
		)
		room := Room{Size: 14, Backlog: 100}
		ctx, stop := context.WithCancel(t.Context())
		for i, want := range []int{7, 10, 11} {
			keepBusy(ctx, &running, &q, room, strconv.Itoa(i))
			time.Sleep(10*time.Second + time.Millisecond)
			began := time.Now()
			if held := heldIn(&q); held < want-1 || held > want+1 {
				t.Errorf("%d subjects hold %d of 14, want about %d", i+1, held, want)
			}
			if err := q.Take(ctx, room, "newcomer", 1); err != nil || time.Since(began) > 0 {
				t.Fatalf("beside %d subjects, a newcomer waited %s: %v", i+1, time.Since(began), err)
			}
			q.Give("newcomer", 1)
		}
		stop()
		running.Wait()
	})
}

func TestTheBacklogIsBounded(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var q Queue
		room := Room{Size: 1, Backlog: 2}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		ended := make(chan error)
		for range 4 {
			go func() { ended <- q.Take(ctx, room, "a", 1) }()
			synctest.Wait()
		}
		counts := map[error]int{}
		for range 4 {
			counts[<-ended]++
		}
		if counts[nil] != 1 || counts[ErrLate] != 2 || counts[ErrFull] != 1 {
			t.Errorf("got %v", counts)
		}
	})
}

func TestNothingIsLostOrOverdrawn(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var (
			q       Queue
			running sync.WaitGroup
		)
		room, random := Room{Size: 9, Backlog: 40}, rand.New(rand.NewPCG(1, 2))
		for range 2000 {
			name, weight := strconv.Itoa(random.IntN(6)), 1+random.IntN(3)
			start, patience, use := time.Duration(random.IntN(2000)), time.Duration(random.IntN(20)), time.Duration(random.IntN(10))
			running.Go(func() {
				time.Sleep(start)
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				if err := q.Take(ctx, room, name, weight); err != nil {
					if !errors.Is(err, ErrLate) && !errors.Is(err, ErrFull) {
						t.Error(err)
					}
					return
				}
				if held := heldIn(&q); held > room.Size {
					t.Errorf("%d are held", held)
				}
				time.Sleep(use)
				q.Give(name, weight)
			})
		}
		running.Wait()
		if q.held+q.wanted+len(q.subjects)+len(q.line) != 0 {
			t.Errorf("left over: %d held, %d wanted, %v, %v", q.held, q.wanted, q.subjects, q.line)
		}
	})
}

func TestACallMovesItsTurnToAnotherPool(t *testing.T) {
	t.Parallel()
	first, second := new(sql.DB), new(sql.DB)
	held := func() [2]int { return [2]int{heldIn(queueOf(first)), heldIn(queueOf(second))} }
	ctx, turn, err := At(t.Context(), first, "a")
	if _, inner, _ := At(ctx, first, "a"); err != nil || inner != nil || held() != [2]int{1, 0} {
		t.Fatalf("a call within a call holds %v: %v", held(), err)
	}
	if err := Move(ctx, second); err != nil || held() != [2]int{0, 1} {
		t.Fatalf("after a move it holds %v: %v", held(), err)
	}
	turn.End()
	if err := Move(ctx, first); err != nil || held() != [2]int{} {
		t.Fatalf("after its end it holds %v: %v", held(), err)
	}
}
