// Package inspect asks the pipeline behind generated tools what it would do, for
// the access test, the console and the doctor. Its answers tell of records that a caller
// may not see, so none of them may reach an agent.
package inspect

import (
	"reflect"
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/inner"
)

// A Resource is a generated resource with its policies.
type Resource struct {
	// Spec is the pipeline's own. Do not change it.
	Spec *resource.Spec
	// Type is the model.
	Type reflect.Type
	// Tools has the resource's tools, of those that were given.
	Tools []runtime.Tool

	source *query.Source
	writes []*write.Tool
}

// Resources returns the tools' resources in order, and then any other that they can
// include.
func Resources(tools []runtime.Tool) (all []*Resource) {
	bySource := map[*query.Source]*Resource{}
	add := func(s *query.Source) *Resource {
		if bySource[s] == nil {
			bySource[s] = &Resource{Spec: s.Spec, Type: s.Type, source: s}
			all = append(all, bySource[s])
		}
		return bySource[s]
	}
	for _, tool := range tools {
		parts := inner.Of(tool)
		if parts == nil {
			continue
		}
		if parts.Source != nil {
			r := add(parts.Source)
			r.Tools, r.writes = append(r.Tools, tool), parts.Writes()
		}
		for _, table := range slices.Concat(parts.Tables, parts.Others) {
			r := add(table)
			r.Tools = append(r.Tools, tool)
		}
	}
	for _, r := range slices.Clone(all) {
		for _, target := range r.source.Included() {
			add(target)
		}
	}
	return all
}

// HandWritten reports whether calling the tool runs anything but the pipeline: it
// is not generated, or its Call was replaced.
func HandWritten(tool runtime.Tool) bool {
	parts := inner.Of(tool)
	return !parts.Behind(tool.Call) || parts.Source == nil && parts.Tables == nil
}

// Policy returns the resource's read policy.
func (r *Resource) Policy() Method { return locate(r.source.Policy) }

// Table returns the name of the model's table.
func (r *Resource) Table() string { return r.source.Model().Schema.Table }

// HiddenColumns returns the names of the model's columns that no field exposes. Those that
// another of the resources exposes, from the same table, are given apart.
func (r *Resource) HiddenColumns(all []*Resource) (hidden, elsewhere []string) {
	for _, name := range r.source.Model().Schema.DBNames {
		switch {
		case r.exposes(name):
		case slices.ContainsFunc(all, func(view *Resource) bool { return view.Table() == r.Table() && view.exposes(name) }):
			elsewhere = append(elsewhere, name)
		default:
			hidden = append(hidden, name)
		}
	}
	return hidden, elsewhere
}

func (r *Resource) exposes(column string) bool {
	m := r.source.Model()
	f := m.Schema.FieldsByDBName[column]
	return f != nil && m.Exposes(f) >= 0
}
