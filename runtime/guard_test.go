package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/inner"
)

func parts(run inner.Run) inner.Parts { return inner.Parts{Run: run, Log: slog.Default()} }

func TestOnlyADeclaredWriteOutlivesItsClient(t *testing.T) {
	t.Parallel()
	for name, tool := range map[string]Tool{"write": {Resource: new(resource.Spec)}, "read": {Resource: new(resource.Spec), ReadOnly: true}, "hand-written": {}} {
		ctx, hangUp := context.WithCancel(t.Context())
		_, err := guarded(tool, parts(func(ctx context.Context, _ policy.Caller, _ json.RawMessage, _ Limits) (json.RawMessage, error) {
			hangUp()
			if _, bounded := ctx.Deadline(); !bounded {
				t.Errorf("the %s has no deadline", name)
			}
			return nil, ctx.Err()
		})).Call(ctx, policy.Caller{Subject: "alice"}, nil)
		if errors.Is(err, core.ErrCanceled) == (name == "write") {
			t.Errorf("the %s gave %v", name, err)
		}
	}
}

func TestAWriteWithinAHandWrittenToolCannotAsk(t *testing.T) {
	t.Parallel()
	var canAsk bool
	write := guarded(Tool{Resource: new(resource.Spec)}, parts(func(ctx context.Context, _ policy.Caller, _ json.RawMessage, _ Limits) (json.RawMessage, error) {
		canAsk = untakenDialog(ctx) != nil
		return nil, nil
	}))
	around := guarded(Tool{}, parts(func(ctx context.Context, caller policy.Caller, args json.RawMessage, _ Limits) (json.RawMessage, error) {
		return write.Call(ctx, caller, args)
	}))
	for want, tool := range map[bool]Tool{true: write, false: around} {
		if _, err := tool.Call(context.WithValue(t.Context(), inner.DialogKey{}, new(Dialog)), policy.Caller{Subject: "alice"}, nil); err != nil || canAsk != want {
			t.Errorf("it can ask: %v, want %v; error %v", canAsk, want, err)
		}
	}
}
