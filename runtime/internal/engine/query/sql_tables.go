package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/arguments"
	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// Tables are the resources that SQL can read, and the ways between them. The SQL itself
// never reaches a database: a sandbox runs it on rows that came through an [Access].
type Tables struct {
	engine  *Engine
	sandbox sqltable.Sandbox
	all     []namedTable
	joins   []join
	// domains has a name for each key and linking field, which is the same where they join.
	domains map[sourceField]string
}

// A namedTable is a source's records, the pairs of keys of one of its relations, or its totals.
type namedTable struct {
	name     string
	source   *Source
	relation int
	total    *arguments.Request
}

// ends returns the sources that the table shows something of.
func (t namedTable) ends() []*Source {
	if t.relation == arguments.Own {
		return []*Source{t.source}
	}
	return []*Source{t.source, t.source.targets[t.relation]}
}

type sourceField struct {
	source *Source
	field  int
}

func (f sourceField) spec() *resource.Field { return &f.source.Spec.Fields[f.field] }

func (f sourceField) String() string {
	return sqltable.Quote(offer.TableName(f.source.Spec)) + "." + sqltable.Quote(f.spec().Name)
}

// A join is a relation between exposed fields, which are equal pair by pair.
type join [][2]sourceField

func (j join) String() string {
	terms := make([]string, len(j))
	for i, pair := range j {
		terms[i] = pair[0].String() + " = " + pair[1].String()
	}
	return strings.Join(terms, " AND ")
}

// Tables returns the tables of the sources, which all have the ability sql.
func (e *Engine) Tables(sources []*Source, sandbox sqltable.Sandbox) (*Tables, error) {
	t := &Tables{engine: e, sandbox: sandbox, domains: map[sourceField]string{}}
	for _, s := range sources {
		t.all = append(t.all, namedTable{name: offer.TableName(s.Spec), source: s, relation: arguments.Own})
		for _, f := range s.keyFields() {
			t.domains[f] = f.String()
		}
	}
	for _, s := range sources {
		for i, target := range s.targets {
			if target.Spec.Can(resource.SQL) {
				t.addRelation(s, i)
			}
		}
	}
	taken := map[string]bool{}
	for _, table := range t.all {
		if taken[table.name] {
			return nil, fmt.Errorf("two SQL tables are named %s; give a resource another plural=", table.name)
		}
		taken[table.name] = true
	}
	return t, nil
}

func (s *Source) keyFields() (fields []sourceField) {
	for _, name := range s.Spec.Key {
		fields = append(fields, sourceField{s, s.model.Index(name)})
	}
	return fields
}

func (t *Tables) addRelation(s *Source, relation int) {
	target, j := s.targets[relation], s.join(relation)
	if j == nil && s.Spec.Key != nil && target.Spec.Key != nil {
		name := offer.TableName(s.Spec) + "_" + s.Spec.Includes[relation].Name
		t.all = append(t.all, namedTable{name: name, source: s, relation: relation})
	}
	for _, pair := range j {
		domain := cmp.Or(t.domains[pair[1]], t.domains[pair[0]], pair[1].String())
		t.domains[pair[0]], t.domains[pair[1]] = domain, domain
	}
	if j != nil && !slices.ContainsFunc(t.joins, func(other join) bool { return slices.Equal(j, other) }) {
		t.joins = append(t.joins, j)
	}
}

// join returns a relation as a join, with the referring side first, or nil if it goes
// through anything but exposed fields.
func (s *Source) join(relation int) (j join) {
	r, target := s.model.Relations[relation], s.targets[relation]
	if !r.Direct() {
		return nil
	}
	for i := range r.Own {
		own := sourceField{s, s.model.Exposes(r.Own[i])}
		theirs := sourceField{target, target.model.Exposes(target.model.Schema.FieldsByDBName[r.Related[i].DBName])}
		if own.field < 0 || theirs.field < 0 {
			return nil
		}
		if s.Spec.Includes[relation].Many {
			own, theirs = theirs, own
		}
		j = append(j, [2]sourceField{own, theirs})
	}
	return j
}

// AnyFor reports whether the caller has the permissions for any table.
func (t *Tables) AnyFor(caller policy.Caller) bool {
	return slices.ContainsFunc(t.all, func(table namedTable) bool { return caller.HasScopes(table.source.Spec.Requires...) })
}

// of returns the tables whose names the caller has the permissions to know.
func (t *Tables) of(caller policy.Caller) []namedTable {
	return slices.DeleteFunc(slices.Clone(t.all), func(table namedTable) bool {
		return slices.ContainsFunc(table.ends(), func(s *Source) bool { return !caller.HasScopes(s.Spec.Requires...) })
	})
}
