package model

import (
	"cmp"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var majorVersion = regexp.MustCompile(`/v\d+$`)

// Packages whose types are understood without their marshallers and Valuers.
const (
	datatypesPackage = "gorm.io/datatypes"
	decimalPackage   = "github.com/shopspring/decimal"
)

var (
	uuidPackages = []string{"github.com/google/uuid", "github.com/gofrs/uuid", "github.com/satori/go.uuid", datatypesPackage}
	nullPackages = append([]string{"database/sql", decimalPackage}, uuidPackages...)
)

func packagePath(obj types.Object) string {
	if obj.Pkg() == nil {
		return ""
	}
	return majorVersion.ReplaceAllString(obj.Pkg().Path(), "")
}

// named returns the package and name of a defined type, or empty strings.
func named(t types.Type) (pkg, name string) {
	if n, ok := types.Unalias(t).(*types.Named); ok {
		return packagePath(n.Obj()), n.Obj().Name()
	}
	return "", ""
}

// QualifiedName spells t with full import paths, through any alias.
func QualifiedName(t types.Type) string { return types.TypeString(types.Unalias(t), nil) }

// ShortName spells t as code in another package would.
func ShortName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

func deref(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return types.Unalias(p.Elem())
	}
	return types.Unalias(t)
}

func isPointer(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.Pointer)
	return ok
}

func unresolved(t types.Type) bool {
	if slice, ok := deref(t).(*types.Slice); ok {
		t = slice.Elem()
	}
	return deref(t).Underlying() == types.Typ[types.Invalid]
}

// isTime reports whether t is time.Time or is defined from it.
func isTime(t types.Type) bool {
	body, ok := t.Underlying().(*types.Struct)
	return ok && body.NumFields() > 0 && body.Field(0).Name() == "wall" && packagePath(body.Field(0)) == "time"
}

// nullContent returns the field that holds the value of an sql.Null form, or of
// a type defined from one.
func nullContent(t types.Type) *types.Var {
	body, ok := t.Underlying().(*types.Struct)
	if !ok || body.NumFields() != 2 || body.Field(1).Name() != "Valid" {
		return nil
	}
	if content := body.Field(0); content.Exported() && (slices.Contains(nullPackages, packagePath(content)) || isTime(content.Type())) {
		return content
	}
	return nil
}

// ImitatesSoftDelete reports whether the field is a deleted_at in a model that GORM does not
// soft-delete. A plugin's flag may keep its time in a plain field.
func (m *Model) ImitatesSoftDelete(f *Field) bool {
	softDeletes := func(f *Field) bool { return method(f.Var.Type(), "DeleteClauses") != nil }
	return f.Column != "" && slices.Contains([]string{Snake(f.Column), Snake(f.Var.Name())}, "deleted_at") &&
		!slices.ContainsFunc(m.Fields, softDeletes)
}

func method(t types.Type, name string) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	fn, _ := obj.(*types.Func)
	return fn
}

// methodLike returns the method if its parameters and results, joined by
// spaces, are the signature.
func methodLike(t types.Type, name, signature string) *types.Func {
	fn := method(t, name)
	if fn == nil {
		return nil
	}
	var parts []string
	for _, tuple := range []*types.Tuple{fn.Signature().Params(), fn.Signature().Results()} {
		for v := range tuple.Variables() {
			parts = append(parts, strings.ReplaceAll(QualifiedName(v.Type()), "uint8", "byte"))
		}
	}
	if strings.Join(parts, " ") != signature {
		return nil
	}
	return fn
}

// valuer returns the method by which t decides what is stored: that of a
// driver.Valuer, a GORM serializer or a gorm.Valuer.
func valuer(t types.Type) *types.Func {
	if fn := method(t, "GormValue"); fn != nil {
		return fn
	}
	if fn := method(t, "Value"); fn != nil && fn.Signature().Results().Len() == 2 {
		return fn
	}
	return nil
}

// TypeName returns the declaration of t, or of what it points to. It is nil for
// a type without a name.
func TypeName(t types.Type) *types.TypeName {
	if n, ok := deref(t).(*types.Named); ok {
		return n.Obj()
	}
	return nil
}

// Constants returns the constants of t that its own package declares, if they are of the
// kind, in the order of the source.
func Constants(t types.Type, kind constant.Kind) (found []*types.Const) {
	name := TypeName(t)
	if name == nil || name.Pkg() == nil {
		return nil
	}
	scope := name.Pkg().Scope()
	for _, n := range scope.Names() {
		if c, ok := scope.Lookup(n).(*types.Const); ok && types.Identical(c.Type(), deref(t)) && c.Val().Kind() == kind {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return found
}
