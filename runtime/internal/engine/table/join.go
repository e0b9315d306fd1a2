package table

import (
	"context"
	"fmt"
	"reflect"

	"gorm.io/gorm/schema"
)

// Through returns the model of a many-to-many relation's join table, and nil for any other.
func (r *Relation) Through() *schema.Schema { return r.through }

// Refer makes a record of the schema s refer to its owner, and returns the columns that it
// set. The record is a child, or else a row of the join table, which also refers to the target.
func (r *Relation) Refer(ctx context.Context, s *schema.Schema, record, owner, target Record) (set []*schema.Field, err error) {
	put := func(column *schema.Field, v any) {
		f := s.FieldsByDBName[column.DBName]
		if f == nil {
			err = fmt.Errorf("%s has no field for the column %s, which links it", s.Name, column.DBName)
		} else if set = append(set, f); err == nil {
			err = f.Set(ctx, reflect.ValueOf(record), v)
		}
	}
	copyKey := func(to, key []*schema.Field, from Record) {
		for i, f := range key {
			v, _ := f.ValueOf(ctx, reflect.ValueOf(from))
			put(to[i], v)
		}
	}
	if r.through == nil {
		copyKey(r.Related, r.Own, owner)
	} else {
		copyKey(r.toOwn, r.Own, owner)
		copyKey(r.toRelated, r.Related, target)
	}
	for _, ref := range r.constants {
		put(ref.ForeignKey, ref.PrimaryValue)
	}
	return set, err
}
