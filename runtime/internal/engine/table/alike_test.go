package table

import (
	"context"
	"log/slog"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
)

func TestContextsAreAlikeOnlyWithEqualValues(t *testing.T) {
	t.Parallel()
	type key struct{}
	db := testdb.SQLite.Open(t)
	with := func(v any) *gorm.DB { return db.WithContext(context.WithValue(t.Context(), key{}, v)) }
	for _, c := range []struct {
		a, b  any
		alike bool
	}{
		{1, 1, true}, {nil, nil, true}, {1, 2, false}, {1, nil, false}, {new(1), new(1), false},
		{[]int{1}, []int{1}, false}, {slog.IntValue(1), slog.IntValue(1), false},
	} {
		if Alike(with(c.a), with(c.b)) != c.alike {
			t.Errorf("%v and %v: want %v", c.a, c.b, c.alike)
		}
	}
}

func TestARouteThatNothingFollowsLeavesHandlesApart(t *testing.T) {
	t.Parallel()
	db, far := testdb.SQLite.Open(t), testdb.SQLite.Open(t)
	routed := func(pool gorm.ConnPool) *gorm.DB {
		handle := db.WithContext(t.Context()).Set(resolverPrefix+"write", struct{}{})
		handle.Statement.ConnPool = pool
		return handle
	}
	if Alike(routed(db.ConnPool), routed(far.ConnPool)) {
		t.Error("two pools are alike")
	}
	// A resolver for other tables leaves a handle on its connection.
	must(t, db.Callback().Query().Before("*").Register(resolverCallback, func(*gorm.DB) {}))
	if Alike(routed(db.ConnPool), routed(far.ConnPool)) {
		t.Error("two pools are alike under a resolver that leaves them")
	}
	must(t, db.Connection(func(one *gorm.DB) error {
		if Alike(routed(db.ConnPool), routed(one.Statement.ConnPool)) {
			t.Error("a connection and its pool are alike")
		}
		return nil
	}))
}
