package arguments

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// conditions reads what a filter says of one field.
func (r *reader) conditions(p location, field int, raw json.RawMessage) (terms []*Filter, err error) {
	f, valid := &p.of.spec.Fields[field], p.of.operators[field]
	operands := r.operands(p, f, raw, valid)
	if name, found := firstUnknown(operands, valid); found {
		return nil, errorf("%s.%s: %s", p.path, f.Name, unknownOperator(name, valid))
	}
	for _, name := range valid {
		if jsonx.Null(operands[name]) {
			continue
		}
		term := &Filter{Kind: Compare, Field: field, Operator: offer.Operator(name)}
		if other, ok := r.otherField(operands[name]); ok {
			err = r.compareFields(p.of, term, other)
		} else {
			term.Values, err = r.values(f, term.Operator, operands[name])
		}
		if err != nil {
			return nil, errorf("%s.%s.%s must be %s", p.path, f.Name, name, err)
		}
		most := max(maxValues, 2*r.limits.InValues)
		if r.filterValues += len(term.Values); r.filterValues > most {
			return nil, errorf("a filter has at most %d values in all; split it into several calls", most)
		}
		terms = append(terms, term)
	}
	r.noteMisreadings(p.path+"."+f.Name, f, operands, terms)
	return terms, nil
}

func unknownOperator(name string, valid []string) error {
	err := Unknown("operator", name, valid)
	switch {
	case offer.Operator(name).Orders(): // the nearest spelling would mean something else
		return errorf("unknown operator %q, since this field takes no ranges; valid: %s", name, strings.Join(valid, ", "))
	case name == "field":
		return errorf(`%s; to compare two fields, write {"gt": {"field": "NAME"}}`, err)
	case name == "or":
		return errorf(`%s; or stands beside the fields: {"or": [{"FIELD": …}, {"FIELD": …}]}`, err)
	}
	return err
}

// noteMisreadings speaks up where a valid condition is unlikely to be what was meant.
func (r *reader) noteMisreadings(path string, f *resource.Field, operands members, terms []*Filter) {
	_, eq := operands[string(offer.Eq)]
	_, ne := operands[string(offer.Ne)]
	// A strict client sends null for every operator that it does not use.
	if f.Nullable && terms == nil && len(operands) == 1 && (eq || ne) && slices.Contains(offer.OperatorsOfType(f), offer.IsNull) {
		r.note(`%s was ignored, since null means no condition; to test for null, write {"is_null": %t}.`, path, eq)
	}
	text, _ := jsonx.Text(operands[string(offer.Eq)])
	if f.IsTime() && f.As != resource.AsDate && strings.HasPrefix(text, "now") {
		r.note(`%s must equal one instant, which hardly any record does; for a range, write {"gte": %q}.`, path, text)
	}
	if freeText(f) && slices.ContainsFunc(terms, seeksCasedText) {
		r.request.NoteIfEmpty = path + " matches only the whole text, in the same case."
	}
	if slices.ContainsFunc(terms, (*Filter).Impossible) {
		r.note("%s has an empty list, which nothing can match; leave it out to set no condition.", path)
	}
	null := slices.ContainsFunc(terms, func(t *Filter) bool { return t.Operator == offer.IsNull && t.Values[0].Bool() })
	if null && slices.ContainsFunc(terms, func(t *Filter) bool { return t.Operator.Orders() || t.Equality() }) {
		r.note(`%s must be null and have a value, which nothing can match; `+
			`for either, write "or": [{%q: {"is_null": true}}, {%[2]q: …}].`, path, f.Name)
	}
}

// seeksCasedText reports whether a condition asks for text that could be in another case.
func seeksCasedText(term *Filter) bool {
	cased := func(v value.Value) bool { return strings.ToLower(v.Text()) != strings.ToUpper(v.Text()) }
	return (term.Equality() || term.Operator == offer.Has) && slices.ContainsFunc(term.Values, cased)
}

// operands expands the shorthands for eq, in and has. Free text can look like
// JSON, so it is read as such only if it could hardly be meant otherwise, with a note,
// and never where a write depends on it.
func (r *reader) operands(p location, f *resource.Field, raw json.RawMessage, valid []string) members {
	one, several := offer.Eq, offer.In
	if f.List {
		one, several = offer.Has, offer.Has
	}
	free := raw[0] == '"' && freeText(f)
	if free && r.literal {
		return members{string(one): raw}
	}
	unwrapped := func(operands members) members {
		if free {
			r.note(`%s.%s was read as JSON; to match that very text, write {%q: TEXT}.`, p.path, f.Name, one)
		}
		return operands
	}
	if inner := jsonx.Unwrap(raw, '{'); inner[0] == '{' {
		object, ok := jsonx.Object(inner)
		if _, odd := firstUnknown(object, valid); ok && (!free || len(object) > 0 && !odd) {
			return unwrapped(object)
		}
	}
	if inner := jsonx.Unwrap(raw, '['); inner[0] == '[' && (!free || bytes.HasPrefix(inner, []byte(`["`))) {
		return unwrapped(members{string(several): inner})
	}
	return members{string(one): raw}
}

func freeText(f *resource.Field) bool {
	return len(f.Values) == 0 && (f.Kind == resource.String || f.Kind == resource.Custom)
}

// values reads an operator's operand. Its error is what was expected.
func (r *reader) values(f *resource.Field, op offer.Operator, raw json.RawMessage) (values []value.Value, err error) {
	items := []json.RawMessage{raw}
	switch op {
	case offer.IsNull:
		b, ok := jsonx.Bool(raw)
		if !ok {
			return nil, core.ArgumentError("true or false")
		}
		return []value.Value{value.OfBool(b)}, nil
	case offer.In, offer.NotIn, offer.Has:
		if jsonx.Longer(raw, r.limits.InValues) {
			return nil, errorf("a list of at most %d values", r.limits.InValues)
		}
		if items = jsonx.List(raw); slices.ContainsFunc(items, jsonx.Null) {
			return nil, core.ArgumentError("a list without null")
		}
	}
	for _, item := range items {
		v, err := r.value(f, item)
		if err != nil {
			return nil, err
		}
		if op.Orders() && v.Form() == value.Float && math.IsNaN(v.Float()) {
			return nil, core.ArgumentError("a number")
		}
		values = append(values, v)
	}
	return values, nil
}

func (r *reader) value(f *resource.Field, raw json.RawMessage) (value.Value, error) {
	v, err := value.Parse(f, raw, r.request.Zone)
	if err == nil || !f.IsTime() {
		return v, err
	}
	if r.now.IsZero() {
		r.now = time.Now().Truncate(time.Microsecond)
	}
	text, _ := jsonx.Text(raw)
	v, ok := value.ParseRelative(f, text, r.now.In(r.request.Zone))
	if !ok {
		return v, errorf("%s, or else now, now-7d or now+12h (min, h, d, w, mo, y), today, yesterday, "+
			"or this_ or last_ week, month or year", err)
	}
	if text = strings.TrimSpace(text); strings.HasSuffix(text, "m") {
		r.note("%s counts minutes; for months, write %[1]so.", text)
	}
	r.request.Now = r.now
	return v, nil
}

// otherField reads the operand {"field": NAME}.
func (r *reader) otherField(raw json.RawMessage) (string, bool) {
	if raw[0] != '{' || !offer.Lists(r.own.spec) {
		return "", false
	}
	object, _ := jsonx.Object(raw)
	name, ok := jsonx.String(object["field"])
	return name, ok && len(object) == 1
}

// compareFields completes term. Its error is what was expected.
func (r *reader) compareFields(of *vocabulary, term *Filter, other string) error {
	f, op := &of.spec.Fields[term.Field], term.Operator
	if op != offer.Eq && op != offer.Ne && !op.Orders() {
		return core.ArgumentError("a value; only eq, ne, gt, gte, lt and lte compare two fields")
	}
	valid := offer.FieldNames(of.spec, func(g *resource.Field) bool {
		return g != f && slices.Contains(offer.Operators(of.spec, g), op) && alike(f, g)
	})
	if valid == nil {
		return core.ArgumentError("a value, since no other filterable field is of this kind")
	}
	if !slices.Contains(valid, other) {
		return errorf("a value, or a filterable field of the same kind: %s", Unknown("field", other, valid))
	}
	term.Kind, term.Other = CompareFields, of.index(other)
	return nil
}

func alike(f, g *resource.Field) bool {
	number := func(f *resource.Field) bool {
		return f.Kind == resource.Int || f.Kind == resource.Float || f.Kind == resource.Decimal
	}
	if f.IsTime() || g.IsTime() {
		return f.IsTime() && g.IsTime()
	}
	labelled := func(c resource.Choice) bool { return c.Label != "" }
	if slices.ContainsFunc(f.Values, labelled) || slices.ContainsFunc(g.Values, labelled) {
		return f.Kind == g.Kind && slices.Equal(f.Values, g.Values)
	}
	return f.Kind == g.Kind || number(f) && number(g)
}
