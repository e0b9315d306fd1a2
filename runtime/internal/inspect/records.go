package inspect

import (
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// A Record is one record, with every column loaded.
type Record struct {
	// Key is the resource's key, or else the Identity.
	Key string
	// Identity is the same in every view of the model: its primary key, or without
	// one a hash of its contents.
	Identity string
	// Value points to the model's struct.
	Value table.Record
	// Withheld says that the per-record check refused it.
	Withheld bool

	table *table.Table
}

// Field returns an exposed field as JSON. It is null for a derived one.
func (r Record) Field(name string) json.RawMessage {
	i := r.table.Index(name)
	if f := &r.table.Spec.Fields[i]; !offer.Derived(f) {
		if text, err := value.Append(nil, f, r.table.Value(i, table.Row{Record: r.Value})); err == nil {
			return text
		}
	}
	return json.RawMessage("null")
}

// Fixtures returns every record of the database that was given to Tools, read with
// no policy.
func (r *Resource) Fixtures(ctx context.Context) ([]Record, error) {
	return read(r.source.Unguarded(ctx))
}

// Records returns every record within the scopes of a grant that allows. No budget
// limits it.
func (g Grant) Records() ([]Record, error) { return read(g.survey) }

// Fixtures returns every record on the grant's handle, read with no policy.
func (g Grant) Fixtures() ([]Record, error) { return read(g.survey.Unguarded()) }

// Excludes reports whether Scopes[i] keeps out a record that the others admit.
// Admitted is the length of [Grant.Records].
func (g Grant) Excludes(i, admitted int) (excludes bool, err error) {
	defer catch(&err)
	return g.survey.Excludes(i, admitted)
}

// Location tells grants that read one table from those that read another. It is zero
// for the resource's table in the database that was given to Tools.
func (g Grant) Location() query.Location { return g.survey.Location() }

func read(s *query.Survey) (records []Record, err error) {
	defer catch(&err)
	var withheld []Record
	err = s.Each(func(t *table.Table, row table.Row, allowed bool) {
		r := Record{Identity: identityOf(t.Schema, row.Record), Value: row.Record, Withheld: !allowed, table: t}
		if r.Key = key(t, row); r.Key == "" {
			r.Key = r.Identity
		}
		if allowed {
			records = append(records, r)
		} else {
			withheld = append(withheld, r)
		}
	})
	// The visible ones are numbered first, so that no database's order shows.
	records = append(records, withheld...)
	keys, identities := repeats{}, repeats{}
	for i, r := range records {
		records[i].Key, records[i].Identity = keys.number(r.Key), identities.number(r.Identity)
	}
	slices.SortFunc(records, func(a, b Record) int { return accessfile.Compare(a.Key, b.Key) })
	return records, err
}

// repeats tells apart the records that have one name: NULL keys, and equal records
// of a model with no key.
type repeats map[string]int

func (seen repeats) number(name string) string {
	if seen[name]++; seen[name] > 1 {
		return name + "~" + strconv.Itoa(seen[name])
	}
	return name
}

func key(t *table.Table, row table.Row) string {
	parts := make([]string, len(t.Spec.Key))
	for i, name := range t.Spec.Key {
		parts[i] = t.Value(t.Index(name), row).String()
	}
	return accessfile.Key(parts...)
}

func identityOf(s *schema.Schema, record table.Record) string {
	var parts []string
	for _, f := range s.PrimaryFields {
		parts = append(parts, text(stored(f, record)))
	}
	if parts != nil {
		return accessfile.Key(parts...)
	}
	// The hash leaves out what differs between runs or databases: times, floats and
	// encoded documents.
	for _, name := range s.DBNames {
		f := s.FieldsByDBName[name]
		if f.AutoCreateTime != 0 || f.AutoUpdateTime != 0 || f.Serializer != nil || strings.Contains(strings.ToLower(string(f.DataType)), "json") {
			continue
		}
		switch v := stored(f, record); v.(type) {
		case bool, int64, string:
			parts = append(parts, name, text(v))
		}
	}
	sum := sha256.Sum256([]byte(accessfile.Key(parts...)))
	return fmt.Sprintf("row-%x", sum[:4])
}

func stored(f *schema.Field, record table.Record) driver.Value {
	field, _ := f.ValueOf(context.Background(), reflect.ValueOf(record))
	if v, err := driver.DefaultParameterConverter.ConvertValue(field); err == nil {
		return v
	}
	return field
}

func text(v driver.Value) string {
	switch v := v.(type) {
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	case []byte:
		if utf8.Valid(v) {
			return string(v)
		}
		return fmt.Sprintf("%x", v)
	}
	return fmt.Sprint(v)
}
