package offer

import (
	"math/big"
	"slices"

	"github.com/agentkit/agentkit/internal/sqltext"
	"github.com/agentkit/agentkit/resource"
)

func checkField(f *resource.Field, p *problems) {
	checkType(f, p)
	checkValues(f, p)
	checkSource(f, p)
	checkList(f, p)
	checkNull(f, p)
	checkUses(f, p)
}

// fieldLabel names the field in a problem.
func fieldLabel(f *resource.Field) string {
	if Derived(f) {
		return f.Name
	}
	return f.Path
}

// isInteger reports whether text is a 64-bit integer in its shortest spelling.
func isInteger(text string) bool {
	n, ok := new(big.Int).SetString(text, 10)
	return ok && n.String() == text && (n.IsInt64() || n.IsUint64())
}

func checkType(f *resource.Field, p *problems) {
	switch f.As {
	case "":
	case resource.AsDate:
		if f.Kind != resource.Time {
			p.add(f.Name, "as", "remove as=", "as=date needs a time, and %s is %s", fieldLabel(f), f.Kind)
		}
	case resource.AsJSON:
		if f.Kind != resource.String {
			p.add(f.Name, "as", "remove as=", "as=json needs a string, and %s is %s", fieldLabel(f), f.Kind)
		}
	case resource.AsString, resource.AsUnix, resource.AsUnixMilli, resource.AsUnixNano:
		if f.Kind != resource.Int {
			p.add(f.Name, "as", "remove as=", "as=%s needs an integer, and %s is %s", f.As, fieldLabel(f), f.Kind)
		}
	default:
		p.add(f.Name, "as", "use string, json, date, unix, unixmilli or unixnano", "unknown format %q", f.As)
	}
}

func checkValues(f *resource.Field, p *problems) {
	if len(f.Values) == 0 {
		return
	}
	if f.Kind != resource.String && f.Kind != resource.Int || f.As != "" {
		p.add(f.Name, "values", "remove values=", "values= needs a string or an integer without as=")
		return
	}
	stored, wire := map[string]bool{}, map[string]bool{}
	for _, c := range f.Values {
		switch {
		case f.Kind == resource.Int && !isInteger(c.Stored):
			p.add(f.Name, "values", "write values=1:open,2:spent", "%s holds integers, and %q is not one", fieldLabel(f), c.Stored)
		case stored[c.Stored] || wire[Label(c)]:
			p.add(f.Name, "values", "remove one", "the value %q is listed twice", Label(c))
		}
		stored[c.Stored], wire[Label(c)] = true, true
	}
}

func checkUses(f *resource.Field, p *problems) {
	if f.Method != "" {
		for _, use := range fieldUses(f) {
			p.add(f.Name, use, "remove "+use+", or compute it with sql=", "%s cannot be %s: the database cannot call a method", f.Name, use)
		}
		return
	}
	if f.List {
		for _, use := range slices.DeleteFunc(fieldUses(f), func(use string) bool { return use == "filterable" }) {
			p.add(f.Name, use, "make it filterable instead", "%s is a list, so it cannot be %s", fieldLabel(f), use)
		}
		return
	}
	if f.Sortable && sqltext.ReadsClock(f.SQL) {
		p.add(f.Name, "sortable", clockFix, "%s cannot be sortable: it changes with the time, so pages would repeat or skip records", f.Name)
	}
	if f.Filterable && len(OperatorsOfType(f)) == 0 {
		p.add(f.Name, "filterable", "declare its values=, or give its type an unmarshaller", "%s cannot be filterable: a filter would match the stored value, not the printed one", fieldLabel(f))
	}
	if f.Sortable && !Plain(f) {
		p.add(f.Name, "sortable", "remove sortable", "%s cannot be sortable: a sort would follow the stored value, not the printed one", fieldLabel(f))
	}
	switch {
	case !f.Searchable:
	case f.Restricted:
		p.add(f.Name, "searchable", "remove searchable or restricted", "%s is restricted, so it cannot be searchable", fieldLabel(f))
	case f.Kind != resource.String || f.Encoded || slices.ContainsFunc(f.Values, func(c resource.Choice) bool { return Label(c) != c.Stored }):
		p.add(f.Name, "searchable", "make it filterable instead", "%s cannot be searchable: only text that is stored as it prints can", fieldLabel(f))
	}
}

func fieldUses(f *resource.Field) (uses []string) {
	for i, used := range []bool{f.Searchable, f.Filterable, f.Sortable} {
		if used {
			uses = append(uses, []string{"searchable", "filterable", "sortable"}[i])
		}
	}
	return uses
}
