package write

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

const requestIDBytes = 200

// A request is a call whose arguments have the right shape. Its values are read
// later, when the columns that must hold them are known.
type request struct {
	args map[string]json.RawMessage
	keys []key
	// expect is nil if it holds no condition.
	expect *arguments.Filter
	links  []link
	// change is the ID of the one to undo.
	change string
	dryRun bool
	id     string
}

// A key names one record.
type key struct {
	filter *arguments.Filter
	// text is the key as the caller can recognise it, such as "id=45".
	text string
	// at is its place in a list, such as "keys[2]".
	at string
}

func invalid(format string, args ...any) error {
	return core.ArgumentError(fmt.Sprintf(format, args...))
}

func (t *Tool) parse(raw json.RawMessage, caller policy.Caller, limits core.Limits) (*request, error) {
	raw, err := jsonx.Arguments(raw, limits.RequestBytes, limits.Nesting)
	if err != nil {
		return nil, invalid("%s; this tool takes: %s", err, strings.Join(t.names, ", "))
	}
	r := &request{}
	r.args, _ = jsonx.Object(raw)
	if err := t.checkNames(r.args); err != nil {
		return nil, err
	}
	if err := t.parseLinks(r, caller); err != nil {
		return nil, err
	}
	if t.Ability == resource.Undo {
		if r.change, _ = jsonx.Text(r.args["change"]); r.change == "" {
			return nil, invalid("change is required; give that of an applied result")
		}
	} else if t.Ability != resource.Create {
		if r.keys, err = t.parseKeys(r.args); err != nil {
			return nil, err
		}
		if r.expect, err = arguments.ParseExpect(t.expectable, r.args["expect"], limits); err != nil {
			return nil, err
		}
	}
	return r, r.parseOptions()
}

func (t *Tool) checkNames(args map[string]json.RawMessage) error {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		switch {
		case slices.Contains(t.names, name):
		case slices.Contains([]string{"set", "clear", "expect", "link", "unlink"}, name) && jsonx.Absent(args[name]):
			delete(args, name)
		case slices.Contains(t.settable, name), slices.Contains(t.children, t.relation(name)):
			return invalid(`%s; to change it, write {"set": {%q: …}}`, arguments.Unknown("argument", name, t.names), name)
		default:
			return arguments.Unknown("argument", name, t.names)
		}
	}
	return nil
}

func (r *request) parseOptions() error {
	var ok bool
	if raw := r.args["dry_run"]; !jsonx.Null(raw) {
		if r.dryRun, ok = jsonx.Bool(raw); !ok {
			return core.ArgumentError("dry_run must be true or false")
		}
	}
	if raw := r.args["request_id"]; !jsonx.Null(raw) {
		r.id, ok = jsonx.Text(raw)
		if r.id = strings.TrimSpace(r.id); !ok || len(r.id) > requestIDBytes || strings.ContainsFunc(r.id, unicode.IsControl) {
			return invalid("request_id must be one line of text, of at most %d bytes", requestIDBytes)
		}
	}
	return nil
}

// parseKeys returns the records that the call names.
func (t *Tool) parseKeys(args map[string]json.RawMessage) ([]key, error) {
	name, most := t.spec.Key[0], offer.MostRecords(t.spec, t.Ability)
	if len(t.spec.Key) > 1 && most > 1 && !jsonx.Absent(args["keys"]) {
		if slices.ContainsFunc(t.spec.Key, func(part string) bool { return !jsonx.Null(args[part]) }) {
			return nil, invalid("give either keys, or %s", strings.Join(t.spec.Key, " and "))
		}
		return parseKeys(t.spec, args["keys"], "keys", most)
	}
	raw, first := args[name], t.spec.Field(name)
	// A key that is free text may look like a list, and still names one record.
	free := (first.Kind == resource.String || first.Kind == resource.Custom) && strings.HasPrefix(string(raw), `"`)
	if len(t.spec.Key) > 1 || jsonx.Null(raw) || free {
		k, err := parseKey(t.spec, args)
		return []key{k}, err
	}
	return parseKeys(t.spec, raw, name, most)
}

// parseKeys reads the list with a name, and returns each key once, in its order.
func parseKeys(spec *resource.Spec, list json.RawMessage, name string, most int) (keys []key, _ error) {
	if jsonx.Longer(list, most) {
		return nil, invalid("%s names too many records: one call takes at most %d", name, most)
	}
	items := jsonx.List(list)
	for i, item := range items {
		at, members := fmt.Sprintf("%s[%d]", name, i), map[string]json.RawMessage{spec.Key[0]: item}
		if len(spec.Key) > 1 {
			if members, _ = jsonx.Members(item); len(members) != len(spec.Key) {
				return nil, invalid("%s must be an object with %s, and nothing else", at, strings.Join(spec.Key, " and "))
			}
		}
		k, err := parseKey(spec, members)
		if err != nil && (len(items) > 1 || name != spec.Key[0]) {
			return nil, invalid("%s: %s", at, err)
		} else if err != nil {
			return nil, err
		}
		if k.at = at; !slices.ContainsFunc(keys, func(other key) bool { return other.text == k.text }) {
			keys = append(keys, k)
		}
	}
	if keys == nil {
		return nil, invalid("%s is an empty list; name at least one record", name)
	}
	return keys, nil
}

func parseKey(spec *resource.Spec, members map[string]json.RawMessage) (key, error) {
	terms, err := arguments.ParseKey(spec, members)
	fields := make([]FieldChange, len(terms))
	for i, term := range terms {
		f := &spec.Fields[term.Field]
		if fields[i] = (FieldChange{Name: f.Name, From: members[f.Name]}); term.Values != nil {
			fields[i].From = printed(f, term.Values[0])
		}
	}
	return key{filter: &arguments.Filter{Kind: arguments.All, Terms: terms}, text: keyText(fields)}, err
}

// keyOf returns a record's key, with its values in From.
func keyOf(t *table.Table, record table.Record) (fields []FieldChange) {
	for _, name := range t.Spec.Key {
		i := t.Index(name)
		fields = append(fields, FieldChange{Name: name, From: printed(&t.Spec.Fields[i], t.Value(i, table.Row{Record: record}))})
	}
	return fields
}

// readKey reads what [keyOf] returned.
func readKey(spec *resource.Spec, fields []FieldChange) (key, error) {
	members := map[string]json.RawMessage{}
	for _, f := range fields {
		members[f.Name] = f.From
	}
	return parseKey(spec, members)
}

func keyText(fields []FieldChange) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = f.Name + "=" + string(f.From)
	}
	return strings.Join(parts, " ")
}
