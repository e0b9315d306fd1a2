// Package query is the pipeline of a generated tool: grant, query, per-record
// check, projection. Records are reached only through an [Access], which exists
// only once a policy has allowed the call.
package query

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/cursor"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// An Engine is what the resources of one generated package share.
type Engine struct {
	Handle  table.Handle
	Cursors *cursor.Sealer
	Log     *slog.Logger
	// Harmless names the GORM callbacks that are declared to change no record.
	Harmless []string

	// databases has the name of each pool of policy.On, by a weak pointer to it.
	databases sync.Map
}

// A Check is a per-record check.
type Check func(table.Record) bool

// A Source is a resource with its policy.
type Source struct {
	table.Resource
	// Decide runs the policy. The check is nil under AllowAll.
	Decide func(context.Context, policy.Caller) (policy.Decision, Check, error)
	// Policy is the method behind Decide, for operators who ask where it is.
	Policy Method

	engine *Engine
	// model maps the resource on the engine's handle, and others on those of policy.On.
	model  *table.Model
	others *lru.Cache[*schema.Schema, *table.Model]
	// targets has the source of each include.
	targets []*Source
	order   []arguments.SortKey
	// all has every field, and open those that are not restricted.
	all, open []int
	// labels has each field's name as JSON, with its colon.
	labels []string
	// identity has the fields that name a record in the audit, if any do. They follow prefix.
	identity []*schema.Field
	prefix   string
}

// A Method is an application's policies, and the method expression that was bound.
type Method struct{ Receiver, Func any }

// mostHandles bounds the databases whose mapping a resource remembers.
const mostHandles = 512

// Attach readies the sources, which may include each other.
func (e *Engine) Attach(sources []*Source) error {
	byID := map[string]*Source{}
	for _, s := range sources {
		byID[s.Spec.ID()] = s
	}
	for _, s := range sources {
		if err := s.attach(e, byID); err != nil {
			return fmt.Errorf("%s: %w", s.Spec.ID(), err)
		}
	}
	identify(sources)
	return nil
}

func (s *Source) attach(e *Engine, byID map[string]*Source) error {
	for _, inc := range s.Spec.Includes {
		target := byID[inc.Target]
		if target == nil {
			return fmt.Errorf("%s leads to %s, which is not among the resources; run go generate", inc.Name, inc.Target)
		}
		s.targets, s.Targets = append(s.targets, target), append(s.Targets, target.Type)
	}
	parsed, err := e.Handle.Schema(s.Resource)
	if err != nil {
		return err
	}
	if s.model, err = e.Handle.Model(s.Resource, parsed); err != nil {
		return err
	}
	for _, term := range s.Spec.Order {
		name, descending := strings.CutPrefix(term, "-")
		s.order = append(s.order, arguments.SortKey{Index: s.model.Index(name), Descending: descending})
	}
	for i, f := range s.Spec.Fields {
		s.all, s.labels = append(s.all, i), append(s.labels, label(f.Name))
		if !f.Restricted {
			s.open = append(s.open, i)
		}
	}
	s.engine = e
	s.others, err = lru.New[*schema.Schema, *table.Model](mostHandles)
	return err
}

func label(name string) string { return string(jsonx.AppendString(nil, name)) + ":" }

// Model returns the resource's mapping on the engine's handle.
func (s *Source) Model() *table.Model { return s.model }

func (s *Source) modelOn(h table.Handle) (*table.Model, error) {
	parsed, err := h.Schema(s.Resource)
	if err != nil || parsed == s.model.Schema {
		return s.model, err
	}
	if m, ok := s.others.Get(parsed); ok {
		return m, nil
	}
	m, err := h.Model(s.Resource, parsed)
	if err == nil {
		s.others.Add(parsed, m)
	}
	return m, err
}
