package enginetest

import (
	"slices"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
)

// AsTable returns the resource with the ability sql. The fixtures do not declare it, so
// that only the tests of SQL link the sandbox.
func AsTable[T any](r runtime.Resource[T]) runtime.Resource[T] {
	r.Spec.Abilities = append(slices.Clone(r.Spec.Abilities), resource.SQL)
	return r
}

// SQLTools is [Tools] with tables. The options must come from package sqltools.
func SQLTools(db *gorm.DB, options []runtime.Option) ([]runtime.Tool, error) {
	return runtime.Build(db, Rules, []runtime.Binding[Policies]{
		runtime.Bind(AsTable(itemResource), Policies.Item),
		runtime.Bind(AsTable(quietResource), Policies.Quiet),
		runtime.Bind(AsTable(personResource), Policies.Person),
		runtime.Bind(AsTable(partResource), Policies.Part),
		runtime.Bind(AsTable(tagResource), Policies.Tag),
		runtime.Bind(AsTable(labelResource), Policies.Label),
		runtime.Bind(AsTable(oddResource), Policies.Odd),
		runtime.Bind(AsTable(slotResource), Policies.Slot),
		runtime.Bind(AsTable(gadgetResource), Policies.Gadget),
		runtime.Bind(AsTable(swipeResource), Policies.Swipe),
		runtime.Bind(AsTable(wageResource), Policies.Wage),
	}, options...)
}
