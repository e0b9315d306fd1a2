package accessfile

import (
	"slices"
	"strconv"
	"strings"
)

// A grantDiffer compares what one persona gets of one resource.
type grantDiffer struct {
	differ
	persona, id   string
	before, after Resource
}

func (d grantDiffer) compare() {
	old, had := d.before.Grants[d.persona]
	now, has := d.after.Grants[d.persona]
	switch {
	case had && !has:
		d.add(Lost, "%s may no longer read %s", d.persona, d.id)
	case has && !had:
		d.add(Gained, "%s may now read %s", d.persona, d.id)
	}
	d.records(old.Records, now.Records)
	if had && has {
		d.database(old.Database, now.Database)
		d.limits(old, now)
		d.at("hiddenTools").list(Gained, without(old.Hidden, now.Hidden), "these tools are no longer hidden from %s: %s", d.persona)
		d.at("hiddenTools").list(Lost, without(now.Hidden, old.Hidden), "these tools are now hidden from %s: %s", d.persona)
	}
	d.at("revealed").list(Gained, without(now.Revealed, old.Revealed), "%s now sees these restricted fields of %s: %s", d.persona, d.id)
	d.at("revealed").list(Lost, without(old.Revealed, now.Revealed), "%s no longer sees these restricted fields of %s: %s", d.persona, d.id)
	d.writes(old.Writes, now.Writes, had && has)
	hidden, _ := split(without(old.Records.Seen, now.Records.Seen), d.after.Fixtures)
	for _, tool := range sorted(old.Permits, now.Permits) {
		if old.Writes[tool] == Permitted && now.Writes[tool] == Permitted {
			d.permit(tool, ungroup(old.Permits[tool]), ungroup(now.Permits[tool]), hidden)
		}
	}
}

// records counts as gained or lost only the fixtures that both snapshots have.
func (d grantDiffer) records(old, now Records) {
	at := d.at("records")
	gained, fresh := split(without(now.Seen, old.Seen), d.before.Fixtures)
	lost, _ := split(without(old.Seen, now.Seen), d.after.Fixtures)
	at.list(Gained, gained, "%s now sees %s %s", d.persona, d.id)
	at.list(Lost, lost, "%s no longer sees %s %s", d.persona, d.id)
	at.list(Changed, fresh, "of the new fixtures, %s sees %s %s", d.persona, d.id)

	// A withheld record is counted in denied, and one outside the scopes is not.
	entered, _ := split(without(now.Withheld, slices.Concat(old.Seen, old.Withheld)), d.before.Fixtures)
	left, _ := split(without(old.Withheld, slices.Concat(now.Seen, now.Withheld)), d.after.Fixtures)
	at.list(Gained, entered, "%s can now count, since only the check withholds them, %s %s", d.persona, d.id)
	at.list(Lost, left, "%s can no longer count %s %s", d.persona, d.id)
}

// database goes by who shares one, since a database's name in the file may change
// with the personas.
func (d grantDiffer) database(old, now string) {
	var joined Keys
	for _, other := range sorted(d.after.Grants) {
		if was, known := d.before.Grants[other]; known && was.Database != old && d.after.Grants[other].Database == now {
			joined = append(joined, other)
		}
	}
	switch at := d.at("database"); {
	case old == now:
	case joined != nil:
		at.list(Gained, joined, "%s now reads %s from the same database as %s", d.persona, d.id)
	case old == "" || now == "":
		at.add(Gained, "%s now reads %s from another database", d.persona, d.id)
	default:
		at.add(Changed, "the database from which %s reads %s is now named after %s", d.persona, d.id, now)
	}
}

// limits compares scopes and checks. SQL cannot be compared by meaning, and the
// fixtures need not meet what it now admits, so a condition that goes is a gain.
func (d grantDiffer) limits(old, now Grant) {
	dropped, added := minus(old.limits(), now.limits()), minus(now.limits(), old.limits())
	gone := unmet(dropped, added)
	switch at, more := d.at("scopes"), alternative(dropped, added); {
	case more != "":
		at.add(Gained, "the scope of %s on %s now also admits %q", d.persona, d.id, more)
	case dropped != nil && added == nil:
		at.add(Gained, "%s is no longer limited on %s by %s", d.persona, d.id, nameLimits(dropped))
	case len(gone) > 0 && without(added, now.Unproven) == nil:
		at.add(Gained, "%s is now limited on %s by %s, which excludes no fixture, in place of %s", d.persona, d.id, nameLimits(added), nameLimits(dropped))
	case len(gone) > 0:
		at.add(Gained, "%s is now limited on %s by %s, which may admit more, in place of %s", d.persona, d.id, nameLimits(added), nameLimits(dropped))
	case dropped != nil:
		at.add(Changed, "%s is now limited on %s by %s, in place of %s", d.persona, d.id, nameLimits(added), nameLimits(dropped))
	case added != nil:
		at.add(Lost, "%s is now limited on %s by %s", d.persona, d.id, nameLimits(added))
	}
	if unproven := without(without(now.Unproven, old.Unproven), added); unproven != nil {
		d.at("unproven").add(Changed, "for %s, no fixture of %s is now excluded by %s", d.persona, d.id, nameLimits(unproven))
	}
	if proven := without(without(old.Unproven, now.Unproven), dropped); proven != nil {
		d.add(Changed, "for %s, a fixture of %s is now excluded by %s", d.persona, d.id, nameLimits(proven))
	}
}

// limits returns the scopes and the check, as Unproven names them.
func (g Grant) limits() []string {
	if g.Check {
		return append(slices.Clone(g.Scopes), TheCheck)
	}
	return g.Scopes
}

func nameLimits(limits []string) string {
	names := slices.Clone(limits)
	for i, limit := range limits {
		if limit != TheCheck {
			names[i] = "the scope " + strconv.Quote(limit)
		}
	}
	return strings.Join(names, " and ")
}

func (d grantDiffer) writes(old, now map[string]Write, stillReads bool) {
	for _, tool := range sorted(old, now) {
		switch at := d.at("writes"); {
		case old[tool] == now[tool]:
		case now[tool] == Permitted:
			at.add(Gained, "%s may now write with %s", d.persona, tool)
		case old[tool] == Permitted:
			at.add(Lost, "%s may no longer write with %s", d.persona, tool)
		case stillReads && now[tool] == Forbidden:
			at.add(Changed, "%s may not use the new write %s", d.persona, tool)
		case stillReads:
			at.add(Changed, "the write %s, which %s could not use, is gone", tool, d.persona)
		}
	}
}
