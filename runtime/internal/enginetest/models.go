// Package enginetest has the models, and the tools generated from them, that the
// runtime's tests run on every database.
package enginetest

//go:generate go tool agentkit generate

import (
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"
)

// Guard is in every model. None of it is exposed.
type Guard struct {
	OrgID   uint
	Refused bool
	Marker  string
}

// Visible is the usual per-record check.
func (g Guard) Visible() bool { return !g.Refused }

// Item has a field of every ordinary kind, and a relation of every kind.
//
//agentkit:resource abilities=get,list,search,aggregate maxResults=20 include=Owner,Parts,Tags,Label
//agentkit:resource fields=id,title,note,code,status,grade,score,big,ratio,weight,price,done,created_at,due_at,day,seen,span,salary
//agentkit:resource searchable=title,note filterable=title,code,status,grade,score,big,ratio,weight,price,done,created_at,due_at,day,seen,span,salary
//agentkit:resource sortable=id,title,status,score,big,ratio,weight,price,done,created_at,due_at,day,seen,span,salary
//agentkit:resource unmasked=title,note,code,status,grade,score,big,ratio,weight,price,done,created_at,due_at,day,seen,span,salary
//agentkit:field Status values=open,pending,closed
//agentkit:field Grade values=1:low,2:high
//agentkit:field Seen as=unixmilli
//agentkit:field Salary restricted
type Item struct {
	gorm.Model
	Guard
	Title   string `gorm:"size:100"`
	Note    *string
	Code    *string `gorm:"size:20"`
	Status  string  `gorm:"size:10"`
	Grade   int8
	Score   *int32
	Big     int64
	Ratio   float32
	Weight  *float64
	Price   decimal.Decimal `gorm:"type:decimal(12,2)"`
	Done    bool
	DueAt   *time.Time
	Day     *time.Time `gorm:"type:date"`
	Seen    int64
	Span    time.Duration
	Salary  int
	OwnerID *uint
	Owner   *Person
	Parts   []Part
	Tags    []Tag  `gorm:"many2many:item_tags"`
	Label   *Label `gorm:"polymorphic:Holder"`
}

// Loud counts refused items in every query.
//
//agentkit:resource name=loud denied=always abilities=get,list,search,aggregate
//agentkit:resource fields=id,title,status,score searchable=title filterable=status,score sortable=score unmasked=title,status,score
type Loud = Item

// Quiet never counts them, and has a restricted link.
//
//agentkit:resource name=quiet denied=never order=-created_at include=Owner
//agentkit:resource fields=id,status,created_at,owner_id filterable=status unmasked=status,created_at
//agentkit:field OwnerID restricted
type Quiet = Item

// Indexed searches items through a full-text index.
//
//agentkit:resource name=indexed plural=indexed search=fulltext abilities=search,aggregate fields=id,title,note searchable=title,note unmasked=title,note
type Indexed = Item

// Person is looked up by a unique text, and its primary key is not exposed.
//
//agentkit:resource plural=people key=Login denied=equality requires=people include=Items:Quiet,Boss
//agentkit:resource fields=login,name,badge filterable=name,badge sortable=name unmasked=login
type Person struct {
	ID uint
	Guard
	Login  string `gorm:"uniqueIndex;size:40"`
	Badge  *int   `gorm:"unique"`
	Name   string
	Items  []Item `gorm:"foreignKey:OwnerID"`
	BossID *uint
	Boss   *Person
}

// Part belongs to an item, by relations that only its declaration has.
//
//agentkit:resource fields=id,name,rank filterable=name,rank order=-rank maxResults=3 abilities=list,aggregate include=item,first,siblings
//agentkit:resource unmasked=name,rank,item_id
//agentkit:relation item to=Item on=ItemID:ID
//agentkit:relation first to=Part on=ItemID:ItemID first
//agentkit:relation siblings to=Part on=ItemID:ItemID,Name:Name many
type Part struct {
	gorm.Model
	Guard
	ItemID uint
	Name   string
	Rank   *int
}

// Tag is shared by items.
//
//agentkit:resource fields=id,name filterable=name maxResults=2 abilities=list denied=equality
type Tag struct {
	ID uint
	Guard
	Name string
}

// Label is on an item, or on something else with the same id.
//
//agentkit:resource fields=text filterable=text unmasked=holder_id
type Label struct {
	ID uint
	Guard
	HolderID   uint
	HolderType string
	Text       string
}
