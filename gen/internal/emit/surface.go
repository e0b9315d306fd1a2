package emit

import (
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
		described := surface.Describe(&r.Spec)
		described.Model, described.Policy = model.QualifiedName(r.Model.Type), r.Type.Name()
		for i, f := range r.Fields {
			described.Fields[i].Marshaller, described.Fields[i].Column = f.Read.Marshaller, renamedColumns(f)
		}
		for i, w := range r.Writes() {
			described.Writes[i].Policy = w.Policy
			if w.Action != nil {
				described.Writes[i].Action = w.Action.Type.Name()
			}
		}
		s.Resources = append(s.Resources, described)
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

func renamedColumns(f *declare.Field) string {
	var columns []string
	for _, source := range f.Sources {
		if source.Renamed {
			columns = append(columns, source.Column)
		}
	}
	return strings.Join(columns, ",")
}
