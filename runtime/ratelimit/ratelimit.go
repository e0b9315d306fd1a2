// Package ratelimit limits calls per credential, in one process's memory. The
// redislimit subpackage shares a limit between replicas.
//
// A limit of 60 a minute is a bucket that holds 60 calls and gains one a second:
// a rested caller may spend it at once, on a batch for instance.
package ratelimit

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

// Tiers gives the calls a minute of each tier, by name. The default tier is "".
// Unless they are set, it has 60, "trusted" has 300, and "unauthenticated", which counts
// failed sign-ins by address, has 10.
type Tiers map[string]int

// Unlimited is the limit of a tier that admits every call.
const Unlimited = -1

// keysPerTier bounds memory. The key that is dropped, and so refilled, is the one
// that has been idle longest.
const keysPerTier = 50_000

// Memory is a [runtime.Limiter] that remembers up to 50,000 keys a tier. Tiers
// are kept apart, so a flood of addresses cannot make it forget a token.
type Memory struct{ tiers map[string]*tier }

type tier struct {
	perMinute int
	mu        sync.Mutex
	buckets   *simplelru.LRU[string, *rate.Limiter]
}

// New returns a limiter with the default tiers and the given ones, which may be
// nil. Each limit is positive or [Unlimited].
func New(tiers Tiers) (*Memory, error) {
	all := Tiers{"": 60, core.TierTrusted: 300, core.TierUnauthenticated: 10}
	maps.Copy(all, tiers)
	m := &Memory{tiers: map[string]*tier{}}
	for name, perMinute := range all {
		if perMinute < 1 && perMinute != Unlimited {
			return nil, fmt.Errorf("ratelimit: tier %q has a limit of %d; give at least 1, or -1 for none", name, perMinute)
		}
		buckets, err := simplelru.NewLRU[string, *rate.Limiter](keysPerTier, nil)
		if err != nil {
			return nil, fmt.Errorf("ratelimit: %w", err)
		}
		m.tiers[name] = &tier{perMinute: perMinute, buckets: buckets}
	}
	return m, nil
}

// PerMinute returns the limit that applies in a tier. An unknown tier has the
// default one's.
func (m *Memory) PerMinute(tier string) int { return m.tier(tier).perMinute }

// Tiers returns the limit of each tier, the default ones too.
func (m *Memory) Tiers() map[string]int {
	tiers := map[string]int{}
	for name, t := range m.tiers {
		tiers[name] = t.perMinute
	}
	return tiers
}

// Allow spends one call of key's allowance, or returns how long until there is
// one. A refused call spends nothing.
func (m *Memory) Allow(_ context.Context, key, tier string) time.Duration {
	t := m.tier(tier)
	if t.perMinute == Unlimited {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	bucket, ok := t.buckets.Get(key)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(t.perMinute)/60, t.perMinute)
		t.buckets.Add(key, bucket)
	}
	now := time.Now()
	if bucket.AllowN(now, 1) {
		return 0
	}
	missing := 1 - bucket.TokensAt(now)
	return max(1, time.Duration(missing/float64(bucket.Limit())*float64(time.Second)))
}

func (m *Memory) tier(name string) *tier {
	if t, ok := m.tiers[name]; ok {
		return t
	}
	return m.tiers[""]
}
