// Package runtime is what generated tools delegate to. Every call takes one
// pipeline: arguments, grant, query, per-record check, projection.
//
// It also holds [Tool] and the small interfaces through which its subpackages
// meet. It knows nothing of MCP or of any database driver.
package runtime
