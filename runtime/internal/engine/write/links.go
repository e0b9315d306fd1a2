package write

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A link adds one target to a record's many-to-many relation, or removes one.
type link struct {
	relation int
	adds     bool
	key      key
	// reverses is nil unless the link is part of an undo.
	reverses *reversal

	// Plan: join is the create or delete of the join table, if that is a resource with writes.
	// Model is then that resource's, and otherwise the one that GORM has for the table.
	target *query.Access
	join   *operation
	model  *schema.Schema

	// Load: found is the target, and shown its fields. Rows are the join rows to remove.
	owner *mutation
	found table.Record
	shown []FieldChange
	rows  []table.Record
	// columns are those of the join table that an undo must keep.
	columns table.Columns
	// Check: through is the mutation of join.
	through *mutation
}

// parseLinks reads link and unlink.
func (t *Tool) parseLinks(r *request, caller policy.Caller) error {
	names := offer.IncludeNames(t.spec, offer.Links(t.spec, t.Ability))
	for _, verb := range []string{"link", "unlink"} {
		if jsonx.Absent(r.args[verb]) {
			continue
		}
		lists, err := jsonx.Members(r.args[verb])
		if err != nil {
			return invalid(`%s must be an object such as {%q: [keys]}`, verb, names[0])
		}
		for _, name := range slices.Sorted(maps.Keys(lists)) {
			if !slices.Contains(names, name) {
				return invalid("%s: %s", verb, arguments.Unknown("relation", name, names))
			} else if jsonx.Absent(lists[name]) {
				continue
			}
			relation, at := t.relation(name), verb+"."+name
			target := t.Source.Included()[relation].Spec
			if !caller.HasScopes(target.Requires...) { // an error could name its key
				return arguments.ForbiddenRelation(name)
			}
			keys, err := parseKeys(target, lists[name], at, offer.MostLinks)
			if err != nil {
				return err
			}
			for _, k := range keys {
				if slices.ContainsFunc(r.links, func(l link) bool { return l.relation == relation && l.key.text == k.text }) {
					return invalid("%s is in link too", k.at)
				}
				r.links = append(r.links, link{relation: relation, adds: verb == "link", key: k})
			}
		}
	}
	return nil
}

// relation returns the index of the include with a name, or -1.
func (t *Tool) relation(name string) int {
	return slices.IndexFunc(t.spec.Includes, func(inc resource.Include) bool { return inc.Name == name })
}

// planLinks gets the grant of each link's target, and the permit of its join model.
func (r *run) planLinks(op *operation, links []link) (err error) {
	op.links = slices.Clone(links)
	for i := range op.links {
		l := &op.links[i]
		if l.target, err = op.access.Follow(l.relation); err != nil {
			return err
		} else if l.target.Elsewhere() {
			return errElsewhere
		}
		ability := resource.Delete
		if l.adds {
			ability = resource.Create
		}
		l.model = op.table().Relations[l.relation].Through()
		own, guarded := r.tool.Ledger.writeOfTable(l.model.Table, ability)
		if !guarded {
			continue
		}
		if err = core.ErrForbidden; own != nil {
			l.join, err = r.authorized(own)
		}
		if errors.Is(err, core.ErrForbidden) {
			return core.Reword(core.ErrForbidden, fmt.Sprintf("%s: you may not %s such a link", l.key.at, ability))
		} else if err != nil {
			return err
		}
		l.join.isLink, l.model = true, l.join.schema()
	}
	return nil
}

// loadLinks finds the targets, and leaves each mutation with the links that really change.
func (a *attempt) loadLinks() (err error) {
	targets, budget := map[[2]string]link{}, a.reads.NewLinkBudget()
	columns := map[*table.Relation]table.Columns{}
	for _, m := range a.mutations {
		m.linked = map[int][]table.Record{}
		for _, l := range m.links {
			name := [2]string{l.target.Table().Spec.ID(), l.key.text}
			if targets[name].found == nil {
				if err := l.find(); err != nil {
					return err
				}
				targets[name] = l
			}
			relation := m.table().Relations[l.relation]
			if _, known := columns[relation]; !known && m.stored != nil && m.tool.spec.Can(resource.Undo) {
				if columns[relation], err = m.table().JoinColumns(m.access.Session(), l.relation); err != nil {
					return err
				}
			}
			l.owner, l.found, l.shown, l.columns = m, targets[name].found, targets[name].shown, columns[relation]
			if err := m.loadLink(&l, budget); err != nil {
				return a.blame(m, err)
			}
		}
	}
	return nil
}

func (l *link) find() error {
	found, err := l.target.Held(func() (query.Target, error) { return l.target.Lookup(l.key.filter, query.NoLock) })
	if err != nil {
		return err
	} else if !found.Visible {
		return invalid("%s names no record that you may view%s", l.key.at, unchanged)
	}
	l.found = found.Row.Record
	l.shown, err = printRow(l.target.Table(), found.Row)
	return err
}

func (m *mutation) loadLink(l *link, budget query.LinkBudget) (err error) {
	linked, loaded := m.linked[l.relation]
	if !loaded && m.stored != nil {
		if linked, err = m.access.Linked(l.relation, m.stored, budget); err != nil {
			return err
		}
	}
	m.linked[l.relation] = linked
	if slices.ContainsFunc(linked, l.leadsTo) == l.adds {
		if l.reverses != nil {
			return changedSince(l.name())
		}
		return nil
	}
	if !l.adds {
		if l.rows, err = l.loadRows(); err != nil {
			return err
		}
	}
	m.relinks = append(m.relinks, l)
	return l.checkReversal()
}

// name is that of the link's relation.
func (l *link) name() string { return l.owner.tool.spec.Includes[l.relation].Name }

func (l *link) leadsTo(target table.Record) bool {
	return !slices.ContainsFunc(l.target.Table().Identifying(), func(f *schema.Field) bool { return differs(l.found, target, f) })
}

// offerLinks gives the permit's records all the targets of each relation that the call names.
func (m *mutation) offerLinks(before table.Record) {
	for relation, linked := range m.linked {
		will := slices.Clone(linked)
		for _, l := range m.relinks {
			if l.relation == relation && l.adds {
				will = append(will, l.found)
			} else if l.relation == relation {
				will = slices.DeleteFunc(will, l.leadsTo)
			}
		}
		if setRelated(m.related(m.checked, relation), will); before != nil {
			setRelated(m.related(before, relation), linked)
		}
	}
}

// dropLinks takes the targets out of the saved record, or a hook that updates it afterwards
// would make GORM link them all again.
func (m *mutation) dropLinks() {
	for relation := range m.linked {
		m.related(m.saved, relation).SetZero()
	}
}

// eachLink takes each link that changes something through a step, and names the one that fails.
func (m *mutation) eachLink(step func(*link) error) error {
	for _, l := range m.relinks {
		if err := step(l); err != nil {
			return &Refused{Key: l.key.at, Err: err}
		}
	}
	return nil
}
