// Package desk is the fixture of the tests of writes.
package desk

import (
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"gorm.io/gorm"
)

//go:generate go tool agentkit generate

// Project is what a task's foreign key names.
//
//agentkit:resource fields=id,name abilities=get,list
type Project struct {
	ID     uint
	Org    int
	Name   string `gorm:"size:20"`
	Secret bool
}

// Task has a scope, a check, a restricted field, a foreign key and soft delete.
//
//agentkit:resource fields=id,title,status,points,budget,owner,project_id,code include=Project filterable=status
//agentkit:resource abilities=get,list,create,update,delete maxWrites=3
//agentkit:resource creatable=title,status,points,budget,project_id,code updatable=title,status,points,budget,owner,project_id,code
//agentkit:field Code quiet
//agentkit:field Title required
//agentkit:field Status values=open,held,done
//agentkit:field Budget restricted
type Task struct {
	gorm.Model
	Org       int
	Title     string `gorm:"size:20"`
	Status    string `gorm:"size:8;default:open"`
	Points    int16
	Budget    int
	Owner     string `gorm:"size:20"`
	ProjectID *uint
	Code      *string `gorm:"size:8;uniqueIndex"`
	Private   string  `gorm:"size:20"`
	Project   *Project
}

// Spend adds to a task's points.
//
//agentkit:action on=Task
type Spend struct {
	Points int8
	Memo   *string
}

// Notify tells a task's owner.
//
//agentkit:action on=Task transaction=false
type Notify struct {
	Channel string `agentkit:"values=mail,chat"`
}

// Gadget has hooks, defaults and a field of each kind.
//
//agentkit:resource fields=id,name,slug,pin,enabled,retries,level,price,weight,timeout,serial,label,color,city,made_on,seen_at,expires,renames,updated_at,attempts
//agentkit:resource abilities=get,create,update,delete
//agentkit:resource creatable=name,pin,enabled,retries,level,price,weight,timeout,serial,label,color,city,made_on,seen_at,expires
//agentkit:resource updatable=name,pin,enabled,retries,level,price,weight,timeout,serial,label,color,city,made_on,seen_at,expires
//agentkit:derived attempts sql="retries + 1" type=int
//agentkit:field Pin allowSecret
//agentkit:field Slug hook=keep
//agentkit:field Serial unchecked
//agentkit:field Level values=1:low,2:high
//agentkit:field MadeOn as=date
//agentkit:field Expires as=unix null=-1
type Gadget struct {
	ID      uint
	Name    string          `gorm:"size:20"`
	Slug    string          `gorm:"size:20"`
	Pin     string          `gorm:"size:20"`
	Enabled bool            `gorm:"default:true"`
	Retries uint8           `gorm:"default:3"`
	Level   int             `gorm:"default:1"`
	Price   decimal.Decimal `gorm:"type:decimal(6,2)"`
	Weight  float32
	Timeout time.Duration
	Serial  uuid.NullUUID  `gorm:"size:36"`
	Label   sql.NullString `gorm:"size:10"`
	Color   string         `gorm:"serializer:json"`
	*Place
	MadeOn    *time.Time `gorm:"type:date"`
	SeenAt    *time.Time
	Expires   int64
	Renames   int
	UpdatedAt time.Time
}

// Place is embedded by pointer.
type Place struct{ City *string }

// BeforeSave works on its receiver, as hooks that were written for Save do.
func (g *Gadget) BeforeSave(*gorm.DB) error {
	if g.Name == "invalid" {
		return errors.New("an internal detail")
	}
	g.Slug = strings.ToLower(g.Name)
	return nil
}

// BeforeUpdate works on its statement, as hooks that were written for Updates do.
func (g *Gadget) BeforeUpdate(tx *gorm.DB) error {
	if tx.Statement.Changed("Name") {
		tx.Statement.SetColumn("Renames", g.Renames+1)
	}
	return nil
}

// AfterSave logs through the transaction, and may fail once the row is written.
func (g *Gadget) AfterSave(tx *gorm.DB) error {
	if g.Name == "late" {
		return errors.New("too late")
	}
	return tx.Create(&Trace{Text: "saved " + g.Name}).Error
}

// AfterDelete logs through the transaction.
func (g *Gadget) AfterDelete(tx *gorm.DB) error {
	return tx.Create(&Trace{Text: "deleted " + g.Name}).Error
}

// AfterFind masks the pin, which no update must then write back.
func (g *Gadget) AfterFind(*gorm.DB) error {
	g.Pin = "****"
	return nil
}

// A Trace is what a hook or an action left behind.
type Trace struct {
	ID   uint
	Text string
}

// Seat has a composite key, of which a part may be zero.
//
//agentkit:resource fields=hall,number,guest,wishes abilities=get,create,update,delete creatable=hall,number,guest updatable=guest
//agentkit:field Wishes list
//agentkit:field Hall quiet
//agentkit:field Number quiet
type Seat struct {
	Hall   string `gorm:"primaryKey;size:8"`
	Number int    `gorm:"primaryKey;autoIncrement:false"`
	Guest  string
	Wishes []string `gorm:"serializer:json"`
}

// Page has free text for a key.
//
//agentkit:resource fields=slug,body,score,fee,read_at abilities=get,list,update updatable=body,score filterable=body maxWrites=10
//agentkit:derived fee sql="words * 2" type=int
//agentkit:derived read_at method=ReadAt
type Page struct {
	Slug  string `gorm:"primaryKey;size:20"`
	Body  string
	Score float64 `gorm:"type:decimal(6,2)"`
	Words int
}

// ReadAt differs each time.
func (*Page) ReadAt() time.Time { return time.Now() }

// Models has each table's model.
var Models = []any{&Project{}, &Task{}, &Gadget{}, &Trace{}, &Seat{}, &Page{}}
