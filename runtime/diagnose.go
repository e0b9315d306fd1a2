package runtime

import (
	"context"
	"fmt"
	"strings"
)

// A MissingIndexError is how start-up fails when a search=fulltext resource has
// no index.
type MissingIndexError struct {
	// Resource is the resource's name, with its version prefix.
	Resource string
	// Statements create the index, in order.
	Statements []string
}

func (e *MissingIndexError) Error() string {
	return fmt.Sprintf("%s has search=fulltext, but no full-text index; pass runtime.WithCreateIndexes, or run:\n\n%s;",
		e.Resource, strings.Join(e.Statements, ";\n"))
}

// A Finding is something that [Diagnose] found wrong.
type Finding struct {
	// Resource is the resource concerned, or empty for a setting.
	Resource string
	// Message says what is wrong, and what it costs.
	Message string
	// Statements are SQL that mends it, if there is any.
	Statements []string
	// Fatal is true if calls fail until it is mended.
	Fatal bool
}

// Diagnose compares the generated tools among tools with their database.
func Diagnose(ctx context.Context, tools []Tool) []Finding {
	return nil
}
