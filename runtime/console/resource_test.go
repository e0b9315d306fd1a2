package console_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/agentkit/agentkit/examples/recipes/derived"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
)

type derivedRules struct{}

func (derivedRules) KeyView(context.Context, policy.Caller) (policy.Grant[derived.Key], error) {
	return policy.AllowAll[derived.Key](), nil
}

func (derivedRules) Channel(context.Context, policy.Caller) (policy.Grant[derived.Channel], error) {
	return policy.AllowAll[derived.Channel](), nil
}

func TestSurfaceShowsWhereDerivedFieldsAndDeclaredRelationsComeFrom(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	generated, err := derived.Tools(db, derivedRules{})
	must(t, err)
	openSite(t, db, generated).get("?q=used_quota").want(http.StatusOK,
		"remaining derived sql: quota - used_quota", "json: Client.version", "method: Hint()",
		"tags list of string", "expires time or null Null if stored as -1 or 0", "Declared on ChannelID:ID")
}
