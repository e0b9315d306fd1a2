package emit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/resource/surface"
)

// Surface returns everything that agents can reach of the resources.
func Surface(c *config.Config, resources []*declare.Resource) *surface.Surface {
	s := &surface.Surface{}
	for _, r := range resources {
		s.Resources = append(s.Resources, Describe(r))
	}
	if hasTables(resources) {
		describe, query := offer.SQLToolNames(c.SQLPrefix)
		s.SQLTools = []string{describe, query}
	}
	return s
}

func hasTables(resources []*declare.Resource) bool {
	return slices.ContainsFunc(resources, func(r *declare.Resource) bool { return r.Spec.Can(resource.SQL) })
}

// Describe returns what agents can reach of one resource.
func Describe(r *declare.Resource) surface.Resource {
	s := &r.Spec
	d := surface.Resource{
		ID: s.ID(), Model: model.QualifiedName(r.Model.Type), Policy: r.Type.Name(), Description: s.Description,
		Requires: s.Requires, MaxResults: s.MaxResults, Denied: cmp.Or(s.Denied, resource.DeniedCoarse),
		Key: s.Key, Order: s.Order, Successor: s.Successor, Removal: s.Removal, Table: offer.TableName(s),
		Unmasked: s.Unmasked, HookKeeps: s.HookKeeps,
	}
	for _, a := range offer.AllAbilities(s) {
		d.Tools = append(d.Tools, offer.ToolName(s, a))
	}
	for _, w := range r.Writes() {
		d.Writes = append(d.Writes, describeWrite(s, w))
		d.MaxWrites, d.WriteRequires = max(s.MaxWrites, 1), s.WriteRequires
	}
	for i, declared := range r.Fields {
		f := describeField(s, &s.Fields[i])
		f.Marshaller, f.Column = declared.Read.Marshaller, renamedColumns(declared)
		if d.Fields = append(d.Fields, f); f.Search {
			d.Search = cmp.Or(s.Search, resource.SearchLike)
		}
	}
	for _, inc := range s.Includes {
		d.Includes = append(d.Includes, surface.Include{Name: inc.Name, Path: inc.Path, Target: inc.Target, Many: inc.Many, On: inc.On})
	}
	return d
}

func describeWrite(s *resource.Spec, declared declare.Write) surface.Write {
	a := declared.Ability
	w := surface.Write{Tool: offer.ToolName(s, a), Policy: declared.Policy}
	w.Children, w.Links = offer.IncludeNames(s, offer.Children(s, a)), offer.IncludeNames(s, offer.Links(s, a))
	w.Batch = offer.MostRecords(s, a) > 1 && a != resource.Undo && (a == resource.Create || len(s.Key) > 1)
	if declared.Action != nil {
		action := declared.Action.Spec
		w.Action, w.NoTransaction, w.Description = declared.Action.Type.Name(), action.NoTransaction, action.Description
		for i := range action.Inputs {
			w.Inputs = append(w.Inputs, describeValue(&action.Inputs[i]))
		}
	}
	return w
}

func describeField(s *resource.Spec, f *resource.Field) surface.Field {
	d := describeValue(f)
	d.Search = f.Searchable && (s.Can(resource.Search) || s.Can(resource.Aggregate))
	d.Sort, d.Group, d.Measure = f.Sortable && offer.Lists(s), offer.Groupable(s, f), offer.Measurable(s, f)
	if offer.Lists(s) || s.Can(resource.Aggregate) {
		for _, op := range offer.Operators(s, f) {
			d.Filter = append(d.Filter, string(op))
		}
	}
	return d
}

// describeValue leaves out what queries may do with the field.
func describeValue(f *resource.Field) surface.Field {
	d := surface.Field{
		Name: f.Name, Path: f.Path, SQL: f.SQL, JSON: f.JSON, Method: f.Method, Kind: f.Kind, List: f.List, As: f.As,
		Nullable: f.Nullable, Null: f.Null, Restricted: f.Restricted, Description: f.Description,
		Create: f.Creatable, Update: f.Updatable, Required: f.Required, Unchecked: f.Unchecked,
	}
	for _, c := range f.Values {
		d.Values, d.Stored = append(d.Values, offer.Label(c)), append(d.Stored, c.Stored)
	}
	if slices.Equal(d.Values, d.Stored) {
		d.Stored = nil
	}
	return d
}

func renamedColumns(f *declare.Field) string {
	var columns []string
	for _, source := range f.Sources {
		if source.Renamed {
			columns = append(columns, source.Column)
		}
	}
	return strings.Join(columns, ",")
}
