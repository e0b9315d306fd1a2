package load

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
)

// Source returns a function's declaration with its body, which loading leaves out. It is
// nil if there is none to read.
func (p *Program) Source(fn *types.Func) *ast.FuncDecl {
	pos, fset := p.Position(fn), token.NewFileSet()
	file, err := parser.ParseFile(fset, pos.Filename, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for _, decl := range file.Decls {
		decl, ok := decl.(*ast.FuncDecl)
		if ok && decl.Body != nil && decl.Name.Name == fn.Name() && fset.Position(decl.Name.Pos()).Line == pos.Line {
			return decl
		}
	}
	return nil
}
