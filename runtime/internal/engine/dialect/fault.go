package dialect

import (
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
	// Refuses is true if a query must not use a column that has any. Otherwise they
	// are rare strays, and every other row is answered rightly.
	Refuses bool
}

// Misfit returns the values that the column's type allows and a query would misread.
func (c *Column) Misfit() Misfit {
	switch {
	case c.sentinels != nil:
		return c.sentinels.plain.Misfit()
	case c.derived, c.list != nil, c.Field.Encoded:
		return Misfit{}
	case c.Field.Kind == resource.UUID && c.textual():
		odd := "length($) NOT IN (0,16,32,36)"
		if !strings.HasSuffix(c.Collation, "_ci") {
			odd += " OR $ NOT IN (lower($),upper($)) AND length($)>16"
		}
		return Misfit{
			Condition: fill(odd, c.Ref),
			Problem:   "holds uuids in mixed case, in braces or as URNs, which filters miss",
			Cure:      "rewrite them in the canonical form",
		}
	}
	return c.dialect.misfit(c)
}

const wholeDocument = "holds JSON, so its whole document prints, with any member that is ever added to it; " +
	"expose its members with json= instead"

// Caution returns what an operator should know of an exposed column of a table, or nothing.
func (c *Column) Caution(db *gorm.DB, table string) (string, error) {
	switch {
	case c.Field.Kind != resource.String || c.Field.Encoded || c.Field.List || c.derived:
		return "", nil
	case c.typeIs("JSON", "JSONB"):
		return wholeDocument, nil
	}
	return c.dialect.caution(db, table, c)
}
