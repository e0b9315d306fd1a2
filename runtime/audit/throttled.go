package audit

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/agentkit/agentkit/runtime"
)

// No rate limit bounds throttled calls, so an event for each would let one caller
// fill a disk. Past the first few of a minute they are only counted.
const (
	singleThrottled = 10
	countEvery      = 10 * time.Second
	// countedTools bounds the names of one caller that are counted apart, since a
	// caller can invent any number. The rest are counted under no name.
	countedTools = 4
)

// A counter is the auditor in front of each sink. It passes events on, but folds a flood
// of throttled calls into a few that have Repeats.
type counter struct {
	sink func(context.Context, runtime.Event)

	// mu is held until counts have reached the sink, so that a Flush cannot overtake them.
	mu     sync.Mutex
	floods map[floodKey]*flood
	// timer is set while there are floods.
	timer  *time.Timer
	closed bool
}

type floodKey struct {
	subject, client, tokenID string
	minute                   int64
}

type flood struct {
	calls   int
	counted []runtime.Event
}

func (c *counter) Record(ctx context.Context, event runtime.Event) {
	if event = dated(event); event.Outcome != runtime.OutcomeThrottled || !c.takes(event) {
		c.sink(ctx, event)
	}
}

// takes reports whether a throttled call was counted.
func (c *counter) takes(e runtime.Event) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	if c.timer == nil {
		c.floods, c.timer = map[floodKey]*flood{}, time.AfterFunc(countEvery, c.release)
	}
	key := floodKey{e.Subject, e.Client, e.TokenID, e.Time.Unix() / 60}
	if c.floods[key] == nil {
		c.floods[key] = new(flood)
	}
	return c.floods[key].add(e)
}

func (f *flood) add(e runtime.Event) bool {
	f.calls++
	if f.calls <= singleThrottled {
		return false
	}
	sameTool := func(other runtime.Event) bool { return other.Tool == e.Tool }
	if len(f.counted) >= countedTools && !slices.ContainsFunc(f.counted, sameTool) {
		e.Tool, e.Deprecated = "", false
	}
	if i := slices.IndexFunc(f.counted, sameTool); i >= 0 {
		f.counted[i].Repeats += 1 + e.Repeats
	} else {
		f.counted = append(f.counted, e)
	}
	return true
}

// release gives the sink what has been counted so far.
func (c *counter) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, f := range c.floods {
		for _, e := range f.counted {
			c.sink(context.Background(), e)
		}
		f.counted = nil
		if c.closed || key.minute != time.Now().Unix()/60 {
			delete(c.floods, key)
		}
	}
	switch {
	case len(c.floods) > 0:
		c.timer.Reset(countEvery)
	case c.timer != nil:
		c.timer.Stop()
		c.timer = nil
	}
}

// Close releases the counts, and passes every later event on.
func (c *counter) Close() error {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.release()
	return nil
}
