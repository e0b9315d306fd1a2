package model

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// ChangedAfterFind returns the fields that the model's AfterFind hook may change. It
// reads the hook, and the methods that the hook calls on the record, from source. Whatever
// reaches other code by reference counts as changed.
func (m *Model) ChangedAfterFind(source func(*types.Func) *ast.FuncDecl) (changed []*Field) {
	obj, index, _ := types.LookupFieldOrMethod(m.Type, true, nil, "AfterFind")
	hook, ok := obj.(*types.Func)
	if !ok {
		return nil
	}
	h := hookReader{source: source, read: map[string]bool{}}
	h.method(hook, index[:len(index)-1])
	if reachesStatement(source(hook)) {
		return m.Fields
	}
	for _, f := range m.Fields {
		if slices.ContainsFunc(h.changed, func(at []int) bool {
			n := min(len(at), len(f.index))
			return slices.Equal(at[:n], f.index[:n])
		}) {
			changed = append(changed, f)
		}
	}
	return changed
}

// A hookReader collects the places in a record that methods may change. A place is a
// sequence of field indexes, as in package reflect, and is empty for the whole record.
type hookReader struct {
	source  func(*types.Func) *ast.FuncDecl
	read    map[string]bool
	changed [][]int
}

// method reads a method whose receiver is the value at a place.
func (h *hookReader) method(fn *types.Func, at []int) {
	const deepest = 16 // a recursive type leads to ever longer places
	call := fmt.Sprint(fn.FullName(), at)
	if h.read[call] {
		return
	}
	h.read[call] = true
	decl := h.source(fn)
	if decl == nil || len(at) > deepest {
		h.changed = append(h.changed, at)
		return
	}
	uses(decl.Body, decl.Recv, func(path []ast.Node) { h.use(fn, path, at) })
}

// use follows one mention of fn's receiver outwards, through the selectors around it.
func (h *hookReader) use(fn *types.Func, path []ast.Node, at []int) {
	t := fn.Signature().Recv().Type()
	for i, parent := range path[1:] {
		switch parent := parent.(type) {
		case *ast.ParenExpr:
			continue
		case *ast.StarExpr:
			t = deref(t)
			continue
		case *ast.SelectorExpr:
			switch obj, index, _ := types.LookupFieldOrMethod(t, true, fn.Pkg(), parent.Sel.Name); obj := obj.(type) {
			case *types.Var:
				t, at = obj.Type(), slices.Concat(at, index)
				continue
			case *types.Func:
				if shares(obj.Signature().Recv().Type()) {
					h.method(obj, slices.Concat(at, index[:len(index)-1]))
				}
				return
			}
		default:
			if onlyReads(parent, path[i], t) {
				return
			}
		}
		h.changed = append(h.changed, at)
		return
	}
}

// onlyReads reports whether parent cannot change expr, which has the type t.
func onlyReads(parent, expr ast.Node, t types.Type) bool {
	switch parent := parent.(type) {
	case *ast.BinaryExpr:
		return true
	case *ast.IncDecStmt:
		return false
	case *ast.UnaryExpr:
		return parent.Op != token.AND
	case *ast.AssignStmt:
		return !slices.Contains(parent.Lhs, expr.(ast.Expr)) && !shares(t)
	case *ast.RangeStmt:
		return parent.X == expr && !shares(t)
	case *ast.CallExpr:
		return types.ExprString(parent.Fun) == "len" || !shares(t)
	case *ast.IndexExpr, *ast.SliceExpr:
		_, isBasic := t.Underlying().(*types.Basic)
		return isBasic
	}
	return !shares(t)
}

// shares reports whether the holder of a copy of a t can change the original.
func shares(t types.Type) bool {
	if _, known := (Scalar{}).known(t); known {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Array:
		return shares(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(v *types.Var) bool { return shares(v.Type()) })
	}
	return true
}

// reachesStatement reports whether a hook may get at the record through its *gorm.DB, as
// tx.Statement.SetColumn does.
func reachesStatement(hook *ast.FuncDecl) (reaches bool) {
	if hook == nil {
		return true
	}
	selects := func(node ast.Node) string {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			return selector.Sel.Name
		}
		return ""
	}
	uses(hook.Body, hook.Type.Params, func(path []ast.Node) {
		member := selects(path[1])
		reaches = reaches || member == "" || member == "Statement" && selects(path[2]) != "Context"
	})
	return reaches
}

// uses visits each mention in body of the first name that declared has. The path leads
// from the identifier outwards. A local variable of the same name is visited too.
func uses(body *ast.BlockStmt, declared *ast.FieldList, visit func(path []ast.Node)) {
	if declared.NumFields() == 0 || len(declared.List[0].Names) == 0 {
		return
	}
	name := declared.List[0].Names[0].Name
	ast.PreorderStack(body, nil, func(node ast.Node, stack []ast.Node) bool {
		if id, ok := node.(*ast.Ident); ok && id.Name == name && name != "_" {
			if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); !ok || selector.Sel != id {
				path := append(slices.Clone(stack), node)
				slices.Reverse(path)
				visit(path)
			}
		}
		return true
	})
}
