package query

import (
	"errors"
	"slices"

	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// retrying runs a read, and repeats it if a migration has met it, or if it may have failed
// on a record that the caller cannot see. Such an error would tell of that record. Each
// repeat keeps the database further from hidden records, and costs more.
func (c *Call) retrying(read func() error) error {
	err := read()
	if errors.Is(err, table.ErrChanged) {
		err = read()
	}
	if _, misstored := errors.AsType[table.Misstored](err); misstored && c.narrow((*Access).checks) {
		err = read()
	}
	if !failedOnARecord(err) || !slices.ContainsFunc(c.accesses, (*Access).computes) {
		return err
	}
	// Test the scope before the filter, and run the check before a selected expression.
	for _, a := range c.accesses {
		a.session, a.careful = a.session.Fenced(), true
	}
	if err = read(); !failedOnARecord(err) {
		return err
	}
	// What is left is a filter or a sort on a refused record.
	if !c.narrow((*Access).computes) {
		return err
	}
	return read()
}

// narrow leaves the refused records out of the suspects' scopes, and reports whether it could for any.
func (c *Call) narrow(suspect func(*Access) bool) (narrowed bool) {
	for _, a := range c.accesses {
		narrowed = suspect(a) && a.narrowToVisible() || narrowed
	}
	return narrowed
}

func failedOnARecord(err error) bool {
	_, failed := errors.AsType[table.Failure](err)
	return failed
}

// computes reports whether the database can fail on some records and not on others. A
// strict one can wherever it converts a value, and the rest only in what a field declares.
func (a *Access) computes() bool {
	declared := func(f resource.Field) bool { return f.SQL != "" || f.JSON != "" || f.List }
	return a.model.Dialect.Traits().Strict || slices.ContainsFunc(a.source.Spec.Fields, declared)
}

// narrowToVisible runs the check on the whole scope, and adds the keys that pass to the scope.
// It reports false if there is no check, or if those records are more than a call may examine.
func (a *Access) narrowToVisible() bool {
	if !a.checks() || a.table == nil || a.table.Key() == nil {
		return false
	}
	reader := keyReader{budget: a.call.newBudget(), left: a.call.limits.ScanBudget + 1}
	keys, _ := reader.read(a, nil) // the call keeps the error that it has
	if keys == nil {
		return false
	}
	among := new(dialect.SQL)
	a.table.Key().Among(among, keys)
	a.scope, a.narrowed = append(slices.Clip(a.scope), clause.Expr{SQL: "?", Vars: []any{among}}), true
	return true
}
