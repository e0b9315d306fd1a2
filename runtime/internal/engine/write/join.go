package write

import (
	"cmp"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/runtime/internal/engine/dialect"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/store"
)

func (l *link) blank() table.Record { return reflect.New(l.model.ModelType).Interface() }

// refer makes a row of the join table link the owner to the target, and returns the columns that it set.
func (l *link) refer(row, owner table.Record) ([]*schema.Field, error) {
	return l.owner.table().Relations[l.relation].Refer(l.owner.context(), l.model, row, owner, l.found)
}

// newRow returns the row that would link the owner. An undo's has the values of the one that was removed.
func (l *link) newRow(owner table.Record) (row preset, err error) {
	var earlier cells
	if l.reverses != nil {
		earlier = l.reverses.Read
	}
	if row, err = decode(l.owner.context(), l.model, l.blank(), earlier); err != nil {
		return row, err
	}
	pair, err := l.refer(row.record, owner)
	row.columns = append(row.columns, pair...)
	return row, err
}

// matching returns a handle on the rows of the join table that equal the row in the columns.
func (l *link) matching(row table.Record, columns []*schema.Field) *gorm.DB {
	db := store.Primary(l.owner.access.DB()).Table(l.model.Table)
	for _, f := range columns {
		v, _ := f.ValueOf(db.Statement.Context, reflect.ValueOf(row))
		db = db.Where(clause.Eq{Column: clause.Column{Table: clause.CurrentTable, Name: f.DBName}, Value: v})
	}
	return db
}

// rowsOf returns a handle on the rows that link the owner to the target.
func (l *link) rowsOf(owner table.Record) *gorm.DB {
	row := l.blank()
	pair, err := l.refer(row, owner)
	db := l.matching(row, pair)
	_ = db.AddError(err)
	return db
}

// bare returns a handle, without hooks, on the link's rows of the stored record.
func (l *link) bare() *gorm.DB { return withoutHooks(l.rowsOf(l.owner.stored)).Model(l.blank()) }

func withoutHooks(db *gorm.DB) *gorm.DB { return db.Session(&gorm.Session{SkipHooks: true}) }

// loadRows loads the link's rows as they are stored. A table without a key may have several.
func (l *link) loadRows() (rows []table.Record, _ error) {
	list := reflect.New(reflect.SliceOf(reflect.PointerTo(l.model.ModelType)))
	if err := l.bare().Find(list.Interface()).Error; err != nil || list.Elem().Len() == 0 {
		return nil, cmp.Or[error](err, errUntouched)
	}
	for _, row := range list.Elem().Seq2() {
		rows = append(rows, row.Interface())
	}
	return rows, nil
}

// check lets the grant and the permit of a join model judge its row.
func (l *link) check() (err error) {
	if l.join == nil {
		return nil
	}
	l.through = &mutation{operation: l.join}
	if l.adds {
		l.through.preset, err = l.newRow(l.owner.checked)
	} else {
		err = l.loadThrough()
	}
	if err == nil {
		err = l.through.check(nil)
	}
	l.owner.needsApproval = l.owner.needsApproval || l.through.needsApproval
	return err
}

func (l *link) loadThrough() (err error) {
	j := l.through
	if j.pin, err = j.table().Pin(j.context(), table.Row{Record: l.rows[0]}); err != nil {
		return err
	}
	found, err := j.access.Reload(j.pin, false)
	if j.stored = found.Row.Record; err == nil && (!found.Visible || len(l.rows) > 1) {
		return errUntouched
	}
	return err
}

// apply comes after the owner is saved, since a new one has no key before.
func (l *link) apply() error {
	write := l.remove
	if l.adds {
		write = l.add
	}
	if err := write(); err != nil {
		return cmp.Or(l.owner.tool.Ledger.violation(err), err)
	}
	return nil
}

// add stores a join row. Soft-deleted rows give way only if they hold its key, or its place
// in a unique index, which the database is left to tell.
func (l *link) add() error {
	row, err := l.newRow(l.owner.saved)
	if err != nil {
		return err
	}
	mark, key := table.DeletionMark(l.model), l.model.PrimaryFields
	if mark == nil {
		return l.insert(row)
	}
	purge := func(rows *gorm.DB) *gorm.DB {
		return withoutHooks(rows).Where(isDeleted(mark)).Unscoped().Delete(l.blank())
	}
	if key != nil && !slices.ContainsFunc(key, func(f *schema.Field) bool { return isZero(row.record, f) }) {
		if err := purge(l.matching(row.record, key)).Error; err != nil {
			return err
		}
	}
	if err := l.owner.access.DB().SavePoint("agentkit_link").Error; err != nil {
		return err
	}
	taken := l.insert(row)
	if taken == nil || l.owner.table().Dialect.Violation(taken).Broke != dialect.Unique {
		return taken
	}
	if err := l.owner.access.DB().RollbackTo("agentkit_link").Error; err != nil {
		return err
	}
	// Of several such rows not all are in the way, so the refusal stands and brings them back.
	if purged := purge(l.rowsOf(l.owner.saved)); purged.Error != nil || purged.RowsAffected != 1 {
		return cmp.Or(purged.Error, taken)
	}
	return l.insert(row)
}

func (l *link) insert(row preset) (err error) {
	if j := l.through; j == nil {
		db := store.Primary(l.owner.access.DB()).Table(l.model.Table).Omit(clause.Associations)
		err = touched(db.Create(duplicate(l.model, row.record)), func() (bool, error) { return false, nil })
	} else if _, err = l.refer(j.checked, l.owner.saved); err == nil {
		j.preset, j.defaulted = row, nil
		err = j.apply()
	}
	if err != nil {
		return err
	}
	return l.restore()
}

func (l *link) remove() error {
	if l.through != nil {
		return l.through.apply()
	}
	rows := reflect.New(reflect.SliceOf(reflect.PointerTo(l.model.ModelType)))
	for _, row := range l.rows {
		rows.Elem().Set(reflect.Append(rows.Elem(), reflect.ValueOf(duplicate(l.model, row))))
	}
	result := l.rowsOf(l.owner.stored).Delete(rows.Interface())
	if result.Error == nil && result.RowsAffected != int64(len(l.rows)) {
		return errConflict
	}
	return result.Error
}

// reload holds a new row of a join model to that model's own scope.
func (l *link) reload(approved bool) error {
	if l.through == nil || !l.adds {
		return nil
	}
	found, _, err := l.through.reload()
	if err != nil {
		return err
	}
	return l.through.compare(found.Row.Record, approved)
}
