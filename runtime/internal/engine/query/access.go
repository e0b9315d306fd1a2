package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/turns"
)

// An Access is one resource as one call may see it: its grant's scope, check and
// revealed fields, on its grant's database.
type Access struct {
	call   *Call
	source *Source

	scope []clause.Expr
	check Check
	// parents has the relations of policy.Through, and deciding is set while their policies run.
	parents  []*parent
	deciding bool
	// shown has the fields that are open or revealed.
	shown []int
	// on is the handle of policy.On, or nil.
	on *gorm.DB

	model   *table.Model
	session table.Session
	// callbacks names the GORM callbacks that may change a record once it is loaded.
	callbacks []string
	// table is set by [Call.Connect].
	table *table.Table
	// logged keeps a fault that every record has from flooding the log.
	logged bool
	// used is set by [Access.noteUsed].
	used bool
	// rescues and careful are set by [Call.retrying], for its second attempt and its last.
	rescues, careful bool
}

func (s *Source) reveal(names []string) ([]int, error) {
	if len(names) == 0 {
		return s.open, nil
	}
	for _, name := range names {
		if f := s.Spec.Field(name); f == nil || !f.Restricted {
			return nil, fmt.Errorf("policy.Reveal: %s is not the wire name of a restricted field", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.all), func(i int) bool {
		return s.Spec.Fields[i].Restricted && !slices.Contains(names, s.Spec.Fields[i].Name)
	}), nil
}

func (a *Access) hides(field int) bool { return !slices.Contains(a.shown, field) }

// admit gets the grant of each relation that the request names, and refuses a field
// that is not revealed or may be masked.
func (a *Access) admit(r *arguments.Request) error {
	for _, relation := range r.Relations() {
		if _, err := a.target(relation); err != nil {
			return err
		}
	}
	for _, ref := range r.Uses() {
		if owner, name := a.resolve(ref); owner.hides(ref.Field) {
			return core.ArgumentError(name + " is restricted, and not revealed to this caller; leave it out")
		}
	}
	return a.refuseMaskedIn(r)
}

// resolve returns the access that has a field, and the name that a call has for it. The
// caller must be allowed to follow its relation.
func (a *Access) resolve(ref arguments.FieldRef) (owner *Access, name string) {
	if ref.Relation == arguments.Own {
		return a, a.source.Spec.Fields[ref.Field].Name
	}
	owner, _ = a.target(ref.Relation)
	return owner, a.source.Spec.Includes[ref.Relation].Name + "." + owner.source.Spec.Fields[ref.Field].Name
}

// target returns the access to a relation's records, if the caller may follow it.
func (a *Access) target(relation int) (*Access, error) {
	target, err := a.call.Grant(a.source.targets[relation])
	link := a.model.Relations[relation]
	if errors.Is(err, core.ErrForbidden) || err == nil && (a.hidesAny(link.Own) || target.hidesAny(link.Related)) {
		return nil, arguments.ForbiddenRelation(a.source.Spec.Includes[relation].Name)
	}
	// The link is read from the owner's record, but the database matches and orders the targets.
	if err == nil && len(target.callbacks) > 0 {
		err = target.refuseMasked(target.ordering(nil), link.Related...)
	}
	return target, err
}

// hidesAny reports whether a link goes through a restricted field, whose value
// the related record would give away.
func (a *Access) hidesAny(fields []*schema.Field) bool {
	return slices.ContainsFunc(fields, func(f *schema.Field) bool {
		i := a.model.Exposes(f)
		return i >= 0 && a.hides(i)
	})
}

// checks reports whether Go may refuse a record that the database gives.
func (a *Access) checks() bool {
	return a.check != nil || slices.ContainsFunc(a.parents, (*parent).needsGo)
}

// allows runs the per-record check. The row's parents must have been read.
func (a *Access) allows(row table.Row) (allowed bool) {
	if fault := row.Fault(); fault != nil {
		a.logOnce("agentkit: a record did not load whole, and was refused by what did", fault)
		return false
	} else if a.hasHiddenParent(row) {
		return false
	} else if a.check == nil {
		return true
	}
	c := a.call
	defer func() {
		if v := recover(); v != nil {
			a.logOnce("agentkit: a per-record check panicked, so the record was refused", redact.Panic(v))
		}
		if !allowed && c.tally.Explain {
			c.tally.RefusedKeys = append(c.tally.RefusedKeys, a.describe(row))
		}
	}()
	return a.check(row.Record)
}

func (a *Access) logOnce(message string, cause error) {
	if !a.logged {
		a.logged = true
		a.call.engine.Log.ErrorContext(a.call.ctx, message, "resource", a.source.Spec.ID(), "cause", redact.Error(cause))
	}
}

func (a *Access) describe(row table.Row) string {
	parts := []string{a.source.Spec.ID()}
	for _, name := range a.source.Spec.Key {
		parts = append(parts, name+"="+a.table.Value(a.model.Index(name), row).String())
	}
	return strings.Join(parts, " ")
}

// takeTurn exchanges the call's turn for one at the pool of this access's database.
func (a *Access) takeTurn() error {
	pool, _ := a.session.DB().DB() // a transaction has none
	return turns.Move(a.call.ctx, pool)
}

// masks reports whether a hook or a callback may change a record once it is loaded, so
// that what the database holds may not be what the caller sees.
func (a *Access) masks() bool { return a.model.Schema.AfterFind || len(a.callbacks) > 0 }

// needsGo reports whether Go has a say in which of these records are visible, or in what
// they hold. If it has none, lists, relations and totals can all be left to the database.
func (a *Access) needsGo() bool { return a.checks() || a.masks() }

// whyGo puts the reason for [Access.needsGo] into words, for an error.
func (a *Access) whyGo() string {
	switch id := a.source.Spec.ID(); {
	case a.check != nil:
		return "the policy of " + id + " checks each record"
	case a.model.Schema.AfterFind:
		return "the model of " + id + " has an AfterFind hook"
	case len(a.callbacks) > 0:
		return fmt.Sprintf("the application's GORM callback %q may change records, "+
			"and is not named in runtime.WithHarmlessCallbacks", a.callbacks[0])
	case a.checks():
		return "the policy of " + id + " goes through a related record, which the database cannot judge"
	}
	return ""
}

// load returns what to select in order to read the fields and follow the links. A
// check, a hook or a callback may read anything, and gets everything.
func (a *Access) load(fields []int, links []*table.Link) table.Load {
	load := table.Load{Whole: a.needsGo(), Fields: fields, Links: links}
	for _, p := range a.parents {
		if p.needsGo() {
			load.Links = append(slices.Clip(load.Links), p.link)
		}
	}
	if a.rescues && a.checks() {
		load.Late = a.allowsLate
	}
	return load
}

// order returns the sort keys, or the default ones, with what breaks their ties.
func (a *Access) order(keys []arguments.SortKey) dialect.Order {
	if len(keys) == 0 {
		keys = a.source.order
	}
	return a.orderBy(keys).AsPrinted(len(keys), a.table.Identity)
}

// orderBy gives the order of the records' own keys if there are no sort keys.
func (a *Access) orderBy(keys []arguments.SortKey) dialect.Order {
	order := make(dialect.Order, 0, len(keys)+len(a.table.Identity))
	descending := false
	for _, k := range keys {
		descending = k.Descending
		order = append(order, dialect.Key{Column: a.table.Columns[k.Index], Descending: descending})
	}
	for _, c := range a.ties() {
		if !slices.ContainsFunc(order, func(k dialect.Key) bool { return k.Column == c }) {
			order = append(order, dialect.Key{Column: c, Descending: descending})
		}
	}
	return order
}

// mostTies bounds the fields that stand before a hidden key, since a cursor holds them all.
const mostTies = 8

// ties returns the columns that order records whose sort keys are equal. That is their key.
// But the order would tell of a key that is hidden, so what the caller sees comes first.
func (a *Access) ties() (ties []*dialect.Column) {
	identity := a.table.Identity
	hidden := slices.IndexFunc(identity, a.table.Secret)
	if identity != nil && hidden < 0 {
		return identity
	}
	for _, i := range a.shown {
		c := a.table.Columns[i]
		// The order of a value that may be masked would tell as much, and an expression may fail.
		unsafe := !a.storedShows(i) || c.Field.SQL != ""
		if offer.Plain(c.Field) && c.Fault == "" && (identity == nil || !unsafe) {
			ties = append(ties, c)
		}
	}
	if identity != nil {
		return slices.Concat(identity[:hidden], ties[:min(len(ties), mostTies)], identity[hidden:])
	} else if ties == nil {
		return []*dialect.Column{a.table.Dialect.Constant()}
	}
	return ties
}
