package runtime_test

import (
	"context"
	"database/sql"
	"log/slog"
	"reflect"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// A plainCell holds its value without a pointer, so the engine's scan plan fills it.
type plainCell[V any] struct {
	ID int64
	V  V
}

type (
	namedText string
	namedFlag bool
	namedSize uint8
)

// readsAlike loads a table of the matrix into each Go type. With a plugin or without, a
// check must see the records that GORM's own Find gives, and the call must fail if that does.
func readsAlike(t *testing.T, table string, pools ...matrixPool) {
	for _, pool := range pools {
		for _, compare := range []func(*testing.T, *gorm.DB){
			loadsAlike[string], loadsAlike[namedText], loadsAlike[int64], loadsAlike[int8], loadsAlike[uint64], loadsAlike[namedSize],
			loadsAlike[float64], loadsAlike[float32], loadsAlike[bool], loadsAlike[namedFlag], loadsAlike[time.Time],
			loadsAlike[[]byte], loadsAlike[sql.NullString], loadsAlike[*int64],
		} {
			compare(t, pool.open(t, table))
		}
	}
}

func loadsAlike[V any](t *testing.T, db *gorm.DB) {
	var got, want []plainCell[V]
	// A bound value makes MySQL's driver use the protocol that it uses for a tool.
	failure := db.Where("id > ?", 0).Order("id").Find(&want).Error
	decide := func(struct{}, context.Context, policy.Caller) (policy.Grant[plainCell[V]], error) {
		return policy.AllowIf(func(c *plainCell[V]) bool { got = append(got, *c); return true }), nil
	}
	id := resource.Field{Name: "id", Path: "ID", Kind: resource.Int}
	cells := runtime.Resource[plainCell[V]]{
		Spec:   resource.Spec{Name: "cell", Plural: "cells", MaxResults: 25, Key: []string{"id"}, Abilities: []resource.Ability{resource.List}},
		Fields: []runtime.Field[plainCell[V]]{runtime.Expose(id, func(c *plainCell[V]) scalar.Value { return scalar.Int(c.ID) })},
	}
	tools, err := runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{runtime.Bind(cells, decide)}, runtime.WithLogger(slog.New(slog.DiscardHandler)))
	must(t, err)
	for _, way := range []string{"directly", "through a callback"} {
		got = nil
		if _, err := tools[0].Call(t.Context(), checked, nil); (err == nil) != (failure == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s, a %s gave %v, %v; Find gave %v, %v", way, reflect.TypeFor[V](), got, err, want, failure)
		}
		must(t, db.Callback().Query().Before("gorm:query").Register(way, func(*gorm.DB) {}))
	}
}
