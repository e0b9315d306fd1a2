package query

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// allowNarrowing says how a field's column is stored, and narrows a load. That asks the database about
// stored values, so it is only for the fields that filters, keys and relations do that with anyway.
func (c *sqlCall) allowNarrowing(column *sqltable.Column, a *Access, field int) {
	f := &a.source.Spec.Fields[field]
	column.Padded = a.table.Columns[field].Padded()
	// A marshaller may print many stored values alike, and a filter finds only one of them.
	declared := f.Filterable && f.Kind != resource.Custom || c.domains[sourceField{a.source, field}] != ""
	// The generator has seen what a hook masks, but a callback may mask anything.
	if len(a.callbacks) > 0 {
		declared = slices.Contains(a.source.Spec.Key, f.Name)
	}
	if !declared || a.hides(field) || f.List || offer.OperatorsOfType(f) == nil || a.table.Columns[field].Fault != "" {
		return
	}
	column.ByRange = slices.Contains(offer.OperatorsOfType(f), offer.Gt)
	switch column.Type {
	case sqltable.Integer, sqltable.Labelled, sqltable.Boolean:
		column.ByValue = true
	case sqltable.Text:
		column.ByValue = f.Values == nil || f.Kind == resource.String
	default: // which SQL sees rounded
	}
}

// narrowed returns terms that hold for every record whose cells meet the conditions. The
// table's columns from first on show the fields, and a condition on any other is left out.
func (a *Access) narrowed(t *sqltable.Table, first int, fields []int, where []sqltable.Condition) (terms []*arguments.Filter) {
	for _, c := range where {
		if c.Column < first || c.Column >= first+len(fields) {
			continue
		}
		field := fields[c.Column-first]
		if operator, values, ok := narrowing(&a.source.Spec.Fields[field], t.Columns[c.Column].Type, c); ok {
			terms = append(terms, &arguments.Filter{Kind: arguments.Compare, Field: field, Operator: operator, Values: values})
		}
	}
	return terms
}

// narrowing returns a comparison that the condition implies, or false if there is none to be sure of.
func narrowing(f *resource.Field, typ sqltable.Type, c sqltable.Condition) (_ offer.Operator, values []value.Value, ok bool) {
	switch {
	case c.Values == nil:
		// NaN is null in SQL, and so is what some marshallers print.
		ok = slices.Contains(offer.OperatorsOfType(f), offer.IsNull) && f.Kind != resource.Float && f.Kind != resource.Custom
		return offer.IsNull, []value.Value{value.OfBool(c.Operator == offer.IsNull)}, ok
	case c.Operator.Orders():
		operator, v, ok := bound(f, typ, c.Operator, c.Values[0])
		return operator, []value.Value{v}, ok
	case c.Operator == offer.NotIn && typ == sqltable.Text && f.Values == nil: // which would leave out few
		return "", nil, false
	}
	for _, v := range c.Values {
		if strings.ContainsRune(v.Text, 0) || !utf8.ValidString(v.Text) { // which a database may refuse
			return "", nil, false
		}
		values = append(values, storedAs(f, typ, v)...)
	}
	return c.Operator, values, values != nil || c.Operator == offer.In
}

// storedAs returns the values of a field for which SQL sees v.
func storedAs(f *resource.Field, typ sqltable.Type, v sqltable.Value) (values []value.Value) {
	switch {
	case typ == sqltable.Boolean && v.Int != 0 && v.Int != 1:
		return nil
	case typ == sqltable.Boolean:
		return []value.Value{value.OfBool(v.Int == 1)}
	case typ != sqltable.Text:
		return []value.Value{value.OfInt(v.Int)}
	case f.Kind == resource.UUID:
		if id, err := uuid.Parse(v.Text); err != nil || id.String() != v.Text {
			return nil
		}
	}
	unlabelled := true
	for _, choice := range f.Values {
		if unlabelled = unlabelled && choice.Stored != v.Text; offer.Label(choice) == v.Text {
			values = append(values, value.OfText(choice.Stored))
		}
	}
	if unlabelled { // a value that is not declared shows as it is stored
		values = append(values, value.OfText(v.Text))
	}
	return values
}

// bound returns one end of a range of stored values. It is wider than the condition
// wherever SQL sees a value rounded.
func bound(f *resource.Field, typ sqltable.Type, operator offer.Operator, v sqltable.Value) (offer.Operator, value.Value, bool) {
	switch typ {
	case sqltable.Time, sqltable.Date:
		return timeBound(f, operator, v.Int)
	case sqltable.Real:
		x, ok := widen(operator, v.Float())
		switch f.Kind {
		case resource.Duration:
			return operator, value.OfInt(int64(math.Round(x * float64(time.Second)))), ok && math.Abs(x) < 9e9
		case resource.Decimal:
			return operator, value.OfText(strconv.FormatFloat(x, 'f', 9, 64)), ok
		default:
			return operator, value.OfFloat(x), ok
		}
	default:
		return operator, value.OfInt(v.Int), true
	}
}

// widen moves a bound outwards by more than any rounding. A small whole number is exact in
// every type, so "over 0" can still leave the zeros out.
func widen(operator offer.Operator, x float64) (float64, bool) {
	margin := max(math.Abs(x), 1) * 1e-6
	switch {
	case (operator == offer.Gt || operator == offer.Lt) && x == math.Trunc(x) && math.Abs(x) < 1<<24:
	case operator == offer.Gt, operator == offer.Gte:
		x -= margin
	default:
		x += margin
	}
	return x, math.Abs(x) < 1e15
}

// timeBound takes seconds, to which SQL sees a time cut.
func timeBound(f *resource.Field, operator offer.Operator, seconds int64) (offer.Operator, value.Value, bool) {
	const secondsPerDay = int64(day / time.Second)
	if seconds <= value.FirstSecond+secondsPerDay || seconds >= value.LastSecond-secondsPerDay {
		return "", value.Value{}, false
	}
	layout := time.RFC3339
	switch {
	case f.As == resource.AsDate && operator == offer.Lt: // before that, whichever day it is in
		layout, operator, seconds = time.DateOnly, offer.Lte, seconds-1
	case f.As == resource.AsDate && operator == offer.Gte:
		layout, operator, seconds = time.DateOnly, offer.Gt, seconds-1
	case f.As == resource.AsDate:
		layout = time.DateOnly
	case operator == offer.Gt:
		operator, seconds = offer.Gte, seconds+1
	case operator == offer.Lte:
		operator, seconds = offer.Lt, seconds+1
	}
	v, err := value.Parse(f, jsonx.Marshal(time.Unix(seconds, 0).UTC().Format(layout)), time.UTC)
	return operator, v, err == nil
}
