package write

import (
	"cmp"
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
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
)

// copies is the JSON in agentkit_change_records.copies: all that an undo needs of one record.
type copies struct {
	// Named has the exposed fields that the call set.
	Named []string `json:"named,omitempty"`
	// Was has the columns that changed, exactly as they were stored before. Wrote has them as
	// they were stored after, and a long one only as its digest.
	Was   cells `json:"was,omitempty"`
	Wrote cells `json:"wrote,omitempty"`
	// Read has the earlier values as the Go fields held them, which is how a permit gets them.
	// A hook may have masked those, and a serializer left out what its type does not know.
	Read cells `json:"read,omitempty"`
	// Joins has, for each of the record's links, the join row that it removed or made.
	Joins []copies `json:"joins,omitempty"`
}

// cells has a cell for each of some columns, by name.
type cells map[string]cell

// A cell is a column's value as a driver takes it: its type, a colon and its text, such as
// "int:7". It is empty for NULL.
type cell string

// cellsOf takes what [table.Table.Copy] returns. The row was there just now, so a plugin may hide it.
func cellsOf(copied map[string]driver.Value, err error) (cells, error) {
	if copied == nil {
		return nil, cmp.Or[error](err, errUntouched)
	}
	all := cells{}
	for name, v := range copied {
		all[name] = cellOf(v)
	}
	return all, err
}

// short returns the cell, or its digest if that is shorter.
func (c cell) short() cell {
	if sum := cell("sha256:" + digest(string(c))); len(sum) < len(c) {
		return sum
	}
	return c
}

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
		return cell("bytes:" + base64.StdEncoding.EncodeToString(v))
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

// encode copies a record's Go fields. It returns nil unless [decode] gives them back.
func encode(ctx context.Context, s *schema.Schema, record table.Record, columns []*schema.Field) cells {
	all, own := cells{}, reflect.ValueOf(duplicate(s, record))
	for _, f := range columns {
		held, _ := f.ValueOf(ctx, own)
		v, err := driver.DefaultParameterConverter.ConvertValue(held)
		if bytes, ok := v.([]byte); err != nil {
			return nil
		} else if ok && bytes == nil {
			v = nil
		}
		all[f.DBName] = cellOf(v)
	}
	back, err := decode(ctx, s, reflect.New(s.ModelType).Interface(), all)
	if err != nil || slices.ContainsFunc(columns, func(f *schema.Field) bool { return differs(record, back.record, f) }) {
		return nil
	}
	return all
}

var errNoColumn = cannotUndo("the record no longer has a column that it changed")

// decode returns a copy of the record, with the cells in their fields.
func decode(ctx context.Context, s *schema.Schema, record table.Record, read cells) (preset, error) {
	p := preset{record: duplicate(s, record)}
	for _, name := range slices.Sorted(maps.Keys(read)) {
		f := s.FieldsByDBName[name]
		if f == nil {
			return p, errNoColumn
		}
		setZero(p.record, f)
		v, err := read[name].value()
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

// The options of gorm.io/plugin/soft_delete that name a further field for a delete to set.
const deletedAt, deletedID = "DELETEDATFIELD", "DELETEDIDFIELD"

// setByDelete returns the field that marks a record as soft-deleted, and those that the
// options name in its tag. It is nil for a model without soft delete.
func setByDelete(s *schema.Schema, options ...string) []*schema.Field {
	mark := table.DeletionMark(s)
	if mark == nil {
		return nil
	}
	fields, tag := []*schema.Field{mark}, schema.ParseTagSetting(mark.TagSettings["SOFTDELETE"], ",")
	for _, option := range options {
		if f := mark.Schema.LookUpField(tag[option]); f != nil {
			fields = append(fields, f)
		}
	}
	return fields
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
		columns = setByDelete(m.schema(), deletedAt, deletedID)
		return columns, columns != nil
	}
	kept := func(f *schema.Field) bool { return advances(f) || !f.Updatable }
	return slices.DeleteFunc(slices.Clone(m.given), kept), m.tool.Ability == resource.Update
}

func advances(f *schema.Field) bool { return f != nil && f.AutoUpdateTime > 0 }

// copy returns columns of the record as they are stored.
func (m *mutation) copy(columns []*schema.Field) (cells, error) {
	return cellsOf(m.table().Copy(m.access.Session(), m.pin, columns))
}

// copyBefore keeps what the mutation is about to overwrite. If a permit could not be shown
// that again, the write stands and cannot be undone.
func (m *mutation) copyBefore() (err error) {
	columns, possible := m.undone()
	if !possible {
		return nil
	}
	ctx := m.context()
	c := &copies{Read: encode(ctx, m.schema(), m.stored, columns), Joins: make([]copies, len(m.relinks))}
	if c.Was, err = m.copy(columns); err != nil || c.Read == nil {
		return err
	}
	for _, e := range m.edits {
		c.Named = append(c.Named, e.field.Name)
	}
	for i, l := range m.relinks {
		join := &c.Joins[i]
		if l.adds {
			continue
		}
		created := slices.Collect(maps.Values(l.model.FieldsByDBName))
		created = slices.DeleteFunc(created, func(f *schema.Field) bool { return !f.Creatable })
		if join.Read = encode(ctx, l.model, l.rows[0], created); join.Read == nil || len(l.rows) > 1 {
			return nil // an undo creates one row
		}
		if join.Was, err = l.copy(); err != nil {
			return err
		}
	}
	m.copies = c
	return nil
}

// copyAfter adds what the mutation has stored. It returns nil if the mutation cannot be undone.
func (m *mutation) copyAfter() (*copies, error) {
	c := m.copies
	if c == nil {
		return nil, nil
	}
	columns, _ := m.undone()
	now, err := m.copy(columns)
	if errors.Is(err, errUntouched) { // a hook has made the delete a hard one
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	maps.DeleteFunc(c.Was, func(name string, was cell) bool { return was == now[name] })
	maps.DeleteFunc(c.Read, func(name string, _ cell) bool { _, changed := c.Was[name]; return !changed })
	c.Wrote = cells{}
	for name := range c.Was {
		c.Wrote[name] = now[name].short()
	}
	// A mere flag does not tell this delete from a later one. Any time has ten characters or more.
	stamped := func(f *schema.Field) bool { return len(c.Wrote[f.DBName]) >= len("int:1000000000") }
	if m.tool.Ability == resource.Delete && !slices.ContainsFunc(setByDelete(m.schema(), deletedAt), stamped) {
		return nil, nil
	}
	// With a new join row's copy, an undo can leave it alone once someone has changed it.
	for i, l := range m.relinks {
		if l.adds {
			if c.Joins[i].Wrote, err = l.copy(); errors.Is(err, errUntouched) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// copy returns what the link's row stores beside the link.
func (l *link) copy() (cells, error) { return cellsOf(l.columns.CopyOf(l.bare())) }

// putBack returns the expression that stores a copy in its column again.
func (c cell) putBack(column *dialect.Column) (clause.Expression, error) {
	v, err := c.value()
	return column.PutBack(v), err
}
