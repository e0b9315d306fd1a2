package declare

import (
	"github.com/agentkit/agentkit/internal/clientlimit"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// serverNameChars is the room that a tool's name should leave for its server's, which is
// not known until a user configures a client.
const serverNameChars = 15

const silenceResource = "; to silence this, write //agentkit:resource quiet"

// WarnOfClientLimits points out each definition that a known client would cut. The
// resources must be free of mistakes.
func WarnOfClientLimits(resources []*Resource, sqlPrefix string) {
	specs := map[string]*resource.Spec{}
	for _, r := range resources {
		specs[r.Spec.ID()] = &r.Spec
	}
	sqlChecked := false
	for _, r := range resources {
		// The SQL tools are shared, so the first table answers for them.
		firstTable := r.Spec.Can(resource.SQL) && !sqlChecked
		sqlChecked = sqlChecked || firstTable
		if r.options.has("quiet") {
			continue
		}
		if firstTable {
			longer, _ := offer.SQLToolNames(sqlPrefix)
			r.warnOfName(longer, "shorten sqlPrefix in the config")
		}
		for _, a := range offer.AllAbilities(&r.Spec) {
			r.warnOfName(offer.ToolName(&r.Spec, a), "shorten it with name= or plural=")
			r.warnOfSchema(a, specs)
		}
	}
}

func (r *Resource) warnOfName(tool, fix string) {
	if room := clientlimit.CursorNameChars - len(tool); room < serverNameChars {
		r.found.Warnf(r.Position("", "name"), fix+silenceResource,
			"Cursor drops %s if its server's name has over %d characters", tool, max(room, 0))
	}
}

func (r *Resource) warnOfSchema(a resource.Ability, specs map[string]*resource.Spec) {
	size := 0
	d, err := offer.Define(&r.Spec, a, specs)
	if err == nil {
		size, err = clientlimit.CodexSize(d.InputSchema)
	}
	switch pos := r.Position("", "fields"); {
	case err != nil:
		r.found.Errorf(pos, "report this as a bug in agentkit",
			"%s cannot be defined: %v", offer.ToolName(&r.Spec, a), err)
	case size > clientlimit.CodexSchemaBytes:
		fix := "shorten the fields' descriptions, or split the resource into views" + silenceResource
		r.found.Warnf(pos, fix, "the input schema of %s has %d bytes, and Codex drops the descriptions of one over %d",
			d.Name, size, clientlimit.CodexSchemaBytes)
	}
}
