package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// floatDigits is how many digits of a decimal survive in a float.
const floatDigits = 15

// column describes a field as a column, by which nothing is narrowed yet.
func (t *Tables) column(of sourceField) sqltable.Column { return t.columnOf(of, of.spec()) }

// columnOf is column for f, which is the field or its elements.
func (t *Tables) columnOf(of sourceField, f *resource.Field) sqltable.Column {
	c := sqltable.Column{Name: f.Name, Type: of.sqlType(f), Nullable: f.Nullable, Domain: t.domains[of]}
	for _, choice := range f.Values {
		n, _ := strconv.ParseInt(choice.Stored, 10, 64)
		c.Labels = append(c.Labels, sqltable.Label{Text: offer.Label(choice), Number: n})
	}
	if c.Type == sqltable.Labelled {
		slices.SortFunc(c.Labels, func(a, b sqltable.Label) int { return cmp.Compare(a.Number, b.Number) })
	}
	var form string
	switch {
	case f.List && f.Values != nil:
		form, c.Labels = "A JSON array of: "+c.ListLabels(), nil
	case f.List:
		form = "A JSON array; use json_each."
	case f.Kind == resource.Duration && f.Values == nil:
		form = "In seconds."
	}
	c.Description = strings.TrimSpace(f.Description + " " + form)
	return c
}

func (of sourceField) sqlType(f *resource.Field) sqltable.Type {
	switch {
	case f.List:
		return sqltable.Text
	case f.Values != nil && (f.Kind == resource.Int || f.Kind == resource.Duration):
		return sqltable.Labelled
	case f.Values != nil:
		return sqltable.Text
	case f.As == resource.AsDate:
		return sqltable.Date
	case f.IsTime():
		return sqltable.Time
	case f.Kind == resource.Bool:
		return sqltable.Boolean
	case f.Kind == resource.Int:
		return sqltable.Integer
	case f.Kind == resource.Float, f.Kind == resource.Decimal, f.Kind == resource.Duration:
		return sqltable.Real
	case (f.Kind == resource.Custom || f.Kind == resource.Opaque) && of.printsNumbers():
		return sqltable.Real
	}
	return sqltable.Text
}

// printsNumbers reports whether the marshaller of a field's type gives a number for its
// zero value, as one for money may.
func (of sourceField) printsNumbers() bool {
	defer func() { _ = recover() }() // a marshaller may not expect a zero value
	m := of.source.model
	for _, f := range m.Schema.Fields {
		if m.Exposes(f) == of.field {
			printed, _ := json.Marshal(reflect.New(f.IndirectFieldType).Interface())
			_, err := strconv.ParseFloat(string(printed), 64)
			return err == nil
		}
	}
	return false
}

// cell returns a value of f as a column is loaded with it.
func (c *sqlCall) cell(column *sqltable.Column, f *resource.Field, v value.Value) (sqltable.Value, error) {
	switch {
	case v.Form() == value.Null:
		return sqltable.Value{}, nil
	case v.Form() == value.Broken:
		return sqltable.Value{}, fmt.Errorf("field %s: %s", cmp.Or(f.Path, f.Name), v.Text())
	}
	switch column.Type {
	case sqltable.Time, sqltable.Date:
		return sqltable.OfInt(instant(f, v).Unix()), nil
	case sqltable.Boolean:
		return sqltable.OfInt(v.Int()), nil
	case sqltable.Integer, sqltable.Labelled:
		if v.Form() == value.Number {
			v = value.OfWhole(exact(v))
		}
		if v.Form() != value.Int {
			return sqltable.Value{}, core.PublicError(column.Name + " has a value past the 64 bits of SQL's integers; leave it out")
		}
		return sqltable.OfInt(v.Int()), nil
	case sqltable.Real:
		return c.float(column, f, v)
	}
	if v.Form() == value.Text && column.Padded {
		v = value.OfText(strings.TrimRight(v.Text(), " "))
	}
	if v.Form() == value.Text && f.Values == nil {
		return sqltable.OfText(v.Text()), nil
	}
	printed, err := value.Append(nil, f, v)
	if text, ok := jsonx.String(printed); ok {
		return sqltable.OfText(text), err
	}
	return sqltable.OfText(string(printed)), err
}

func (c *sqlCall) float(column *sqltable.Column, f *resource.Field, v value.Value) (_ sqltable.Value, err error) {
	var x float64
	switch v.Form() {
	case value.Float, value.Float32:
		x = asFloat(v)
	case value.Int:
		x = float64(v.Int())
	default:
		text := v.String()
		if x, err = strconv.ParseFloat(text, 64); err != nil && !math.IsInf(x, 0) {
			return sqltable.Value{}, fmt.Errorf("field %s: it prints numbers, but not for every record", cmp.Or(f.Path, f.Name))
		}
		if len(text) > floatDigits && f.Kind != resource.Int && f.Kind != resource.Duration && digits(text) > floatDigits {
			c.note(fmt.Sprintf("%s has values of over %d digits, which SQL rounds.", column.Name, floatDigits))
		}
	}
	if f.Kind == resource.Duration {
		x /= float64(time.Second)
	}
	return sqltable.OfFloat(x), nil
}

// digits counts the significant digits of a number.
func digits(number string) int {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return len(strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0"))
}
