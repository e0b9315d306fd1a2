package accessfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An Outcome is what a permit decides on a write.
type Outcome string

// The outcomes.
const (
	Refused Outcome = "refused"
	Waits   Outcome = "waits"
	Applied Outcome = "applied"
)

// outcomes goes from the one that allows least.
var outcomes = []Outcome{Refused, Waits, Applied}

// A Trial is one dry run of a write.
type Trial struct {
	// Record is a fixture's key, and is empty for a call of the test's own. With names the
	// call, such as "status=open", and is empty for a write that takes no values.
	Record, With string
	Outcome      Outcome
	// Fills has the columns that the permit set, in order, such as "owner" and "state=draft".
	Fills []string
}

// Trials say that each call in With, on each of the Records, ends alike.
type Trials struct {
	Outcome Outcome  `yaml:"outcome"`
	Records Keys     `yaml:"records,omitempty"`
	With    []string `yaml:"with,omitempty"`
	Fills   []string `yaml:"fills,omitempty"`
}

// MarshalYAML writes them on one line.
func (t Trials) MarshalYAML() (any, error) {
	type plain Trials
	node := new(yaml.Node)
	err := node.Encode(plain(t))
	node.Style = yaml.FlowStyle
	return node, err
}

// Group puts trials that end alike together, in the order in which they come.
func Group(trials []Trial) (groups []Trials) {
	var byCall []Trials
	for _, t := range trials {
		byCall = merge(byCall, Trials{t.Outcome, nonEmpty(t.Record), nonEmpty(t.With), t.Fills}, true)
	}
	for _, t := range byCall {
		groups = merge(groups, t, false)
	}
	return groups
}

// merge adds t to the group that differs only in its records, or else only in its calls.
func merge(groups []Trials, t Trials, records bool) []Trials {
	for i := range groups {
		switch g := &groups[i]; {
		case g.Outcome != t.Outcome || !slices.Equal(g.Fills, t.Fills):
		case (g.Records == nil) != (t.Records == nil), (g.With == nil) != (t.With == nil):
		case records && slices.Equal(g.With, t.With):
			g.Records = append(g.Records, t.Records...)
			return groups
		case !records && slices.Equal(g.Records, t.Records):
			g.With = append(g.With, t.With...)
			return groups
		}
	}
	return append(groups, t)
}

func nonEmpty(item string) []string {
	if item == "" {
		return nil
	}
	return []string{item}
}

// ungroup is the reverse of [Group].
func ungroup(groups []Trials) (trials []Trial) {
	orEmpty := func(items []string) []string {
		if len(items) == 0 {
			return []string{""}
		}
		return items
	}
	for _, g := range groups {
		for _, with := range orEmpty(g.With) {
			for _, record := range orEmpty(g.Records) {
				trials = append(trials, Trial{record, with, g.Outcome, g.Fills})
			}
		}
	}
	return trials
}

type call struct{ record, with string }

func byCall(trials []Trial) map[call]Trial {
	found := map[call]Trial{}
	for _, t := range trials {
		found[call{t.Record, t.With}] = t
	}
	return found
}

func checkTrials(groups []Trials) error {
	for _, g := range groups {
		if !slices.Contains(outcomes, g.Outcome) {
			return fmt.Errorf("%q is not applied, waits or refused", g.Outcome)
		}
	}
	if trials := ungroup(groups); len(byCall(trials)) < len(trials) {
		return errors.New("a call is there twice")
	}
	return nil
}

// A finding is what has become of some trials. Its verb follows the write's name.
type finding struct {
	rule Rule
	verb string
}

// steps has the finding for each change of outcome.
var steps = map[[2]Outcome]finding{
	{Waits, Applied}:   {Gained, "no longer waits for approval"},
	{Refused, Applied}: {Gained, "is no longer refused"},
	{Refused, Waits}:   {Gained, "is no longer refused, but waits for approval"},
	{Applied, Waits}:   {Lost, "now waits for approval"},
	{Applied, Refused}: {Lost, "is now refused"},
	{Waits, Refused}:   {Lost, "is now refused, where it waited for approval"},
}

// permit compares the trials of a write that the persona could use before, and still can.
func (d grantDiffer) permit(tool string, old, now []Trial, hidden Keys) {
	var order []finding
	found := map[finding][]Trial{}
	note := func(f finding, t Trial) {
		if found[f] == nil {
			order = append(order, f)
		}
		found[f] = append(found[f], Trial{Record: t.Record, With: t.With})
	}
	before, after := byCall(old), byCall(now)
	for _, t := range now {
		was, tried := before[call{t.Record, t.With}]
		if !tried {
			note(finding{Changed, "is now tried too"}, t)
		} else if was.Outcome != t.Outcome {
			note(steps[[2]Outcome{was.Outcome, t.Outcome}], t)
		}
		if !tried || was.Outcome == Refused || t.Outcome == Refused {
			continue
		}
		for _, column := range without(was.Fills, t.Fills) {
			note(finding{Gained, "no longer fills in " + column}, t)
		}
		for _, column := range without(t.Fills, was.Fills) {
			note(finding{Gained, "now fills in " + column}, t)
		}
	}
	for _, t := range old {
		if _, tried := after[call{t.Record, t.With}]; tried {
			continue
		} else if rule := t.lastShown(now); rule != "" && !slices.Contains(hidden, t.Record) {
			note(finding{Gained, "is no longer shown to " + rule + ", since it is not tried"}, t)
		} else {
			note(finding{Changed, "is no longer tried"}, t)
		}
	}
	for _, f := range order {
		d.at("permits", tool).add(f.rule, "%s's %s %s %s", d.persona, tool, f.verb, d.nameTrials(found[f]))
	}
}

// lastShown names a rule that the trial showed at work and that none of the others does.
// That rule could have gone with the trial's fixture. A field that can no longer be set
// takes its rules with it.
func (t Trial) lastShown(others []Trial) string {
	field, _, _ := strings.Cut(t.With, "=")
	alike := slices.DeleteFunc(slices.Clone(others), func(o Trial) bool {
		return o.With != field && !strings.HasPrefix(o.With, field+"=")
	})
	if t.Record != "" && field != t.With && len(alike) == 0 && len(others) > 0 {
		return ""
	}
	if t.Outcome != Applied && !slices.ContainsFunc(alike, func(o Trial) bool { return o.Outcome == t.Outcome }) {
		return map[Outcome]string{Refused: "be refused", Waits: "wait for approval"}[t.Outcome]
	}
	for _, column := range t.Fills {
		if !slices.ContainsFunc(others, func(o Trial) bool { return slices.Contains(o.Fills, column) }) {
			return "fill in " + column
		}
	}
	return ""
}

// nameTrials ends a sentence, such as with "on ticket 1, 2 with status=open".
func (d grantDiffer) nameTrials(trials []Trial) string {
	var parts []string
	for _, g := range Group(trials) {
		var words []string
		if g.Records != nil {
			words = append(words, "on", d.id, g.Records.String())
		}
		if g.With != nil {
			words = append(words, "with", Keys(g.With).String())
		}
		parts = append(parts, strings.Join(words, " "))
	}
	return strings.Join(parts, "; ")
}
