package console_test

import (
	"net/http"
	"testing"

	"github.com/agentkit/agentkit/examples/helpdesk/seed"
)

func TestTryComparesOneQueryAsTwoCallers(t *testing.T) {
	t.Parallel()
	s := helpdesk(t, development)
	s.get("try?tool=query_sql").want(http.StatusOK).find(`<textarea class="mono" name="(arg.sql)" rows="8"`)
	compare := func(sql, other string) reply {
		return s.submit("try?tool=query_sql", "arg.sql", sql, "as", "alice", "vs", other).without(seed.Hidden)
	}
	compare("SELECT status, count(*) AS n\r\nFROM tickets GROUP BY 1", "bob").want(http.StatusOK, "3 rows in both", "status open").without("No difference")
	compare("SELECT count(*) FROM users", "bob").want(http.StatusOK, "No difference")
	compare("SELECT sum(annual_value) FROM customers", "bob").want(http.StatusOK, "bob gets an error", "annual_value is restricted")
	s.get("./?q=query_sql").want(http.StatusOK, "ticket", "customer").without("Written by hand")
}
