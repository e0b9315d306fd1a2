package model

import (
	"slices"
	"strings"
)

// A Link is the fields by which a relation matches a model's records with its target's.
type Link struct {
	Own, Theirs []*Field
	// Has says that GORM takes Theirs for the foreign key, and not Own.
	Has bool
	// Joined says that both are primary keys, which a join table pairs.
	Joined bool
}

// String spells the link as on= does.
func (l Link) String() string {
	var pairs []string
	for i := range min(len(l.Own), len(l.Theirs)) {
		pairs = append(pairs, l.Own[i].Path+":"+l.Theirs[i].Path)
	}
	return strings.Join(pairs, ",")
}

// Link returns the link that GORM gives one of the model's relations. It is empty if
// GORM would find none. As GORM does, it tries the target for the foreign key first.
func (m *Model) Link(relation *Field, target *Model) Link {
	settings := relation.settings
	if relation.has("MANY2MANY") {
		return Link{Own: m.PrimaryKey, Theirs: target.PrimaryKey, Joined: true}
	}
	if prefix := settings["POLYMORPHIC"]; prefix != "" || relation.has("POLYMORPHICID") {
		names := []string{prefix + "ID", prefix + "Type", settings["POLYMORPHICID"], settings["POLYMORPHICTYPE"]}
		return Link{Own: m.PrimaryKey, Theirs: target.columns(names), Has: true}
	}
	theirs, own := foreignKey(relation, relation.model, target, m)
	has, belongs := Link{Own: own, Theirs: theirs, Has: true}, m.BelongsTo(relation, target)
	belongsFirst := relation.has("BELONGSTO") || TypeName(m.Type) == TypeName(target.Type)
	if relation.Relation.Many || belongs.Own == nil || has.Own != nil && !belongsFirst {
		return has
	}
	return belongs
}

// BelongsTo returns the link that a relation has if its foreign key is the model's own,
// whether or not GORM reads it so. It is empty if it cannot be read so.
func (m *Model) BelongsTo(relation *Field, target *Model) Link {
	if relation.Relation.Many || relation.has("POLYMORPHIC") || relation.has("POLYMORPHICID") {
		return Link{}
	}
	own, theirs := foreignKey(relation, relation.Var.Name(), m, target)
	return Link{Own: own, Theirs: theirs}
}

// foreignKey returns a relation's key in holder and the fields that it refers to, or
// nothing. Without a tag, the key's names start with prefix.
func foreignKey(relation *Field, prefix string, holder, referred *Model) (key, refers []*Field) {
	tagged, references := relation.names("FOREIGNKEY"), relation.names("REFERENCES")
	if refers = referred.columns(references); len(refers) < len(references) {
		return nil, nil
	} else if len(references) == 0 {
		refers = referred.PrimaryKey
	}
	if len(tagged) > 0 {
		if id := referred.Column("ID"); len(tagged) == 1 && slices.Contains(refers, id) {
			refers = []*Field{id}
		}
		if key = holder.columns(tagged); len(key) < len(tagged) || len(key) != len(refers) {
			return nil, nil
		}
		return key, refers
	}
	var matched []*Field
	for _, f := range refers {
		names := []string{prefix + f.Var.Name()}
		if len(refers) == 1 {
			names = append(names, prefix+"ID", prefix+"Id", Snake(prefix)+"_id")
		}
		if found := holder.columns(names); found != nil {
			key, matched = append(key, found[0]), append(matched, f)
		}
	}
	return key, matched
}

// Refers reports whether the model's side of a to-one link names the target's record,
// so that setting it chooses one. GORM's tags describe both directions alike, so it also
// takes many such links for a has-one. Where the keys leave a doubt, the answer is yes.
func (m *Model) Refers(l Link, target *Model) bool {
	if !l.Has || !m.Identifies(l.Own) {
		return true
	}
	sameNames := slices.EqualFunc(l.Own, l.Theirs, func(a, b *Field) bool { return a.Column == b.Column })
	toPrimary := slices.Equal(l.Theirs, target.PrimaryKey) && !slices.Equal(l.Own, m.PrimaryKey)
	return target.Identifies(l.Theirs) && (sameNames || toPrimary || l.Theirs[0].Column == "id")
}

// RelationThrough returns the first to-one relation whose foreign key may be the
// field, or nil.
func (m *Model) RelationThrough(f *Field) *Field {
	for _, relation := range m.Fields {
		if relation.Relation == nil || relation.Relation.Many {
			continue
		}
		target := Of(relation.Relation.Target)
		link := m.Link(relation, target)
		if slices.Contains(link.Own, f) && m.Refers(link, target) || slices.Contains(m.BelongsTo(relation, target).Own, f) {
			return relation
		}
	}
	return nil
}

// JoinsThrough reports whether a many2many tag of the model names a field like f.
func (m *Model) JoinsThrough(f *Field) bool {
	return slices.ContainsFunc(m.Fields, func(relation *Field) bool {
		names := slices.Concat(relation.names("JOINFOREIGNKEY"), relation.names("JOINREFERENCES"))
		return slices.ContainsFunc(names, func(name string) bool { return Snake(name) == f.Column })
	})
}

// names returns the items of one setting of the gorm tag.
func (f *Field) names(setting string) []string {
	return strings.FieldsFunc(f.settings[setting], func(r rune) bool { return r == ',' || r == ' ' })
}

func (m *Model) columns(names []string) (fields []*Field) {
	for _, name := range names {
		if f := m.Column(name); f != nil && !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields
}
