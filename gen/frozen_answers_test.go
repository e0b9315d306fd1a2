//go:build regenerated

package gen_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gorm.io/datatypes"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	v1 "github.com/agentkit/agentkit/testdata/frozen/v1"
	v2 "github.com/agentkit/agentkit/testdata/frozen/v2"
)

// TestFrozenPackagesWorkOnceRegenerated runs the tests of this file.

func TestRegeneratedReads(t *testing.T) {
	t.Parallel()
	all, err := v1.Tools(sample(t, testdb.SQLite, nil), allowAll{})
	must(t, err)
	calls, err := os.ReadFile("../testdata/frozen/v1/calls.txt")
	must(t, err)
	// That release printed a NULL in an embedded pointer as "", which told of a hidden column.
	mended := filepath.Join(t.TempDir(), "calls.txt")
	must(t, os.WriteFile(mended, bytes.ReplaceAll(calls, []byte(`"reviewer":""`), []byte(`"reviewer":null`)), 0o666))
	replay(t, all, mended, false)
}

func TestRegeneratedWritesAndDerivedFields(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		must(t, db.AutoMigrate(&v2.Site{}, &v2.Device{}))
		must(t, db.Create([]v2.Site{{Name: "north"}, {Name: "empty"}}).Error)
		must(t, db.Create(&v2.Device{
			SiteID: 1, Name: "alpha", Tags: []string{"prod"}, Ports: []int{22, 443}, Routes: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")},
			Expires: 1893456000, Quota: 8, Used: 2, Settings: datatypes.NewJSONType(map[string]string{"theme": "dark"}),
			Info: &v2.Info{App: v2.App{Version: "2.1", Build: 7}, Features: []string{"ssh"}, Token: "hidden"},
		}).Error)
		must(t, db.Create(&v2.Device{SiteID: 1, Name: "beta", Labels: datatypes.JSON(`["spare"]`), Expires: -1}).Error)
		all, err := v2.Tools(db, permitAll{}, runtime.WithCreateTables())
		must(t, err)
		replay(t, all, "../testdata/frozen/v2/calls.txt", false)

		short, err := v2.Tools(db, permitAll{}, runtime.WithLimits(runtime.Limits{ListItems: 1}))
		must(t, err)
		update := short[slices.IndexFunc(short, func(tool runtime.Tool) bool { return tool.Name == "update_device" })]
		result, err := update.Call(t.Context(), policy.Caller{Subject: "ann", Scopes: update.Requires}, json.RawMessage(`{"id":1,"set":{"state":"new"}}`))
		if must(t, err); !strings.Contains(string(result), `"ports":[22],`) || !strings.Contains(string(result), `"clipped":["ports"]`) {
			t.Errorf("a write's result does not cut a long list: %s", result)
		}
	})
}

type permitAll struct{}

func (permitAll) Site(context.Context, policy.Caller) (policy.Grant[v2.Site], error) {
	return policy.AllowAll[v2.Site](), nil
}

func (permitAll) Device(context.Context, policy.Caller) (policy.Grant[v2.Device], error) {
	return policy.AllowAll[v2.Device](), nil
}

func (permitAll) CreateDevice(context.Context, policy.Caller) (policy.Permit[v2.Device], error) {
	return policy.PermitIf(func(_, _ *v2.Device) error { return nil }), nil
}

func (p permitAll) UpdateDevice(ctx context.Context, caller policy.Caller) (policy.Permit[v2.Device], error) {
	return p.CreateDevice(ctx, caller)
}

func (p permitAll) DeleteDevice(ctx context.Context, caller policy.Caller) (policy.Permit[v2.Device], error) {
	return p.CreateDevice(ctx, caller)
}

func (permitAll) RebootDevice(context.Context, policy.Caller) (policy.Action[v2.Device, v2.Reboot], error) {
	return policy.Do(func(*v2.Device, v2.Reboot) error { return nil },
		func(context.Context, *gorm.DB, *v2.Device, v2.Reboot) error { return nil }), nil
}

func (permitAll) RetireDevice(context.Context, policy.Caller) (policy.Action[v2.Device, v2.RetireDevice], error) {
	return policy.Do(func(*v2.Device, v2.RetireDevice) error { return nil },
		func(_ context.Context, tx *gorm.DB, d *v2.Device, in v2.RetireDevice) error {
			return tx.Model(d).Updates(v2.Device{State: 2, Name: d.Name + ", " + in.Reason}).Error
		}), nil
}
