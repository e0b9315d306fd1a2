package models

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/datatypes"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// Record is a base under another name.
type Record = gorm.Model

// Review is embedded through a pointer, which is nil until somebody reviews.
type Review struct {
	Reviewer string
	Score    *int8
}

// Shredded is a soft delete of the kind that plugins provide: a number, not a time.
type Shredded uint

func (Shredded) QueryClauses(f *schema.Field) []clause.Interface {
	return []clause.Interface{clause.Where{Exprs: []clause.Expression{
		clause.Eq{Column: clause.Column{Table: clause.CurrentTable, Name: f.DBName}, Value: 0},
	}}}
}

// Day is defined from time.Time, and so has none of its methods.
type Day time.Time

func (d Day) Value() (driver.Value, error) { return time.Time(d), nil }

func (d *Day) Scan(src any) error { return scanInto(src, func(t time.Time) { *d = Day(t) }) }

// Phone prints only its last digits.
type Phone string

func (p Phone) MarshalText() ([]byte, error) { return []byte("…" + p[max(0, len(p)-2):]), nil }

// Reversed is stored backwards, as a stand-in for encryption.
type Reversed string

func (r Reversed) Value() (driver.Value, error) { return reverse(string(r)), nil }

func (r *Reversed) Scan(src any) error {
	return scanInto(src, func(s string) { *r = Reversed(reverse(s)) })
}

// Urgency is a number with a JSON form of its own, in both directions.
type Urgency int

func (u Urgency) MarshalJSON() ([]byte, error) { return json.Marshal(strings.Repeat("!", int(u))) }

func (u *Urgency) UnmarshalJSON(data []byte) error {
	if *u = Urgency(strings.Count(string(data), "!")); int(*u) != len(data)-2 {
		return errors.New("not an urgency")
	}
	return nil
}

// Boxed looks like a scalar until its marshaller runs.
type Boxed string

func (b Boxed) MarshalJSON() ([]byte, error) { return json.Marshal(map[string]string{"in": string(b)}) }

// Repair has the ways of embedding, and custom types.
type Repair struct {
	Record
	*Review
	Booked   Day
	Contact  Phone
	Supplier Reversed
	Urgency  Urgency
	Parts    Boxed
	Quote    string `gorm:"serializer:json"`
	Shredded Shredded
}

// Reading has the sql.Null forms and the types of other libraries.
type Reading struct {
	ID       int64 `gorm:"autoIncrement:false"`
	User     string
	Celsius  float32
	Humidity sql.NullFloat64
	Open     sql.NullBool
	Level    sql.NullByte
	Note     sql.Null[string]
	Checked  sql.Null[time.Time]
	Sensor   uuid.NullUUID
	Batch    datatypes.UUID
	Taken    datatypes.Date
	Nanos    int64
}

func scanInto[T any](src any, set func(T)) error {
	var n sql.Null[T]
	err := n.Scan(src)
	set(n.V)
	return err
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}
