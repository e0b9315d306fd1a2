// Package v3 is the output of the release that added SQL, children, links and undo.
// Never edit it: add a sample beside it.
package v3

import (
	"strings"

	"gorm.io/gorm"
)

//agentkit:resource fields=id,number:creatable+required,state:filterable+updatable,note:updatable,version
//agentkit:resource abilities=get,list,aggregate,sql,create,update,delete,undo maxWrites=3
//agentkit:resource include=Lines,Tags creatable=Lines,Tags updatable=Tags
//agentkit:field State values=open,paid
//agentkit:field Version hook=keep
type Order struct {
	gorm.Model
	Owner, Number string
	State         string `gorm:"size:8;default:open"`
	Note          *string
	Version       int
	Lines         []Line
	Tags          []Tag `gorm:"many2many:order_tags"`
}

func (o *Order) BeforeUpdate(*gorm.DB) error {
	o.Version++
	return nil
}

//agentkit:resource fields=id,order_id,sku:creatable+required,amount:creatable+required
//agentkit:resource abilities=list,sql,create,update,undo updatable=sku,amount include=Order maxWrites=3
type Line struct {
	ID, OrderID uint
	SKU         string
	Amount      int
	Order       *Order
}

// TableName avoids a word that MySQL reserves.
func (Line) TableName() string { return "order_lines" }

//agentkit:resource fields=id,name:filterable unmasked=name abilities=get,list,sql
type Tag struct {
	ID   uint
	Name string
}

func (t *Tag) AfterFind(*gorm.DB) error {
	t.Name = strings.TrimSpace(t.Name)
	return nil
}
