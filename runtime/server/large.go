package server

import (
	"context"
	"math"

	"golang.org/x/sync/semaphore"
)

const (
	// smallArguments is the most that a call may have without taking a turn.
	smallArguments = 64 << 10
	largestAtOnce  = 2
)

// largeCalls bounds the bytes of large arguments that are in use at once. Decoded,
// JSON can take fifty times its size, so the limit on one request does not bound
// the memory of many.
type largeCalls struct {
	room    *semaphore.Weighted
	largest int64
}

func newLargeCalls(requestBytes int) largeCalls {
	largest := min(int64(requestBytes), math.MaxInt64/largestAtOnce)
	return largeCalls{room: semaphore.NewWeighted(largestAtOnce * largest), largest: largest}
}

// enter waits for room, and fails only if ctx ends first. Otherwise, call leave.
func (l largeCalls) enter(ctx context.Context, args []byte) error {
	if len(args) <= smallArguments {
		return nil
	}
	return l.room.Acquire(ctx, min(int64(len(args)), l.largest))
}

func (l largeCalls) leave(args []byte) {
	if len(args) > smallArguments {
		l.room.Release(min(int64(len(args)), l.largest))
	}
}
