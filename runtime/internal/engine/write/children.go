package write

import (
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
func (r *run) planCreate(t *Tool, set json.RawMessage, at string, links []link) (*operation, error) {
	if at != "set" && jsonx.Null(set) {
		return nil, invalid("%s must be an object", at)
	}
	if r.created[t.spec]++; r.created[t.spec] > offer.MostRecords(t.spec, resource.Create) {
		return nil, invalid("%s is too many: one call creates at most %d %s%s",
			at, offer.MostRecords(t.spec, resource.Create), t.spec.Plural, unchanged)
	}
	set, lists := t.takeChildren(set)
	op, err := r.operation(t, &request{args: map[string]json.RawMessage{"set": set}, links: links}, at)
	if err != nil {
		return nil, err
	}
	parent := len(r.mutations)
	r.mutations = append(r.mutations, mutation{operation: op})
	for _, relation := range t.children {
		inc := t.spec.Includes[relation]
		if jsonx.Absent(lists[inc.Name]) {
			continue
		}
		for i, item := range jsonx.List(lists[inc.Name]) {
			if err := r.planChild(op, relation, item, fmt.Sprintf("%s.%s[%d]", at, inc.Name, i)); err != nil {
				return nil, err
			}
		}
	}
	op.children = len(r.mutations) - parent - 1
	return op, nil
}

// takeChildren returns a record's own values, and all its members by name.
func (t *Tool) takeChildren(set json.RawMessage) (json.RawMessage, map[string]json.RawMessage) {
	if t.children == nil {
		return set, nil
	}
	all, err := jsonx.Members(set)
	if err != nil {
		return set, nil // which readValues refuses
	}
	var own []jsonx.Member
	for name, v := range all {
		if !slices.ContainsFunc(t.children, func(i int) bool { return t.spec.Includes[i].Name == name }) {
			own = append(own, jsonx.Member{Name: name, Value: v})
		}
	}
	return jsonx.AppendObject(nil, own), all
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
	op, err := r.planCreate(&t, set, at, nil)
	if errors.Is(err, core.ErrForbidden) {
		return core.Reword(core.ErrForbidden, "you may not create "+own.spec.Plural+", so leave out "+at)
	} else if err != nil {
		return err
	}
	op.relation = relation
	_, err = parent.access.Follow(relation)
	return err
}

// family gives the mutations of one attempt their parents and children.
func family(mutations []mutation) []mutation {
	for i := range mutations {
		m := &mutations[i]
		m.offspring = mutations[i+1 : i+1+m.children]
		for j := range m.offspring {
			m.offspring[j].parent = m
		}
	}
	return mutations
}

// nest puts a record for each of the mutation's children in the owner's relations. It returns
// a function that finds them there again, once the application has had the owner.
func (m *mutation) nest(owner table.Record, children []table.Record) (find func() ([]table.Record, error)) {
	lists := map[int][]table.Record{}
	for i, record := range children {
		child := &m.offspring[i]
		lists[child.relation] = append(lists[child.relation], duplicate(child.schema(), record))
	}
	for relation, records := range lists {
		setRelated(owner, m.tool.spec.Includes[relation].Path, records)
	}
	return func() (found []table.Record, _ error) {
		next := map[int]int{}
		for i := range m.offspring {
			relation := m.offspring[i].relation
			list := made(fieldAt(reflect.ValueOf(owner), m.tool.spec.Includes[relation].Path))
			if list.Len() != len(lists[relation]) {
				return nil, errors.New("the permit's check or a hook added or removed a child")
			}
			found = append(found, made(list.Index(next[relation])).Addr().Interface())
			next[relation]++
		}
		return found, nil
	}
}

// offerChildren puts the new children, as the call gave them, in the record that the permit
// will get. It returns a function that keeps what the permit has filled in.
func (m *mutation) offerChildren() (keep func() error, _ error) {
	drafts := make([]table.Record, len(m.offspring))
	for i := range m.offspring {
		child := m.offspring[i]
		child.parent, child.preset = m, preset{}
		if _, err := child.draft(child.values.edits, map[int][]driver.Value{}); err != nil {
			return nil, child.place(err)
		}
		drafts[i] = child.checked
	}
	find := m.nest(m.checked, drafts)
	return func() error {
		filled, err := find()
		for i, record := range filled {
			child := &m.offspring[i]
			child.preset = preset{record: record}
			for _, f := range child.schema().FieldsByDBName {
				if differs(drafts[i], record, f) {
					child.preset.columns = append(child.preset.columns, f)
				}
			}
		}
		return err
	}, nil
}

// createFamily creates a record, whose hooks find in it the very children that are saved next.
func (m *mutation) createFamily(db *gorm.DB) error {
	children := make([]table.Record, len(m.offspring))
	for i := range m.offspring {
		child := &m.offspring[i]
		children[i] = duplicate(child.schema(), child.checked)
		// A hook that updates a child would make GORM create the parent in it again.
		for _, field := range child.parentFields(children[i]) {
			field.SetZero()
		}
	}
	find := m.nest(m.saved, children)
	if err := m.create(db); err != nil {
		return err
	}
	children, err := find()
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

// setRelated fills in a relation's field, which holds records or pointers to them.
func setRelated(owner table.Record, path string, records []table.Record) {
	field := fieldAt(reflect.ValueOf(owner), path)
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
	p := m.parent
	parent := p.saved
	if parent == nil {
		parent = p.checked
	}
	relation := p.access.Table().Relations[m.relation]
	m.adopted, err = relation.Refer(m.access.DB().Statement.Context, m.schema(), record, parent, nil)
	for _, field := range m.parentFields(record) {
		field.SetZero()
		made(field).Set(reflect.ValueOf(duplicate(p.schema(), parent)).Elem())
	}
	return err
}

// parentFields returns the relations of a child's record that lead back to its parent.
func (m *mutation) parentFields(record table.Record) (fields []reflect.Value) {
	for _, back := range m.schema().Relationships.BelongsTo {
		if back.FieldSchema.ModelType == m.parent.access.Table().Type && slices.Contains(m.adopted, back.References[0].ForeignKey) {
			fields = append(fields, back.Field.ReflectValueOf(m.access.DB().Statement.Context, reflect.ValueOf(record)))
		}
	}
	return fields
}
