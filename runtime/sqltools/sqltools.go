// Package sqltools links the sandbox in which agents' SQL runs. Generated code imports it
// if a resource has the ability sql, so no other program compiles or carries that SQLite.
package sqltools

import (
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/sandbox"
)

// With returns the options, and one that adds describe_tables and query_sql. The prefix
// is the config's sqlPrefix. Generated code calls it.
func With(prefix string, options []runtime.Option) []runtime.Option {
	return append([]runtime.Option{runtime.WithSandbox(sandbox.Run, prefix)}, options...)
}
