// Package club is the fixture of the tests of batches, children, links and undo.
package club

import (
	"time"

	"gorm.io/gorm"
)

//go:generate go tool agentkit generate

// Invoice has children, soft delete, a masked secret and three kinds of join table.
//
//agentkit:resource fields=id,number,state,total,margin,pin,note,due,payer_id,version
//agentkit:resource include=Lines,Tags,Payer,Readers,Watchers abilities=get,list,create,update,delete,undo maxWrites=5
//agentkit:resource creatable=number,Lines,Tags updatable=number,state,margin,pin,note,due,payer_id,Tags,Readers,Watchers
//agentkit:field Number required
//agentkit:field State values=open,sent,paid
//agentkit:field Margin restricted
//agentkit:field Pin allowSecret
//agentkit:field Version hook=keep
type Invoice struct {
	gorm.Model
	Org      int
	Number   string `gorm:"size:8"`
	State    string `gorm:"size:8;default:open"`
	Total    int
	Margin   int
	Pin      string `gorm:"size:40"`
	Note     string `gorm:"serializer:json"`
	Due      *time.Time
	PayerID  *uint
	Version  int
	Payer    *Person
	Lines    []Line
	Tags     []Tag     `gorm:"many2many:invoice_tags"`
	Readers  []*Person `gorm:"many2many:readers"`
	Watchers []Person  `gorm:"many2many:watches"`
}

// BeforeUpdate counts versions, and hashes a new pin.
func (i *Invoice) BeforeUpdate(tx *gorm.DB) error {
	if i.Version++; tx.Statement.Changed("Pin") {
		i.Pin = "#" + i.Pin
	}
	return nil
}

// BeforeCreate marks the lines of an invoice with the number "hook".
func (i *Invoice) BeforeCreate(*gorm.DB) error {
	for n := range i.Lines {
		if i.Number == "hook" {
			i.Lines[n].SKU += "!"
		}
	}
	return nil
}

// AfterSave adds up the stored lines of such an invoice. GORM then saves its associations too.
func (i *Invoice) AfterSave(tx *gorm.DB) error {
	if i.Number != "hook" {
		return nil
	}
	return tx.Model(i).UpdateColumn("margin", gorm.Expr("(SELECT sum(price) FROM invoice_lines WHERE invoice_id = ?)", i.ID)).Error
}

// AfterFind masks the pin.
func (i *Invoice) AfterFind(*gorm.DB) error {
	i.Pin = "****"
	return nil
}

// Line is a child, whose link is exposed and required.
//
//agentkit:resource fields=id,invoice_id,sku,count,price,tag_id include=Invoice,Tag abilities=get,list,create,update,delete,undo
//agentkit:resource creatable=invoice_id,sku,count,tag_id updatable=sku,count maxWrites=4
//agentkit:field InvoiceID required
//agentkit:field SKU required quiet
type Line struct {
	ID           uint
	Org          int
	InvoiceID    uint
	SKU          string `gorm:"size:8;uniqueIndex"`
	Count, Price int
	TagID        *uint
	Invoice      *Invoice
	Tag          *Tag
}

// TableName avoids a word that MySQL reserves.
func (Line) TableName() string { return "invoice_lines" }

// Tag is hidden by a scope, or by a check.
//
//agentkit:resource fields=id,name,cost abilities=get
//agentkit:field Cost restricted
type Tag struct {
	ID     uint
	Org    int
	Name   string `gorm:"size:20"`
	Cost   int
	Secret bool
}

// Person is linked through join models.
//
//agentkit:resource fields=id,name abilities=get
type Person struct {
	ID   uint
	Org  int
	Name string `gorm:"size:20"`
}

// Reader is a join model with a hook, a column of its own and soft delete.
type Reader struct {
	InvoiceID uint   `gorm:"primaryKey"`
	PersonID  uint   `gorm:"primaryKey"`
	Role      string `gorm:"size:8"`
	DeletedAt gorm.DeletedAt
}

// BeforeCreate gives a new reader a role.
func (r *Reader) BeforeCreate(*gorm.DB) error {
	if r.Role == "" {
		r.Role = "guest"
	}
	return nil
}

// Watch is a join model that is a resource with writes.
//
//agentkit:resource fields=invoice_id,person_id,author abilities=get,create,delete creatable=invoice_id,person_id
//agentkit:field InvoiceID unchecked quiet
//agentkit:field PersonID unchecked quiet
type Watch struct {
	InvoiceID uint   `gorm:"primaryKey"`
	PersonID  uint   `gorm:"primaryKey"`
	Author    string `gorm:"size:8"`
}

// Slot has a composite key.
//
//agentkit:resource fields=board,number,holder abilities=get,update,undo updatable=holder maxWrites=3
type Slot struct {
	Board  string `gorm:"primaryKey;size:8"`
	Number int    `gorm:"primaryKey;autoIncrement:false"`
	Holder string
}
