package table

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm/clause"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// Totals is the plan of a query in which the database groups, totals, sorts and cuts.
type Totals struct {
	Where   Where
	GroupBy []arguments.FieldRef
	// Targets has the related records of each relation in GroupBy.
	Targets map[int]*Target
	Buckets dialect.Buckets
	Metrics []offer.Metric
	Having  []arguments.Having
	// Sort counts through the groups and then the metrics.
	Sort          []arguments.SortKey
	Offset, Limit int
	// Bytes, unless it is zero, bounds the memory of all the groups.
	Bytes int
}

// Percentiles says where among a group's values each of those functions lies, in hundredths.
var Percentiles = map[offer.Function]int{offer.Median: 50, offer.P90: 90, offer.P95: 95, offer.P99: 99}

// GroupBytes is about what one value of a group takes in memory, beside its text.
const GroupBytes = 128

// ErrLargeGroups says that the groups need more than [Totals.Bytes].
var ErrLargeGroups = errors.New("the groups do not fit in memory")

// A Group is one row of totals. A time among its keys is a bucket's number.
type Group struct {
	Keys   []value.Value
	Totals []Total
}

// A Total is what one metric of one group follows from.
type Total struct {
	// Count is of records, of distinct values, or else of the values that are not NULL.
	Count int64
	// Value is the sum, or the least or greatest value. For a percentile it is the value
	// at or before that rank, and Next the one after it, if there is any.
	Value, Next value.Value
}

// totalling writes a [Totals] as layers. The innermost selects each record's keys and
// values, the next ranks the values where a percentile needs that, the next groups,
// and the outermost keeps the groups that are asked for.
type totalling struct {
	plan  *Totals
	table *Table
	// keys has the column of each group.
	keys []*dialect.Column
	// The select lists of the first three layers.
	inner, ranks, grouped []string
	// sortable has an expression of the outermost layer for each key and metric.
	sortable []string
}

// Total runs the query.
func (t *Table) Total(s Session, q *Totals) ([]Group, error) {
	where, err := t.where(s, &q.Where)
	if err != nil {
		return nil, err
	}
	g := &totalling{plan: q, table: t}
	join, err := g.addKeys(s)
	if err != nil {
		return nil, err
	}
	keys := slices.Clone(extraNames[:len(g.keys)])
	for _, m := range q.Metrics {
		if m.Function != offer.Count {
			if err := t.usable(s, &q.Where, t.Columns[m.Field]); err != nil {
				return nil, err
			}
		}
		g.sortable = append(g.sortable, g.addMetric(m, keys))
	}
	having, err := g.having(s)
	if err != nil {
		return nil, err
	}
	st := &statement{
		extras: g.inner, join: join, where: where, results: len(g.grouped),
		orderBy: g.order(), offset: q.Offset, limit: q.Limit, bytes: q.Bytes,
	}
	if g.inner == nil {
		st.extras = []string{"1"}
	}
	if g.ranks != nil {
		st.layers = append(st.layers, layer{columns: "agentkit_rows.*," + strings.Join(g.ranks, ",")})
	}
	grouping := layer{columns: strings.Join(g.grouped, ",")}
	if len(keys) > 0 {
		grouping.rest = new(dialect.SQL).Write("GROUP BY agentkit_rows.", strings.Join(keys, ",agentkit_rows."))
	}
	st.layers = append(st.layers, grouping, layer{"*", having})
	batch, err := t.run(s, st)
	groups := make([]Group, len(batch.Rows))
	for i := 0; i < len(groups) && err == nil; i++ {
		groups[i], err = g.read(batch.Rows[i].Position)
	}
	return groups, err
}

// record returns the name under which the innermost layer gives an expression.
func (g *totalling) record(expr string) string {
	i := slices.Index(g.inner[min(len(g.keys), len(g.inner)):], expr)
	if i < 0 {
		g.inner = append(g.inner, expr)
		return "agentkit_rows." + extraNames[len(g.inner)-1]
	}
	return "agentkit_rows." + extraNames[len(g.keys)+i]
}

// result returns the name under which the grouping layer gives an expression.
func (g *totalling) result(expr string) string {
	name := extraNames[len(g.grouped)]
	g.grouped = append(g.grouped, expr+" AS "+name)
	return name
}

// addKeys returns the joins that the keys need. A to-many relation is joined with each
// of its values once, so that a record counts once in each of its groups.
func (g *totalling) addKeys(s Session) (join *dialect.SQL, err error) {
	selected := map[int]*dialect.SQL{}
	for i, ref := range g.plan.GroupBy {
		t, records := g.table, &g.plan.Where
		if target := g.plan.Targets[ref.Relation]; ref.Relation != arguments.Own {
			t, records = target.Link.Target, &target.Where
		}
		c := t.Columns[ref.Field]
		if err := t.usable(s, records, c); err != nil {
			return nil, err
		}
		expr := c.Group()
		if c.Field.List {
			where, err := t.where(s, &g.plan.Where)
			if err != nil {
				return nil, err
			}
			owners := func(columns *dialect.SQL) clause.Expression {
				return &subquery{session: s, model: t.Schema, columns: columns, where: where}
			}
			if join, expr, err = c.Elements(s.ctx, g.plan.Where.Filter.Elements(ref.Field), t.Identity, owners); err != nil {
				return nil, err
			}
			c = c.Element()
		} else if c.Field.IsTime() {
			expr = g.plan.Buckets.SQL(c)
		}
		if name := "agentkit_group" + strconv.Itoa(i); ref.Relation != arguments.Own {
			if selected[ref.Relation] == nil {
				selected[ref.Relation] = new(dialect.SQL)
			}
			if c.Field.Kind == resource.UUID && !c.Field.Nullable {
				c = c.Figure(name, true) // for the records that have no related one
			}
			selected[ref.Relation].Write(",", expr, " AS ", name)
			expr = name
		}
		g.keys, g.inner = append(g.keys, c), append(g.inner, expr)
		g.sortable = append(g.sortable, g.result("agentkit_rows."+extraNames[i]))
	}
	for relation := range g.table.Relations {
		if selected[relation] == nil {
			continue
		}
		target, alias := g.plan.Targets[relation], "agentkit_related"+strconv.Itoa(relation)
		repeats := target.Link.many || s.HasPlugins() // a plugin may add a join
		db, on, err := target.subquery(s, alias, &target.Where, repeats, selected[relation])
		if err != nil {
			return nil, err
		}
		if join == nil {
			join = new(dialect.SQL)
		}
		join.Bind(" LEFT JOIN ("+dialect.Var+") AS "+alias, db).Write(" ON ", on)
	}
	return join, nil
}

// addMetric selects what read takes, and returns the metric's value.
func (g *totalling) addMetric(m offer.Metric, keys []string) string {
	c := g.table.Columns[m.Field]
	switch m.Function {
	case offer.Count:
		return g.result("count(*)")
	case offer.Distinct:
		return g.result("count(DISTINCT " + g.record(c.Distinct()) + ")")
	}
	v := g.record(c.Measured())
	count := g.result("count(" + v + ")")
	switch m.Function {
	case offer.Min, offer.Max:
		return g.result(string(m.Function) + "(" + v + ")")
	case offer.Sum:
		return g.result(c.Sum(v))
	case offer.Avg:
		return c.Ratio(g.result(c.Sum(v)), count)
	}
	rank, of := g.rank(v, keys)
	percent := strconv.Itoa(Percentiles[m.Function])
	before := g.table.Dialect.Divide("(("+of+"-1)*"+percent+")", 100)
	low := g.result("max(CASE WHEN " + rank + " = " + before + "+1 THEN " + v + " END)")
	high := g.result("max(CASE WHEN " + rank + " = " + before + "+2 THEN " + v + " END)")
	share := "((" + count + "-1)*" + percent + "%100)"
	return c.Ratio(fmt.Sprintf("%s*1.0*(100-%s)+COALESCE(%s,%[1]s)*1.0*%[2]s", low, share, high), "100")
}

// rank returns the names of a value's rank in its group, and of the group's count.
func (g *totalling) rank(v string, keys []string) (rank, of string) {
	name, partition := strings.TrimPrefix(v, "agentkit_rows."), ""
	if len(keys) > 0 {
		partition = "PARTITION BY " + strings.Join(keys, ",")
	}
	rank, of = name+"_rank", name+"_of"
	columns := fmt.Sprintf("ROW_NUMBER() OVER (%s ORDER BY %s) AS %s,count(%s) OVER (%[1]s) AS %[5]s",
		partition, g.table.Dialect.OrderTerm(v, false, true), rank, v, of)
	if !slices.Contains(g.ranks, columns) {
		g.ranks = append(g.ranks, columns)
	}
	return rank, of
}

func (g *totalling) order() string {
	terms := make([]string, len(g.plan.Sort))
	for i, k := range g.plan.Sort {
		terms[i] = g.table.Dialect.OrderTerm(g.sortable[k.Index], k.Descending, true)
	}
	return strings.Join(terms, ",")
}

// having returns nil if every group is kept.
func (g *totalling) having(s Session) (*dialect.SQL, error) {
	if g.plan.Having == nil {
		return nil, nil
	}
	sql := new(dialect.SQL).Write("WHERE 1=1")
	for _, h := range g.plan.Having {
		m, v := g.plan.Metrics[h.Metric], h.Values[0]
		c := g.table.Columns[m.Field]
		figure := c.Figure(g.sortable[len(g.keys)+h.Metric], v.Form() != value.Text)
		if v.Form() == value.Float && m.Function != offer.Min && m.Function != offer.Max {
			figure.Significant = Digits(c)
		}
		if err := figure.Filter(s.ctx, sql.And(), h.Operator, h.Values); err != nil {
			return nil, err
		}
	}
	return sql, nil
}

// Digits returns how many significant digits a computed total of a float column prints.
// A sum depends on the order of addition, and so keeps fewer than a float has.
func Digits(c *dialect.Column) int {
	if c.Float32 {
		return 6
	}
	return 12
}

// read takes a row's columns in the order in which they were added.
func (g *totalling) read(columns []driver.Value) (group Group, err error) {
	next := func() driver.Value {
		v := columns[0]
		columns = columns[1:]
		return v
	}
	decode := func(read func(driver.Value) (value.Value, error)) value.Value {
		v, failed := read(next())
		if failed != nil {
			err = failed
		}
		return v
	}
	for _, c := range g.keys {
		if !c.Field.IsTime() {
			group.Keys = append(group.Keys, decode(c.Decode))
		} else if bucket := next(); bucket == nil {
			group.Keys = append(group.Keys, value.Value{})
		} else {
			group.Keys = append(group.Keys, value.OfInt(whole(bucket)))
		}
	}
	for _, m := range g.plan.Metrics {
		total := Total{Count: whole(next())}
		switch c := g.table.Columns[m.Field]; m.Function {
		case offer.Count, offer.Distinct:
		case offer.Min, offer.Max:
			total.Value = decode(c.Decode)
		case offer.Sum, offer.Avg:
			total.Value = decode(c.Number)
		default:
			total.Value = decode(c.Number)
			total.Next = decode(c.Number)
		}
		group.Totals = append(group.Totals, total)
	}
	return group, err
}
