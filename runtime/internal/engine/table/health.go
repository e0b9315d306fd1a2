package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
)

// queried reports whether a call can make the database compare the field's values.
func (t *Table) queried(f *resource.Field) bool {
	return f.Filterable || t.orders(f) || slices.Contains(t.Spec.Key, f.Name)
}

// A Problem is something wrong with a table's columns or their values.
type Problem struct {
	Message string
	// Fatal is true if calls are refused until it is mended.
	Fatal bool
}

// Problems returns what keeps answers from being right. It may read the whole table.
func (t *Table) Problems(s Session) (list []Problem, err error) {
	p, err := t.locate(s)
	if err != nil {
		return nil, err
	}
	if _, err := t.rehearse(s, &condition{keyless: t.keyless()}); errors.Is(err, errKeyless) {
		list = append(list, Problem{Message: "for " + t.Schema.Table + ", " + err.Error(), Fatal: true})
	}
	for _, c := range t.Columns {
		where := t.Schema.Table + "." + c.Name()
		if c.Caution != "" {
			list = append(list, Problem{Message: where + " " + c.Caution})
		}
		if !t.queried(c.Field) {
			continue
		}
		if c.Fault != "" {
			list = append(list, Problem{Message: "in " + t.Schema.Table + ", " + string(c.Fault), Fatal: true})
		} else if d := c.Misfit; d.Condition != "" {
			found, err := p.any(d.Condition)
			if err != nil {
				return nil, err
			}
			if found {
				list = append(list, Problem{Message: where + " " + d.Problem + "; " + d.Cure, Fatal: d.Refuses})
			}
		}
	}
	if missed := t.Search.Index.Missed(); missed != "" {
		found, err := p.any(missed)
		if err != nil {
			return nil, err
		} else if found {
			list = append(list, Problem{Message: t.Schema.Table + " holds Chinese, Japanese or Thai, and its full-text " +
				"index misses other words that touch such text; use search=like"})
		}
	}
	return append(list, t.cascades()...), nil
}

// cascades finds the relations whose rows a delete takes with it.
func (t *Table) cascades() (list []Problem) {
	relations := &t.Schema.Relationships
	for _, r := range slices.Concat(relations.HasOne, relations.HasMany) {
		if c := r.ParseConstraint(); t.Spec.Can(resource.Delete) && c != nil && strings.EqualFold(c.OnDelete, "CASCADE") {
			list = append(list, Problem{Message: fmt.Sprintf(
				"deleting from %s also deletes the related rows of %s, whatever their own policy says; "+
					"have the delete policy decide for them too", t.Schema.Table, r.FieldSchema.Table)})
		}
	}
	return list
}

// TextIndex returns the full-text index that the resource needs, or nil. It holds
// the searchable columns that are text, and LIKE searches the others.
func (m *Model) TextIndex(s Session) (*dialect.FullText, error) {
	if m.Spec.Search != resource.SearchFullText {
		return nil, nil
	}
	stored, err := m.Dialect.Describe(s.ctx, s.db.Statement.ConnPool, m.Schema.Table)
	return m.textIndex(stored), err
}

func (m *Model) textIndex(stored map[string]dialect.Stored) *dialect.FullText {
	var columns []string
	for i, f := range m.fields {
		if f == nil || !m.Spec.Fields[i].Searchable {
			continue
		}
		if s, known := stored[strings.ToLower(f.DBName)]; !known || m.Dialect.Indexable(s) {
			columns = append(columns, f.DBName)
		}
	}
	if m.Spec.Search != resource.SearchFullText || columns == nil {
		return nil
	}
	return m.Dialect.FullText(m.Schema.Table, columns, m.Quote, dialect.ConnectionOf(stored))
}
