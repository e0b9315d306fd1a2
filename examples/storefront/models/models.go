// Package models is the database of Tidewater Supply, which sells packaging to
// businesses. Money is in euros.
package models

import (
	"time"

	"github.com/shopspring/decimal"
)

// A Role says what a member of staff does.
type Role string

// The roles.
const (
	Manager Role = "manager"
	Support Role = "support"
	Packer  Role = "packer" // works in one warehouse
)

// Staff is a person who signs in. It is not a resource.
type Staff struct {
	ID           uint
	Login        string `gorm:"uniqueIndex"`
	Role         Role
	WarehouseID  uint
	PasswordHash string
}

// Customer is a business that buys from the shop.
//
//agentkit:resource fields=id,name,email,country,tier,helpdesk_customer_id,created_at
//agentkit:resource searchable=name filterable=country,tier,helpdesk_customer_id,created_at sortable=name,created_at
//agentkit:resource include=Orders abilities=get,list,search,aggregate
//agentkit:description Businesses that buy from the shop.
//agentkit:field Email restricted
//agentkit:field Country description="Two-letter code, such as DE."
//agentkit:field Tier values=standard,silver,gold
//agentkit:field HelpdeskCustomerID description="The customer_id of their helpdesk tickets; null if they have none."
type Customer struct {
	ID                 uint
	Name, Email        string
	Country, Tier      string
	HelpdeskCustomerID *uint
	CreatedAt          time.Time
	CardToken          string
	Orders             []Order
}

// Product is something on sale.
//
//agentkit:resource fields=id,sku,name,category,price,cost,discontinued
//agentkit:resource searchable=sku,name filterable=sku,category,price,discontinued sortable=name,price
//agentkit:resource include=Stock abilities=get,list,search,aggregate
//agentkit:description Products on sale, with prices in euros.
//agentkit:field Category values=boxes,tape,padding,labels,equipment
//agentkit:field Cost restricted filterable sortable description="What the shop pays for it. Managers only."
type Product struct {
	ID           uint
	SKU          string `gorm:"uniqueIndex"`
	Name         string
	Category     string
	Price        decimal.Decimal `gorm:"type:decimal(10,2)"`
	Cost         decimal.Decimal `gorm:"type:decimal(10,2)"`
	Discontinued bool
	Stock        []StockLevel
}

// Warehouse is a building that orders ship from.
//
//agentkit:resource fields=id,city,country
//agentkit:description Warehouses that hold stock and ship orders.
type Warehouse struct {
	ID            uint
	City, Country string
	AlarmCode     string
}

// StockLevel is how much of one product one warehouse holds.
//
//agentkit:resource fields=product_id,warehouse_id,on_hand,reorder_point,shortfall,restock_on
//agentkit:resource filterable=product_id,warehouse_id,on_hand,restock_on sortable=on_hand,restock_on
//agentkit:resource include=Product,Warehouse abilities=get,list,aggregate
//agentkit:description Inventory: the units of each product in each warehouse.
//agentkit:field RestockOn as=date description="When more arrives; null if none is on order."
//agentkit:derived shortfall sql="reorder_point - on_hand" type=int filterable sortable description="Units below the reorder point; negative if there are enough."
type StockLevel struct {
	ProductID    uint `gorm:"primaryKey;autoIncrement:false"`
	WarehouseID  uint `gorm:"primaryKey;autoIncrement:false"`
	OnHand       int
	ReorderPoint int
	RestockOn    *time.Time `gorm:"type:date"`

	Product   *Product
	Warehouse *Warehouse
}

// Order is one purchase.
//
//agentkit:resource fields=id,customer_id,status,total,refunded,refundable,placed_at
//agentkit:resource filterable=customer_id,status,total,refunded,placed_at sortable=total,refunded,placed_at
//agentkit:resource include=Customer,Lines,Shipment,Refunds abilities=get,list,aggregate,create creatable=customer_id,Lines
//agentkit:description Customers' orders, with amounts in euros.
//agentkit:field CustomerID required
//agentkit:field Status values=paid,shipped,delivered,cancelled description="Paid is not yet shipped."
//agentkit:field Refunded description="How much of the total has been paid back."
//agentkit:derived refundable method=Refundable description="The most that can still be paid back."
type Order struct {
	ID         uint
	CustomerID uint `gorm:"index"`
	Status     string
	Total      decimal.Decimal `gorm:"type:decimal(10,2)"`
	Refunded   decimal.Decimal `gorm:"type:decimal(10,2)"`
	PlacedAt   time.Time
	FraudNotes string

	Customer *Customer
	Lines    []OrderLine
	Shipment *Shipment
	Refunds  []Refund
}

// Refundable returns what has been paid and not yet paid back.
func (o *Order) Refundable() decimal.Decimal { return o.Total.Sub(o.Refunded) }

// OrderLine is one product in an order.
//
//agentkit:resource fields=id,order_id,product_id,quantity,amount,placed_at
//agentkit:resource filterable=order_id,product_id,quantity,placed_at sortable=quantity,amount
//agentkit:resource include=Order,Product abilities=list,aggregate,create creatable=product_id,quantity maxWrites=20
//agentkit:description The products in each order, cancelled ones too, with quantity and amount in euros.
//agentkit:field ProductID required
//agentkit:field Quantity required
type OrderLine struct {
	ID        uint
	OrderID   uint `gorm:"index"`
	ProductID uint `gorm:"index"`
	Quantity  int
	Amount    decimal.Decimal `gorm:"type:decimal(10,2)"`
	PlacedAt  time.Time

	Order   *Order
	Product *Product
}

// Shipment is an order on its way.
//
//agentkit:resource fields=id,order_id,warehouse_id,carrier,tracking_number,status,shipped_at,due_on,delivered_at
//agentkit:resource filterable=order_id,warehouse_id,carrier,tracking_number,status,shipped_at,due_on,delivered_at
//agentkit:resource sortable=shipped_at,due_on include=Order,Warehouse abilities=get,list,aggregate
//agentkit:description Shipments of orders, with carrier, tracking number and delivery dates.
//agentkit:field Carrier values=fleetline,northpost,swiftbox
//agentkit:field Status values=in_transit,delayed,delivered,lost
//agentkit:field DueOn as=date
type Shipment struct {
	ID              uint
	OrderID         uint `gorm:"uniqueIndex"`
	WarehouseID     uint `gorm:"index"`
	Carrier, Status string
	TrackingNumber  string
	ShippedAt       time.Time
	DueOn           time.Time `gorm:"type:date"`
	DeliveredAt     *time.Time

	Order     *Order
	Warehouse *Warehouse
}

// Refund is money paid back on an order.
//
//agentkit:resource fields=id,order_id,amount,reason,note,issued_by,created_at
//agentkit:resource searchable=note filterable=order_id,amount,reason,issued_by,created_at sortable=amount,created_at
//agentkit:resource include=Order abilities=get,list,search,aggregate
//agentkit:description Refunds already paid on orders, in euros.
//agentkit:field Reason values=damaged,late,lost,wrong_item,cancelled
type Refund struct {
	ID           uint
	OrderID      uint            `gorm:"index"`
	Amount       decimal.Decimal `gorm:"type:decimal(10,2)"`
	Reason, Note string
	IssuedBy     string
	CreatedAt    time.Time

	Order *Order
}
