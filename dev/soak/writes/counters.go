// Package writes is the records that the soak's replicas change.
package writes

import (
	"context"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
)

//go:generate go tool agentkit generate

// Counter goes up by one with each write.
//
//agentkit:resource fields=id,total abilities=get,update updatable=total maxWrites=2
type Counter struct {
	ID    int64
	Total int64
}

// Bump adds one.
//
//agentkit:action on=Counter
type Bump struct{}

// Document is large, and each change to it waits for a person.
//
//agentkit:resource fields=id,title,body abilities=get,update updatable=title maxWrites=100
type Document struct {
	ID          int64
	Title, Body string
}

// Rules let anyone write.
type Rules struct{}

// Counter shows every counter.
func (Rules) Counter(context.Context, policy.Caller) (policy.Grant[Counter], error) {
	return policy.AllowAll[Counter](), nil
}

// UpdateCounter checks nothing, so only expect keeps an update from being lost.
func (Rules) UpdateCounter(context.Context, policy.Caller) (policy.Permit[Counter], error) {
	return policy.PermitIf(func(_, _ *Counter) error { return nil }), nil
}

// BumpCounter writes what it has read, so only the lock keeps an update from being lost.
func (Rules) BumpCounter(context.Context, policy.Caller) (policy.Action[Counter, Bump], error) {
	return policy.Do(func(*Counter, Bump) error { return nil }, func(_ context.Context, tx *gorm.DB, c *Counter, _ Bump) error {
		return tx.Model(c).Update("total", c.Total+1).Error
	}), nil
}

// Document shows every document.
func (Rules) Document(context.Context, policy.Caller) (policy.Grant[Document], error) {
	return policy.AllowAll[Document](), nil
}

// UpdateDocument always asks.
func (Rules) UpdateDocument(context.Context, policy.Caller) (policy.Permit[Document], error) {
	return policy.PermitIf(func(_, _ *Document) error { return policy.ErrNeedsApproval }), nil
}
