package query

import (
	"errors"
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// retrying runs a read, and repeats it if a migration has met it, or if it may have failed
// on a record that the caller cannot see. Such an error would tell of that record.
func (c *Call) retrying(read func() error) error {
	err := read()
	if errors.Is(err, table.ErrChanged) {
		err = read()
	}
	// Ask the check about each record that fails.
	if _, failed := errors.AsType[table.Failure](err); failed && slices.ContainsFunc(c.accesses, (*Access).checks) {
		for _, a := range c.accesses {
			a.rescues = true
		}
		err = read()
	}
	// Test the scope before the filter too, which no index can then serve.
	failure, _ := errors.AsType[table.Failure](err)
	if !failure.Computed || !slices.ContainsFunc(c.accesses, (*Access).computes) {
		return err
	}
	for _, a := range c.accesses {
		a.session, a.careful = a.session.Fenced(), true
	}
	return read()
}

// computes reports whether the database can fail on some records and not on others. A
// strict one can wherever it converts a value, and the rest only in what a field declares.
func (a *Access) computes() bool {
	declared := func(f resource.Field) bool { return f.SQL != "" || f.JSON != "" || f.List }
	return a.model.Dialect.Traits().Strict || slices.ContainsFunc(a.source.Spec.Fields, declared)
}
