// Package redislimit shares rate limits between replicas, through Redis.
//
// While Redis is down or slow, each replica applies the same limits on its own.
// The outage and the recovery are each logged once. By default go-redis sends a
// command again when its connection breaks, so a call may then count twice.
package redislimit

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/ratelimit"
)

const probeEvery = time.Second

// Options configure [New].
type Options struct {
	// Prefix keeps apart applications that share a Redis. Default "agentkit".
	Prefix string
	// Timeout is the longest that a call waits for Redis, whatever the client's own
	// timeouts and retries. Default 250 ms.
	Timeout time.Duration
	// Logger is told of outages. Default slog.Default().
	Logger *slog.Logger
}

// A Limiter is a runtime.Limiter whose allowances live in Redis, on Redis's clock.
// A key expires once its allowance is full again.
type Limiter struct {
	rates
	shared  *redis_rate.Limiter
	local   *ratelimit.Memory
	options Options
	// outage is nil while Redis answers, and otherwise when to try it again.
	outage atomic.Pointer[time.Time]
}

type rates = core.Rates

// New returns a limiter with the tiers of local, which also stands in during an
// outage. Redis need not be up yet. The caller closes the client.
func New(client redis.UniversalClient, local *ratelimit.Memory, options Options) *Limiter {
	return &Limiter{rates: core.NewRates(core.TiersOf(local)), shared: redis_rate.NewLimiter(client), local: local, options: Options{
		Prefix:  cmp.Or(options.Prefix, "agentkit"),
		Timeout: cmp.Or(max(options.Timeout, 0), 250*time.Millisecond),
		Logger:  cmp.Or(options.Logger, slog.Default()),
	}}
}

// Allow spends one call of key's allowance, or returns how long until there is one.
func (l *Limiter) Allow(ctx context.Context, key, tier string) time.Duration {
	tiers := core.TiersOf(l)
	perMinute := cmp.Or(tiers[tier], tiers[""])
	if perMinute == core.Unlimited {
		return 0
	}
	if retry := l.outage.Load(); retry != nil {
		if time.Now().After(*retry) && l.outage.CompareAndSwap(retry, new(time.Now().Add(probeEvery))) {
			go l.probe(ctx)
		}
		return l.local.Allow(ctx, key, tier)
	}
	wait, err := l.ask(ctx, tier+":"+key, perMinute)
	if err != nil {
		if l.outage.CompareAndSwap(nil, new(time.Now().Add(probeEvery))) {
			l.options.Logger.ErrorContext(ctx, "agentkit: Redis is unavailable; each replica now limits calls on its own", "cause", err)
		}
		return l.local.Allow(ctx, key, tier)
	}
	if wait == 0 {
		// Spent here too, so that an outage does not hand out a fresh allowance.
		l.local.Allow(ctx, key, tier)
	}
	return wait
}

// probe runs the real script, since a Redis that is full or read-only still
// answers a ping.
func (l *Limiter) probe(ctx context.Context) {
	if _, err := l.ask(ctx, "probe", 60); err == nil && l.outage.Swap(nil) != nil {
		l.options.Logger.InfoContext(ctx, "agentkit: Redis is back; rate limits are shared again")
	}
}

func (l *Limiter) ask(ctx context.Context, key string, perMinute int) (time.Duration, error) {
	// A client that hangs up must not look like an outage.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.options.Timeout)
	defer cancel()
	var (
		result *redis_rate.Result
		failed = make(chan error, 1)
	)
	// By default go-redis ignores a context's deadline while it reads.
	go func() {
		var err error
		result, err = l.shared.Allow(ctx, l.options.Prefix+":"+key, redis_rate.PerMinute(perMinute))
		failed <- err
	}()
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case err := <-failed:
		if err != nil || result.Allowed > 0 {
			return 0, err
		}
		return max(1, result.RetryAfter), nil
	}
}
