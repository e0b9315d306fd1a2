package table

import (
	"context"
	"database/sql/driver"
	"reflect"
	"strconv"

	"gorm.io/gorm"
)

// Extra columns are values that a query needs beside the model's own: a position
// exactly as the database compares it, a row number, a total. They are scanned
// into a sink, which is the statement's context.
const maxExtras = 128

var extraNames = func() (names [maxExtras]string) {
	for i := range names {
		names[i] = "agentkit_" + strconv.Itoa(i)
	}
	return names
}()

type sinkKey struct{}

type sink struct {
	context.Context
	rows []Row
	// values has the extra columns of all the rows, and extras says how many each has.
	values []driver.Value
	extras int
	// bytes counts what the rows hold. Once that is past room, stop is called, if it is
	// set, and fit says how many rows there were.
	bytes, room, fit int
	stop             context.CancelFunc
	// grouped says that the rows are groups, whose bytes are in their extra columns.
	grouped bool
	// derivation is nil if the query's records hold all that is read of them.
	derivation *derivation
	// unreadable is the record at which query first had an error. Both are nil if the
	// rows are read directly.
	query      *gorm.DB
	unreadable Record
}

// match takes the records that Find gave. It fails if a plugin has replaced those that
// were scanned, since their extra columns would then belong to others.
func (s *sink) match(records reflect.Value) error {
	if s.extras == 0 {
		for i := range records.Len() {
			s.rows = append(s.rows, Row{Record: records.Index(i).Interface()})
		}
	}
	if len(s.rows) != records.Len() || len(s.values) != records.Len()*s.extras {
		return errChanged
	}
	for i, row := range s.rows {
		if row.Record != records.Index(i).Interface() {
			return errChanged
		}
	}
	return nil
}

// result returns the rows. The first own of each one's extra columns are its position.
func (s *sink) result(own int) ([]Row, error) {
	for i := range s.rows {
		row, extras := &s.rows[i], s.values[i*s.extras:(i+1)*s.extras]
		if row.Position = extras[:own]; s.derivation == nil {
			continue
		}
		if err := s.derivation.fill(row, extras[own:]); err != nil {
			return nil, err
		}
	}
	return s.rows, nil
}

// add takes a record whose own columns have been scanned.
func (s *sink) add(record Record, bytes int) {
	if s.grouped { // under GORM these values are the previous row's
		last := s.values[max(len(s.values)-s.extras, 0):]
		bytes = int(reflect.TypeOf(record).Elem().Size()) + GroupBytes*s.extras + weigh(reflect.ValueOf(last), 0)
	}
	row := Row{Record: record, Bytes: bytes}
	s.rows = append(s.rows, row)
	if s.query != nil && s.query.Error != nil && s.unreadable == nil {
		s.unreadable = row.Record
	}
	if s.derivation != nil {
		s.derivation.note(row.Record)
	}
	if s.bytes += row.Bytes; s.bytes > s.room && s.stop != nil && s.fit == 0 {
		s.fit = len(s.rows)
		s.stop()
	}
}

func (s *sink) Value(key any) any {
	if key == (sinkKey{}) {
		return s
	}
	return s.Context.Value(key)
}
