package shape

import (
	"reflect"
	"slices"

	"github.com/agentkit/agentkit/internal/names"
)

// A Model is a struct within a result that seems to be a database's record, and so was
// not made to be shown.
type Model struct {
	Type reflect.Type
	// Secrets are the Go names of the fields that are written and look like secrets.
	Secrets []string
}

// Models finds them at any depth. It cannot see what an interface will hold, and trusts
// a type that marshals itself.
func Models(result reflect.Type) (models []Model) {
	seen := map[reflect.Type]bool{}
	for pending := []reflect.Type{result}; len(pending) > 0; pending = pending[1:] {
		t := pending[0]
		if seen[t] || marshals(t) {
			continue
		}
		seen[t] = true
		if kind := t.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map {
			pending = append(pending, t.Elem())
		} else if kind == reflect.Struct {
			var secrets []string
			all, _ := members(t)
			for _, m := range all {
				if pending = append(pending, m.Type); m.looksSecret(t) {
					secrets = append(secrets, m.Name)
				}
			}
			if isModel(t, secrets != nil) {
				models = append(models, Model{t, secrets})
			}
		}
	}
	return models
}

func (m member) looksSecret(holder reflect.Type) bool {
	t := held(m.Type)
	return t.Kind() != reflect.Bool && !t.ConvertibleTo(timeType) && names.LooksSecret(holder.Name(), m.Name, isNumber(t))
}

// isModel looks for GORM's marks. A model needs none, so a struct with an ID counts too
// if it holds a secret.
func isModel(t reflect.Type, holdsSecret bool) bool {
	return has[interface{ TableName() string }](t) || slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		_, tagged := f.Tag.Lookup("gorm")
		return tagged || f.Type.PkgPath() == "gorm.io/gorm" || f.Name == "ID" && holdsSecret
	})
}
