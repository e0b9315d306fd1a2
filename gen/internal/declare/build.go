package declare

import (
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// A builder fills in one resource's spec, apart from what links it to others.
type builder struct {
	*Resource
	program *load.Program
	found   *diag.List
	// all has every field of the model, and derived those that directives add.
	// Exposed has those of either that are declared so, in order.
	all, derived, exposed []*Field
}

func (b *builder) build(ceiling int) {
	directives := b.program.Declarations(b.Type).Types[b.Type.Name()]
	b.readResource(directives)
	b.readFields(directives)
	b.takeWritten()
	for _, f := range b.exposed {
		b.expose(f)
	}
	b.refuseUnexposed()
	b.readHooks()
	b.checkRestrictedSources()

	s, o := &b.Spec, b.options
	s.Name = o.text("name", model.Snake(b.Type.Name()))
	s.Plural = o.text("plural", inflection.Plural(s.Name))
	s.Version = o.count("version", 0, b.found)
	s.Removal = o.text("removal", "")
	s.MaxResults = min(o.count("maxResults", offer.DefaultMaxResults, b.found), ceiling)
	s.Denied = resource.DeniedMode(o.text("denied", ""))
	s.Search = resource.SearchMode(o.text("search", ""))
	s.Requires = o.texts("requires")
	s.Key = b.key()
	s.Order = b.order()
	s.Abilities = b.abilities()
	s.MaxWrites = o.count("maxWrites", 0, b.found)
	s.WriteRequires = o.texts("writeRequires")
	b.checkSoftDelete()
}

// checkSoftDelete finds a deleted_at that GORM ignores, as the *time.Time of its first version.
func (b *builder) checkSoftDelete() {
	for _, f := range b.all {
		if !b.Model.ImitatesSoftDelete(f.Field) || f.options.has("quiet") {
			continue
		}
		const problem = "%s.%s is no soft delete to GORM, so "
		if b.Spec.Can(resource.Delete) {
			b.found.Errorf(b.options["abilities"].Pos, "make it a gorm.DeletedAt, or set it in an action; "+
				"if records are to go for good, write //agentkit:field "+f.Path+" quiet",
				problem+"a delete would remove the record for good", b.Type.Name(), f.Path)
		} else {
			f.warnf(b.found, b.pos, "make it a gorm.DeletedAt, or test it in the policy's scope",
				problem+"the records that it marks are shown", b.Type.Name(), f.Path)
		}
	}
}

func (b *builder) readResource(directives []grammar.Directive) {
	var description []string
	for _, d := range directives {
		switch d.Name {
		case grammar.Description:
			description = append(description, d.Argument.Text)
		case grammar.Derived:
			b.readDerived(d)
		case grammar.Relation:
			b.relations = append(b.relations, d)
		case grammar.Resource:
			if !b.pos.IsValid() {
				b.pos = d.Pos
			}
			for _, o := range d.Options {
				b.options.add(o, b.found)
			}
		}
	}
	b.Spec.Description = strings.Join(slices.Concat(b.options.texts("description"), description), " ")
}

func (b *builder) key() (names []string) {
	o, declared := b.options["key"]
	if !declared {
		for _, part := range b.Model.PrimaryKey {
			i := slices.IndexFunc(b.Fields, func(f *Field) bool { return f.Field == part })
			if i < 0 || b.Spec.Fields[i].Restricted || len(offer.OperatorsOfType(&b.Spec.Fields[i])) == 0 {
				return nil
			}
			names = append(names, b.Fields[i].name)
		}
		return names
	}
	f := b.findExposed(o.Name, o.Items[0])
	if f == nil {
		return nil
	}
	if !f.Unique && !f.derived {
		b.found.Errorf(o.Items[0].Pos, `tag it gorm:"uniqueIndex" or, if the table keeps it unique in another way, give it the unique option`, "%s cannot be the key, since nothing makes it unique", f.Path)
	}
	return []string{f.name}
}

func (b *builder) order() (terms []string) {
	var seen []*Field
	for _, item := range b.options["order"].Items {
		name, descending := strings.CutPrefix(item.Text, "-")
		f := b.findExposed("order", grammar.Item{Text: name, Pos: item.Pos})
		switch {
		case f == nil:
		case slices.Contains(seen, f):
			b.found.Errorf(item.Pos, "remove one", "order names %s twice", f.Path)
		case descending:
			terms = append(terms, "-"+f.name)
		default:
			terms = append(terms, f.name)
		}
		seen = append(seen, f)
	}
	return terms
}

func (b *builder) abilities() (abilities []resource.Ability) {
	if b.options.has("abilities") {
		for _, name := range b.options.texts("abilities") {
			abilities = append(abilities, resource.Ability(name))
		}
		return abilities
	}
	if len(b.Spec.Key) > 0 {
		abilities = append(abilities, resource.Get)
	}
	abilities = append(abilities, resource.List)
	if slices.ContainsFunc(b.Spec.Fields, func(f resource.Field) bool { return f.Searchable }) {
		abilities = append(abilities, resource.Search)
	}
	return abilities
}
