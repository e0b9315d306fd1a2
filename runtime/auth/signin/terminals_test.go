package signin_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth/signin"
)

type trail []string

func (t *trail) Record(_ context.Context, e runtime.Event) {
	*t = append(*t, strings.TrimSpace(e.Subject+" "+e.Tool+" "+e.Reason))
}

// The processes of Codex and Claude Code share one login, and each refreshes with the
// token that it read when it started.
func TestTwoTerminalsKeepWorking(t *testing.T) {
	onFakeClock(t, func(t *testing.T, db *gorm.DB) {
		var events trail
		a := newApp(t, db, func(c *signin.Config) { c.Auditor = &events })
		client := a.newClient()
		first := a.connect(client)
		time.Sleep(6 * 24 * time.Hour)
		a.wantWorking(first.Access, true)
		time.Sleep(24 * time.Hour)
		a.wantWorking(first.Access, false)

		one := first
		for range 3 {
			one = a.want(a.refresh(client, one.Refresh), 200, "")
			time.Sleep(3 * time.Minute)
		}
		other := a.want(a.refresh(client, first.Refresh), 200, "")
		if other.Refresh != one.Refresh {
			t.Error("the family has forked")
		}
		time.Sleep(24 * time.Hour)
		a.wantWorking(one.Access, true)
		a.wantWorking(other.Access, true)

		a.want(a.refresh(client, first.Refresh), 400, "invalid_grant")
		want := trail{"alice signin:connect", "alice signin:repeat_refresh", "alice signin:end a refresh token was used twice"}
		if !slices.Equal(events, want) {
			t.Errorf("the audit has %q", events)
		}
	})
}
