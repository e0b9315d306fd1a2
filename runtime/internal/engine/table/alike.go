package table

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"reflect"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// Alike reports whether two handles that [NewHandle] accepts are sure to read alike, as when
// two policies each return db.WithContext(context.WithValue(ctx, key, tenant)).
//
// The same pool is not enough. A plugin or a driver may take the tenant from the context.
func Alike(a, b *gorm.DB) bool {
	poolA, routeA := destination(a)
	poolB, routeB := destination(b)
	return a.Callback() == b.Callback() && equal(poolA, poolB) && maps.Equal(routeA, routeB) &&
		sameValues(reflect.ValueOf(a.Statement.Context), reflect.ValueOf(b.Statement.Context))
}

// destination returns a handle's pool, and what it tells dbresolver.
func destination(db *gorm.DB) (pool reflect.Value, route map[string]string) {
	route = map[string]string{}
	for key, setting := range db.Statement.Settings.Range {
		route[fmt.Sprint(key)] = fmt.Sprint(setting)
	}
	for name, c := range db.Statement.Clauses {
		route[name] = fmt.Sprint(c.Expression)
	}
	own := db.Statement.ConnPool
	if _, pooled := dialect.Unprepared(own).(*sql.DB); pooled && len(route) > 0 && resolved(db) {
		own = db.ConnPool
	}
	return reflect.ValueOf(dialect.Unprepared(own)), route
}

// sameValues reports whether two contexts are one, or were made from one by adding equal
// values. A context cannot list its values, so this compares its fields.
func sameValues(a, b reflect.Value) bool {
	if equal(a, b) {
		return true
	}
	if a.Kind() != reflect.Pointer || !b.IsValid() || a.Type() != b.Type() {
		return false
	}
	// One that can be canceled is not comparable, so its fields are not read while they change.
	if a, b = a.Elem(), b.Elem(); a.Kind() != reflect.Struct || !b.IsValid() || !a.Type().Comparable() {
		return false
	}
	for f, own := range a.Fields() {
		other := b.FieldByIndex(f.Index)
		if parent := f.Type == contextType; parent && !sameValues(own.Elem(), other.Elem()) || !parent && !equal(own, other) {
			return false
		}
	}
	return true
}

var contextType = reflect.TypeFor[context.Context]()

// equal is ==, and false where that would panic.
func equal(a, b reflect.Value) bool { return a.Comparable() && b.Comparable() && a.Equal(b) }
