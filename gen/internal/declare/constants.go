package declare

import (
	"fmt"
	"go/constant"
	"go/types"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/grammar"
)

// refuseConstant refuses an enum value that is a constant's name, or its value
// in another case. A filter on such a value would match no row, and a write would store it.
func (b *builder) refuseConstant(f *Field, item grammar.Item) {
	if f.derived {
		return
	}
	var meant *types.Const
	for _, c := range textConstants(f.Var.Type()) {
		value := constant.StringVal(c.Val())
		if value == item.Text {
			return
		}
		if c.Name() == item.Text || strings.EqualFold(value, item.Text) {
			meant = c
		}
	}
	if meant != nil && !f.Read.Encoded && !f.options.has("quiet") {
		fix := fmt.Sprintf("did you mean %s? If the column does store %q, give the field the quiet option", meant.Val().ExactString(), item.Text)
		b.found.Errorf(item.Pos, fix, "%q is not the value of the constant %s", item.Text, meant.Name())
	}
}

// textConstants returns the string constants of t that its own package declares.
func textConstants(t types.Type) (found []*types.Const) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), named) && c.Val().Kind() == constant.String {
			found = append(found, c)
		}
	}
	return found
}
