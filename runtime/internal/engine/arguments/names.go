package arguments

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// names reads a list of names. No name has a comma, so "a,b" is two.
func names(option string, raw json.RawMessage) ([]string, error) {
	const mostNames = 1000
	if jsonx.Longer(raw, mostNames) {
		return nil, errorf("%s has over %d names", option, mostNames)
	}
	var list []string
	for _, item := range jsonx.List(raw) {
		s, ok := jsonx.String(item)
		if !ok {
			return nil, errorf("%s must be a list of names", option)
		}
		for name := range strings.SplitSeq(s, ",") {
			if name = strings.TrimSpace(name); name != "" {
				list = append(list, name)
			}
		}
	}
	return list, nil
}

// fields reads own names, a relation's name for its whole records, and
// "relation.field" for some of them. The last two imply the include.
func (r *reader) fields(raw json.RawMessage) error {
	list, err := names("fields", raw)
	if err != nil || list == nil {
		return err
	}
	r.request.Fields = []int{}
	for _, name := range list {
		head, field, hasDot := strings.Cut(name, ".")
		switch own, relation := r.own.index(name), r.relation(head); {
		case own >= 0:
			r.request.Fields = insert(r.request.Fields, own)
		case relation < 0:
			valid := offer.FieldNames(r.own.spec, anyField)
			for _, inc := range r.own.spec.Includes {
				valid = append(valid, inc.Name+".FIELD")
			}
			return Unknown("field", name, valid)
		case !hasDot || field == "*":
			r.included(relation)
		default:
			if err := r.relatedField(relation, head, field); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) relatedField(relation int, name, field string) error {
	target, err := r.target(relation)
	if err != nil {
		return err
	}
	if target.index(field) < 0 {
		return Unknown("field", name+"."+field, prefixed(name+".", offer.FieldNames(target.spec, anyField)))
	}
	inc := r.included(relation)
	inc.Fields = insert(inc.Fields, target.index(field))
	return nil
}

func anyField(*resource.Field) bool { return true }

// insert keeps a list sorted and without repeats.
func insert(list []int, n int) []int {
	if at, found := slices.BinarySearch(list, n); !found {
		return slices.Insert(list, at, n)
	}
	return list
}

// included returns the request's entry for a relation, which it adds in the spec's order.
func (r *reader) included(relation int) *Include {
	at, found := slices.BinarySearchFunc(r.request.Include, relation, func(inc Include, n int) int { return inc.Relation - n })
	if !found {
		r.request.Include = slices.Insert(r.request.Include, at, Include{Relation: relation})
	}
	return &r.request.Include[at]
}

func (r *reader) include(raw json.RawMessage) error {
	list, err := names("include", raw)
	for _, name := range list {
		if r.relation(name) < 0 {
			valid := make([]string, len(r.own.spec.Includes))
			for i, inc := range r.own.spec.Includes {
				valid[i] = inc.Name
			}
			return Unknown("include", name, valid)
		}
		r.included(r.relation(name))
	}
	return err
}

func (r *reader) sort(raw json.RawMessage) (err error) {
	if r.ability == resource.Aggregate {
		if r.request.Sort, err = sortKeys(raw, r.columns()); err != nil {
			return errorf("%s; a key must also be in group_by or metrics", err)
		}
		return nil
	}
	valid := offer.FieldNames(r.own.spec, func(f *resource.Field) bool { return f.Sortable })
	r.request.Sort, err = sortKeys(raw, valid)
	for i, k := range r.request.Sort {
		r.request.Sort[i].Index = r.own.index(valid[k.Index])
	}
	return err
}

func sortKeys(raw json.RawMessage, valid []string) ([]SortKey, error) {
	const form = `write "name" for ascending and "-name" for descending`
	list, err := names("sort", raw)
	if err != nil {
		return nil, errorf("%s; %s", err, form)
	}
	if len(list) > offer.MaxSortKeys {
		return nil, errorf("sort takes at most %d keys", offer.MaxSortKeys)
	}
	var keys []SortKey
	for _, term := range list {
		name, descending := strings.CutPrefix(term, "-")
		i := slices.Index(valid, name)
		if i < 0 {
			return nil, errorf("%s; %s", Unknown("sort key", name, valid), form)
		}
		if slices.ContainsFunc(keys, func(k SortKey) bool { return k.Index == i }) {
			return nil, errorf("sort names %s twice", name)
		}
		keys = append(keys, SortKey{Index: i, Descending: descending})
	}
	return keys, nil
}
