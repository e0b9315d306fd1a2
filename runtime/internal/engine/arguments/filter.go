package arguments

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// The limits of one filter.
const (
	maxOrDepth   = 2
	maxBranches  = 20
	maxRelations = 20
	// maxValues counts all of its operands. A higher limit on one list raises it.
	maxValues = 1000
)

// A location is where in the arguments a filter object stands.
type location struct {
	// path names it in errors, such as "filter.customer".
	path string
	// of has the fields that it may name.
	of *vocabulary
	// depth counts the or lists around it.
	depth int
}

func (p location) at(name string) location {
	p.path += "." + name
	return p
}

// all returns nil, which is no condition, for no terms.
func all(terms []*Filter) *Filter {
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	}
	return &Filter{Kind: All, Terms: terms}
}

func (r *reader) filter(raw json.RawMessage) (err error) {
	r.request.Filter, err = r.filterAt(location{path: "filter", of: r.own}, raw)
	return err
}

func (r *reader) filterAt(p location, raw json.RawMessage) (*Filter, error) {
	object, err := jsonx.Members(raw)
	if repeated, ok := errors.AsType[jsonx.RepeatedKey](err); ok {
		return nil, errorf("%s: %s", p.path, repeated)
	} else if err != nil {
		example := append(slices.Clip(p.of.filterable), "field")[0]
		return nil, errorf(`%s must be an object, such as {%q: {"eq": …}}`, p.path, example)
	}
	return r.terms(p, object)
}

// terms come in the spec's order, whatever the call's, so that a cursor fits the
// same filter however it is spelt.
func (r *reader) terms(p location, object members) (*Filter, error) {
	var terms []*Filter
	rest := len(object)
	for i := range p.of.spec.Fields {
		raw, ok := object[p.of.spec.Fields[i].Name]
		if !ok || p.of.operators[i] == nil {
			continue
		}
		conditions, err := r.conditions(p, i, raw)
		if err != nil {
			return nil, err
		}
		terms, rest = append(terms, conditions...), rest-1
	}
	if rest == 0 {
		return all(terms), nil
	}
	others, err := r.otherTerms(p, object)
	return all(append(terms, others...)), err
}

// otherTerms reads the members that are not fields: or, and relations.
func (r *reader) otherTerms(p location, object members) (terms []*Filter, err error) {
	dotted := make([]members, len(r.targets))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		head, field, hasDot := strings.Cut(name, ".")
		var found []*Filter
		switch relation := r.relation(head); {
		case slices.Contains(p.of.filterable, name):
		case name == "or" && offer.Lists(r.own.spec):
			found, err = r.either(p, object[name])
		case relation < 0 || p.of != r.own || !offer.Lists(r.own.spec):
			err = r.unknownField(p, name)
		case hasDot && dotted[relation] == nil:
			dotted[relation] = members{field: object[name]}
		case hasDot:
			dotted[relation][field] = object[name]
		case len(object) == 1 && jsonx.Null(object[name]):
			r.note(`%s.%s was ignored, since null means no condition; `+
				`for the records without one, write {"none": {}}.`, p.path, name)
		default:
			found, err = r.relatedAt(p.at(name), relation, object[name])
		}
		if err != nil {
			return nil, err
		}
		terms = append(terms, found...)
	}
	for relation, body := range dotted {
		found, err := r.related(p.at(r.own.spec.Includes[relation].Name), relation, body)
		if err != nil {
			return nil, err
		}
		terms = append(terms, found...)
	}
	return terms, nil
}

func (r *reader) unknownField(p location, name string) error {
	valid := slices.Clone(p.of.filterable)
	for i, inc := range r.own.spec.Includes {
		if p.of == r.own && offer.Follows(r.own.spec, inc, r.targets[i].spec) {
			valid = append(valid, inc.Name)
		}
	}
	if offer.Lists(r.own.spec) && !slices.Contains(valid, "or") {
		valid = append(valid, "or")
	}
	err := Unknown("filter field", name, valid)
	head, _, _ := strings.Cut(name, ".")
	switch {
	case name == "and", name == "not":
		return errorf("%s; all of a filter's members must hold, and ne, not_in and none negate", err)
	case p.of == r.own:
		return err
	case name == string(offer.IsNull):
		return errorf(`%s: %s; for the records without a related one, write {"none": {}}`, p.path, err)
	case slices.ContainsFunc(p.of.spec.Includes, func(inc resource.Include) bool { return inc.Name == head }):
		return errorf("%s: %s; a filter goes through one relation at most", p.path, err)
	}
	return errorf("%s: %s", p.path, err)
}

// either leaves out the branches that hold no condition, as it does any empty option.
func (r *reader) either(p location, raw json.RawMessage) ([]*Filter, error) {
	const form = `write "or": [{"a": …}, {"b": …}]`
	if jsonx.Absent(raw) {
		return nil, nil
	}
	p = p.at("or")
	if p.depth++; p.depth > maxOrDepth {
		return nil, errorf("%s: or nests at most %d deep", p.path, maxOrDepth)
	}
	if jsonx.Longer(raw, maxBranches-r.branches) {
		return nil, errorf("a filter has at most %d branches of or in all; use in for several values of one field", maxBranches)
	}
	if object, ok := jsonx.Object(raw); ok && len(object) > 1 {
		return nil, errorf("%s must be a list; %s", p.path, form)
	}
	branches := jsonx.List(raw)
	r.branches += len(branches)
	node := &Filter{Kind: Any}
	for _, raw := range branches {
		object, ok := jsonx.Object(raw)
		if !ok {
			return nil, errorf("%s must be a list of filters; %s", p.path, form)
		}
		branch, err := r.terms(p, object)
		if err != nil {
			return nil, err
		}
		if branch != nil {
			node.Terms = append(node.Terms, branch)
		}
	}
	if node.Terms == nil {
		return nil, nil
	}
	return []*Filter{node}, nil
}

func (r *reader) relatedAt(p location, relation int, raw json.RawMessage) ([]*Filter, error) {
	body, ok := jsonx.Object(raw)
	if ok {
		return r.related(p, relation, body)
	}
	if _, err := r.follow(relation); err != nil {
		return nil, err
	}
	return nil, errorf(`%s must be a filter on the related records, `+
		`such as {"FIELD": …}, {"some": {…}} or {"none": {}}`, p.path)
}

// related reads a filter on a relation's records: bare, or inside some and none.
func (r *reader) related(p location, relation int, body members) (terms []*Filter, err error) {
	if body != nil && len(body) == 0 {
		r.note(`%s was ignored, since it is empty; for the records that have one, write {"some": {}}.`, p.path)
	}
	if blank(body) {
		return nil, nil
	}
	if p.of, err = r.follow(relation); err != nil {
		return nil, err
	}
	if r.relations++; r.relations > maxRelations {
		return nil, errorf("a filter goes through relations at most %d times", maxRelations)
	}
	quantifiers := 0
	for _, q := range []struct {
		name string
		kind FilterKind
	}{{"some", Some}, {"none", None}} {
		raw, ok := body[q.name]
		if !ok || !r.own.spec.Includes[relation].Many && slices.Contains(p.of.filterable, q.name) {
			continue
		}
		quantifiers++
		target, err := r.filterAt(p.at(q.name), raw)
		if err != nil {
			return nil, err
		}
		// An empty object means any record, while one of nulls is an option left out.
		if object, _ := jsonx.Object(raw); target != nil || object != nil && len(object) == 0 {
			terms = append(terms, &Filter{Kind: q.kind, Relation: relation, Target: target})
		}
	}
	if quantifiers == len(body) {
		return terms, nil
	}
	if quantifiers > 0 {
		return nil, errorf(`%s has fields beside some or none; put them inside, as in {"some": {"FIELD": …}}`, p.path)
	}
	target, err := r.terms(p, body)
	if target == nil {
		return nil, err
	}
	if target.Contains(func(node *Filter) bool { return node.Operator == offer.Ne || node.Operator == offer.NotIn }) {
		r.note(`%s matches the records that have some related record which differs; `+
			`for those that have none which is equal, write {"none": {FIELD: VALUE}}.`, p.path)
	}
	return []*Filter{{Kind: Some, Relation: relation, Target: target}}, err
}

// blank reports whether a strict client has filled in every member with null.
func blank(object members) bool {
	for _, raw := range object {
		if !jsonx.Null(raw) {
			return false
		}
	}
	return true
}
