package write

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
)

// copies is the JSON in agentkit_change_records.copies: all that an undo needs of one record.
type copies struct {
	// Named has the exposed fields that the call set.
	Named []string `json:"named,omitempty"`
	// Was and Wrote have the columns that changed, as they were stored before and after. Read
	// has them as they were loaded before, if a hook or a plugin may have masked them.
	Was   map[string]cell `json:"was,omitempty"`
	Wrote map[string]cell `json:"wrote,omitempty"`
	Read  map[string]cell `json:"read,omitempty"`
	// Joins has, for each of the record's links, the join row that it removed, or null.
	Joins []map[string]cell `json:"joins,omitempty"`
}

// A cell is a column's value as a driver takes it: its type, a colon and its text, such as
// "int:7". It is empty for NULL.
type cell string

func cellOf(v driver.Value) cell {
	switch v := v.(type) {
	case int64:
		return cell("int:" + strconv.FormatInt(v, 10))
	case float64:
		return cell("float:" + strconv.FormatFloat(v, 'g', -1, 64))
	case bool:
		return cell("bool:" + strconv.FormatBool(v))
	case time.Time:
		return cell("time:" + v.Format(time.RFC3339Nano))
	case string: // quoted, since JSON would mend bytes that are not UTF-8
		return cell("text:" + strconv.Quote(v))
	case []byte:
		if v != nil {
			return cell("bytes:" + base64.StdEncoding.EncodeToString(v))
		}
	}
	return ""
}

func (c cell) value() (driver.Value, error) {
	switch kind, text, _ := strings.Cut(string(c), ":"); kind {
	case "":
		return nil, nil
	case "int":
		return strconv.ParseInt(text, 10, 64)
	case "float":
		return strconv.ParseFloat(text, 64)
	case "bool":
		return strconv.ParseBool(text)
	case "time":
		return time.Parse(time.RFC3339Nano, text)
	case "text":
		return strconv.Unquote(text)
	case "bytes":
		return base64.StdEncoding.DecodeString(text)
	default:
		return nil, fmt.Errorf("a copy has the unknown type %q", kind)
	}
}

var errInexact = errors.New("a value does not come back from its copy")

// encode copies a record's columns. It fails with errInexact unless [decode] gives them back.
func encode(ctx context.Context, s *schema.Schema, record table.Record, columns []*schema.Field) (map[string]cell, error) {
	cells, own := map[string]cell{}, reflect.ValueOf(duplicate(s, record))
	for _, f := range columns {
		held, _ := f.ValueOf(ctx, own)
		v, err := driver.DefaultParameterConverter.ConvertValue(held)
		if err != nil {
			return nil, errInexact
		}
		cells[f.DBName] = cellOf(v)
	}
	back, err := decode(ctx, s, reflect.New(s.ModelType).Interface(), cells)
	if err != nil || slices.ContainsFunc(columns, func(f *schema.Field) bool { return differs(record, back.record, f) }) {
		return nil, errInexact
	}
	return cells, nil
}

// decode returns a copy of the record, with the cells in their columns.
func decode(ctx context.Context, s *schema.Schema, record table.Record, cells map[string]cell) (preset, error) {
	p := preset{record: duplicate(s, record)}
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		f := s.FieldsByDBName[name]
		if f == nil {
			return p, cannotUndo("the record no longer has a column that it changed")
		}
		setZero(p.record, f)
		v, err := cells[name].value()
		if err == nil && v != nil {
			err = scanInto(ctx, p.record, f, v)
		}
		if err != nil {
			return p, fmt.Errorf("reading the copy of %s: %w", name, err)
		}
		p.columns = append(p.columns, f)
	}
	return p, nil
}

func scanInto(ctx context.Context, record table.Record, f *schema.Field, v any) error {
	if f.Serializer != nil { // whose field takes only its own scanner
		if scanner, ok := f.NewValuePool.Get().(sql.Scanner); ok {
			if err := scanner.Scan(v); err != nil {
				return err
			}
			v = scanner
		}
	}
	return f.Set(ctx, reflect.ValueOf(record), v)
}

// deletionStamp returns the field that marks a record as soft-deleted, followed by the one
// that has the time if the first is only a flag. It is nil for a model without soft delete.
func deletionStamp(s *schema.Schema) []*schema.Field {
	for _, name := range s.DBNames {
		f := s.FieldsByDBName[name]
		if _, soft := reflect.New(f.IndirectFieldType).Interface().(schema.DeleteClausesInterface); !soft {
			continue
		}
		if at := s.LookUpField(schema.ParseTagSetting(f.TagSettings["SOFTDELETE"], ",")["DELETEDATFIELD"]); at != nil {
			return []*schema.Field{f, at}
		}
		return []*schema.Field{f}
	}
	return nil
}

func isDeleted(mark *schema.Field) clause.Expression {
	return clause.Neq{Column: clause.Column{Table: clause.CurrentTable, Name: mark.DBName}, Value: reflect.Zero(mark.FieldType).Interface()}
}

// undone returns the columns that an undo of the mutation would restore, and whether there
// can be one.
func (m *mutation) undone() (columns []*schema.Field, possible bool) {
	switch {
	case !m.tool.spec.Can(resource.Undo):
		return nil, false
	case m.tool.Ability == resource.Delete:
		columns = deletionStamp(m.schema())
		return columns, columns != nil
	}
	advances := func(f *schema.Field) bool { return f.AutoUpdateTime > 0 }
	return slices.DeleteFunc(slices.Clone(m.given), advances), m.tool.Ability == resource.Update
}

// copyBefore keeps what the mutation is about to overwrite. It asks the database only where
// the loaded record may not say what is stored: under a mask, or for a zero that may be NULL.
func (m *mutation) copyBefore() (err error) {
	columns, possible := m.undone()
	if !possible {
		return nil
	}
	ctx, s, c, was := m.access.DB().Statement.Context, m.schema(), &copies{}, m.stored
	if m.access.Masks() && len(columns) > 0 {
		if was, err = m.bare(); err != nil || was == nil {
			return err
		}
		if c.Read, err = encode(ctx, s, m.stored, columns); err != nil {
			return nil //nolint:nilerr // the write stands, and cannot be undone
		}
	}
	if c.Was, err = encode(ctx, s, was, columns); err != nil {
		return nil //nolint:nilerr // likewise
	}
	for _, f := range columns {
		if c.Was[f.DBName] == "" || !isZero(was, f) || value.Nullable(f.FieldType) || !m.access.Table().Column(f).MayBeNull {
			continue
		}
		if filled, err := m.bare(f); err != nil {
			return err
		} else if filled == nil {
			c.Was[f.DBName] = ""
		}
	}
	for _, e := range m.values.edits {
		c.Named = append(c.Named, m.tool.spec.Fields[e.index].Name)
	}
	c.Joins = make([]map[string]cell, len(m.relinks))
	for i := range m.relinks {
		if l := &m.relinks[i]; !l.adds {
			if c.Joins[i], err = encodeWhole(ctx, m.joinModel(l), l.rows); err != nil {
				return nil //nolint:nilerr // likewise
			}
		}
	}
	m.copies = c
	return nil
}

func encodeWhole(ctx context.Context, s *schema.Schema, rows []table.Record) (map[string]cell, error) {
	columns := slices.DeleteFunc(slices.Collect(maps.Values(s.FieldsByDBName)), func(f *schema.Field) bool { return !f.Creatable })
	if slices.ContainsFunc(columns, func(f *schema.Field) bool { return f.DefaultValueInterface != nil && isZero(rows[0], f) }) {
		return nil, errInexact // since GORM would create the row with the default
	}
	return encode(ctx, s, rows[0], columns)
}

// copyAfter adds what the mutation has stored, given the record as it was loaded again. It
// returns nil if the mutation cannot be undone.
func (m *mutation) copyAfter(now table.Record) (_ *copies, err error) {
	c := m.copies
	if c == nil {
		return nil, nil
	}
	columns, _ := m.undone()
	if now == nil || c.Read != nil {
		if now, err = m.access.WithDeleted().Bare(m.pin, nil, true); err != nil || now == nil {
			return nil, err
		}
	}
	if c.Wrote, err = encode(m.access.DB().Statement.Context, m.schema(), now, columns); err != nil {
		return nil, nil //nolint:nilerr // the write stands, and cannot be undone
	}
	for name, wrote := range c.Wrote {
		if wrote == c.Was[name] {
			delete(c.Was, name)
			delete(c.Wrote, name)
			delete(c.Read, name)
		}
	}
	// A mere flag does not tell this delete from a later one.
	stamped := func(c cell) bool { return c != "int:1" && c != "bool:true" }
	if m.tool.Ability == resource.Delete && !slices.ContainsFunc(slices.Collect(maps.Values(c.Wrote)), stamped) {
		return nil, nil
	}
	return c, nil
}
