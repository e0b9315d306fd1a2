// Package model reads a struct type the way GORM will at run time: which fields
// are loaded, which identify a record, which are relations, and what scalar each
// one holds. It follows gorm.io/gorm/schema, and a test holds the two together.
package model

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm/schema"
)

// A Model is a struct with its embedded structs flattened.
type Model struct {
	Type   types.Type
	Fields []*Field
	// Embeds are the fields that were flattened.
	Embeds []*Field
	// Unresolved are the fields whose types did not type-check.
	Unresolved []*types.Var
	// PrimaryKey is empty for a model without one.
	PrimaryKey []*Field

	// uniqueSets has the fields of the primary key, and of each unique index.
	uniqueSets [][]*Field
}

// A Field is a struct field, at any depth of embedding.
type Field struct {
	Var *types.Var
	Tag reflect.StructTag
	// Parent is the embed that holds the field, or nil.
	Parent *Field
	// Path is the shortest Go selector for the field, and FullPath names every
	// embed on the way.
	Path, FullPath string
	// Column is the column under GORM's default naming, or empty if there is none.
	Column string
	// Renamed says that a tag decides the column's name, or part of it.
	Renamed bool
	// Unique says that the field alone identifies a record, and InUnique that it is
	// part of the primary key or of a unique index.
	Unique, InUnique bool

	// A field has a Scalar, or else a Refusal.
	Scalar  *Scalar
	Refusal *Refusal
	// Relation is set if GORM takes the field for one.
	Relation *Relation

	// model is the name of the model's type.
	model    string
	settings map[string]string
	index    []int
}

// A Refusal says why a field cannot be exposed, and the way out. Reason follows
// "it".
type Refusal struct{ Reason, Fix string }

// A Relation is a field that holds other records.
type Relation struct {
	Target types.Type
	Many   bool
}

// Of flattens t, whose underlying type is a struct.
func Of(t types.Type) *Model {
	m := &Model{Type: t}
	m.walk(t, nil)
	m.settleColumns()
	m.settleKeys()
	return m
}

// HasMethod reports whether a pointer to the model has the method.
func (m *Model) HasMethod(name string) bool { return method(m.Type, name) != nil }

func (m *Model) walk(t types.Type, parent *Field) {
	body := t.Underlying().(*types.Struct)
	for i := range body.NumFields() {
		v := body.Field(i)
		if v.Name() == "_" {
			continue
		}
		f := m.newField(v, reflect.StructTag(body.Tag(i)), parent, i)
		switch {
		case unresolved(v.Type()) && (v.Exported() || v.Embedded()):
			m.Unresolved = append(m.Unresolved, v)
		case f.flattens():
			m.Embeds = append(m.Embeds, f)
			m.walk(deref(v.Type()), f)
		default:
			f.classify()
			m.Fields = append(m.Fields, f)
		}
	}
}

func (m *Model) newField(v *types.Var, tag reflect.StructTag, parent *Field, i int) *Field {
	f := &Field{Var: v, Tag: tag, Parent: parent, FullPath: v.Name(), index: []int{i}, settings: schema.ParseTagSetting(tag.Get("gorm"), ";")}
	if parent != nil {
		f.FullPath, f.index = parent.FullPath+"."+v.Name(), slices.Concat(parent.index, f.index)
	}
	_, f.model = named(m.Type)
	f.Path = m.selector(f)
	return f
}

// selector leaves out the anonymous embeds that Go promotes the field through.
func (m *Model) selector(f *Field) string {
	name, holder := f.Var.Name(), f.Parent
	if holder == nil {
		return name
	}
	for holder != nil && holder.Var.Embedded() {
		holder = holder.Parent
	}
	from, prefix, depth := m.Type, "", 0
	if holder != nil {
		from, prefix, depth = holder.Var.Type(), holder.Path+".", len(holder.index)
	}
	if obj, index, _ := types.LookupFieldOrMethod(from, true, f.Var.Pkg(), name); obj == f.Var && slices.Equal(index, f.index[depth:]) {
		return prefix + name
	}
	return f.Parent.Path + "." + name
}

// flattens reports whether the field's own fields stand in for it. That takes in
// embeds that GORM skips, so that their fields can be refused by name.
func (f *Field) flattens() bool {
	t := deref(f.Var.Type())
	if _, ok := t.Underlying().(*types.Struct); !ok {
		return false
	}
	for p := f.Parent; p != nil; p = p.Parent {
		if types.Identical(deref(p.Var.Type()), t) {
			return false
		}
	}
	return f.has("EMBEDDED") || f.Var.Embedded() && !isTime(t) && valuer(t) == nil
}

func (f *Field) has(setting string) bool {
	_, ok := f.settings[setting]
	return ok
}

// dropped reports whether a gorm:"-" tag takes the field out of the table.
func (f *Field) dropped() bool {
	value := strings.ToLower(strings.TrimSpace(f.settings["-"]))
	return value == "-" || value == "all"
}

// MayLackColumn reports whether GORM neither creates nor writes the field's column,
// which is how models hold what only a join or a Select computes.
func (f *Field) MayLackColumn() bool {
	return strings.EqualFold(strings.TrimSpace(f.settings["-"]), "migration") && f.has("->") && !f.has("<-")
}

// Comment returns the column's comment, from the gorm tag.
func (f *Field) Comment() string { return strings.Trim(f.settings["COMMENT"], `'" `) }

// NotNull reports whether the gorm tag forbids NULL.
func (f *Field) NotNull() bool { return f.has("NOT NULL") || f.has("NOTNULL") }

// WriteOnly reports whether GORM never reads the field's column.
func (f *Field) WriteOnly() bool { return strings.EqualFold(f.settings["->"], "false") }

func (f *Field) serialized() bool { return f.settings["SERIALIZER"] != "" || f.settings["JSON"] != "" }

// skipped says why GORM gives the field no column and no relation, or nil.
func (f *Field) skipped() *Refusal {
	if !f.Var.Exported() {
		return &Refusal{"is not exported", "export it"}
	}
	if f.dropped() {
		return &Refusal{`has no column, being tagged gorm:"-"`, "if a method returns it, write //agentkit:derived " + Snake(f.Path) + " method=Method"}
	}
	for p := f.Parent; p != nil; p = p.Parent {
		if !p.Var.Exported() {
			return &Refusal{"is in the unexported " + p.Var.Name() + ", which GORM skips", "export " + p.Var.Name()}
		}
		if p.dropped() && !p.has("EMBEDDED") {
			return &Refusal{"is in " + p.Var.Name() + `, which is tagged gorm:"-"`, "remove that tag"}
		}
	}
	return nil
}

func (f *Field) classify() {
	if f.Refusal = f.skipped(); f.Refusal != nil {
		return
	}
	if f.Relation = f.relation(); f.Relation != nil {
		f.Refusal = &Refusal{"is a relation", "list its model too, and write include=" + f.Path}
		return
	}
	f.nameColumn()
	if f.WriteOnly() {
		f.Refusal = &Refusal{`is never read, being tagged gorm:"->:false"`, "leave it out"}
		return
	}
	f.Scalar, f.Refusal = f.scalar()
}

func (f *Field) relation() *Relation {
	t := deref(f.Var.Type())
	if f.serialized() || f.has("TYPE") || valuer(t) != nil || method(t, "GormDataType") != nil {
		return nil
	}
	slice, many := t.Underlying().(*types.Slice)
	if many {
		t = deref(slice.Elem())
	}
	if _, ok := t.Underlying().(*types.Struct); !ok || isTime(t) {
		return nil
	}
	return &Relation{Target: t, Many: many}
}

func (f *Field) nameColumn() {
	if f.Column, f.Renamed = f.settings["COLUMN"], true; f.Column == "" {
		f.Column, f.Renamed = schema.NamingStrategy{}.ColumnName("", f.Var.Name()), false
	}
	for p := f.Parent; p != nil; p = p.Parent {
		if prefix := p.settings["EMBEDDEDPREFIX"]; prefix != "" {
			f.Column, f.Renamed = prefix+f.Column, true
		}
	}
}

// settleColumns gives each column to its shallowest field, and then its first.
func (m *Model) settleColumns() {
	owners := map[string]*Field{}
	for _, f := range m.Fields {
		if owner := owners[f.Column]; owner == nil || len(f.index) < len(owner.index) {
			owners[f.Column] = f
		}
	}
	for _, f := range m.Fields {
		if owner := owners[f.Column]; f.Column != "" && owner != f {
			f.Refusal = &Refusal{"is never loaded, since its column goes to " + owner.Path, "expose " + owner.Path + " instead"}
			f.Scalar, f.Column = nil, ""
		}
	}
}

// hiddenFromJSON reports whether the field, or an embed that holds it, is tagged
// json:"-".
func (f *Field) hiddenFromJSON() bool {
	return f.Tag.Get("json") == "-" || f.Parent != nil && f.Parent.hiddenFromJSON()
}
