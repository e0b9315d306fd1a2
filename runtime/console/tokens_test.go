package console_test

import (
	"net/http"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
)

func TestTokens(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	secret := s.post("tokens", "subject", "bob", "client", "editor", "scope", "mcp:connect", "scopes", "a, b", "days", "30", "tier", "trusted").
		want(http.StatusOK, "not shown again", "in 30 days").find(`(agk_\w+)`)
	token, err := s.Tokens.Verify(t.Context(), secret, "b")
	if must(t, err); token.Subject != "bob" || token.Tier != "trusted" || len(token.Scopes) != 3 {
		t.Errorf("token %+v", token)
	}
	s.get("tokens?revoked="+token.ID).want(http.StatusOK, "bob on editor").without(secret, "is revoked")
	s.get(s.post("tokens", "revoke", token.ID).want(http.StatusSeeOther).Header().Get("Location")[2:]).want(http.StatusOK, "bob on editor is revoked")
	if _, err := s.Tokens.Verify(t.Context(), secret, "b"); err == nil {
		t.Error("the revoked token works")
	}

	s.post("tokens", "revoke", "nothing").want(http.StatusNotFound)
	s.post("tokens", "subject", "bob", "client", "x", "days", "1").want(http.StatusUnprocessableEntity, "needs a permission")
	s.post("tokens", "subject", "bob", "client", "x", "scope", "a").want(http.StatusUnprocessableEntity, "number of days")
	s.post("tokens", "subject", "kept", "scope", "a", "days", "never").want(http.StatusUnprocessableEntity, "needs a client").find(`value="(kept)"`)
	s.post("tokens", "client", "x", "scope", "a", "days", "1").want(http.StatusUnprocessableEntity, "needs a subject")
	twice(s, s.replica(), "tokens", "revoke", token.ID)
	trail := s.trail()
	if len(trail) != 2 || trail[0].Tool != "console:revoke_token" || trail[1].Tool != "console:create_token" || trail[1].Actor != "olga" || trail[1].Subject != "bob" {
		t.Errorf("trail %+v", trail)
	}
}

func TestTokensLoadsOnePage(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	s := openSite(t, db, nil)
	oldest, _ := s.token("oldest", "a")
	for range 59 {
		s.token("Many", "a")
	}
	s.get("tokens?page=9").want(http.StatusOK, "51–61 of 61", "oldest")
	s.get("tokens?q=many&page=2").want(http.StatusOK, "51–59 of 59").without("oldest")
	// This row cannot be read, so the first page works only if it leaves the row alone.
	must(t, db.Exec("UPDATE agentkit_tokens SET last_used_at = 'never' WHERE id = ?", oldest.ID).Error)
	s.get("tokens").want(http.StatusOK, "1–50 of 61")
}

func TestOneFormMakesOneToken(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := openSite(t, db, nil)
		form := []string{"subject", "bob", "client", "editor", "scope", "mcp:connect", "days", "1", "once", "1"}
		clicks := twice(s, s, "tokens", form...)
		// A browser shows the answer to the second click, from whichever replica.
		shown := s.replica().follow(clicks[1]).want(http.StatusOK, "Copy the token").without("Check this token")
		if secret := shown.find(`(agk_\w+)`); secret != s.follow(clicks[0]).find(`(agk_\w+)`) || shown.cookie().MaxAge >= 0 {
			t.Error("the clicks got two secrets, or the cookie stays")
		}
		s.get(clicks[1].Header().Get("Location")[2:]).want(http.StatusOK, "already made the token").without("agk_")
		s.follow(s.replica().post("tokens", form...)).want(http.StatusOK, "already made the token").without("agk_")

		form[len(form)-1] = "2"
		twice(s, s.replica(), "tokens", form...)
		if all, err := s.Tokens.List(t.Context()); len(all) != 3 || len(s.trail()) != 2 {
			t.Errorf("two forms left %v beside the operator's, %v", all, err)
		}
	})
}

func TestATokenThatWillNotWorkAsMeantIsWarnedOf(t *testing.T) {
	t.Parallel()
	newSite(t).submit("tokens", "subject", "bob", "client", "x", "scopes", "biling", "tier", "Trusted", "days", "1").want(http.StatusOK,
		"lacks mcp:connect", `permission "biling"`, `Did you mean "billing"?`, `default limit applies. Did you mean "trusted"?`).find(`class="notice (warn) stack"`)
}
