package accessfile

import (
	"fmt"
	"slices"
	"strings"
)

// A Rule is the stable id of a kind of change.
type Rule string

// The rules.
const (
	Gained          Rule = "access-gained"
	Lost            Rule = "access-lost"
	Changed         Rule = "access-changed"
	PersonaRemoved  Rule = "persona-removed"
	SnapshotRemoved Rule = "snapshot-removed"
)

// Widening reports whether someone gains access, or the gate loses sight of it.
func (r Rule) Widening() bool { return r != Lost && r != Changed }

// A Change is one difference between two snapshots.
type Change struct {
	Rule Rule
	// Path has the YAML keys that lead to the change.
	Path []string
	// Message is one sentence. It may quote keys, names and SQL.
	Message string
}

// Diff returns every difference from before to after. A resource that only before
// has is a loss, unless served says that the application still has it.
func Diff(before, after *Snapshot, served func(resource string) bool) []Change {
	var changes []Change
	d := differ{changes: &changes}
	kept, added := split(after.Personas, before.Personas)
	for _, persona := range without(before.Personas, after.Personas) {
		d.at("personas").add(PersonaRemoved, "%s is no longer a persona, so nothing shows what such a caller gains", persona)
	}
	for _, persona := range added {
		d.at("personas").add(Changed, "%s is a new persona", persona)
	}
	for _, persona := range kept {
		old, now := before.Permissions[persona], after.Permissions[persona]
		d.at("permissions").list(PersonaRemoved, without(old, now), "nothing shows any longer what %s gains with %s", persona)
		d.at("permissions").list(Changed, without(now, old), "the persona %s now has %s", persona)
	}
	for _, id := range sorted(before.Resources, after.Resources) {
		switch _, stays := after.Resources[id]; {
		case stays:
			d.at("resources", id).resource(id, before, after)
		case served(id):
			d.at("resources").add(SnapshotRemoved, "%s is still a resource, but has left the snapshot, so nothing shows who gains its records", id)
		default:
			d.at("resources").add(Lost, "%s is gone", id)
		}
	}
	for _, name := range sorted(before.Requires, after.Requires) {
		// What only one side has taken away, the other requires.
		old, now := before.Requires[name], after.Requires[name]
		d.at("requires", name).requires(name,
			slices.Concat(signed("+", old), signed("-", now)), slices.Concat(signed("+", now), signed("-", old)))
	}
	for _, name := range sorted(before.Tools, after.Tools) {
		old, existed := before.Tools[name]
		switch now, stays := after.Tools[name]; {
		case !stays:
			d.at("tools").add(SnapshotRemoved, "the tool %s has left the snapshot, so nothing shows who gains it", name)
		case !existed:
			d.at("tools", name).add(Gained, "%s is a new tool that %s, visible to %s", name, now.effect(), now.audience())
		default:
			d.at("tools", name).tool(name, old, now, kept)
		}
	}
	return changes
}

// A differ records the changes at one place in the file.
type differ struct {
	changes *[]Change
	path    []string
}

func (d differ) at(names ...string) differ {
	d.path = slices.Concat(d.path, names)
	return d
}

func (d differ) add(rule Rule, format string, args ...any) {
	*d.changes = append(*d.changes, Change{rule, d.path, fmt.Sprintf(format, args...)})
}

// list adds a change whose last argument is the items, if there are any.
func (d differ) list(rule Rule, items Keys, format string, args ...any) {
	if len(items) > 0 {
		d.add(rule, format, append(args, items)...)
	}
}

func (d differ) resource(id string, before, after *Snapshot) {
	old, existed := before.Resources[id]
	now := after.Resources[id]
	if existed {
		d.at("fixtures").list(Changed, without(now.Fixtures, old.Fixtures), "the fixtures now have %s %s", id)
		// A rule could go unseen together with the one record that it kept from someone.
		d.at("fixtures").list(SnapshotRemoved, without(old.Fixtures, now.Fixtures),
			"the fixtures no longer have %s %s, so nothing shows who gains such records", id)
	} else {
		d.add(Changed, "%s is new to the snapshot", id)
		old.Fixtures = now.Fixtures
	}
	for _, persona := range after.Personas {
		grantDiffer{differ: d.at("grants", persona), persona: persona, id: id, before: old, after: now}.compare()
	}
}

func (d differ) tool(name string, old, now Tool, kept []string) {
	lost, _ := split(without(old.VisibleTo, now.VisibleTo), kept)
	d.at("visibleTo").list(Gained, without(now.VisibleTo, old.VisibleTo), "the tool %s is now visible to %s", name)
	d.at("visibleTo").list(Lost, lost, "the tool %s is no longer visible to %s", name)
	d.at("requires").requires(name, old.Requires, now.Requires)
	if now.Writes && !old.Writes {
		d.at("writes").add(Gained, "the tool %s now writes", name)
	} else if old.Writes && !now.Writes {
		d.at("writes").add(Gained, "the tool %s now says that it only reads, so it may be run without asking", name)
	}
	if old.Schemas != now.Schemas {
		d.at("schemas").add(Gained, "the tool %s has another schema, so it may take or return more", name)
	}
}

func (d differ) requires(tool string, old, now Keys) {
	d.list(Gained, without(old, now), "the tool %s no longer requires %s", tool)
	d.list(Lost, without(now, old), "the tool %s now requires %s", tool)
}

// signed returns the permissions that have the sign, without it.
func signed(sign string, permissions Keys) (found Keys) {
	for _, p := range permissions {
		if name, ok := strings.CutPrefix(p, sign); ok {
			found = append(found, name)
		}
	}
	return found
}

func (t Tool) effect() string {
	if t.Writes {
		return "writes"
	}
	return "reads"
}

func (t Tool) audience() string {
	if len(t.VisibleTo) == 0 {
		return "no persona"
	}
	return strings.Join(t.VisibleTo, ", ")
}
