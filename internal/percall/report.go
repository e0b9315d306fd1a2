package percall

import "context"

// A Report is what a call did, for operators. Each call adds to what is there, since a
// hand-written tool may make several.
type Report struct {
	// Returned counts the rows in the result, included ones too.
	Returned int
	// Refused counts the records that the per-record check withheld, whatever the
	// resource's denied= mode.
	Refused int
	// Lookup is true for a get or a list by key, and Missed when it found no visible row.
	Lookup, Missed bool
	// BudgetSpent is true if the call stopped at its budget of records or of bytes.
	BudgetSpent bool
	// Records has a space and a name for each record returned, as an event has them. Unless
	// Keys is set before the call, it names only their tables.
	Records []byte
	Keys    bool

	// Explain, set before the call, asks for Statements and RefusedKeys. They hold
	// argument and row values, so show them to an operator and never log them.
	Explain bool
	// Statements has the SQL that ran, with its values filled in.
	Statements []string
	// RefusedKeys names each refused record by its resource and key.
	RefusedKeys []string
}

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

// ReportFor returns the report that ctx carries, or else one that nobody will read.
func ReportFor(ctx context.Context) *Report {
	if report := ReportFrom(ctx); report != nil {
		return report
	}
	return new(Report)
}
