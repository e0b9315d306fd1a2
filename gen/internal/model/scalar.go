package model

import (
	"go/types"
	"math/big"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
)

// A Scalar is what a field holds, and how generated code reads it. Selectors are
// Go expressions, in which m is the record and v is what Method returned.
type Scalar struct {
	Kind              resource.Kind
	Nullable, Encoded bool
	// Date says that the column holds a day, not an instant.
	Date bool
	// Marshaller is the type and method that decide what is printed, if any.
	Marshaller string
	// Underlying reads the string or integer beneath a marshaller, if there is one.
	Underlying *Scalar

	// Guards are the pointers on the way, any of which may be nil.
	Guards []string
	// Reader is the function of package scalar that takes the value at Selector.
	Reader, Selector string
	// Pointer says that Selector gives a pointer to the value.
	Pointer bool
	// Valid selects the flag of an sql.Null form.
	Valid string
	// List says that Selector gives a slice, whose elements Reader takes.
	List bool
	// Method computes the value, and Fallible says that it returns an error too.
	Method   string
	Fallible bool

	bits int
}

// Holds reports false if text is an integer beyond the range of s's Go type.
func (s *Scalar) Holds(text string) bool {
	n, ok := new(big.Int).SetString(text, 10)
	switch {
	case !ok || s.Kind != resource.Int || s.Reader == "":
		return true
	case s.Reader == "Uint":
		return n.Sign() >= 0 && n.BitLen() <= s.bits
	case n.Sign() < 0:
		n.Not(n)
	}
	return n.BitLen() < s.bits
}

// Output must not depend on the machine that generates it.
var sizes = types.SizesFor("gc", "amd64")

const (
	marshalFix   = "give its type a MarshalText method that prints what agents may see"
	ownColumnFix = "keep what agents need in a scalar column of its own, or return it from a method and write //agentkit:derived name method=Method"
)

func (f *Field) scalar() (*Scalar, *Refusal) {
	if f.isJSONColumn() {
		return nil, &Refusal{"is a JSON column, whose content no allowlist covers", f.partsFix(ownColumnFix)}
	}
	s := f.start()
	s.Encoded, s.Date = f.serialized(), f.hasType("date")
	if s, ok := s.read(f.Var.Type()); ok {
		s.Date = s.Date && s.Kind == resource.Time
		return &s, nil
	}
	return nil, f.refuse()
}

// start returns a Scalar that reaches the field, and cannot read it yet.
func (f *Field) start() Scalar {
	s := Scalar{Selector: "m." + f.Path}
	for p := f.Parent; p != nil; p = p.Parent {
		if isPointer(p.Var.Type()) {
			s.Guards, s.Nullable = slices.Insert(s.Guards, 0, "m."+p.Path), true
		}
	}
	return s
}

// hasType reports whether a gorm tag gives the column the type.
func (f *Field) hasType(name string) bool {
	column, _, _ := strings.Cut(strings.TrimSpace(f.settings["TYPE"]), " ")
	return strings.EqualFold(column, name)
}

func (f *Field) refuse() *Refusal {
	t := deref(f.Var.Type())
	switch u := t.Underlying().(type) {
	case *types.Map:
		return &Refusal{"is a map, not a scalar", f.partsFix(ownColumnFix)}
	case *types.Slice:
		if types.Identical(u.Elem(), types.Typ[types.Byte]) {
			return &Refusal{"holds bytes, not a scalar", f.partsFix(marshalFix)}
		}
		return &Refusal{"is a list, not a scalar", f.partsFix(ownColumnFix)}
	case *types.Struct, *types.Array:
		return &Refusal{"has the type " + ShortName(t) + ", which does not say how it prints", f.partsFix(marshalFix)}
	}
	return &Refusal{"has the type " + ShortName(t) + ", which is not a scalar", f.partsFix(ownColumnFix)}
}

// read completes s for a value of type t at s.Selector.
func (s Scalar) read(t types.Type) (Scalar, bool) {
	if t = types.Unalias(t); isPointer(t) {
		if t = deref(t); s.Valid != "" || isPointer(t) {
			return s, false
		}
		s.Pointer, s.Nullable = true, true
	}
	if known, ok := s.known(t); ok {
		return known, true
	}
	inner, wraps := s.unwrap(t)
	if wraps && inner.Kind == resource.Time {
		return inner, true
	}
	isNull := wraps && inner.Valid != ""
	// The methods of a library's Null form only pass its content through.
	own := func(fn *types.Func) bool {
		return fn != nil && (!isNull || !slices.Contains(nullPackages, packagePath(fn)))
	}
	s.Encoded = s.Encoded || own(valuer(t))
	if marshalled, ok := s.marshalled(t, own); ok {
		marshalled.Nullable = s.Nullable || isNull
		return marshalled, true
	}
	if isNull {
		inner.Encoded = inner.Encoded || s.Encoded
		return inner, true
	}
	return s.basic(t)
}

func (s Scalar) as(kind resource.Kind, reader string) (Scalar, bool) {
	s.Kind, s.Reader = kind, reader
	return s, true
}

func (s Scalar) known(t types.Type) (Scalar, bool) {
	switch pkg, name := named(t); {
	case isTime(t):
		s.Date = s.Date || pkg == datatypesPackage && name == "Date"
		return s.as(resource.Time, "Time")
	case pkg == "time" && name == "Duration":
		return s.as(resource.Duration, "Int")
	case pkg == decimalPackage && name == "Decimal":
		return s.as(resource.Decimal, "Decimal")
	case slices.Contains(uuidPackages, pkg) && (name == "UUID" || name == "BinUUID"):
		return s.as(resource.UUID, "UUID")
	}
	return s, false
}

// unwrap reads the content of a Null form, or the one value that a struct embeds.
func (s Scalar) unwrap(t types.Type) (Scalar, bool) {
	body, ok := t.Underlying().(*types.Struct)
	if !ok {
		return s, false
	}
	content := nullContent(t)
	if content != nil && s.Valid != "" {
		return s, false
	}
	if content != nil {
		s.Valid, s.Nullable = s.Selector+".Valid", true
	} else if content = soleEmbed(body); content == nil {
		return s, false
	}
	if s.Pointer {
		s.Guards, s.Pointer = append(slices.Clone(s.Guards), s.Selector), false
	}
	s.Selector += "." + content.Name()
	return s.read(content.Type())
}

func soleEmbed(body *types.Struct) *types.Var {
	embeds := slices.DeleteFunc(slices.Collect(body.Fields()), func(v *types.Var) bool { return !v.Embedded() })
	if len(embeds) != 1 || !embeds[0].Exported() {
		return nil
	}
	// Only a pointer can lead back to the struct itself, so only one to a time is followed.
	if e := embeds[0].Type(); isPointer(e) && !isTime(deref(e)) {
		return nil
	}
	return embeds[0]
}

func (s Scalar) marshalled(t types.Type, own func(*types.Func) bool) (Scalar, bool) {
	for _, format := range []string{"JSON", "Text"} {
		if !own(methodLike(t, "Marshal"+format, "[]byte error")) {
			continue
		}
		switch t.Underlying().(type) {
		case *types.Map, *types.Interface:
			return s, false
		case *types.Slice:
			if format == "JSON" {
				return s, false
			}
		}
		if plain, ok := s.basic(t); ok && (plain.Kind == resource.String || plain.Kind == resource.Int) {
			s.Underlying = &plain
		}
		s.Marshaller = QualifiedName(t) + ".Marshal" + format
		if methodLike(t, "Unmarshal"+format, "[]byte error") == nil {
			return s.as(resource.Opaque, format)
		}
		return s.as(resource.Custom, format)
	}
	return s, false
}

func (s Scalar) basic(t types.Type) (Scalar, bool) {
	b, ok := t.Underlying().(*types.Basic)
	if !ok || b.Info()&(types.IsNumeric|types.IsBoolean|types.IsString) == 0 {
		return s, false
	}
	s.bits = 8 * int(sizes.Sizeof(b))
	switch {
	case b.Kind() == types.Uintptr:
	case b.Kind() == types.Bool:
		return s.as(resource.Bool, "Bool")
	case b.Kind() == types.String:
		return s.as(resource.String, "String")
	case b.Kind() == types.Float32:
		return s.as(resource.Float, "Float32")
	case b.Kind() == types.Float64:
		return s.as(resource.Float, "Float64")
	case b.Info()&types.IsUnsigned != 0:
		return s.as(resource.Int, "Uint")
	case b.Info()&types.IsInteger != 0:
		return s.as(resource.Int, "Int")
	}
	return s, false
}

// UnixUnit returns the unit in which GORM fills an integer field with the time of
// creation or update. It is empty for any other field.
func (f *Field) UnixUnit() resource.Format {
	unit, tagged := f.settings["AUTOCREATETIME"]
	if !tagged {
		unit, tagged = f.settings["AUTOUPDATETIME"]
	}
	byName := f.Var.Name() == "CreatedAt" || f.Var.Name() == "UpdatedAt"
	switch unit = strings.ToLower(unit); {
	case f.Scalar == nil || f.Scalar.Kind != resource.Int || unit == "false" || !tagged && !byName:
		return ""
	case unit == "milli":
		return resource.AsUnixMilli
	case unit == "nano":
		return resource.AsUnixNano
	}
	return resource.AsUnix
}
