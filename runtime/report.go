package runtime

import (
	"context"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

// A Report is what a generated tool did during one call, for operators. None of
// it reaches the agent. Read it once the call has returned.
//
// It counts the rows that were Returned and the records that a check Refused, and has
// the flags Lookup, Missed and BudgetSpent, as an [Event] does. Set Explain before the call
// to get Statements and RefusedKeys too. They hold values, so never log them.
type Report = core.Report

type reportKey struct{}

// WithReport returns a context under which a generated tool fills in report.
// Use one report for one call.
func WithReport(ctx context.Context, report *Report) context.Context {
	return context.WithValue(ctx, reportKey{}, report)
}

// ReportFrom returns the report that ctx carries, or nil.
func ReportFrom(ctx context.Context) *Report {
	report, _ := ctx.Value(reportKey{}).(*Report)
	return report
}

// reportFor returns the report that ctx carries, or else one that nobody will read.
func reportFor(ctx context.Context) *Report {
	if report := ReportFrom(ctx); report != nil {
		return report
	}
	return new(Report)
}
