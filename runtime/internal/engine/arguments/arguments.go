// Package arguments turns a call's JSON into a [Request], knowing only the specs of
// the resource and its relations. What it refuses never reaches a policy or the
// database.
package arguments

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a server's container often has no zone files

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/internal/suggest"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

func errorf(format string, args ...any) error {
	return core.ArgumentError(fmt.Sprintf(format, args...))
}

// A ForbiddenRelation refuses a call that names this relation, whose records the
// caller may not read. Agents see it.
type ForbiddenRelation string

func (r ForbiddenRelation) Error() string {
	return "forbidden: this caller may not include " + string(r) + ", nor filter or group through it; call again without it"
}

func (r ForbiddenRelation) Unwrap() error { return core.Reword(core.ErrForbidden, r.Error()) }

// A Parser reads the calls of one tool.
type Parser struct {
	ability resource.Ability
	// names has the tool's arguments.
	names []string
	own   *vocabulary
	// targets has an entry for each of the resource's relations.
	targets []*vocabulary
}

// A vocabulary is the names that a call may use of one resource.
type vocabulary struct {
	spec *resource.Spec
	// filterable has the fields of a filter, and operators those of each field.
	filterable []string
	operators  [][]string
}

func newVocabulary(spec *resource.Spec) *vocabulary {
	v := &vocabulary{spec: spec, operators: make([][]string, len(spec.Fields))}
	for i := range spec.Fields {
		for _, op := range offer.Operators(spec, &spec.Fields[i]) {
			v.operators[i] = append(v.operators[i], string(op))
		}
		if v.operators[i] != nil {
			v.filterable = append(v.filterable, spec.Fields[i].Name)
		}
	}
	return v
}

func (v *vocabulary) index(name string) int {
	return slices.IndexFunc(v.spec.Fields, func(f resource.Field) bool { return f.Name == name })
}

// NewParser returns the parser of the spec's tool for the ability. Related has the
// targets of the spec's relations, by their IDs.
func NewParser(spec *resource.Spec, related map[string]*resource.Spec, ability resource.Ability) *Parser {
	p := &Parser{ability: ability, names: offer.Arguments(spec, ability), own: newVocabulary(spec)}
	for _, inc := range spec.Includes {
		p.targets = append(p.targets, newVocabulary(related[inc.Target]))
	}
	return p
}

// A reader is a parser during one call.
type reader struct {
	*Parser
	caller  policy.Caller
	limits  core.Limits
	request *Request
	// now is zero until it is needed, unless the cursor gave it.
	now time.Time
	// branches, relations and filterValues count the filter's parts against their limits.
	branches, relations, filterValues int
	// literal says that text in a filter is never read as JSON.
	literal bool
}

type members = map[string]json.RawMessage

// Parse reads one call. Every error is a [core.ArgumentError] or a [ForbiddenRelation].
func (p *Parser) Parse(raw json.RawMessage, caller policy.Caller, limits core.Limits) (*Request, error) {
	args, err := p.object(raw, limits)
	if err != nil {
		return nil, err
	}
	request := &Request{Ability: p.ability, Limit: p.own.spec.MaxResults, Zone: time.UTC}
	if p.ability == resource.Aggregate {
		request.Metrics, request.Interval = offer.Metrics(p.own.spec)[:1], offer.Day
	}
	r := &reader{Parser: p, caller: caller, limits: limits, request: request}
	if p.ability == resource.Get {
		return r.request, r.lookup(args)
	}
	for _, o := range options {
		if raw, ok := args[o.name]; ok && !absent(o.name, raw) {
			if err := o.read(r, raw); err != nil {
				return nil, err
			}
		}
	}
	if p.ability == resource.Search && r.request.Query == nil {
		return nil, core.ArgumentError(`query is required: words that must all occur, "a phrase", or alternatives joined by OR`)
	}
	if p.ability == resource.Aggregate {
		return r.request, r.checkColumns()
	}
	return r.request, nil
}

// ParseExpect reads a write's expect, which is a filter on the record's own fields. It
// returns nil if that holds no condition.
func ParseExpect(spec *resource.Spec, raw json.RawMessage, limits core.Limits) (*Filter, error) {
	if jsonx.Absent(raw) {
		return nil, nil
	}
	own := *spec
	own.Includes = nil
	r := &reader{Parser: NewParser(&own, nil, resource.List), limits: limits, request: &Request{Zone: time.UTC}, literal: true}
	return r.filterAt(location{path: "expect", of: r.own}, raw)
}

// absent spares a query, in which brackets and "null" are words like any other.
func absent(option string, raw json.RawMessage) bool {
	return jsonx.Absent(raw) && (option != "query" || raw[0] != '"')
}

type option struct {
	name string
	read func(*reader, json.RawMessage) error
}

// options are read in this order. A filter's times depend on the zone and on the cursor,
// and an aggregate's sort on its groups and metrics.
var options = []option{
	{"time_zone", (*reader).zone}, {"cursor", (*reader).cursor}, {"filter", (*reader).filter}, {"query", (*reader).query},
	{"group_by", (*reader).groupBy}, {"interval", (*reader).interval}, {"metrics", (*reader).metrics},
	{"having", (*reader).having}, {"sort", (*reader).sort},
	{"include", (*reader).include}, {"fields", (*reader).fields}, {"limit", (*reader).limit},
}

func (p *Parser) object(raw json.RawMessage, limits core.Limits) (members, error) {
	raw, err := jsonx.Arguments(raw, limits.RequestBytes, limits.Nesting)
	if err != nil {
		return nil, errorf("%s; this tool takes: %s", err, strings.Join(p.names, ", "))
	}
	args, _ := jsonx.Object(raw)
	var unknown []string
	for name, raw := range args {
		// An option that was left empty is absent, even where this tool has no use for it.
		switch {
		case slices.Contains(p.names, name):
		case jsonx.Absent(raw) && slices.ContainsFunc(options, func(o option) bool { return o.name == name }):
			delete(args, name)
		default:
			unknown = append(unknown, name)
		}
	}
	if unknown == nil {
		return args, nil
	}
	name := slices.Min(unknown)
	filterMember := name == "or" || slices.Contains(p.own.filterable, name) || p.relation(name) >= 0
	if filterMember && slices.Contains(p.names, "filter") {
		return nil, errorf(`%s; to filter, write {"filter": {%q: …}}`, Unknown("argument", name, p.names), name)
	}
	return nil, Unknown("argument", name, p.names)
}

func firstUnknown(object members, valid []string) (string, bool) {
	known := 0
	for _, name := range valid {
		if _, ok := object[name]; ok {
			known++
		}
	}
	if known == len(object) {
		return "", false
	}
	names := slices.Sorted(maps.Keys(object))
	return names[slices.IndexFunc(names, func(name string) bool { return !slices.Contains(valid, name) })], true
}

// Unknown refuses a name. It depends only on what is valid, so a hidden field and one
// that does not exist get the same answer.
func Unknown(what, name string, valid []string) error {
	hint := ""
	if near := suggest.Closest(name, valid); near != "" {
		hint = fmt.Sprintf(" (did you mean %q?)", near)
	}
	return errorf("unknown %s %s%s; valid: %s", what, jsonx.Quote(name), hint, strings.Join(valid, ", "))
}

// relation returns the index of the relation with a wire name, or -1.
func (p *Parser) relation(name string) int {
	return slices.IndexFunc(p.own.spec.Includes, func(inc resource.Include) bool { return inc.Name == name })
}

// target returns the names of a relation's records. A caller who may not see the
// target's tools must not learn them, even from an error.
func (r *reader) target(relation int) (*vocabulary, error) {
	if !r.caller.HasScopes(r.targets[relation].spec.Requires...) {
		return nil, ForbiddenRelation(r.own.spec.Includes[relation].Name)
	}
	return r.targets[relation], nil
}

// follow is target for a filter or a group.
func (r *reader) follow(relation int) (*vocabulary, error) {
	target, err := r.target(relation)
	if inc := r.own.spec.Includes[relation]; err == nil && !offer.Follows(r.own.spec, inc, target.spec) {
		return nil, errorf("%s can be included, but no filter or group can go through it, "+
			"since its records or these have no list tool", inc.Name)
	}
	return target, err
}

func (r *reader) note(format string, args ...any) {
	const most = 3
	if text := fmt.Sprintf(format, args...); len(r.request.Notes) < most && !slices.Contains(r.request.Notes, text) {
		r.request.Notes = append(r.request.Notes, text)
	}
}

func (r *reader) lookup(args members) error {
	spec := r.own.spec
	terms, err := ParseKey(spec, args)
	if err != nil {
		return err
	}
	r.request.Filter, r.request.Limit = all(terms), 1
	if raw := args["include"]; len(spec.Includes) > 0 && !jsonx.Absent(raw) {
		return r.include(raw)
	}
	return nil
}

func (r *reader) limit(raw json.RawMessage) error {
	n, ok := jsonx.Count(raw, r.own.spec.MaxResults)
	if !ok || n < 1 {
		return errorf("limit must be a whole number from 1 to %d", r.own.spec.MaxResults)
	}
	r.request.Limit = n
	return nil
}

func (r *reader) zone(raw json.RawMessage) error {
	name, _ := jsonx.Text(raw)
	zone, err := time.LoadLocation(name)
	// These would be the server's own zone.
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return errorf(`unknown time_zone %s; give an IANA name, such as "Europe/Berlin" or "UTC"`, jsonx.Quote(name))
	}
	r.request.Zone = zone
	return nil
}

// NextCursor returns the cursor for a sealed position. Where times are relative it
// starts with the first page's "now". That needs no seal of its own, since the
// position opens only for the times that follow from it.
func (r *Request) NextCursor(sealed string) string {
	if r.Now.IsZero() {
		return sealed
	}
	return strconv.FormatInt(r.Now.UnixMicro(), 36) + "." + sealed
}

func (r *reader) cursor(raw json.RawMessage) error {
	s, ok := jsonx.String(bytes.TrimSpace(raw))
	if !ok {
		return core.ArgumentError("cursor must be the next_cursor string of an earlier result")
	}
	r.request.Cursor = strings.TrimSpace(s)
	stamp, sealed, _ := strings.Cut(r.request.Cursor, ".")
	if micros, err := strconv.ParseInt(stamp, 36, 64); err == nil && sealed != "" {
		r.request.Cursor, r.now = sealed, time.UnixMicro(micros)
	}
	return nil
}
