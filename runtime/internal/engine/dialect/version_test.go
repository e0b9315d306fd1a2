package dialect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

func TestDoctorNamesAnUnsupportedServer(t *testing.T) {
	for _, c := range []struct {
		engine        testdb.Engine
		version, says string
	}{
		{testdb.Postgres, "PostgreSQL 13.0 on x86_64-pc-linux-gnu", ""},
		{testdb.Postgres, "PostgreSQL 18beta1 on aarch64", ""},
		{testdb.Postgres, "PostgreSQL 9.6.24 on x86_64", "PostgreSQL 9.6.24, on which some calls fail; upgrade it to 13"},
		{testdb.Postgres, "CockroachDB CCL v24.1.0 (x86_64-pc-linux-gnu)", "only resembles PostgreSQL"},
		{testdb.Postgres, "PostgreSQL 15.2-YB-2.25.0.0-b0 on x86_64", "only resembles PostgreSQL"},
		{testdb.MySQL, "8.0.17", ""},
		{testdb.MySQL, "8.0.9", "upgrade it to 8.0.17"},
		{testdb.MySQL, "5.7.44-log", "MySQL 5.7.44"},
		{testdb.MySQL, "8.0.30-TiDB-v8.5.0", "only resembles MySQL"},
		{testdb.MariaDB, "10.11.6-MariaDB-0+deb12u1", ""},
		{testdb.MariaDB, "10.5.23-MariaDB", "MariaDB 10.5.23, on which some calls fail; upgrade it to 10.6"},
	} {
		answers := loadAnswers(t, "testdata/"+string(c.engine)+".recording")
		answers["SELECT version();"] = answer{[]string{"version"}, []string{"TEXT"}, [][]string{{encode(c.version)}}}
		findings := inspect.Diagnose(t.Context(), toolsOn(t, c.engine, &tape{answers: answers})[:1])
		findings = slices.DeleteFunc(findings, func(f inspect.Finding) bool { return !f.Fatal })
		said := len(findings) == 1 && strings.Contains(findings[0].Message, c.says)
		if c.says == "" && len(findings) > 0 || c.says != "" && !said {
			t.Errorf("of %s, doctor says %+v; want %q", c.version, findings, c.says)
		}
	}
}
