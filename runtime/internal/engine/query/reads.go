package query

import (
	"bytes"
	"reflect"
	"slices"
	"weak"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/identity"
)

// This file tells the audit which records a call has read.

// mostNameBytes bounds the names of one call's records, at about 9,000 short ones.
const mostNameBytes = 128 << 10

// identify decides how each source's records are named. Views of a model without a primary
// key may have different keys, and then only those with the first one's name their records.
func identify(sources []*Source) {
	first := map[string][]*schema.Field{}
	for _, s := range sources {
		name, fields := s.model.Schema.Table, s.model.Identifying()
		if first[name] == nil {
			first[name] = fields
		}
		if slices.EqualFunc(fields, first[name], func(a, b *schema.Field) bool { return a.DBName == b.DBName }) {
			s.identity = fields
		}
		s.prefix = " " + identity.Prefix(name)
	}
}

// appendName appends a space and the record's name. If it cannot, it notes that the call
// has used the table.
func (a *Access) appendName(names []byte, record table.Record) []byte {
	s := a.source
	if a.on != nil && a.call.tally.Keys {
		a.noteDatabase()
	}
	if !a.call.tally.Keys || s.identity == nil || len(names) > mostNameBytes ||
		slices.Contains(a.table.Missing, s.identity[0].DBName) {
		a.noteUsed()
		return names
	}
	return identity.AppendKey(append(names, s.prefix...), s.identity, reflect.ValueOf(record))
}

// NoteRead notes that the call returns a record.
func (a *Access) NoteRead(record table.Record) {
	if name := a.appendName(nil, record); len(a.call.tally.Records) > mostNameBytes {
		a.noteUsed()
	} else {
		a.call.tally.Records = append(a.call.tally.Records, name...)
	}
}

// noteUsed notes that the answer depends on records of the table that are not named.
func (a *Access) noteUsed() {
	if !a.used {
		a.used = true
		a.note("*")
	}
}

func (a *Access) note(what string) {
	if tally, name := a.call.tally, []byte(a.source.prefix+what); !bytes.Contains(tally.Records, name) {
		tally.Records = append(tally.Records, name...)
	}
}

// noteDatabase says which database policy.On has picked, since the same key may name another
// record there. Each pool is asked once what it is called.
func (a *Access) noteDatabase() {
	engine := a.call.engine
	pool, _ := a.on.DB()
	if own, _ := engine.Handle.Session(a.call.ctx, nil).DB().DB(); pool == own {
		return
	}
	in, known := engine.databases.Load(weak.Make(pool))
	if !known {
		name := "unknown"
		err := a.on.Statement.ConnPool.QueryRowContext(a.call.ctx, a.model.Dialect.PlaceQuery()).Scan(&name)
		if in = identity.In(name); err == nil && pool != nil {
			engine.databases.Store(weak.Make(pool), in)
		}
	}
	a.note(in.(string))
}

// noteFollowed notes the records that an answer tells of without returning them: those that
// are summed up, and those that a filter or a group goes through.
func (a *Access) noteFollowed(r *arguments.Request) {
	if r.Ability == resource.Aggregate {
		a.noteUsed()
	}
	for _, relation := range r.Follows() {
		if target, err := a.target(relation); err == nil {
			target.noteUsed()
		}
	}
}

// looksUp reports whether a request asks for records by their keys: a get, or a list whose
// filter gives the whole key.
func (s *Source) looksUp(r *arguments.Request) bool {
	if r.Ability == resource.Get || r.Filter == nil || r.Cursor != "" || len(s.Spec.Key) == 0 {
		return r.Ability == resource.Get
	}
	terms := []*arguments.Filter{r.Filter}
	if r.Filter.Kind == arguments.All {
		terms = r.Filter.Terms
	}
	for _, name := range s.Spec.Key {
		gives := func(f *arguments.Filter) bool { return f.Equality() && s.Spec.Fields[f.Field].Name == name }
		if !slices.ContainsFunc(terms, gives) {
			return false
		}
	}
	return r.Ability != resource.Aggregate
}

// Name returns the name that the audit has for one of the source's records, if it has one.
func (s *Source) Name(record table.Record) (name string, ok bool) {
	return string(identity.AppendKey([]byte(s.prefix[1:]), s.identity, reflect.ValueOf(record))), s.identity != nil
}

// NamedByKey reports whether the audit names the source's records by the source's own key.
func (s *Source) NamedByKey() bool {
	return s.identity != nil && slices.EqualFunc(s.Spec.Key, s.identity, func(name string, f *schema.Field) bool {
		return s.model.Index(name) == s.model.Exposes(f)
	})
}
