// Package ref fills in the references by which a call in a batch uses the results
// of earlier calls.
package ref

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

const (
	key = "$ref"
	// maxRefs bounds the references in one call, and so the work that they cause.
	maxRefs = 200
)

// ErrSkipped is in the error of a call that refers to one that failed.
var ErrSkipped = errors.New("skipped")

// Results holds what the calls of one batch have returned so far.
type Results struct {
	maxBytes, nesting int
	calls             map[string]*source
}

// A source is one call of the batch.
type source struct {
	ran, failed bool
	raw         json.RawMessage
	// tree is raw, decoded on first use.
	tree any
	// truncated names the truncated results that this one rests on.
	truncated []string
}

// NewResults takes the bounds on a call's arguments.
func NewResults(maxBytes, nesting int) *Results {
	return &Results{maxBytes: maxBytes, nesting: nesting, calls: map[string]*source{}}
}

// Declare notes a call that has not run yet.
func (r *Results) Declare(id string) { r.calls[id] = &source{} }

// Fail notes that a call has no result.
func (r *Results) Fail(id string) { r.calls[id] = &source{ran: true, failed: true} }

// Succeed notes a call's result, and the truncated results that it rests on.
func (r *Results) Succeed(id string, result json.RawMessage, truncated []string) {
	r.calls[id] = &source{ran: true, raw: result, truncated: truncated}
}

// Substitute returns args with each reference replaced by its value, and the ids
// of the truncated results that those came from. Values are not searched for
// further references, so a row cannot smuggle one in. The error is for the model.
func (r *Results) Substitute(args json.RawMessage) (_ json.RawMessage, truncated []string, err error) {
	args = jsonx.Unwrap(args, '{')
	if !jsonx.Valid(args, r.nesting) {
		return args, nil, nil // Validation says so.
	}
	tree, err := jsonx.Tree(args)
	if err != nil {
		return args, nil, nil //nolint:nilerr // Validation says so.
	}
	s := substitution{Results: r, room: r.maxBytes - len(args)}
	if tree, err = s.walk(tree, r.nesting); err != nil || s.refs == 0 {
		return args, nil, err
	}
	if err := checkFilter(tree); err != nil {
		return args, nil, err
	}
	slices.Sort(s.truncated)
	return jsonx.Marshal(tree), slices.Compact(s.truncated), nil
}

// checkFilter keeps a row's text from becoming a filter's operators, branches or
// relations. Tools read JSON inside a string, so a customer named {"ne":""} would
// match every other.
func checkFilter(args any) error {
	root, _ := args.(map[string]any)
	if readAsJSON(root["filter"], "filter") || readAsJSON(root["having"], "filter") {
		return errors.New(`a reference in filter is to text that would be read as JSON; to match it as text, write {"eq": {"$ref": …}}`)
	}
	return nil
}

var (
	// The operand of these is a value, so that text in it stays text.
	valueOperators = []string{"eq", "ne", "gt", "gte", "lt", "lte"}
	// Under these keys, a name is a field's, even if it looks like an operator.
	filterKeys = []string{"filter", "or", "some", "none"}
)

// readAsJSON reports whether a reference has put text that holds JSON in a part of a
// filter where it would not stay text. under is the value's key. The items of a list
// are values, but for those of or.
func readAsJSON(value any, under string) bool {
	switch value := value.(type) {
	case json.RawMessage: // Only what a reference filled in has this type.
		if value[0] == '[' {
			return under == "or" && slices.ContainsFunc(jsonx.List(value), func(item json.RawMessage) bool { return readAsJSON(item, under) })
		}
		return len(jsonx.Unwrap(value, '{')) < len(value) || len(jsonx.Unwrap(value, '[')) < len(value)
	case []any:
		return under == "or" && slices.ContainsFunc(value, func(item any) bool { return readAsJSON(item, under) })
	case map[string]any:
		for name, member := range value {
			isOperand := slices.Contains(valueOperators, name) && !slices.Contains(filterKeys, under)
			if !isOperand && readAsJSON(member, name) {
				return true
			}
		}
	}
	return false
}

// A substitution is the state of one call to Substitute.
type substitution struct {
	*Results
	refs, room int
	truncated  []string
}

func (s *substitution) walk(value any, depth int) (_ any, err error) {
	if depth < 0 {
		return nil, fmt.Errorf("the arguments nest deeper than %d levels", s.nesting)
	}
	switch value := value.(type) {
	case string:
		return s.text(value, depth)
	case []any:
		for i, item := range value {
			if value[i], err = s.walk(item, depth-1); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		if _, ok := value[key]; ok {
			return s.reference(value)
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if value[name], err = s.walk(value[name], depth-1); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

// imitation matches the ways in which models write a reference as a string. Taken
// as written, one would match no row, and the model would conclude there is none.
var imitation = regexp.MustCompile(`(?:\{\{\s*\$?|\$\{\s*|^\$ref[:= ]\s*|^\$|^\{|^)(([\w-]+)(?:\.[A-Za-z_]\w*|\[[\d*]+\])*)`)

func (s *substitution) text(text string, depth int) (any, error) {
	// Models send objects inside strings, and with them their references.
	if strings.Contains(text, `"`+key+`"`) && jsonx.Valid([]byte(text), depth) {
		if tree, err := jsonx.Tree([]byte(text)); err == nil && strings.ContainsAny(strings.TrimSpace(text)[:1], "{[") {
			return s.walk(tree, depth)
		}
	}
	for _, match := range imitation.FindAllStringSubmatch(text, maxRefs) {
		path, id := match[1], match[2]
		if s.calls[id] == nil {
			continue
		}
		// Without braces, "a.png" and "$5" are only text.
		braced := strings.HasPrefix(match[0], "{{") || strings.HasPrefix(match[0], "${")
		if braced || strings.HasPrefix(path, id+".rows[") || strings.HasPrefix(path, id+".row.") || match[0] != path && path != id {
			return nil, fmt.Errorf(`%s is text, not a reference; write {"$ref": %q} in place of the whole string`, jsonx.Quote(text), shorten(path))
		}
	}
	return text, nil
}

func (s *substitution) reference(object map[string]any) (any, error) {
	path, ok := object[key].(string)
	if !ok || len(object) > 1 {
		return nil, errors.New(`a reference has one key, whose value is a path: {"$ref": "a.rows[0].id"}`)
	}
	if s.refs++; s.refs > maxRefs {
		return nil, fmt.Errorf("a call holds at most %d references", maxRefs)
	}
	value, err := s.resolve(strings.TrimSpace(path))
	if err != nil {
		return nil, fmt.Errorf("$ref %q: %w", shorten(path), err)
	}
	raw := jsonx.Marshal(value)
	if s.room -= len(raw); s.room < 0 {
		return nil, fmt.Errorf("with its references filled in, the call is larger than %d bytes", s.maxBytes)
	}
	return raw, nil
}

func (s *substitution) resolve(text string) (any, error) {
	id, steps, err := parse(text)
	if err != nil {
		return nil, err
	}
	from := s.calls[id]
	switch {
	case from == nil:
		return nil, fmt.Errorf("no call has the id %s; the ids are %s", jsonx.Quote(id), strings.Join(slices.Sorted(maps.Keys(s.calls)), ", "))
	case !from.ran:
		return nil, fmt.Errorf("call %q has not run yet; refer only to earlier calls", id)
	case from.failed:
		return nil, fmt.Errorf("%w, because call %q failed", ErrSkipped, id)
	}
	if from.tree == nil {
		if from.tree, err = jsonx.Tree(from.raw); err != nil {
			return nil, fmt.Errorf("the result of call %q cannot be read: %w", id, err)
		}
	}
	selected := newSelection(from.tree)
	value, err := selected.follow(from.tree, steps, id, "")
	s.truncated = append(s.truncated, from.truncated...)
	if selected.truncated {
		s.truncated = append(s.truncated, id)
	}
	return value, err
}

func shorten(path string) string { return printable.Clip(path, 120) }
