package signin_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/approval"
	"github.com/agentkit/agentkit/runtime/auth/signin"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
)

func TestALaterHolderOfALoginReachesNoEarlierChange(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		must(t, club.Seed(db))
		generated, err := club.Tools(db, club.Rules{}, runtime.WithCreateTables())
		must(t, err)
		bob, account := desk.Caller("bob"), 1
		user := func(*http.Request) (policy.Caller, error) {
			return policy.Caller{Subject: "bob", Scopes: bob.Scopes, Claims: map[string]any{signin.AccountClaim: account}}, nil
		}
		a := newApp(t, db, withUserPage, func(c *signin.Config) { c.Tools, c.User = generated, user })
		approvals, err := approval.New(generated, approval.Config{URL: "https://app.example/approvals", User: user, LoginURL: "/login"})
		must(t, err)
		connect := func() policy.Caller {
			access := a.connect(a.newClient(), runtime.ScopeWrite).Access
			a.wantWorking(access, true) // so that the next answer is a cached one
			agent, _ := a.caller(0, access)
			return agent
		}
		call := func(agent policy.Caller, name, arguments string) (json.RawMessage, error) {
			tool := generated[slices.IndexFunc(generated, func(t runtime.Tool) bool { return t.Name == name })]
			return tool.Call(t.Context(), agent, json.RawMessage(arguments))
		}
		const update = `{"id":1,"set":{"number":"private"},"request_id":"first"}`
		earlier := connect()
		out, err := call(earlier, "update_invoice", update)
		must(t, err)
		var result struct{ Change string }
		must(t, json.Unmarshal(out, &result))
		must(t, tokentable.Of(a.tokens).Delete(t.Context(), earlier.TokenID)) // as pruning does

		for _, account = range []int{1, 2} {
			for _, path := range []string{"/approvals/", "/approvals/" + result.Change} {
				w := httptest.NewRecorder()
				approvals.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "https://app.example"+path, nil))
				if shown := strings.Contains(w.Body.String(), "private"); shown != (account == 1) {
					t.Errorf("account %d at %s: shown is %t", account, path, shown)
				}
			}
			if shown := strings.Contains(words(a.agents("bob", "")), "private"); shown != (account == 1) {
				t.Errorf("account %d on the user's page: shown is %t", account, shown)
			}
		}
		later := connect()
		if out, err := call(later, "update_invoice", update); err == nil || !strings.Contains(err.Error(), "use a new id") {
			t.Errorf("the earlier request_id gave %s, %v", out, err)
		}
		undo := `{"change":"` + result.Change + `"}`
		if out, err := call(later, "undo_change", undo); err == nil {
			t.Errorf("the later holder's undo gave %s", out)
		}
		_, err = call(earlier, "undo_change", undo)
		must(t, err)
	})
}
