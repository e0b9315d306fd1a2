package declare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// build fills in the spec, apart from what links it to other resources.
func (r *Resource) build(ceiling int) {
	r.read()
	r.takeWritten()
	for _, f := range r.exposed {
		r.expose(f)
	}
	r.refuseUnexposed()
	r.readHooks()
	r.checkRestrictedSources()

	s, o := &r.Spec, r.options
	s.Name = o.text("name", model.Snake(r.Type.Name()))
	s.Plural = o.text("plural", inflection.Plural(s.Name))
	s.Version = o.count("version", 0, r.found)
	s.Removal = o.text("removal", "")
	s.MaxResults = min(o.count("maxResults", offer.DefaultMaxResults, r.found), ceiling)
	s.Denied = resource.DeniedMode(o.text("denied", ""))
	s.Search = resource.SearchMode(o.text("search", ""))
	s.Requires = o.texts("requires")
	s.Key = r.key()
	s.Order = r.order()
	s.Abilities = r.abilities()
	s.MaxWrites = o.count("maxWrites", 0, r.found)
	s.WriteRequires = o.texts("writeRequires")
	r.checkSoftDelete()
}

// checkSoftDelete finds a deleted_at that GORM ignores, as the *time.Time of its first version.
func (r *Resource) checkSoftDelete() {
	for _, f := range r.all {
		if !r.Model.ImitatesSoftDelete(f.Field) || f.options.has("quiet") {
			continue
		}
		const problem = "%s.%s is no soft delete to GORM, so "
		if r.Spec.Can(resource.Delete) {
			r.found.Errorf(r.options["abilities"].Pos, "make it a gorm.DeletedAt, or set it in an action; "+
				"if records are to go for good, write //agentkit:field "+f.Path+" quiet",
				problem+"a delete would remove the record for good", r.Type.Name(), f.Path)
		} else {
			f.warnf(r.found, r.pos, "make it a gorm.DeletedAt, or test it in the policy's scope",
				problem+"the records that it marks are shown", r.Type.Name(), f.Path)
		}
	}
}

// read gathers the options of the type and of its fields.
func (r *Resource) read() {
	directives := r.program.Declarations(r.Type).Types[r.Type.Name()]
	var description []string
	for _, d := range directives {
		switch d.Name {
		case grammar.Description:
			description = append(description, d.Argument.Text)
		case grammar.Derived:
			r.readDerived(d)
		case grammar.Relation:
			r.relations = append(r.relations, d)
		case grammar.Resource, grammar.Action:
			r.pos = cmp.Or(r.pos, d.Pos)
			for _, o := range d.Options {
				r.options.add(o, r.found)
			}
		}
	}
	r.Spec.Description = strings.Join(slices.Concat(r.options.texts("description"), description), " ")
	r.readFields(directives)
}

func (r *Resource) key() (names []string) {
	o, declared := r.options["key"]
	if !declared {
		for _, part := range r.Model.PrimaryKey {
			i := slices.IndexFunc(r.Fields, func(f *Field) bool { return f.Field == part })
			if i < 0 || r.Spec.Fields[i].Restricted || len(offer.OperatorsOfType(&r.Spec.Fields[i])) == 0 {
				return nil
			}
			names = append(names, r.Fields[i].name)
		}
		return names
	}
	f := r.findExposed(o.Name, o.Items[0])
	if f == nil {
		return nil
	}
	if !f.Unique && !f.derived {
		r.found.Errorf(o.Items[0].Pos, `tag it gorm:"uniqueIndex" or, if the table keeps it unique in another way, give it the unique option`, "%s cannot be the key, since nothing makes it unique", f.Path)
	}
	return []string{f.name}
}

func (r *Resource) order() (terms []string) {
	var seen []*Field
	for _, item := range r.options["order"].Items {
		name, descending := strings.CutPrefix(item.Text, "-")
		f := r.findExposed("order", grammar.Item{Text: name, Pos: item.Pos})
		switch {
		case f == nil:
		case slices.Contains(seen, f):
			r.found.Errorf(item.Pos, "remove one", "order names %s twice", f.Path)
		case descending:
			terms = append(terms, "-"+f.name)
		default:
			terms = append(terms, f.name)
		}
		seen = append(seen, f)
	}
	return terms
}

func (r *Resource) abilities() (abilities []resource.Ability) {
	if r.options.has("abilities") {
		for _, name := range r.options.texts("abilities") {
			abilities = append(abilities, resource.Ability(name))
		}
		return abilities
	}
	if len(r.Spec.Key) > 0 {
		abilities = append(abilities, resource.Get)
	}
	abilities = append(abilities, resource.List)
	if slices.ContainsFunc(r.Spec.Fields, func(f resource.Field) bool { return f.Searchable }) {
		abilities = append(abilities, resource.Search)
	}
	return abilities
}
