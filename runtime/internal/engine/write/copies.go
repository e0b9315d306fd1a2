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
	// Joins has, for each of the record's links, the join row that it removed or made. One that
	// it made is null if it has only the two keys.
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
		return append([]*schema.Field{f}, setWith(f, "DELETEDATFIELD")...)
	}
	return nil
}

// setWith returns the field, if any, that an option of gorm.io/plugin/soft_delete names in a mark's tag.
func setWith(mark *schema.Field, option string) []*schema.Field {
	if f := mark.Schema.LookUpField(schema.ParseTagSetting(mark.TagSettings["SOFTDELETE"], ",")[option]); f != nil {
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
		if columns = deletionStamp(m.schema()); columns == nil {
			return nil, false
		}
		return append(columns, setWith(columns[0], "DELETEDIDFIELD")...), true
	}
	return slices.DeleteFunc(slices.Clone(m.given), advances), m.tool.Ability == resource.Update
}

func advances(f *schema.Field) bool { return f.AutoUpdateTime > 0 }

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
		if c.Was[f.DBName] == "" || !m.mayHideNull(was, f) {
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

// mayHideNull reports whether a record has a zero that may have been read from a NULL.
func (m *mutation) mayHideNull(record table.Record, f *schema.Field) bool {
	return isZero(record, f) && !value.Nullable(f.FieldType) && m.access.Table().Column(f).MayBeNull
}

func encodeWhole(ctx context.Context, s *schema.Schema, rows []table.Record) (map[string]cell, error) {
	columns := slices.DeleteFunc(slices.Collect(maps.Values(s.FieldsByDBName)), func(f *schema.Field) bool { return !f.Creatable })
	defaulted := func(f *schema.Field) bool { return f.DefaultValueInterface != nil && isZero(rows[0], f) }
	if len(rows) > 1 || slices.ContainsFunc(columns, defaulted) {
		return nil, errInexact // since an undo creates one row, in which GORM would put the default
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
	stamped := func(f *schema.Field) bool {
		return !slices.Contains([]cell{"", "int:1", "bool:true"}, c.Wrote[f.DBName])
	}
	if m.tool.Ability == resource.Delete && !slices.ContainsFunc(deletionStamp(m.schema()), stamped) {
		return nil, nil
	}
	return m.copyJoins(c)
}

// copyJoins adds each new join row that has columns of its own, so that an undo does not
// remove it once someone has changed them.
func (m *mutation) copyJoins(c *copies) (*copies, error) {
	const keys = 2
	for i := range m.relinks {
		l := &m.relinks[i]
		s := m.joinModel(l)
		if !l.adds || len(s.DBNames) == keys {
			continue
		}
		rows, err := m.joinRows(l)
		if errors.Is(err, errUntouched) { // a plugin hides the row
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		columns := slices.DeleteFunc(slices.Collect(maps.Values(s.FieldsByDBName)), advances)
		if c.Joins[i], err = encode(m.access.DB().Statement.Context, s, rows[0], columns); err != nil {
			return nil, nil //nolint:nilerr // the write stands, and cannot be undone
		}
	}
	return c, nil
}
