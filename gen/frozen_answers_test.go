//go:build regenerated

package gen_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/libtnb/sqlite"
	"gorm.io/datatypes"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
	"github.com/agentkit/agentkit/testdata/frozen/program1"
	"github.com/agentkit/agentkit/testdata/frozen/program2"
	v1 "github.com/agentkit/agentkit/testdata/frozen/v1"
	v2 "github.com/agentkit/agentkit/testdata/frozen/v2"
	v3 "github.com/agentkit/agentkit/testdata/frozen/v3"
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

func TestRegeneratedProgramsPrintTheSame(t *testing.T) {
	t.Parallel()
	var first, second strings.Builder
	program1.Run(t.Context(), sample(t, testdb.SQLite, nil), allowAll{}, &first)
	program2.Run(t, &second)
	for dir, got := range map[string]string{"program1": first.String(), "program2": second.String()} {
		if want := frozen(t, dir+"/output.txt"); got != want {
			t.Errorf("%s printed\n%s\nand not\n%s", dir, got, want)
		}
	}
}

func frozen(t *testing.T, name string) string {
	data, err := os.ReadFile("../testdata/frozen/" + name)
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestRegeneratedToolsUndoStoredChanges(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		must(t, v3.Seed(db))
		all, err := v3.Tools(db, v3.Rules{}, runtime.WithCreateTables())
		must(t, err)
		replay(t, all, "../testdata/frozen/v3/calls.txt", false)

		// The sample is what those calls recorded, and then an undo and two requests for approval.
		must(t, db.Migrator().DropTable("agentkit_schema", "agentkit_changes", "agentkit_change_records"))
		for statement := range strings.SplitSeq(strings.TrimSpace(frozen(t, "v3/changes."+db.Name()+".sql")), ";\n") {
			must(t, db.Exec(statement).Error)
		}
		all, err = v3.Tools(db, v3.Rules{}, runtime.WithCreateTables(), runtime.WithChangeRetention(-1))
		must(t, err)
		tester := policy.Caller{Subject: "tester", Scopes: []string{runtime.ScopeWrite}, Claims: map[string]any{"account": "7"}}
		changes, stored := runtime.ChangesOf(all), map[string]runtime.Change{}
		list, err := changes.List(t.Context(), tester, runtime.ChangeQuery{})
		must(t, err)
		for _, c := range list {
			stored[c.RequestID] = c
		}
		want := func(tool, arguments, part string) {
			t.Helper()
			if got, err := accesstest.Call[json.RawMessage](t, all, tester, tool, arguments); !strings.Contains(fmt.Sprintf("%s%v", got, err), part) {
				t.Errorf("%s %s gave %s, %v; want %s", tool, arguments, got, err, part)
			}
		}
		undo := func(request string) string { return `{"change":"` + stored[request].ID + `"}` }
		if made := stored["made"].Records; len(stored) != 10 || len(made) != 5 {
			t.Errorf("there are %d changes, and the create has the records %v", len(stored), made)
		}
		want("undo_change", undo("undone"), "undone already")
		want("undo_change", undo("relinked"), `"note":"first \"é\\"`)
		want("get_order", `{"id":2,"include":["tags"]}`, `"rows":[{"id":1,"name":"gift"}]`)
		want("undo_change", undo("noted"), `"note":null`)
		want("undo_change", undo("raised"), `"sku":"z","amount":2`) // a line has no CreatedAt to be known by
		want("undo_change", undo("deleted"), `"number":"C"`)
		want("delete_order", `{"id":3,"request_id":"deleted"}`, "nothing was written again")
		want("update_order", `{"id":2,"set":{"state":"paid"},"request_id":"overruled"}`, `"rejected"`)

		must(t, db.Exec("UPDATE orders SET version = 2 WHERE id = 1").Error) // as the undone change left it
		must(t, changes.Decide(t.Context(), tester, stored["waiting"].ID, runtime.Verdict{Approve: true}))
		want("update_order", `{"id":1,"set":{"state":"paid"},"request_id":"waiting"}`, `"applied"`)

		tester.Claims["account"] = "8"
		want("undo_change", undo("undone"), "no change with this id")
	})
}

func TestRegeneratedSnapshotIsNoWidening(t *testing.T) {
	before, err := accessfile.Parse([]byte(frozen(t, "v3/access.yaml")))
	must(t, err)
	t.Chdir(t.TempDir())
	t.Setenv(accessfile.UpdateVariable, "1")
	all, err := v3.Tools(accesstest.SQLite(t, sqlite.Open, v3.Fixtures()...), v3.Rules{}, runtime.WithCreateTables())
	must(t, err)
	accesstest.Snapshot(t, all, v3.Personas)
	data, err := os.ReadFile(accessfile.Name)
	must(t, err)
	after, err := accessfile.Parse(data)
	must(t, err)
	for _, change := range accessfile.Diff(before, after, func(string) bool { return true }) {
		if change.Rule != accessfile.Changed {
			t.Error(change.Message)
		}
	}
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
