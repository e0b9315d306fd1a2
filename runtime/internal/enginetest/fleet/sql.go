package fleet

import (
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest"
)

// SQLTools is [Tools] with tables. The options must come from package sqltools.
func SQLTools(db *gorm.DB, options []runtime.Option) ([]runtime.Tool, error) {
	return runtime.Build(db, Policies(Rules{}), []runtime.Binding[Policies]{
		runtime.Bind(enginetest.AsTable(nodeResource), Policies.Node),
		runtime.Bind(enginetest.AsTable(maskedResource), Policies.Masked),
	}, options...)
}
