package model

import (
	"cmp"
	"slices"
	"strings"

	"gorm.io/gorm/schema"
	"gorm.io/gorm/utils"
)

func (m *Model) settleKeys() {
	columns := slices.DeleteFunc(slices.Clone(m.Fields), func(f *Field) bool { return f.Column == "" })
	if m.PrimaryKey = primaryKey(columns); len(m.PrimaryKey) == 1 {
		m.PrimaryKey[0].Unique = true
	}
	m.uniqueSets = append(m.uniqueSets, m.PrimaryKey)
	indexes := map[string]*index{}
	for _, f := range columns {
		f.Unique = f.Unique || utils.CheckTruth(f.settings["UNIQUE"])
		f.InUnique = f.Unique || slices.Contains(m.PrimaryKey, f)
		f.joinIndexes(indexes)
	}
	for _, idx := range indexes {
		if idx.unique && !idx.partial {
			m.uniqueSets = append(m.uniqueSets, idx.fields)
			idx.fields[0].Unique = idx.fields[0].Unique || len(idx.fields) == 1
		}
		for _, f := range idx.fields {
			f.InUnique = f.InUnique || idx.unique
		}
	}
}

// Identifies reports whether at most one record has any given values in the fields.
func (m *Model) Identifies(fields []*Field) bool {
	covered := func(set []*Field) bool {
		return len(set) > 0 && !slices.ContainsFunc(set, func(f *Field) bool { return !slices.Contains(fields, f) })
	}
	return slices.ContainsFunc(fields, func(f *Field) bool { return f.Unique }) || slices.ContainsFunc(m.uniqueSets, covered)
}

func primaryKey(columns []*Field) (key []*Field) {
	var byColumn, byName *Field
	for _, f := range columns {
		if utils.CheckTruth(f.settings["PRIMARYKEY"], f.settings["PRIMARY_KEY"]) {
			key = append(key, f)
		}
		if f.Column == "id" {
			byColumn = f
		}
		if f.Var.Name() == "ID" {
			byName = f
		}
	}
	if implied := cmp.Or(byColumn, byName); len(key) == 0 && implied != nil {
		return []*Field{implied}
	}
	return key
}

type index struct {
	fields          []*Field
	unique, partial bool
}

// joinIndexes reads the tag itself, because a field may be in several indexes.
func (f *Field) joinIndexes(indexes map[string]*index) {
	for setting := range strings.SplitSeq(f.Tag.Get("gorm"), ";") {
		kind, value, _ := strings.Cut(setting, ":")
		if kind = strings.ToUpper(strings.TrimSpace(kind)); kind != "INDEX" && kind != "UNIQUEINDEX" {
			continue
		}
		name, rest, _ := strings.Cut(value, ",")
		options := schema.ParseTagSetting(rest, ",")
		name = cmp.Or(name, ","+cmp.Or(options["COMPOSITE"], f.Var.Name()))
		if indexes[name] == nil {
			indexes[name] = &index{}
		}
		idx := indexes[name]
		idx.fields = append(idx.fields, f)
		idx.unique = idx.unique || kind == "UNIQUEINDEX" || options["UNIQUE"] != "" || options["CLASS"] == "UNIQUE"
		idx.partial = idx.partial || options["WHERE"] != "" || options["EXPRESSION"] != ""
	}
}
