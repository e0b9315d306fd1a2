package declare

import (
	"cmp"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/resource"
)

var (
	// keyName matches the usual names of a foreign key.
	keyName = regexp.MustCompile(`_(id|uuid|guid|fk)$|^(id|fk)_`)
	// roleName matches the names of a number that is likely to stand for a record.
	roleName = regexp.MustCompile(`(^|_)(owner|assignee|author|creator|parent|manager|reviewer|approver|sender|` +
		`recipient|user|tenant|org|ref)$|_by$|(ed|sent)_to$`)
)

// names returns all that the field is called, in snake case. Any of them may show it to be a key.
func (f *Field) names() []string {
	return []string{model.Snake(f.Var.Name()), model.Snake(f.Column), f.name}
}

// checkForeignKey makes sure that a write can be held to records that the caller sees.
func (r *Resource) checkForeignKey(f *Field, resources []*Resource) {
	if f.options.has("unchecked") || slices.Contains(r.checkedKeys, f.Field) {
		return
	}
	const orUnchecked = ", or give the field the unchecked option to allow any record"
	const problem = "%s is a foreign key, and a write could point it at a hidden record"
	pos := cmp.Or(f.options["creatable"].Pos, f.options["updatable"].Pos)
	if name := cmp.Or(r.declaredKeys[f.Field], r.relationThrough(f)); name != "" {
		r.found.Errorf(pos, "write include="+name+", so that its target's policy applies"+orUnchecked, problem, f.Path)
		return
	}
	for _, other := range resources {
		if key := other.keyNamedBy(r, f); key != nil {
			relation := "//agentkit:relation " + other.Spec.Name + " to=" + other.Type.Name() + " on=" + f.Path + ":" + key.Path
			r.found.Errorf(pos, "include a relation to it, such as "+relation+" expose"+orUnchecked, problem, f.Path)
			return
		}
	}
	joins := slices.ContainsFunc(resources, func(other *Resource) bool { return other.Model.JoinsThrough(f.Field) })
	if joins || (slices.ContainsFunc(f.names(), keyName.MatchString) || f.resemblesKey(resources)) && !r.isOwnKey(f) {
		r.found.Errorf(pos, "if it is one, declare a relation through it and include that; if not, give it the unchecked option",
			"%s may be a foreign key, and no policy checks what it names", f.Path)
	}
}

// resemblesKey reports whether the field has the name of a role or of a resource, or the
// type of a key, as in AssignedTo uint, Project string and Lead UserID.
func (f *Field) resemblesKey(resources []*Resource) bool {
	kinds := []resource.Kind{resource.Int, resource.String, resource.UUID}
	explained := f.Unique || f.options.has("values") || f.options.has("as")
	if explained || f.Scalar == nil || !slices.Contains(kinds, f.Scalar.Kind) {
		return false
	}
	named := func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(f.names(), pattern.MatchString) }
	for _, other := range resources {
		for _, key := range other.Model.PrimaryKey {
			if key.Scalar == nil || key.Scalar.Kind != f.Scalar.Kind || key == f.Field {
				continue
			}
			own := model.TypeName(key.Var.Type())
			sameType := len(other.Model.PrimaryKey) == 1 && own != nil && own == model.TypeName(f.Var.Type())
			if sameType || named(regexp.MustCompile(`(^|_)`+modelNoun(other.Model)+`$`)) {
				return true
			}
		}
	}
	return f.Scalar.Kind == resource.UUID || f.Scalar.Kind == resource.Int && named(roleName)
}

func (r *Resource) relationThrough(f *Field) string {
	if relation := r.Model.RelationThrough(f.Field); relation != nil {
		return relation.Path
	}
	return ""
}

// isOwnKey reports whether the field is a key such as Port.PortID, which names no other record.
func (r *Resource) isOwnKey(f *Field) bool {
	noun := modelNoun(r.Model)
	return f.Unique && slices.ContainsFunc(f.names(), func(name string) bool {
		rest, found := strings.CutPrefix(name, noun+"_")
		return found && !strings.Contains(rest, "_") || name == "id_"+noun // and not account_owner_id
	})
}

func modelNoun(m *model.Model) string { return model.Snake(model.TypeName(m.Type).Name()) }

// keyNamedBy returns the field of r that child's field f refers to, by one of r's
// relations or by a name such as ParentProjectSlug. It is nil if there is none.
func (r *Resource) keyNamedBy(child *Resource, f *Field) *model.Field {
	if key := child.referredBy[f.Field]; key != nil && slices.Contains(r.Model.Fields, key) {
		return key
	}
	for _, relation := range r.Model.Fields {
		if relation.Relation == nil || !types.Identical(relation.Relation.Target, child.Model.Type) {
			continue
		}
		link := r.Model.Link(relation, child.Model)
		hasOne := !r.Model.Refers(link, child.Model) && r.Model.BelongsTo(relation, child.Model).Own == nil
		owns := link.Has && len(link.Own) > 0 && (relation.Relation.Many || hasOne)
		if i := slices.Index(link.Theirs, f.Field); owns && i >= 0 {
			return link.Own[min(i, len(link.Own)-1)]
		}
	}
	for _, key := range r.Model.Fields {
		own := "_" + model.Snake(key.Var.Name())
		refers := func(name string) bool {
			return strings.HasSuffix("_"+name, "_"+r.Spec.Name+own) || strings.HasSuffix("_"+name, "_"+modelNoun(r.Model)+own)
		}
		if key.Unique && slices.ContainsFunc(f.names(), refers) && !child.isOwnKey(f) {
			return key
		}
	}
	return nil
}
