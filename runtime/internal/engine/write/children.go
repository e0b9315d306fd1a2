package write

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// planCreate adds the mutation of one new record, and after it those of its children. At
// is where its values stand in the arguments, such as "records[1]".
func (r *run) planCreate(t *Tool, set json.RawMessage, at string, links []link) error {
	if at != "set" && jsonx.Null(set) {
		return invalid("%s must be an object", at)
	}
	most := offer.MostRecords(t.spec, resource.Create)
	if r.created[t.spec]++; r.created[t.spec] > most {
		return invalid("%s is too many: one call creates at most %d %s%s", at, most, t.spec.Plural, unchanged)
	}
	op, err := r.operation(t, set, at, links)
	if err != nil {
		return err
	}
	r.planned = append(r.planned, mutation{operation: op})
	lists, _ := jsonx.Object(set)
	for _, relation := range t.children {
		inc := t.spec.Includes[relation]
		if jsonx.Absent(lists[inc.Name]) {
			continue
		}
		for i, item := range jsonx.List(lists[inc.Name]) {
			if err := r.planChild(op, relation, item, fmt.Sprintf("%s.%s[%d]", at, inc.Name, i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// planChild goes through the create of the child's own resource, less its link to the parent.
func (r *run) planChild(parent *operation, relation int, set json.RawMessage, at string) error {
	inc := parent.tool.spec.Includes[relation]
	own := r.tool.Ledger.Write(inc.Target, resource.Create)
	if own == nil {
		return fmt.Errorf("%s has no create; run go generate", inc.Target)
	}
	t := *own
	t.settable, t.children = offer.SettableInChild(inc, own.spec), nil
	err := r.planCreate(&t, set, at, nil)
	if errors.Is(err, core.ErrForbidden) {
		return core.Reword(core.ErrForbidden, "you may not create "+own.spec.Plural+", so leave out "+at)
	} else if err != nil {
		return err
	}
	child := r.planned[len(r.planned)-1].operation
	child.isChild, child.relation = true, relation
	_, err = parent.access.Follow(relation)
	return err
}

// families returns copies of the mutations for one attempt, with their parents and children.
func families(planned []mutation) (mutations []*mutation) {
	var parent *mutation
	for _, m := range planned {
		if m.isChild {
			m.parent, parent.offspring = parent, append(parent.offspring, &m)
		} else {
			parent = &m
		}
		mutations = append(mutations, &m)
	}
	return mutations
}

// nest puts copies of records, one for each of the mutation's children, in the owner's relations.
func (m *mutation) nest(owner table.Record, children []table.Record) {
	lists := map[int][]table.Record{}
	for i, child := range m.offspring {
		lists[child.relation] = append(lists[child.relation], duplicate(child.schema(), children[i]))
	}
	for relation, records := range lists {
		setRelated(m.related(owner, relation), records)
	}
}

// nested finds those records again, once the application has had the owner.
func (m *mutation) nested(owner table.Record) (children []table.Record, _ error) {
	counts := map[int]int{}
	for _, child := range m.offspring {
		counts[child.relation]++
	}
	for _, relation := range m.tool.children { // which is the order of the children
		if counts[relation] == 0 {
			continue
		}
		list := made(m.related(owner, relation))
		if list.Len() != counts[relation] {
			return nil, errors.New("the permit's check or a hook added or removed a child")
		}
		for _, item := range list.Seq2() {
			children = append(children, made(item).Addr().Interface())
		}
	}
	return children, nil
}

// offerChildren puts the new children, as the call gave them, in the record that the permit will get.
func (m *mutation) offerChildren() (drafts []table.Record, _ error) {
	for _, own := range m.offspring {
		child := mutation{operation: own.operation, parent: m, saved: own.saved, defaulted: own.defaulted}
		if _, err := child.draft(child.edits, map[int][]driver.Value{}); err != nil {
			return nil, child.place(err)
		}
		drafts = append(drafts, child.checked)
	}
	m.nest(m.checked, drafts)
	return drafts, nil
}

// keepChildren keeps what the permit has filled in for the children.
func (m *mutation) keepChildren(drafts []table.Record) error {
	filled, err := m.nested(m.checked)
	for i, record := range filled {
		m.offspring[i].preset = preset{record, differing(m.offspring[i].schema(), drafts[i], record)}
	}
	return err
}

// createFamily creates a record, whose hooks find in it the very children that are saved next.
func (m *mutation) createFamily(db *gorm.DB) error {
	children := make([]table.Record, len(m.offspring))
	for i, child := range m.offspring {
		children[i] = duplicate(child.schema(), child.checked)
		// A hook that updates a child would make GORM create the parent in it again.
		for _, field := range child.parentFields(children[i]) {
			field.SetZero()
		}
	}
	m.nest(m.saved, children)
	if err := m.create(db); err != nil {
		return err
	}
	children, err := m.nested(m.saved)
	for i, record := range children {
		m.offspring[i].saved = record
	}
	return err
}

// createChild comes once the parent has its key.
func (m *mutation) createChild(db *gorm.DB) error {
	if err := m.adopt(m.checked); err != nil {
		return err
	}
	for _, f := range m.adopted {
		assign(m.saved, m.checked, f)
	}
	return m.create(db)
}

// related returns the field of one of a record's relations.
func (op *operation) related(record table.Record, relation int) reflect.Value {
	return fieldAt(reflect.ValueOf(record), op.tool.spec.Includes[relation].Path)
}

// setRelated fills in a relation's field, which holds records or pointers to them.
func setRelated(field reflect.Value, records []table.Record) {
	field.SetZero()
	list := made(field)
	list.Set(reflect.MakeSlice(list.Type(), len(records), len(records)))
	for i, record := range records {
		made(list.Index(i)).Set(reflect.ValueOf(record).Elem())
	}
}

// adopt links a child's record to its parent, whose key may be unknown until it is saved.
func (m *mutation) adopt(record table.Record) (err error) {
	if m.parent == nil {
		return nil
	}
	p, parent := m.parent, cmp.Or(m.parent.saved, m.parent.checked)
	relation := p.table().Relations[m.relation]
	m.adopted, err = relation.Refer(m.context(), m.schema(), record, parent, nil)
	for _, field := range m.parentFields(record) {
		field.SetZero()
		made(field).Set(reflect.ValueOf(duplicate(p.schema(), parent)).Elem())
	}
	return err
}

// parentFields returns the relations of a child's record that lead back to its parent.
func (m *mutation) parentFields(record table.Record) (fields []reflect.Value) {
	for _, back := range m.schema().Relationships.BelongsTo {
		if back.FieldSchema.ModelType == m.parent.table().Type && slices.Contains(m.adopted, back.References[0].ForeignKey) {
			fields = append(fields, back.Field.ReflectValueOf(m.context(), reflect.ValueOf(record)))
		}
	}
	return fields
}
