package table

import (
	"context"
	"database/sql/driver"
	"fmt"
	"reflect"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// encoder returns, for a field whose own code decides what is stored, the
// function that asks that code. A value counts only if a record that holds it
// prints it back, so a marshaller that masks cannot be used to test guesses.
func (m *Model) encoder(i int) func(context.Context, value.Value) (driver.Value, bool, error) {
	spec, f := &m.Spec.Fields[i], m.fields[i]
	if !spec.Encoded && spec.Kind != resource.Custom && spec.Kind != resource.UUID {
		return nil
	}
	return func(ctx context.Context, v value.Value) (driver.Value, bool, error) {
		record := reflect.New(m.Type)
		if value.Set(f.ReflectValueOf(ctx, record), spec.Kind, v) != nil || !value.Same(m.Read[i](record.Interface()), v) {
			return nil, false, nil //nolint:nilerr // no record holds a value that the field cannot
		}
		held, _ := f.ValueOf(ctx, record)
		stored, err := store(held)
		if again, _ := store(held); err == nil && !reflect.DeepEqual(stored, again) {
			err = fmt.Errorf("%s.%s is stored differently each time, so it cannot be filterable or a key", m.Type.Name(), spec.Path)
		}
		return stored, stored != nil, err
	}
}

// store returns what GORM would bind for a field's value.
func store(held any) (any, error) {
	if _, ok := held.(gorm.Valuer); ok {
		return held, nil
	}
	if valuer, ok := held.(driver.Valuer); ok {
		if v := reflect.ValueOf(held); v.Kind() != reflect.Pointer || !v.IsNil() {
			var err error
			// A serializer may return any Go value.
			if held, err = valuer.Value(); err != nil {
				return nil, err
			}
		}
	}
	if v := reflect.Indirect(reflect.ValueOf(held)); v.Kind() == reflect.Array && v.Type().ConvertibleTo(reflect.TypeFor[uuid.UUID]()) {
		return v.Convert(reflect.TypeFor[uuid.UUID]()).Interface(), nil
	}
	return driver.DefaultParameterConverter.ConvertValue(held)
}
