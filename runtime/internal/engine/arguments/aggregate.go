package arguments

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

const (
	maxGroups  = 3
	maxMetrics = 16
)

// field returns what a reference names.
func (p *Parser) field(ref FieldRef) *resource.Field {
	if ref.Relation == Own {
		return &p.own.spec.Fields[ref.Field]
	}
	return &p.targets[ref.Relation].spec.Fields[ref.Field]
}

func (r *reader) groupBy(raw json.RawMessage) error {
	list, err := names("group_by", raw)
	if err != nil {
		return err
	}
	several := "" // the to-many relation or list that puts a record in several groups
	for _, name := range list {
		ref, err := r.group(name)
		if err != nil {
			return err
		}
		if slices.Contains(r.request.GroupBy, ref) {
			continue
		}
		if r.request.GroupBy = append(r.request.GroupBy, ref); len(r.request.GroupBy) > maxGroups {
			return errorf("group_by takes at most %d fields", maxGroups)
		}
		head, _, _ := strings.Cut(name, ".")
		if r.field(ref).List || ref.Relation != Own && r.own.spec.Includes[ref.Relation].Many {
			if several != "" && several != head {
				return errorf("group_by goes through at most one to-many relation or list; choose %s or %s", several, head)
			}
			several = head
			r.note("A record counts once in each of its groups, so the groups by %s may add up to more than the records.", head)
		}
	}
	return nil
}

func (r *reader) group(name string) (FieldRef, error) {
	spec := r.own.spec
	head, field, _ := strings.Cut(name, ".")
	if relation := r.relation(head); relation >= 0 && offer.Lists(spec) {
		target, err := r.follow(relation)
		if err != nil {
			return FieldRef{}, err
		}
		if f := target.spec.Field(field); f != nil && !offer.Plain(f) {
			return FieldRef{}, errorf("%s cannot be grouped through a relation, "+
				"since the database does not hold it as one value that prints as stored", name)
		}
		if valid := offer.FieldNames(target.spec, offer.Plain); !slices.Contains(valid, field) {
			return FieldRef{}, Unknown("group_by field", name, prefixed(head+".", valid))
		}
		return FieldRef{relation, target.index(field)}, nil
	}
	valid := offer.GroupableNames(spec)
	if slices.Contains(valid, name) {
		return FieldRef{Own, r.own.index(name)}, nil
	}
	if f := spec.Field(name); f != nil && f.Filterable {
		return FieldRef{}, errorf("%s cannot be grouped, since the database does not hold it as it prints; "+
			"filter by one value at a time", name)
	}
	for i, inc := range spec.Includes {
		if offer.Follows(spec, inc, r.targets[i].spec) {
			valid = append(valid, inc.Name+".FIELD")
		}
	}
	return FieldRef{}, Unknown("group_by field", name, valid)
}

func prefixed(prefix string, names []string) []string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = prefix + name
	}
	return list
}

func (r *reader) interval(raw json.RawMessage) error {
	name, _ := jsonx.Text(raw)
	valid := []string{string(offer.Day), string(offer.Week), string(offer.Month)}
	if !slices.Contains(valid, name) {
		return Unknown("interval", name, valid)
	}
	if !slices.ContainsFunc(r.request.GroupBy, func(ref FieldRef) bool { return r.field(ref).IsTime() }) {
		times := offer.FieldNames(r.own.spec, func(f *resource.Field) bool {
			return offer.Groupable(r.own.spec, f) && f.IsTime()
		})
		return errorf("interval needs a time field in group_by, such as %s", append(times, "RELATION.FIELD")[0])
	}
	r.request.Interval = offer.Interval(name)
	return nil
}

func (r *reader) metrics(raw json.RawMessage) error {
	list, err := names("metrics", raw)
	if list != nil {
		r.request.Metrics = nil // which was the default
	}
	for _, name := range list {
		if _, err := r.metric("metric", name); err != nil {
			return err
		}
	}
	return err
}

// metric adds a metric to the request, once, and returns its index there.
func (r *reader) metric(what, name string) (int, error) {
	named := func(m offer.Metric) bool { return m.Name == name }
	if i := slices.IndexFunc(r.request.Metrics, named); i >= 0 {
		return i, nil
	}
	offered := offer.Metrics(r.own.spec)
	i := slices.IndexFunc(offered, named)
	if i < 0 {
		valid := make([]string, len(offered))
		for i, m := range offered {
			valid[i] = m.Name
		}
		return 0, Unknown(what, name, valid)
	}
	if len(r.request.Metrics) == maxMetrics {
		return 0, errorf("metrics takes at most %d names, with those of having", maxMetrics)
	}
	r.request.Metrics = append(r.request.Metrics, offered[i])
	return len(r.request.Metrics) - 1, nil
}

var havingOperators = []string{"eq", "ne", "gt", "gte", "lt", "lte"}

// having adds the metrics that it names to the result, so that the agent sees why
// each group was kept.
func (r *reader) having(raw json.RawMessage) error {
	object, ok := jsonx.Object(raw)
	if !ok {
		return core.ArgumentError(`having must be an object, such as {"count": {"gt": 15}}`)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if jsonx.Null(object[name]) {
			continue
		}
		metric, err := r.metric("having metric", name)
		if err != nil {
			return err
		}
		f := r.figure(r.request.Metrics[metric])
		operands := r.operands(location{path: "having"}, f, object[name], havingOperators)
		if op, found := firstUnknown(operands, havingOperators); found {
			return errorf("having.%s: %s", name, Unknown("operator", op, havingOperators))
		}
		for _, op := range havingOperators {
			if jsonx.Null(operands[op]) {
				continue
			}
			values, err := r.values(f, offer.Operator(op), operands[op])
			if err != nil {
				return errorf("having.%s.%s must be %s", name, op, err)
			}
			r.request.Having = append(r.request.Having, Having{Metric: metric, Operator: offer.Operator(op), Values: values})
		}
	}
	return nil
}

// figure describes a metric's value as a field: a time, a duration, a float or an exact number.
func (r *reader) figure(m offer.Metric) *resource.Field {
	f := &r.own.spec.Fields[m.Field]
	counts := m.Function == offer.Count || m.Function == offer.Distinct
	if !counts && (f.IsTime() || f.Kind == resource.Duration || f.Kind == resource.Float) {
		return f
	}
	return &resource.Field{Kind: resource.Decimal}
}

// columns names the groups and then the metrics.
func (r *reader) columns() (names []string) {
	for _, ref := range r.request.GroupBy {
		name := r.field(ref).Name
		if ref.Relation != Own {
			name = r.own.spec.Includes[ref.Relation].Name + "." + name
		}
		names = append(names, name)
	}
	for _, m := range r.request.Metrics {
		names = append(names, m.Name)
	}
	return names
}

func (r *reader) checkColumns() error {
	names := r.columns()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return errorf("%s is both a group and a metric; ask for one of them", name)
		}
	}
	return nil
}
