package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

// A Finding is something that [Diagnose] found wrong.
type Finding struct {
	// Resource is the resource concerned, or empty for a setting.
	Resource string
	// Message says what is wrong, and what it costs.
	Message string
	// Statements are SQL that mends it, if there is any.
	Statements []string
	// Fatal is true if calls fail, or give away a masked value, until it is mended.
	Fatal bool
}

// Diagnose compares the generated tools among tools with the database that was given
// to Tools. It finds a server that is too old or is another product, missing tables and
// columns, expressions that fail, columns whose values cannot be compared rightly, filters,
// sorts and includes that no index serves, writes that a privilege or a column stands in the
// way of, and settings that will not do for production. It changes nothing, but may read
// whole tables. For the databases that policies pick with policy.On, use [DiagnoseAs].
func Diagnose(ctx context.Context, tools []runtime.Tool) []Finding {
	return diagnose(tools, func(s *query.Source) []Finding {
		return diagnoseSite(s, s.Home(ctx), "; create it or, if its policy picks another database, name a caller, as mcp doctor --as does")
	})
}

// DiagnoseAs is [Diagnose] in the databases that the policies pick for a caller. A
// resource that the caller may not read is reported as not checked.
func DiagnoseAs(ctx context.Context, tools []runtime.Tool, caller policy.Caller) []Finding {
	return diagnose(tools, func(s *query.Source) []Finding {
		id := s.Spec.ID()
		switch site, err := s.Engine().Begin(ctx, caller, runtime.Limits{}, new(percall.Report)).Site(s); {
		case errors.Is(err, runtime.ErrForbidden):
			return []Finding{{Resource: id, Message: fmt.Sprintf("%s is not checked, since %q may not read it", id, caller.Subject)}}
		case err != nil:
			return []Finding{{Resource: id, Fatal: true, Message: err.Error()}}
		default:
			return diagnoseSite(s, site, "")
		}
	})
}

func diagnose(tools []runtime.Tool, check func(*query.Source) []Finding) (findings []Finding) {
	add := func(list []Finding) {
		for _, f := range list {
			// Views of one model, and packages on one database, have the same faults.
			if !slices.ContainsFunc(findings, func(other Finding) bool {
				return slices.Equal(other.Statements, f.Statements) && (f.Statements != nil || other.Message == f.Message)
			}) {
				findings = append(findings, f)
			}
		}
	}
	for _, r := range Resources(tools) {
		if r.Tools != nil {
			add(check(r.source))
		}
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.ContainsFunc(findings, func(other Finding) bool { return extends(other.Statements, f.Statements) })
	})
}

// extends reports whether long creates an index that starts with the columns of short's,
// and so makes that one needless.
func extends(long, short []string) bool {
	if len(long) != 1 || len(short) != 1 {
		return false
	}
	_, all, _ := strings.Cut(long[0], " ON ")
	_, first, _ := strings.Cut(short[0], " ON ")
	return strings.HasPrefix(all, strings.TrimSuffix(first, ")")+", ")
}

// diagnoseSite ends the message of a table that cannot be read with a hint.
func diagnoseSite(s *query.Source, site query.Site, hint string) (findings []Finding) {
	switch t, err := site.Model.Probe(site.Session); {
	case err != nil:
		findings = []Finding{{Fatal: true, Message: fmt.Sprintf("the table %s cannot be read: %v%s", site.Model.Schema.Table, err, hint)}}
	case t.Missing != nil:
		findings = []Finding{{Fatal: true, Message: fmt.Sprintf("the table %s lacks the model's columns %s; add them with your own migration", t.Schema.Table, strings.Join(t.Missing, ", "))}}
	default:
		findings = slices.Concat(diagnoseValues(t, site), diagnoseIndexes(t, site), diagnoseFullText(t, site))
		findings = slices.Concat(findings, diagnoseMasking(s, site), diagnoseWrites(t, site))
	}
	for i := range findings {
		findings[i].Resource = s.Spec.ID()
	}
	return append(findings, diagnoseSettings(s.Engine(), site)...)
}

func diagnoseValues(t *table.Table, site query.Site) (findings []Finding) {
	problems, err := t.Problems(site.Session)
	if err != nil {
		return []Finding{{Message: fmt.Sprintf("the values of %s cannot be checked: %v", t.Schema.Table, err)}}
	}
	for _, p := range problems {
		findings = append(findings, Finding{Message: p.Message, Fatal: p.Fatal})
	}
	return findings
}

func diagnoseWrites(t *table.Table, site query.Site) (findings []Finding) {
	if !slices.ContainsFunc(t.Spec.Abilities, offer.Writes) && len(t.Spec.Actions) == 0 {
		return nil
	}
	problems, err := t.WriteProblems(site.Session, store.Primary(site.Session.DB()))
	if err != nil {
		return []Finding{{Message: fmt.Sprintf("the writes to %s cannot be checked: %v", t.Schema.Table, err)}}
	}
	for _, p := range problems {
		findings = append(findings, Finding{Message: p.Message, Fatal: p.Fatal})
	}
	return findings
}

func diagnoseIndexes(t *table.Table, site query.Site) (findings []Finding) {
	unindexed, err := t.Unindexed(site.Session, site.Targets)
	if err != nil {
		return []Finding{{Message: fmt.Sprintf("the indexes of %s cannot be listed: %v", t.Schema.Table, err)}}
	}
	for _, u := range unindexed {
		message := fmt.Sprintf("no index serves %s.%s, so a call that %s may read the whole table", u.Table, u.Column, u.Use)
		if u.Statements == nil && u.Derived {
			message += "; this database cannot index its expression, so keep the value in a column if the table is large"
		} else if u.Statements == nil {
			message += "; its type allows none, so keep the value in a column of numbers or of short text if the table is large"
		}
		findings = append(findings, Finding{Message: message, Statements: u.Statements})
	}
	return findings
}

// diagnoseFullText finds an index that a migration has dropped since start-up.
func diagnoseFullText(t *table.Table, site query.Site) []Finding {
	index := t.Search.Index
	if index == nil {
		return nil
	}
	switch exists, err := index.Exists(site.Session.DB()); {
	case err != nil:
		return []Finding{{Message: fmt.Sprintf("the indexes of %s cannot be listed: %v", t.Schema.Table, err)}}
	case !exists:
		return []Finding{{Fatal: true, Statements: index.Statements(),
			Message: fmt.Sprintf("the full-text index of %s is gone, so searches fail, miss rows or read the whole table", t.Schema.Table)}}
	}
	return nil
}

// diagnoseMasking finds the queries that are refused because a GORM callback may mask their fields.
func diagnoseMasking(s *query.Source, site query.Site) (findings []Finding) {
	for _, refusal := range s.Masked(site) {
		findings = append(findings, Finding{Fatal: true, Message: refusal.Error()})
	}
	return findings
}

func diagnoseSettings(engine *query.Engine, site query.Site) (findings []Finding) {
	for _, name := range site.Session.MaskingCallbacks(engine.Harmless) {
		findings = append(findings, Finding{Message: query.CostOfCallback(name)})
	}
	// A server that does not answer has been reported with its tables.
	if why, _ := site.Model.Dialect.Unsupported(site.Session.DB()); why != "" {
		findings = append(findings, Finding{Message: why, Fatal: true})
	}
	if engine.Cursors.Random {
		findings = append(findings, Finding{Message: "the cursor key is random, so cursors work neither on another replica nor after a restart; set AGENTKIT_CURSOR_KEYS if you use runtime/cli, or else pass runtime.WithCursorKeys"})
	}
	if pool, err := site.Session.DB().DB(); err == nil && !site.Model.Dialect.Traits().Embedded && pool.Stats().MaxOpenConnections == 0 {
		findings = append(findings, Finding{Message: "the connection pool has no limit, so a burst of calls can use up the database's connections; call SetMaxOpenConns, and SetMaxIdleConns with the same number"})
	}
	return findings
}
