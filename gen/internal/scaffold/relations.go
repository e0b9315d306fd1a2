package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/names"
)

// A link leads from a record to the one of target that its fields name.
type link struct {
	model.Link
	name   string
	target *View
	// relation is the model's own field for it, if GORM reads that in the same way.
	relation *model.Field
}

// guessLinks returns the links of the model's to-one relations, and those that names such
// as IssueID suggest.
func (p *Proposal) guessLinks(v *View) (links []link) {
	for _, f := range v.model.Fields {
		if f.Relation == nil || f.Relation.Many || p.viewOf(f.Relation.Target) == nil {
			continue
		}
		target := p.viewOf(f.Relation.Target)
		l := link{v.model.Link(f, target.model), model.Snake(f.Path), target, f}
		if own := v.model.BelongsTo(f, target.model); own.Own != nil && own.String() != l.String() {
			l.Link, l.relation = own, nil
		}
		if l.Own != nil && v.model.Refers(l.Link, target.model) && target.model.Identifies(l.Theirs) {
			links = append(links, l)
		}
	}
	for _, f := range v.model.Fields {
		noun, isID := strings.CutSuffix(model.Snake(f.Path), "_id")
		if !isID || f.Scalar == nil || slices.ContainsFunc(links, func(l link) bool { return l.Own[len(l.Own)-1] == f }) {
			continue
		}
		if target := p.namedBy(v, noun); target != nil {
			if l := keyLink(v.model, f, target.model); l.Own != nil {
				links = append(links, link{Link: l, name: noun, target: target})
			}
		}
	}
	return links
}

// namedBy returns the view whose model's name is the longest ending of noun, as User is of
// last_user. A parent is of the same model.
func (p *Proposal) namedBy(v *View, noun string) *View {
	if noun == "parent" {
		return v
	}
	for more := true; more; _, noun, more = strings.Cut(noun, "_") {
		if target := p.find(func(other *View) bool { return other.noun() == noun }); target != nil {
			return target
		}
	}
	return nil
}

func (v *View) noun() string { return model.Snake(model.TypeName(v.model.Type).Name()) }

// keyLink links f to the last part of target's primary key, and the other parts to the
// fields of the same names. It is empty if they do not fit.
func keyLink(m *model.Model, f *model.Field, target *model.Model) model.Link {
	l := model.Link{Theirs: target.PrimaryKey}
	for i, part := range l.Theirs {
		own := m.Column(part.Column)
		if i == len(l.Theirs)-1 {
			own = f
		}
		if own == nil || f == part || own.Scalar == nil || part.Scalar == nil || own.Scalar.Kind != part.Scalar.Kind {
			return model.Link{}
		}
		l.Own = append(l.Own, own)
	}
	return l
}

// relations returns a directive for each relation to and from the other views.
func (p *Proposal) relations(v *View, pg *page) (directives []string) {
	propose := func(name string, l model.Link, target *View, directive string) bool {
		if !names.Wire.MatchString(name) || slices.Contains(pg.names, name) || v.hides(l.Own) || target.hides(l.Theirs) {
			pg.note("The relation %s is left out: its name is taken, or its key may be masked or secret", name)
			return false
		}
		pg.names, directives = append(pg.names, name), append(directives, directive)
		return true
	}
	for _, l := range v.links {
		directive := fmt.Sprintf("relation %s to=%s on=%s expose", l.name, l.target.Name, l.Link)
		if l.relation != nil {
			directive = p.include(l.relation, l.target)
		}
		// To see a user is seldom a reason to see what is theirs.
		parent := l.target != v && !strings.HasSuffix(l.name, "user")
		if propose(l.name, l.Link, l.target, directive) && parent && pg.Parent == "" && !l.Own[0].Scalar.Nullable {
			pg.Parent = l.name
		}
	}
	var children []*View
	for _, f := range v.model.Fields {
		if f.Relation == nil || slices.Contains(pg.names, model.Snake(f.Path)) {
			continue
		}
		target := p.viewOf(f.Relation.Target)
		if target == nil {
			pg.note("%s is left out: add its model too, and then say include=%[1]s", f.Path)
		} else if l := v.model.Link(f, target.model); l.Own != nil && (f.Relation.Many || !v.model.Refers(l, target.model)) {
			propose(model.Snake(f.Path), l, target, p.include(f, target))
			children = append(children, target)
		}
	}
	for _, child := range p.all {
		// With several links from one model, only the one that has this model's name is clear.
		i := slices.IndexFunc(child.links, func(l link) bool { return l.target == v && l.name == v.noun() })
		if i >= 0 && !slices.Contains(children, child) {
			name, back := inflection.Plural(child.noun()), model.Link{Own: child.links[i].Theirs, Theirs: child.links[i].Own}
			propose(name, back, child, fmt.Sprintf("relation %s to=%s on=%s many expose", name, child.Name, back))
		}
	}
	return directives
}

func (p *Proposal) include(relation *model.Field, target *View) string {
	if p.find(func(other *View) bool { return other != target && other.noun() == target.noun() }) != nil {
		return "resource include=" + relation.Path + ":" + target.Name
	}
	return "resource include=" + relation.Path
}

func (v *View) hides(fields []*model.Field) bool {
	return slices.ContainsFunc(fields, func(f *model.Field) bool {
		return f.Scalar == nil || slices.Contains(v.masked, f) || f.LooksSecret(model.Snake(f.Path))
	})
}
