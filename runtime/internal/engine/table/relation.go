package table

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
)

// A Relation leads from a model's records to another's.
type Relation struct {
	// Own and Related are the fields that link the two: to each other, pair by
	// pair, or else each to a join table.
	Own, Related []*schema.Field

	// many is true for a to-many relation, and unique if a key leads to one record at most.
	many, unique bool
	targetTable  string
	// constants pick one owner's rows of a polymorphic relation.
	constants []*schema.Reference
	// through is the join table, with its columns for Own and for Related.
	through          *schema.Schema
	toOwn, toRelated []*schema.Field
}

// Direct reports whether the records are related wherever Own equals Related.
func (r *Relation) Direct() bool { return r.through == nil && r.constants == nil }

func (m *Model) relation(h Handle, i int) (r *Relation, err error) {
	inc, target := m.Spec.Includes[i], &Model{Resource: Resource{Type: m.Targets[i]}}
	if target.Schema, err = h.Schema(target.Resource); err != nil {
		return nil, err
	}
	if inc.On != "" {
		r, err = m.declaredRelation(inc, target)
	} else {
		r, err = m.gormRelation(inc, target)
	}
	if err != nil {
		return nil, err
	}
	// A relation in an embedded struct may name that struct's copy of a field.
	for i, f := range r.Own {
		if r.Own[i] = m.Schema.FieldsByDBName[f.DBName]; r.Own[i] == nil || !r.Own[i].Readable {
			return nil, fmt.Errorf("%s includes %s, but GORM never reads its key %s", m.Type.Name(), inc.Name, f.Name)
		}
	}
	r.many, r.targetTable = inc.Many, target.Schema.Table
	r.unique = r.through == nil && identifies(r.Related, uniqueSets(target.Schema))
	return r, nil
}

func (m *Model) declaredRelation(inc resource.Include, target *Model) (*Relation, error) {
	r := &Relation{}
	for pair := range strings.SplitSeq(inc.On, ",") {
		from, to, _ := strings.Cut(pair, ":")
		own, related := m.find(from), target.find(to)
		if own == nil || own.DBName == "" || related == nil || related.DBName == "" || !related.Readable {
			return nil, fmt.Errorf("the relation %s links %s.%s to %s.%s, but GORM does not read both from columns; run go generate",
				inc.Name, m.Type.Name(), from, target.Type.Name(), to)
		}
		r.Own, r.Related = append(r.Own, own), append(r.Related, related)
	}
	return r, nil
}

func (m *Model) gormRelation(inc resource.Include, target *Model) (*Relation, error) {
	found := findRelationship(&m.Schema.Relationships, m.find(inc.Path))
	if found == nil || len(found.References) == 0 {
		return nil, fmt.Errorf("%s.%s is included, but GORM sees no relation in it", m.Type.Name(), inc.Path)
	}
	if many := found.Type == schema.HasMany || found.Type == schema.Many2Many; many != inc.Many {
		return nil, fmt.Errorf("%s.%s is a %s relation, unlike what was generated; run go generate", m.Type.Name(), inc.Path, found.Type)
	}
	if found.FieldSchema.ModelType != target.Type {
		return nil, fmt.Errorf("%s leads to %s, which the resource %s does not expose; run go generate", inc.Path, found.FieldSchema.ModelType, inc.Target)
	}
	r := &Relation{through: found.JoinTable}
	for _, ref := range found.References {
		switch {
		case ref.PrimaryValue != "":
			r.constants = append(r.constants, ref)
		case r.through != nil && ref.OwnPrimaryKey:
			r.Own, r.toOwn = append(r.Own, ref.PrimaryKey), append(r.toOwn, ref.ForeignKey)
		case r.through != nil:
			r.Related, r.toRelated = append(r.Related, ref.PrimaryKey), append(r.toRelated, ref.ForeignKey)
		case ref.OwnPrimaryKey:
			r.Own, r.Related = append(r.Own, ref.PrimaryKey), append(r.Related, ref.ForeignKey)
		default:
			r.Own, r.Related = append(r.Own, ref.ForeignKey), append(r.Related, ref.PrimaryKey)
		}
	}
	return r, nil
}

func findRelationship(all *schema.Relationships, f *schema.Field) *schema.Relationship {
	if f == nil {
		return nil
	}
	for _, r := range all.Relations {
		if r.Field == f {
			return r
		}
	}
	for _, embedded := range all.EmbeddedRelations {
		if r := findRelationship(embedded, f); r != nil {
			return r
		}
	}
	return nil
}

// Through returns the model of a many-to-many relation's join table, and nil for any other.
func (r *Relation) Through() *schema.Schema { return r.through }

// Refer makes a record of the schema s refer to its owner, and returns the columns that it
// set. The record is a child, or else a row of the join table, which also refers to the target.
func (r *Relation) Refer(ctx context.Context, s *schema.Schema, record, owner, target Record) (set []*schema.Field, err error) {
	put := func(column *schema.Field, v any) {
		f := s.FieldsByDBName[column.DBName]
		if f == nil {
			err = fmt.Errorf("%s has no field for the column %s, which links it", s.Name, column.DBName)
		} else if set = append(set, f); err == nil {
			err = f.Set(ctx, reflect.ValueOf(record), v)
		}
	}
	copyKey := func(to, key []*schema.Field, from Record) {
		for i, f := range key {
			v, _ := f.ValueOf(ctx, reflect.ValueOf(from))
			put(to[i], v)
		}
	}
	if r.through == nil {
		copyKey(r.Related, r.Own, owner)
	} else {
		copyKey(r.toOwn, r.Own, owner)
		copyKey(r.toRelated, r.Related, target)
	}
	for _, ref := range r.constants {
		put(ref.ForeignKey, ref.PrimaryValue)
	}
	return set, err
}
