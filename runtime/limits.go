package runtime

import (
	"errors"
	"fmt"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

// Limits bound one call. A field that is zero takes its default.
//
// Set them once. Those of a server hold for all its tools, and those of
// [WithLimits] hold for the tools that were built with it, in a server or not.
// Where both set a limit, a served call must keep to both.
//
// The fields are Deadline, ResultBytes, ScanBudget, LoadedBytes, ListItems, FieldChars,
// InValues, QueryChars, RequestBytes and Nesting, whose defaults are in docs/querying.md, and
// SQLRecords, SQLBytes and Sandboxes, whose defaults are in docs/sql.md.
type Limits = core.Limits

func checkLimits(l Limits) error {
	if core.Negative(l) {
		return errors.New("WithLimits: a limit is negative")
	}
	if l.ResultBytes < core.MinResultBytes {
		return fmt.Errorf("WithLimits: ResultBytes is %d, and must be at least %d", l.ResultBytes, core.MinResultBytes)
	}
	return nil
}
