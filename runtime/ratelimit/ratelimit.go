// Package ratelimit limits calls per credential, in one process's memory. The
// redislimit subpackage shares a limit between replicas.
//
// A limit of 60 a minute is a bucket that holds 60 calls and gains one a second:
// a rested caller may spend it at once, on a batch for instance.
package ratelimit

import (
	"cmp"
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

// keysPerTier bounds memory. The key that is dropped, and so refilled, is the one
// that has been idle longest.
const keysPerTier = 50_000

// Memory is a [runtime.Limiter] that remembers up to 50,000 keys a tier. Tiers
// are kept apart, so a flood of addresses cannot make it forget a token.
type Memory struct {
	rates
	byName map[string]*tier
}

type rates = core.Rates

type tier struct {
	perMinute int
	mu        sync.Mutex
	buckets   *simplelru.LRU[string, *rate.Limiter]
}

// New returns a limiter with the default tiers and the given ones, which may be
// nil. Each limit is positive, or -1 for none.
func New(tiers Tiers) (*Memory, error) {
	all := Tiers{"": 60, core.TierTrusted: 300, core.TierUnauthenticated: 10}
	maps.Copy(all, tiers)
	m := &Memory{core.NewRates(all), map[string]*tier{}}
	for name, perMinute := range all {
		if perMinute < 1 && perMinute != core.Unlimited {
			return nil, fmt.Errorf("ratelimit: tier %q has a limit of %d; give at least 1, or -1 for none", name, perMinute)
		}
		buckets, err := simplelru.NewLRU[string, *rate.Limiter](keysPerTier, nil)
		if err != nil {
			return nil, fmt.Errorf("ratelimit: %w", err)
		}
		m.byName[name] = &tier{perMinute: perMinute, buckets: buckets}
	}
	return m, nil
}

// Allow spends one call of key's allowance, or returns how long until there is
// one. A refused call spends nothing. An unknown tier has the default one's limit.
func (m *Memory) Allow(_ context.Context, key, tier string) time.Duration {
	t := cmp.Or(m.byName[tier], m.byName[""])
	if t.perMinute == core.Unlimited {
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
