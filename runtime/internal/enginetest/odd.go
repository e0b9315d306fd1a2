package enginetest

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// Odd has the fields that the obvious code gets wrong.
//
//agentkit:resource abilities=get,list,aggregate
//agentkit:resource fields=id,user,order,group,uid,ref,amount,level,count,at,card,shout,boxed,shape,mood,small,naive
//agentkit:resource filterable=user,order,group,uid,ref,amount,level,count,at,card,shout,boxed,mood,small,naive
//agentkit:resource sortable=user,order,level,mood,small,naive,amount
type Odd struct {
	ID int64 `gorm:"autoIncrement:false"`
	Guard
	User   string
	Order  int
	Group  string
	UID    uuid.UUID `gorm:"size:36"`
	Ref    *UUIDText
	Amount decimal.NullDecimal `gorm:"type:decimal(12,4)"`
	Level  float64
	Count  sql.NullInt16
	At     *Stamp
	Card   Card
	Shout  Shout
	Boxed  string `gorm:"serializer:json"`
	Shape  Shape
	Mood   *Mood
	Small  Single
	Naive  *Naive
}

func byDialect(db *gorm.DB, postgres, mysql, sqlite string) string {
	return map[string]string{"postgres": postgres, "mysql": mysql, "sqlite": sqlite}[db.Name()]
}

// UUIDText is a string in a uuid column.
type UUIDText string

// GormDBDataType names the column's type.
func (UUIDText) GormDBDataType(db *gorm.DB, _ *schema.Field) string {
	return byDialect(db, "uuid", "char(36)", "text")
}

// Mood is a string in an enum column, whose order is not the alphabet's.
type Mood string

// GormDBDataType names the column's type.
func (Mood) GormDBDataType(db *gorm.DB, _ *schema.Field) string {
	return byDialect(db, "mood", "enum('sad','glad','mad')", "text")
}

// Single is a float32 in a four-byte column.
type Single float32

// GormDBDataType names the column's type.
func (Single) GormDBDataType(db *gorm.DB, _ *schema.Field) string {
	return byDialect(db, "real", "float", "real")
}

// Stamp is defined from time.Time, and so has none of its methods.
type Stamp time.Time

// Value stores the time.
func (s Stamp) Value() (driver.Value, error) { return time.Time(s), nil }

// Naive is a time in a column without a zone.
type Naive struct{ time.Time }

// GormDBDataType names the column's type.
func (Naive) GormDBDataType(db *gorm.DB, _ *schema.Field) string {
	return byDialect(db, "timestamp", "datetime(6)", "datetime")
}

// Value stores the time.
func (n Naive) Value() (driver.Value, error) { return n.UTC(), nil }

// Scan reads the time.
func (n *Naive) Scan(src any) error {
	var t sql.NullTime
	err := t.Scan(src)
	n.Time = t.Time
	return err
}

// Card prints all but its last two characters as stars.
type Card string

// MarshalText masks.
func (c Card) MarshalText() ([]byte, error) {
	hidden := max(len(c)-2, 0)
	return []byte(strings.Repeat("*", hidden) + string(c[hidden:])), nil
}

// UnmarshalText takes a whole number.
func (c *Card) UnmarshalText(text []byte) error { *c = Card(text); return nil }

// Shout is stored in lower case and prints in upper.
type Shout string

// MarshalJSON prints upper case.
func (s Shout) MarshalJSON() ([]byte, error) { return json.Marshal(strings.ToUpper(string(s))) }

// UnmarshalJSON reads any case.
func (s *Shout) UnmarshalJSON(raw []byte) error {
	var text string
	err := json.Unmarshal(raw, &text)
	*s = Shout(strings.ToLower(text))
	return err
}

// Shape prints as an object unless it is empty.
type Shape string

// MarshalJSON gives no scalar.
func (s Shape) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(map[string]string{"inner": string(s)})
}

// Slot has a key of two parts, either of which may be zero.
//
//agentkit:resource fields=aisle,level,text sortable=text
type Slot struct {
	Aisle string `gorm:"primaryKey;size:8"`
	Level int    `gorm:"primaryKey;autoIncrement:false"`
	Guard
	Text string
}

// Gadget is keyed by a uuid.
//
//agentkit:resource fields=id,name
type Gadget struct {
	ID uuid.UUID `gorm:"size:36"`
	Guard
	Name string
}

// Swipe has no key.
//
//agentkit:resource fields=door,n sortable=n abilities=list,aggregate filterable=door unmasked=door,n
type Swipe struct {
	Guard
	Door string
	N    *int
}

// Wage hides part of itself in a hook.
//
//agentkit:resource fields=id,amount,greeting abilities=get,list,aggregate
type Wage struct {
	ID uint
	Guard
	Amount   int
	Private  bool
	Greeting string
}

// AfterFind masks private amounts, and fails or panics on request.
func (w *Wage) AfterFind(*gorm.DB) error {
	if w.Private {
		w.Amount = 0
	}
	switch w.Greeting {
	case "fail":
		return errors.New(`cannot greet "` + w.Marker + `"`)
	case "panic":
		panic(*w)
	}
	return nil
}
