package declare

import (
	"fmt"
	"go/constant"
	"go/types"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/model"
)

// refuseConstant refuses an enum value that is a constant's name, or its value
// in another case. A filter on such a value would match no row, and a write would store it.
func (r *Resource) refuseConstant(f *Field, item grammar.Item) {
	if f.derived {
		return
	}
	var meant *types.Const
	for _, c := range model.Constants(f.Var.Type(), constant.String) {
		value := constant.StringVal(c.Val())
		if value == item.Text {
			return
		}
		if c.Name() == item.Text || strings.EqualFold(value, item.Text) {
			meant = c
		}
	}
	if meant != nil && !f.Read.Encoded && !f.options.has("quiet") {
		fix := fmt.Sprintf("did you mean %s? If the column does store %q, give the field the quiet option",
			meant.Val().ExactString(), item.Text)
		r.found.Errorf(item.Pos, fix, "%q is not the value of the constant %s", item.Text, meant.Name())
	}
}
