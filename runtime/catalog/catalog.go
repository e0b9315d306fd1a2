// Package catalog finds tools by what they are called and what they say of
// themselves. The search is lexical, deterministic and in memory.
//
// An [Index] is built once and shared by all callers. Each [Query] says which
// documents its caller may see, and is answered as if the others did not exist.
package catalog

import "encoding/json"

// A Document describes one tool.
type Document struct {
	Name, Namespace, Description string
	// Keywords are further words under which the tool is found.
	Keywords []string
	// InputSchema is the tool's JSON Schema. The names, descriptions and enums of its
	// parameters are searched. Whatever in it is malformed is passed over.
	InputSchema json.RawMessage
}

// A Query asks an [Index] for documents.
type Query struct {
	// Text is words, tool names or both. If it is blank, the documents are listed by
	// name.
	Text string
	// Namespace, if set, leaves out the documents of every other namespace.
	Namespace string
	// Limit is the most hits to return. Below 1, it is 10.
	Limit int
	// Visible says, by position, which documents exist for this query. Nil means all,
	// and those past its end are hidden. A hidden document has no effect on the result.
	Visible []bool
}

// A Result is the answer to a [Query].
type Result struct {
	// Hits has the documents that the query names, in its order, and then the best
	// matches. Equal matches go by name.
	Hits []Hit
	// Unmatched has the query's words that led to no document, in lower case.
	Unmatched []string
}

// A Hit is a document that a query found.
type Hit struct {
	// Document is a position in the slice given to [New].
	Document int
	// Relevance is 1 for a document that the query names, 0 for one that it matches no
	// better than it matches all, and otherwise between the two. It compares the hits
	// of one query only.
	Relevance float64
}
