package turns

import "context"

// Later returns a context with a turn that is at no pool until [Move] takes it to one. If
// ctx carries a turn already, the new one is nil.
func Later(ctx context.Context, subject string) (context.Context, *Turn) {
	if ctx.Value(turnKey{}) != nil {
		return ctx, nil
	}
	t := &Turn{subject: subject}
	return context.WithValue(ctx, turnKey{}, t), t
}

// Pause gives the turn up until the next [Move].
func (t *Turn) Pause() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.give()
}
