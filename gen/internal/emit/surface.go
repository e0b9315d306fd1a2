package emit

import (
	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource/surface"
)

// Surface returns everything that agents can reach of the resources.
func Surface(resources []*declare.Resource) *surface.Surface {
	s := &surface.Surface{}
	for _, r := range resources {
		described := surface.Describe(&r.Spec)
		described.Model, described.Policy = model.QualifiedName(r.Model.Type), r.Type.Name()
		for i, f := range r.Fields {
			if described.Fields[i].Marshaller = f.Read.Marshaller; f.Renamed {
				described.Fields[i].Column = f.Column
			}
		}
		s.Resources = append(s.Resources, described)
	}
	return s
}
