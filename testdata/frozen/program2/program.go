// Package program2 uses what the manual of the second release added to the Go API, and
// output.txt is what it printed there. Never edit either.
package program2

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
	"github.com/agentkit/agentkit/runtime/approval"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/auth/oauth"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/console"
	"github.com/agentkit/agentkit/runtime/gateway"
	"github.com/agentkit/agentkit/runtime/server"
	v2 "github.com/agentkit/agentkit/testdata/frozen/v2"
)

// Rules keeps callers to the site of their name.
type Rules struct{ DB *gorm.DB }

func (Rules) Site(_ context.Context, caller policy.Caller) (policy.Grant[v2.Site], error) {
	return policy.AllowAll[v2.Site](policy.Where("name = ?", caller.Subject)), nil
}

func (r Rules) Device(ctx context.Context, caller policy.Caller) (policy.Grant[v2.Device], error) {
	site, err := policy.Once(ctx, func() (site v2.Site, _ error) {
		err := r.DB.WithContext(ctx).Where("name = ?", caller.Subject).Limit(1).Find(&site).Error
		return site, err
	})
	return policy.AllowAll[v2.Device](policy.Where("site_id = ?", site.ID)), err
}

func (Rules) CreateDevice(context.Context, policy.Caller) (policy.Permit[v2.Device], error) {
	return policy.PermitIf(func(_, after *v2.Device) error {
		after.Quota = 8
		return nil
	}), nil
}

func (Rules) UpdateDevice(context.Context, policy.Caller) (policy.Permit[v2.Device], error) {
	return policy.PermitIf(func(before, after *v2.Device) error {
		if after.State == 2 && before.State != 2 {
			return runtime.PublicError("use retire_device")
		}
		return nil
	}), nil
}

func (Rules) DeleteDevice(context.Context, policy.Caller) (policy.Permit[v2.Device], error) {
	return policy.Permit[v2.Device]{}, nil
}

func (Rules) RebootDevice(context.Context, policy.Caller) (policy.Action[v2.Device, v2.Reboot], error) {
	return policy.Action[v2.Device, v2.Reboot]{}, nil
}

func (Rules) RetireDevice(context.Context, policy.Caller) (policy.Action[v2.Device, v2.RetireDevice], error) {
	return policy.Do(func(*v2.Device, v2.RetireDevice) error { return policy.ErrNeedsApproval },
		func(_ context.Context, tx *gorm.DB, d *v2.Device, _ v2.RetireDevice) error {
			return tx.Model(d).Update("state", 2).Error
		}), nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	quiet = slog.New(slog.DiscardHandler)
	north = policy.Caller{Subject: "north", Scopes: []string{runtime.ScopeWrite, "devices:write"}}
)

// Run makes writes, has one approved, and prints what becomes of them.
func Run(t *testing.T, out io.Writer) {
	ctx := t.Context()
	db := accesstest.SQLite(t, sqlite.Open, &v2.Site{Name: "north"}, &v2.Site{Name: "south"},
		&v2.Device{SiteID: 1, Name: "alpha"}, &v2.Device{SiteID: 2, Name: "beta"})
	tools := must(v2.Tools(db, Rules{db}, runtime.WithCreateTables(), runtime.WithApprovalExpiry(time.Hour),
		runtime.WithChangeRetention(time.Hour), runtime.WithApprovalURL("https://sites.example.com/approvals")))
	tools = append(tools, handWritten(db, tools)...)
	call := func(name, arguments string) {
		type result struct {
			Row struct{ Name, State, Remaining any }
		}
		answer, err := accesstest.Call[struct {
			Status  string
			Results []result
		}](t, tools, north, name, arguments)
		fmt.Fprintln(out, name, answer.Status, err == nil, errors.Is(err, runtime.ErrForbidden))
		if answer.Status == "applied" {
			fmt.Fprintln(out, answer.Results)
		}
	}
	call("create_device", `{"set":{"name":"gamma","site_id":1}}`)
	call("create_device", `{"set":{"name":"delta","site_id":2}}`)
	call("update_device", `{"id":1,"set":{"state":"active"},"dry_run":true}`)
	call("update_device", `{"id":1,"set":{"state":"retired"}}`)
	call("delete_device", `{"id":1}`)
	const retire = `{"id":1,"reason":"lost","request_id":"r"}`
	call("retire_device", retire)
	changes := runtime.ChangesOf(tools)
	waiting := must(changes.List(ctx, north, runtime.ChangeQuery{Tool: "retire_device"}))[0]
	fmt.Fprintln(out, waiting.Subject, waiting.Status, changes.Decide(ctx, north, waiting.ID, runtime.Verdict{Approve: true}))
	call("retire_device", retire)
	fmt.Fprintln(out, changes.Prune(ctx))

	page, err := accesstest.Call[accesstest.Page[struct{ Name string }]](t, tools, north, "blank_device", `{"id":3}`)
	fmt.Fprintln(out, page.Row, err)
	fmt.Fprintln(out, must(accesstest.Call[string](t, tools, north, "wipe_cache", nil)))
	for _, device := range accesstest.Visible[v2.Device](t, tools, north) {
		fmt.Fprintln(out, device.ID, device.Name, device.State)
	}
	pages(ctx, db, tools, out)
}

func handWritten(db *gorm.DB, tools []runtime.Tool) []runtime.Tool {
	get := tools[slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == "get_device" })]
	type Blank struct {
		ID int64 `json:"id"`
	}
	blank := must(runtime.Func(runtime.Tool{Name: "blank_device", Description: "Forget a device's name.", Pool: get.Pool},
		func(ctx context.Context, caller policy.Caller, in Blank) (json.RawMessage, error) {
			if err := db.WithContext(ctx).Model(&v2.Device{}).Where("id = ?", in.ID).Update("name", "-").Error; err != nil {
				return nil, err
			}
			return get.Call(ctx, caller, fmt.Appendf(nil, `{"id":%d}`, in.ID))
		}))
	wipe := must(runtime.Func(runtime.Tool{Name: "wipe_cache", Description: "Empty the cache."},
		func(ctx context.Context, _ policy.Caller, _ struct{}) (string, error) {
			switch dialog := runtime.DialogFrom(ctx); {
			case dialog == nil:
			case dialog.Answer == nil:
				dialog.Question = &runtime.Question{ID: "wipe.1", Text: "Empty the cache?"}
			case dialog.Answer.Choice == runtime.ChoiceYes:
				return dialog.Answer.ID, nil
			}
			return "not approved", nil
		}))
	return []runtime.Tool{blank, wipe}
}

func pages(ctx context.Context, db *gorm.DB, tools []runtime.Tool, out io.Writer) {
	const base = "https://sites.example.com"
	srv := must(server.New(server.Config{Name: "sites", Tools: tools, Logger: quiet, AuditArguments: true}))
	tokens := must(auth.Open(ctx, db, auth.Options{}))
	defer tokens.Close(ctx)
	nobody := func(*http.Request) (policy.Caller, error) { return policy.Caller{}, nil }
	clients := must(signin.New(ctx, signin.Config{
		Name: "sites", Resource: base + "/mcp", User: nobody, LoginURL: "/login",
		DB: db, Tokens: tokens, Tools: srv.Tools(), ClientAddress: srv.ClientAddress, Logger: quiet,
		Refresh: func(context.Context, policy.Caller) error { return runtime.ErrForbidden },
	}))
	mux := srv.Mux(tokens.Or(clients.Authenticate))
	clients.Mount(mux)
	mux.Handle("/approvals/", must(approval.New(srv.Tools(), approval.Config{
		Name: "sites", URL: base + "/approvals", User: nobody, LoginURL: "/login", Logger: quiet,
	})))
	mux.Handle("/console/", must(console.New(console.Config{
		Invoker: srv, Tokens: tokens, Forms: must(console.OpenForms(ctx, db)), Logger: quiet,
	})))
	for _, path := range []string{"/.well-known/oauth-authorization-server", "/approvals/1"} {
		answer := httptest.NewRecorder()
		mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, base+path, nil))
		fmt.Fprintln(out, path, answer.Code, answer.Header().Get("Location"))
	}

	token, _, err := tokens.CreateOnce(ctx, "key", auth.Spec{Subject: "north", Client: "editor"})
	fmt.Fprintln(out, err, tokens.Revoke(ctx, token.ID), must(tokens.List(ctx))[0].Client)
}

func _(t *testing.T, tools []runtime.Tool) {
	accesstest.Snapshot(t, tools, map[string]policy.Caller{"north": north})
}

// The manual named these in its prose and its tables.
func _(t runtime.Tool, c server.Config, s signin.Config, o oauth.Config, h cli.HTTP) []any {
	return []any{
		t.Title, t.Additive, t.Idempotent, t.ClosedWorld, t.Resource == nil, t.Limits.LoadedBytes, t.Limits.ListItems, t.Guard,
		c.Introduce, c.ApprovalKey, cli.App{ManualMigration: true}, h.DB, h.Logger, h.Server, h.URL,
		s.Permissions, s.RedirectHosts, s.RedirectSchemes, s.Lifetime, s.AccessLifetime, s.RefreshGrace, s.NoMetadataDocuments,
		o.AuthorizationServer, o.ScopePrefix, o.ConnectScope, o.NoConnectScope,
		runtime.ErrDeadline, runtime.AuthError{Expired: true}, runtime.Event{Repeats: 1},
		gateway.Upstream{ClosedWorld: true}, gateway.Tool{Title: "Ticket", Additive: true},
	}
}
