package offer

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/sqltext"
	"github.com/agentkit/agentkit/resource"
)

const clockFix = "order by the column that it is computed from"

var (
	// With these characters alone, a key needs no escape in a JSON path or in SQL.
	jsonKeysPattern = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	numberPattern   = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	uuidPattern     = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

func checkSource(f *resource.Field, p *problems) {
	switch {
	case f.SQL != "":
		if _, err := sqltext.Parse(f.SQL); err != nil {
			p.add(f.Name, "sql", `write one expression over the model's own columns, as in sql="quota - used"`, "in %s, %v", f.Name, err)
		}
	case f.JSON != "" && !jsonKeysPattern.MatchString(f.JSON):
		p.add(f.Name, "json", "join keys with dots; each has only ASCII letters, digits, _ and -", "%q is not a path of JSON keys", f.JSON)
	}
}

func checkList(f *resource.Field, p *problems) {
	switch {
	case !f.List:
	case f.SQL != "" || f.Method != "":
		p.add(f.Name, "list", "remove list", "%s cannot be a list: sql= and method= give one scalar", f.Name)
	case !slices.Contains([]resource.Kind{resource.String, resource.Int, resource.Float, resource.Bool, resource.UUID}, f.Kind),
		f.As != "":
		p.add(f.Name, "list", "remove list", "a list holds text, integers, floats, booleans or uuids without as=, and %s does not", fieldLabel(f))
	case len(f.Null) > 0:
		p.add(f.Name, "null", "remove null=", "%s is a list, so it cannot have null=", f.Path)
	}
}

func checkNull(f *resource.Field, p *problems) {
	if len(f.Null) > 0 && (!printsAsHeld(f) || f.Kind == resource.Bool) {
		p.add(f.Name, "null", "remove null=", "null= needs text, a number, a time or a uuid that is stored as it prints, and %s is not one", fieldLabel(f))
		return
	}
	for i, stored := range f.Null {
		switch example, valid := canStore(f, stored); {
		case !valid:
			p.add(f.Name, "null", "write what the column stores, as in null="+example, "%s cannot hold %q", fieldLabel(f), stored)
		case slices.Index(f.Null, stored) < i:
			p.add(f.Name, "null", "remove one", "the value %q is listed twice", stored)
		case slices.ContainsFunc(f.Values, func(c resource.Choice) bool { return c.Stored == stored }):
			p.add(f.Name, "null", "remove it from one", "%q is in both null= and values=", stored)
		}
	}
}

// canStore reports whether text spells a value of the field's kind, as example does.
func canStore(f *resource.Field, text string) (example string, valid bool) {
	switch f.Kind {
	case resource.Int, resource.Duration:
		return "-1,0", isInteger(text)
	case resource.Float, resource.Decimal:
		return "-1.5", numberPattern.MatchString(text)
	case resource.Time:
		_, err := time.Parse(time.RFC3339, text)
		return "0001-01-01T00:00:00Z", err == nil
	case resource.UUID:
		return "00000000-0000-0000-0000-000000000000", uuidPattern.MatchString(text)
	}
	return `""`, !strings.Contains(text, "\x00")
}
