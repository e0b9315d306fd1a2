package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/suggest"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/identity"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// A Location is how the audit and the ledger know the record that an operator asks about.
type Location struct {
	// Name is the audit's, such as customers:7.
	Name string
	// Keys has the ledger's text of the record's key, such as id=7, for each view that can tell.
	Keys map[string]string
	// Partial is true if a view with writes cannot tell.
	Partial bool
	// Unknown is set if no resource has the table. It may have had one once, so report this
	// only if the search finds nothing.
	Unknown error
}

// Locate finds out which record text means. It is a resource and its key, as in customer:7,
// or a table and its primary key. Slashes join the parts of a key. A mistake in it is a
// [runtime.ArgumentError].
//
// A record that the viewer's grant hides is treated as one that is gone. The viewer is nil
// for a command, whose user holds the database itself.
func Locate(ctx context.Context, tools []runtime.Tool, viewer *policy.Caller, text string) (Location, error) {
	name, key, _ := strings.Cut(strings.TrimSpace(text), ":")
	if name, key = strings.TrimSpace(name), strings.TrimSpace(key); name == "" || key == "" {
		return Location{}, runtime.ArgumentError("name a record by its resource and key, as in customer:7")
	}
	all := Resources(tools)
	named := having(all, func(r *Resource) bool { return r.Spec.ID() == name })
	if named == nil {
		named = having(all, func(r *Resource) bool { return r.Spec.Name == name })
	}
	tableName := name
	if named != nil {
		tableName = named[0].Table()
	}
	if other := having(named, func(r *Resource) bool { return r.Table() != tableName }); other != nil {
		return Location{}, runtime.ArgumentError(fmt.Sprintf("%s is in several tables; name one, as in %s:KEY or %s:KEY",
			name, tableName, other[0].Table()))
	}
	views := having(all, func(r *Resource) bool { return r.Table() == tableName })
	if views == nil {
		return Location{Name: identity.Of(name, split(key, 0)...), Unknown: errUnknown(name, all)}, nil
	}
	var first error
	for _, r := range having(named, func(r *Resource) bool { return len(r.Spec.Key) > 0 }) {
		location, err := r.locate(ctx, viewer, key, views)
		if err == nil {
			return location, nil
		}
		first = cmp.Or(first, err)
	}
	if first != nil && (name != tableName || named[0].source.NamedByKey()) {
		return Location{}, first
	}
	if i := slices.IndexFunc(views, func(r *Resource) bool { return r.source.NamedByKey() }); i >= 0 {
		return views[i].locate(ctx, viewer, key, views)
	}
	return Location{Name: identity.Of(tableName, split(key, len(views[0].source.Model().Identifying()))...)}, nil
}

func having(all []*Resource, test func(*Resource) bool) (found []*Resource) {
	for _, r := range all {
		if test(r) {
			found = append(found, r)
		}
	}
	return found
}

func errUnknown(name string, all []*Resource) error {
	var names []string
	for _, r := range all {
		names = append(names, r.Spec.ID())
	}
	message := fmt.Sprintf("no resource or table is named %.60q", name)
	if closest := suggest.Closest(name, names); closest != "" {
		message += fmt.Sprintf("; did you mean %q?", closest)
	}
	return runtime.ArgumentError(message)
}

// split returns the parts of a key, of which there are at most n unless that is 0. They may
// be escaped, as they are in the audit.
func split(key string, n int) []string {
	parts := strings.SplitN(key, "/", cmp.Or(n, -1))
	for i, part := range parts {
		if plain, err := url.PathUnescape(part); err == nil {
			parts[i] = plain
		}
	}
	return parts
}

// locate reads the record, for the keys that other views have of it. One that is gone, or
// is hidden, is known only by the key that was given.
func (r *Resource) locate(ctx context.Context, viewer *policy.Caller, key string, views []*Resource) (_ Location, err error) {
	defer catch(&err)
	parts, members := split(key, len(r.Spec.Key)), map[string]json.RawMessage{}
	for i, part := range parts {
		members[r.Spec.Key[i]] = jsonx.AppendString(nil, part)
	}
	terms, err := arguments.ParseKey(r.Spec, members)
	if err != nil {
		return Location{}, runtime.ArgumentError(fmt.Sprintf("in the key of %s, %v", r.Spec.ID(), err))
	}
	record, err := r.find(ctx, viewer, &arguments.Filter{Kind: arguments.All, Terms: terms})
	switch {
	case record != nil:
		return r.locateRecord(ctx, record, views)
	case !r.source.NamedByKey():
		return Location{}, cmp.Or[error](err, runtime.ArgumentError(fmt.Sprintf(
			"no %s that you may view has that key now; give its primary key, as in %s:KEY", r.Spec.ID(), r.Table())))
	}
	var values []value.Value
	for i, term := range terms {
		if values = append(values, term.Values...); term.Values != nil && term.Values[0].Form() != value.Time {
			parts[i] = term.Values[0].String()
		}
	}
	location := Location{Name: identity.Of(r.Table(), parts...), Keys: map[string]string{}}
	for _, view := range views {
		if view.source.NamedByKey() && len(values) == len(terms) {
			location.Keys[view.Spec.ID()] = view.keyText(values)
		} else if len(view.writes) > 0 {
			location.Partial = true
		}
	}
	return location, nil
}

func (r *Resource) find(ctx context.Context, viewer *policy.Caller, key *arguments.Filter) (table.Record, error) {
	if viewer == nil {
		return r.source.Unguarded(ctx).Record(key)
	}
	survey, err := r.source.Survey(ctx, *viewer)
	if err != nil { // a policy may well fail for an operator whom the application does not know
		return nil, ctx.Err()
	}
	return survey.Record(key)
}

func (r *Resource) locateRecord(ctx context.Context, record table.Record, views []*Resource) (Location, error) {
	location, errs := Location{Name: identity.AnyLike(identity.Prefix(r.Table())), Keys: map[string]string{}}, []error{}
	for _, view := range having(views, func(view *Resource) bool { return view.Type == r.Type }) {
		if name, ok := view.source.Name(record); ok {
			location.Name = name
		}
		values, err := view.source.Unguarded(ctx).Key(record)
		if errs = append(errs, err); values != nil {
			location.Keys[view.Spec.ID()] = view.keyText(values)
		}
	}
	return location, errors.Join(errs...)
}

func (r *Resource) keyText(values []value.Value) string {
	parts := make([]string, len(values))
	for i, name := range r.Spec.Key {
		text, _ := value.Append(nil, r.Spec.Field(name), values[i]) // one that fails has no change either
		parts[i] = name + "=" + string(text)
	}
	return strings.Join(parts, " ")
}
