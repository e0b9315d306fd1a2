package model_test

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/testdata/library/models"
)

// A role is what a field is to its table.
type role struct {
	column, relation string
	key              bool
	// links has the Go names of a relation's foreign keys.
	links string
}

func TestAgreesWithGORM(t *testing.T) {
	t.Parallel()
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, "../../../testdata/library/models")
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range models.All() {
		s, err := schema.Parse(record, &sync.Map{}, schema.NamingStrategy{})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := roles(model.Of(pkgs[0].Types.Scope().Lookup(s.Name).Type())), gormRoles(s); !maps.Equal(got, want) {
			t.Errorf("%s has\n%v\nand GORM gives it\n%v", s.Name, got, want)
		}
	}
}

var cardinality = map[bool]string{false: "one", true: "many"}

func roles(m *model.Model) map[string]role {
	all := map[string]role{}
	for _, f := range m.Fields {
		if f.Relation != nil {
			var links []string
			link := m.Link(f, model.Of(f.Relation.Target))
			for _, key := range map[bool][]*model.Field{false: link.Own, true: link.Theirs}[link.Has] {
				if !link.Joined {
					links = append(links, key.Var.Name())
				}
			}
			all[f.FullPath] = role{relation: cardinality[f.Relation.Many], links: sorted(links)}
		} else if f.Column != "" {
			all[f.FullPath] = role{column: f.Column}
		}
	}
	for _, f := range m.PrimaryKey {
		all[f.FullPath] = role{column: f.Column, key: true}
	}
	return all
}

func gormRoles(s *schema.Schema) map[string]role {
	all := map[string]role{}
	for column, f := range s.FieldsByDBName {
		all[f.BindName()] = role{column: column, key: f.PrimaryKey}
	}
	for name, r := range s.Relationships.Relations {
		// GORM also files the far side of a has-many here, under a name of its own.
		if !strings.HasPrefix(name, "_") {
			var links []string
			for _, reference := range r.References {
				if r.Type != schema.Many2Many {
					links = append(links, reference.ForeignKey.Name)
				}
			}
			all[r.Field.BindName()] = role{relation: cardinality[r.Type == schema.HasMany || r.Type == schema.Many2Many], links: sorted(links)}
		}
	}
	return all
}

func sorted(names []string) string { return strings.Join(slices.Sorted(slices.Values(names)), ",") }
