package ratelimit_test

import (
	"context"
	"fmt"
	"log"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/ratelimit"
)

func Example() {
	limiter, err := ratelimit.New(ratelimit.Tiers{"trial": 2})
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		wait := limiter.Allow(context.Background(), "token-1", "trial")
		fmt.Println(wait.Round(10 * time.Second))
	}
	// Output:
	// 0s
	// 0s
	// 30s
}

func limiter(t *testing.T, tiers ratelimit.Tiers) *ratelimit.Memory {
	t.Helper()
	m, err := ratelimit.New(tiers)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTiersUnderContention(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m := limiter(t, ratelimit.Tiers{"free": -1})
		for tier, want := range map[string]int64{"": 60, "misspelt": 60, core.TierTrusted: 300, core.TierUnauthenticated: 10, "free": 400} {
			var allowed atomic.Int64
			var callers sync.WaitGroup
			for range 400 {
				callers.Go(func() {
					if m.Allow(t.Context(), "key of "+tier, tier) == 0 {
						allowed.Add(1)
					}
				})
			}
			if callers.Wait(); allowed.Load() != want {
				t.Errorf("tier %q allowed %d, want %d", tier, allowed.Load(), want)
			}
		}
	})
}

func TestWaitIsExactAndRefusalsAreFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := limiter(t, ratelimit.Tiers{"": 2})
		for i, step := range []struct{ sleep, wait int }{{0, 0}, {0, 0}, {0, 30}, {20, 10}, {9, 1}, {1, 0}, {0, 30}, {3600, 0}, {0, 0}, {0, 30}} {
			time.Sleep(time.Duration(step.sleep) * time.Second)
			if got := m.Allow(t.Context(), "a", ""); got.Round(time.Millisecond) != time.Duration(step.wait)*time.Second {
				t.Errorf("step %d: wait %s, want %d s", i, got, step.wait)
			}
		}
		if m.Allow(t.Context(), "b", "") != 0 {
			t.Error("one key's spending held up another")
		}
	})
}

func TestFloodOfAddressesIsBoundedAndSparesTokens(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m := limiter(t, ratelimit.Tiers{"": 1, core.TierUnauthenticated: 1})
		m.Allow(t.Context(), "token", "")
		for i := range 50_001 {
			m.Allow(t.Context(), strconv.Itoa(i), core.TierUnauthenticated)
		}
		if m.Allow(t.Context(), "token", "") == 0 {
			t.Error("the flood refilled a token")
		}
		if m.Allow(t.Context(), "1", core.TierUnauthenticated) == 0 || m.Allow(t.Context(), "0", core.TierUnauthenticated) != 0 {
			t.Error("want the oldest address, and only that, forgotten")
		}
	})
}

func TestZeroIsNotALimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{0, -2} {
		if _, err := ratelimit.New(ratelimit.Tiers{"x": limit}); err == nil {
			t.Errorf("%d was accepted", limit)
		}
	}
}
