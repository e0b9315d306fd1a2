package accesstest

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// This file makes up the calls with which a write is tried.

// mostValues bounds the fixtures from which a field, a link or a child takes its values.
const mostValues = 10

// An object is a call's arguments, or a part of them.
type object map[string]json.RawMessage

func (o object) with(name string, v json.RawMessage) object {
	more := maps.Clone(o)
	more[name] = v
	return more
}

func (o object) json() json.RawMessage { return jsonx.Marshal(o) }

// A call is one to try. Its name is in the snapshot, and so holds no fixture's value.
type call struct {
	name string
	args object
}

// calls returns those of a write on a fixture, or for a create those that copy it.
func (c census) calls(spec *resource.Spec, ability resource.Ability, fixture inspect.Record) []call {
	key := object{}
	for _, name := range spec.Key {
		key[name] = fixture.Field(name)
	}
	switch action := offer.Action(spec, ability); {
	case action != nil:
		return actionCalls(action, key)
	case ability == resource.Create:
		return c.createCalls(spec, fixture)
	case ability == resource.Update:
		return c.updateCalls(spec, key)
	}
	return []call{{"", key}}
}

func actionCalls(action *resource.Action, args object) (calls []call) {
	for _, f := range action.Inputs {
		if !f.Nullable {
			args = args.with(f.Name, samples(&f)[0])
		}
	}
	for _, f := range action.Inputs {
		for _, v := range samples(&f) {
			calls = append(calls, call{nameValue(f.Name, v), args.with(f.Name, v)})
		}
	}
	if calls == nil {
		return []call{{"", args}}
	} else if !slices.ContainsFunc(action.Inputs, func(f resource.Field) bool { return !f.Nullable }) {
		calls = append(calls, call{"no input", args})
	}
	return calls
}

func (c census) createCalls(spec *resource.Spec, fixture inspect.Record) []call {
	set := copyOf(spec, offer.Settable(spec, resource.Create), fixture)
	args := object{"set": set.json()}
	calls := []call{{"copy", args}}
	for _, name := range offer.Settable(spec, resource.Create) {
		for _, v := range probes(spec.Field(name)) {
			calls = append(calls, call{nameValue(name, v), object{"set": set.with(name, v).json()}})
		}
		// Only some callers may name a restricted field, so the copy has none.
		if v := fixture.Field(name); spec.Field(name).Restricted && !jsonx.Null(v) {
			calls = append(calls, call{name + "=copy", object{"set": set.with(name, v).json()}})
		}
	}
	for _, i := range offer.Children(spec, resource.Create) {
		inc := spec.Includes[i]
		target, fixtures := c.resources[inc.Target].Spec, c.fixtures[inc.Target]
		for _, child := range fixtures[:min(len(fixtures), mostValues)] {
			children := jsonx.Marshal([]object{copyOf(target, offer.SettableInChild(inc, target), child)})
			calls = append(calls, call{inc.Name + "=#" + child.Key, object{"set": set.with(inc.Name, children).json()}})
		}
	}
	return append(calls, c.linkCalls(spec, offer.Links(spec, resource.Create), "link", args)...)
}

// copyOf returns a fixture's values, with a sample for each required one that it lacks.
func copyOf(spec *resource.Spec, names []string, fixture inspect.Record) object {
	set := object{}
	for _, name := range names {
		f, v := spec.Field(name), fixture.Field(name)
		blank := slices.Contains([]string{"null", `""`, "0"}, string(v))
		switch {
		case f.Required && blank:
			set[name] = samples(f)[0]
		case f.Required || !blank && !f.Restricted:
			set[name] = v
		}
	}
	return set
}

func (c census) updateCalls(spec *resource.Spec, key object) (calls []call) {
	for _, name := range offer.Settable(spec, resource.Update) {
		set := func(v json.RawMessage) object { return key.with("set", object{name: v}.json()) }
		f, held := spec.Field(name), map[string]bool{}
		for _, other := range c.fixtures[spec.ID()] {
			if v := other.Field(name); choices(f) == nil && !jsonx.Null(v) && !held[string(v)] && len(held) < mostValues {
				held[string(v)], calls = true, append(calls, call{name + "=#" + other.Key, set(v)})
			}
		}
		values := probes(f)
		if values == nil && len(held) < 2 { // else no trial might change the field
			values = samples(f)
		}
		for _, v := range values {
			calls = append(calls, call{nameValue(name, v), set(v)})
		}
	}
	for _, name := range offer.Clearable(spec, resource.Update) {
		calls = append(calls, call{name + "=null", key.with("clear", jsonx.Marshal([]string{name}))})
	}
	links := offer.Links(spec, resource.Update)
	return slices.Concat(calls, c.linkCalls(spec, links, "link", key), c.linkCalls(spec, links, "unlink", key))
}

func (c census) linkCalls(spec *resource.Spec, includes []int, verb string, args object) (calls []call) {
	for _, i := range includes {
		inc := spec.Includes[i]
		names, fixtures := c.resources[inc.Target].Spec.Key, c.fixtures[inc.Target]
		for _, target := range fixtures[:min(len(fixtures), mostValues)] {
			parts := object{}
			for _, name := range names {
				parts[name] = target.Field(name)
			}
			keys := slices.Collect(maps.Values(parts))
			if len(keys) > 1 {
				keys = []json.RawMessage{parts.json()}
			}
			links := object{inc.Name: jsonx.Marshal(keys)}
			calls = append(calls, call{verb + "." + inc.Name + "=" + target.Key, args.with(verb, links.json())})
		}
	}
	return calls
}

// choices returns every value of an enum or a boolean, and nil for any other field.
func choices(f *resource.Field) (values []json.RawMessage) {
	if f.Kind == resource.Bool {
		return []json.RawMessage{[]byte("false"), []byte("true")}
	}
	for _, choice := range f.Values {
		values = append(values, jsonx.Marshal(offer.Label(choice)))
	}
	return values
}

// probes returns the values with which a field is tried, whatever the fixtures hold. A rule
// about a number or a time is most often a limit, so those come from each side of one.
func probes(f *resource.Field) []json.RawMessage {
	switch {
	case choices(f) != nil:
		return choices(f)
	case f.IsTime():
		return quoted("2001-01-01", "2037-01-01")
	case f.Kind == resource.Duration:
		return quoted("1s", "1000h")
	case f.Kind == resource.Int || f.Kind == resource.Float || f.Kind == resource.Decimal:
		return quoted("1", "100", "10000", "1000000", "0", "-1")
	}
	return nil
}

// samples returns values of the field's kind, of which the first is the most ordinary.
func samples(f *resource.Field) []json.RawMessage {
	switch {
	case f.IsTime():
		return append(quoted("today"), probes(f)...)
	case probes(f) != nil:
		return probes(f)
	case f.Kind == resource.UUID:
		return quoted("00000000-0000-4000-8000-000000000001")
	}
	return quoted("sample")
}

func quoted(texts ...string) (values []json.RawMessage) {
	for _, text := range texts {
		values = append(values, jsonx.Marshal(text))
	}
	return values
}

func nameValue(field string, v json.RawMessage) string {
	text, isText := jsonx.String(v)
	if !isText {
		text = string(v)
	}
	return field + "=" + text
}
