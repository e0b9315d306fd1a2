package arguments

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	wire "github.com/agentkit/agentkit/internal/names"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// An SQLRequest is a valid call of query_sql. Its SQL has not been looked at.
type SQLRequest struct {
	SQL    string
	Totals []Total
}

// A Total is an aggregate whose groups are the rows of a further table.
type Total struct {
	Name, Table string
	Request     *Request
}

const maxTotals = 8

// An SQLParser reads the calls of the two SQL tools.
type SQLParser struct {
	// aggregates has the parser of each table's aggregate tool, if it has one.
	aggregates map[string]*Parser
}

// NewSQLParser takes the specs of all of a package's resources, by their IDs.
func NewSQLParser(specs map[string]*resource.Spec) *SQLParser {
	p := &SQLParser{aggregates: map[string]*Parser{}}
	for _, spec := range specs {
		if spec.Can(resource.SQL) && spec.Can(resource.Aggregate) {
			p.aggregates[offer.TableName(spec)] = NewParser(spec, specs, resource.Aggregate)
		}
	}
	return p
}

// sqlArguments returns a call's arguments, without those that were left empty.
func sqlArguments(raw json.RawMessage, limits core.Limits, valid ...string) (members, error) {
	raw, err := jsonx.Arguments(raw, limits.RequestBytes, limits.Nesting)
	if err != nil {
		return nil, errorf("%s; this tool takes: %s", err, strings.Join(valid, ", "))
	}
	args, _ := jsonx.Object(raw)
	maps.DeleteFunc(args, func(_ string, raw json.RawMessage) bool { return jsonx.Absent(raw) })
	if name, found := firstUnknown(args, valid); found {
		return nil, Unknown("argument", name, valid)
	}
	return args, nil
}

// ParseTables reads a call of describe_tables. It returns nil for all tables.
func (p *SQLParser) ParseTables(raw json.RawMessage, limits core.Limits) ([]string, error) {
	args, err := sqlArguments(raw, limits, "tables")
	if err != nil || args["tables"] == nil {
		return nil, err
	}
	return names("tables", args["tables"])
}

// ParseQuery reads a call of query_sql.
func (p *SQLParser) ParseQuery(raw json.RawMessage, caller policy.Caller, limits core.Limits) (*SQLRequest, error) {
	args, err := sqlArguments(raw, limits, "sql", "totals")
	if err != nil {
		return nil, err
	}
	r := &SQLRequest{}
	if r.SQL, _ = jsonx.String(args["sql"]); r.SQL == "" {
		return nil, errorf("sql is required: one SELECT statement, as a string")
	}
	if args["totals"] == nil {
		return r, nil
	}
	totals, ok := jsonx.Object(args["totals"])
	if !ok || len(totals) > maxTotals {
		return nil, errorf(`totals must be an object with up to %d names, such as {"t": {"table": …, "group_by": […]}}`, maxTotals)
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		if !wire.Wire.MatchString(name) {
			return nil, errorf("totals: %s cannot be a table's name; %s", jsonx.Quote(name), wire.WireRule)
		}
		total, err := p.total(totals[name], caller, limits)
		if message, invalid := err.(core.ArgumentError); invalid { //nolint:errorlint // a parser wraps nothing
			return nil, errorf("totals.%s: %s", name, message)
		} else if err != nil {
			return nil, err
		}
		total.Name = name
		r.Totals = append(r.Totals, total)
	}
	return r, nil
}

func (p *SQLParser) total(raw json.RawMessage, caller policy.Caller, limits core.Limits) (t Total, err error) {
	var tables []string
	for table, parser := range p.aggregates {
		if caller.HasScopes(parser.own.spec.Requires...) {
			tables = append(tables, table)
		}
	}
	slices.Sort(tables)
	args, _ := jsonx.Object(raw)
	switch t.Table, _ = jsonx.String(args["table"]); {
	case tables == nil:
		return t, errorf("no table has an aggregate tool; use GROUP BY")
	case !slices.Contains(tables, t.Table):
		return t, Unknown("table with an aggregate tool", t.Table, tables)
	case !jsonx.Absent(args["limit"]) || !jsonx.Absent(args["cursor"]):
		return t, errorf("it has all the groups, so it takes no limit or cursor; use LIMIT in sql")
	}
	delete(args, "table")
	t.Request, err = p.aggregates[t.Table].Parse(jsonx.Marshal(args), caller, limits)
	return t, err
}
