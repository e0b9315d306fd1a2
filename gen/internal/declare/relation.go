package declare

import (
	"slices"

	"github.com/agentkit/agentkit/gen/internal/grammar"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource"
)

const severalMatches = "%s may match several records of %s, since nothing makes that side of its link unique"

// A relation is one that a directive declares.
type relation struct {
	resource.Include
	link   model.Link
	target *Resource
}

// declaredRelations returns the resource's relation directives by name, and nil for one
// with a mistake. It adds to include= those that say expose.
func (l *linker) declaredRelations(r *Resource) map[string]*relation {
	declared := map[string]*relation{}
	for _, d := range r.relations {
		name := d.Argument.Text
		if _, twice := declared[name]; twice {
			l.found.Errorf(d.Argument.Pos, "remove one", "the relation %s is declared twice", name)
			continue
		}
		o := merge(d.Options, l.found)
		declared[name] = l.declaredRelation(r, d.Argument, o)
		switch {
		case slices.Contains(r.options.texts("include"), name):
		case o.has("expose"):
			r.options.add(grammar.Option{Name: "include", Shape: grammar.Pairs, Pos: d.Pos, Items: []grammar.Item{d.Argument}}, l.found)
		default:
			l.found.Warnf(d.Argument.Pos, "add it to include=, or give it the expose option",
				"the relation %s is declared, but is not exposed", name)
		}
	}
	return declared
}

func (l *linker) declaredRelation(r *Resource, name grammar.Item, o options) *relation {
	if !wellNamed(name, l.found) {
		return nil
	}
	if !o.has("to") || !o.has("on") {
		l.found.Errorf(name.Pos, "write //agentkit:relation channel to=Channel on=ChannelID:ID",
			"the relation %s needs to= and on=", name.Text)
		return nil
	}
	target := l.named(o.text("to", ""), o["to"].Items[0])
	if target == nil {
		return nil
	}
	var link model.Link
	for _, pair := range o["on"].Items {
		own, theirs := l.pair(r, target, pair, o.has("allowSecret"))
		link.Own, link.Theirs = append(link.Own, own), append(link.Theirs, theirs)
	}
	if slices.Contains(link.Own, nil) {
		return nil
	}
	switch many := o.has("many"); {
	case many && o.has("first"):
		l.found.Errorf(o["first"].Pos, "remove one", "%s cannot be both many and first", name.Text)
	case !many && !o.has("first") && !target.Model.Identifies(link.Theirs):
		l.found.Errorf(o["on"].Pos, "link the whole of a key, or give the target's field the unique option, "+
			"or add many, or add first to take the first by key",
			severalMatches, name.Text, target.Type.Name())
	}
	for i, own := range link.Own {
		if o.has("many") {
			target.referredBy[link.Theirs[i]] = own
		} else {
			r.declaredKeys[own] = name.Text
		}
	}
	inc := resource.Include{Name: name.Text, Target: target.Spec.ID(), Many: o.has("many"), On: link.String()}
	return &relation{inc, link, target}
}

// pair returns the fields in one pair of on=, or reports a mistake and returns nil.
func (l *linker) pair(r, target *Resource, pair grammar.Item, allowSecret bool) (_, _ *model.Field) {
	if pair.Label == "" {
		l.found.Errorf(pair.Pos, "write "+pair.Text+":ID, with the target's field after the colon", "%s is not a pair of fields", pair.Text)
		return nil, nil
	}
	own := l.linkField(r, pair, allowSecret)
	theirs := l.linkField(target, grammar.Item{Text: pair.Label, Pos: pair.Pos}, allowSecret)
	if own == nil || theirs == nil {
		return nil, nil
	}
	if a, b := own.Scalar.Kind, theirs.Scalar.Kind; a != b && !joinsAsText(a, b) && !joinsAsText(b, a) {
		l.found.Errorf(pair.Pos, "link fields of one type", "%s is %s and %s.%s is %s, so they never match", own.Path, a, target.Type.Name(), theirs.Path, b)
		return nil, nil
	}
	return own.Field, theirs.Field
}

// joinsAsText reports whether a is text, or may be, and could spell a key of the kind b.
func joinsAsText(a, b resource.Kind) bool {
	return (a == resource.String || a == resource.Custom || a == resource.Opaque) && b != resource.Bool && b != resource.Time && b != resource.Float
}

func (l *linker) linkField(r *Resource, name grammar.Item, allowSecret bool) *Field {
	f := r.find(name)
	switch {
	case f == nil:
	case f.derived:
		l.found.Errorf(name.Pos, "link through a column", "%s is derived, so it cannot be a link", f.name)
	case f.Scalar == nil:
		l.found.Errorf(name.Pos, "link through a column that holds a scalar", "%s.%s cannot be a link: it %s", r.Type.Name(), f.Path, f.Refusal.Reason)
	case !allowSecret && f.LooksSecret(model.Snake(f.Path)):
		l.found.Errorf(name.Pos, "if agents may learn which records share it, give the relation the allowSecret option", "%s.%s looks like a secret", r.Type.Name(), f.Path)
	default:
		return f
	}
	return nil
}
