package dialect

import (
	"context"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

// A Fault says why a query cannot use a field, and the cure. It quotes no data, so
// an agent may read it.
type Fault = core.PublicError

// Name returns the column's name for a message.
func (c *Column) Name() string { return strings.Trim(c.Quoted, "`\"") }

// Refusal returns the fault that a problem with the column's values makes.
func (c *Column) Refusal(problem, cure string) Fault {
	return Fault(fmt.Sprintf("%s cannot be filtered, sorted or grouped, since its column %s %s; the application must %s",
		c.Field.Name, c.Name(), problem, cure))
}

// A Misfit is a kind of stored value that prints, but that SQL does not compare as it prints.
type Misfit struct {
	// Condition holds for the rows that have such a value. It is empty if there can be none.
	Condition     string
	Problem, Cure string
	// Refuses is true if a query looks for them first, and fails if there is any. Otherwise only doctor looks.
	Refuses bool
}

// mixedCase is the misfit of a uuid in text. No index could find it in every mixture of cases.
func mixedCase(c *Column) Misfit {
	return Misfit{
		Condition: fill("$ NOT IN (lower($),upper($)) AND length($)>16", "replace("+c.Ref+",'urn:uuid:','')"),
		Problem:   "holds uuids in mixed case, which no equality finds", Cure: "rewrite them in lower case",
	}
}

// printsAsText reports whether the field is a string that prints what its column holds.
func (c *Column) printsAsText() bool {
	return c.Field.Kind == resource.String && !c.Field.Encoded && !c.Field.List && !c.derived
}

// RefuseDocument fails if the field would print a whole JSON document, and is not declared to.
// Nothing limits what such a column holds, now or later.
func (c *Column) RefuseDocument(ctx context.Context, pool gorm.ConnPool, table string) error {
	if !c.printsAsText() || c.Field.As == resource.AsJSON || c.Field.Values != nil {
		return nil
	}
	document := c.typeIs("JSON", "JSONB")
	if query := c.dialect.product(c.Version).documentQuery; query != "" && c.Collation == "utf8mb4_bin" {
		if err := pool.QueryRowContext(ctx, query, schemaOf(table), bare(table), c.Quoted).Scan(&document); err != nil {
			return err
		}
	}
	if !document {
		return nil
	}
	return Fault(fmt.Sprintf("%s would print the whole JSON document in its column %s; the application must expose its "+
		"members with json= instead, or declare the field as=json if agents may see all that it will ever hold",
		c.Field.Name, c.Name()))
}
