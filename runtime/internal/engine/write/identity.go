package write

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// scopeOf returns a digest that is equal for grants with the same conditions, and is
// empty for one without any. It also reports whether a check follows them.
func scopeOf(access *query.Access) (scope string, checked bool) {
	conditions, checked := access.Conditions()
	if conditions == nil {
		return "", checked
	}
	return digest(conditions...), checked
}

// identityOf tells a record from a later one with the same key. It is a digest of the
// primary key and the time of creation. A record without such a time is known only by its
// values, and so only until it changes in more than its times of update and deletion.
func identityOf(s *schema.Schema, record table.Record) string {
	stamped := createdAt(s, record) != nil
	var parts []string
	deletion := setByDelete(s, deletedAt, deletedID)
	for _, name := range slices.Sorted(slices.Values(s.DBNames)) {
		f := s.FieldsByDBName[name]
		v := held(record, f, false)
		passing := stamped || advances(f) || slices.Contains(deletion, f)
		if !v.IsValid() || v.IsZero() || passing && !f.PrimaryKey && f.AutoCreateTime == 0 {
			continue
		}
		stored, err := driver.DefaultParameterConverter.ConvertValue(v.Interface())
		if at, ok := stored.(time.Time); ok {
			stored = at.UnixMicro()
		} else if err != nil {
			text, _ := json.Marshal(v.Interface())
			stored = string(text)
		}
		parts = append(parts, name, fmt.Sprint(stored))
	}
	return digest(parts...)
}

// createdAt returns the time of creation that GORM gave a record, or nil.
func createdAt(s *schema.Schema, record table.Record) *time.Time {
	for _, f := range s.Fields {
		if v := held(record, f, false); f.AutoCreateTime != 0 && v.IsValid() && !v.IsZero() {
			stored, _ := driver.DefaultParameterConverter.ConvertValue(v.Interface())
			at, _ := stored.(time.Time)
			return &at
		}
	}
	return nil
}

// same reports whether present is the record that the change was about. The first
// release stored no identity, so its changes disown only a record that is younger.
func same(s *schema.Schema, present table.Record, c *Change, record storedRecord) bool {
	if record.Identity != "" {
		return record.Identity == identityOf(s, present)
	}
	at := createdAt(s, present)
	return at == nil || !at.After(c.Time) || record.Ability == resource.Create && at.Sub(c.Time) < time.Minute
}
