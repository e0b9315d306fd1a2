// Package models is the helpdesk's database: ordinary GORM structs, annotated with
// what agents may see. A field that no annotation names is never exposed.
package models

import (
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"
)

// Organisation is a company that answers its customers here. It is the tenant.
type Organisation struct {
	ID   uint
	Name string
}

// A Role says what a user does.
type Role string

// The roles.
const (
	Manager Role = "manager" // sees the whole organisation
	Agent   Role = "agent"   // works on one team's tickets
	Writer  Role = "writer"  // writes articles, and sees no tickets or customers
)

// User is a member of staff.
//
//agentkit:resource fields=id,login,name,role,team,active,last_seen_at
//agentkit:resource filterable=login,role,team,active,last_seen_at sortable=name,last_seen_at abilities=get,list,sql
//agentkit:description Helpdesk staff, who are assigned tickets and write comments and articles.
//agentkit:field Role values=manager,agent,writer
//agentkit:field Team values=accounts,billing,technical
type User struct {
	ID           uint
	OrgID        uint   `gorm:"index"`
	Login        string `gorm:"uniqueIndex;size:64"`
	Name         string `gorm:"size:100"`
	Role         Role   `gorm:"size:16"`
	Team         string `gorm:"size:16"`
	Active       bool
	LastSeenAt   time.Time
	PasswordHash string
	TOTPSecret   string
}

// Customer is a company that asks for help.
//
//agentkit:resource fields=id,name,contact,country,plan,seats,annual_value,renews_on,created_at
//agentkit:resource searchable=name,contact filterable=country,plan,seats,annual_value,renews_on,created_at
//agentkit:resource sortable=name,seats,annual_value,renews_on,created_at include=Tickets abilities=get,list,search,aggregate,sql
//agentkit:description Companies that open tickets.
//agentkit:field Country description="Two-letter code, such as DE."
//agentkit:field Plan values=free,team,business,enterprise
//agentkit:field AnnualValue restricted description="Contract value in euros."
//agentkit:field RenewsOn as=date
type Customer struct {
	ID          uint
	OrgID       uint   `gorm:"index"`
	Name        string `gorm:"size:100"`
	Contact     string
	Country     string `gorm:"size:2"`
	Plan        string `gorm:"size:16"`
	Seats       int
	AnnualValue decimal.Decimal `gorm:"type:decimal(12,2)"`
	RenewsOn    *time.Time      `gorm:"type:date"`
	CreatedAt   time.Time
	IBAN        string
	Tickets     []Ticket
}

// Ticket is a customer's request for help.
//
//agentkit:resource fields=id,subject,body,status,priority,team,channel,customer_id,assignee_id
//agentkit:resource fields=created_at,due_at,solved_at,first_reply_minutes,minutes_spent,satisfaction
//agentkit:resource searchable=subject,body filterable=status,priority,team,channel,customer_id,assignee_id
//agentkit:resource include=Customer,Assignee,Comments,Tags abilities=get,list,search,aggregate,sql,update,undo maxResults=25
//agentkit:resource updatable=status,priority,team,assignee_id,due_at,Tags maxWrites=20
//agentkit:description Support tickets of the caller's organisation.
//agentkit:field Status values=open,pending,solved description="Open awaits our staff; pending awaits the customer."
//agentkit:field Priority values=1:low,2:normal,3:high,4:urgent sortable
//agentkit:field Team values=accounts,billing,technical
//agentkit:field Channel values=email,chat,phone,web
//agentkit:field AssigneeID description="A user's id; null if unassigned."
//agentkit:field CreatedAt filterable sortable
//agentkit:field DueAt filterable sortable description="When it should be solved by."
//agentkit:field SolvedAt filterable sortable
//agentkit:field FirstReplyMinutes filterable sortable description="Null until staff reply."
//agentkit:field MinutesSpent filterable sortable
//agentkit:field Satisfaction filterable sortable description="The customer's rating, 1 to 5; null if not rated."
type Ticket struct {
	gorm.Model
	OrgID             uint `gorm:"index"`
	Subject, Body     string
	Status            string `gorm:"size:16"`
	Priority          int
	Team              string `gorm:"size:16"`
	Channel           string `gorm:"size:16"`
	CustomerID        uint   `gorm:"index"`
	AssigneeID        *uint  `gorm:"index"`
	DueAt             time.Time
	SolvedAt          *time.Time
	FirstReplyMinutes *int
	MinutesSpent      int
	Satisfaction      *int
	InternalNotes     string

	Customer *Customer
	Assignee *User
	Comments []Comment
	Tags     []Tag `gorm:"many2many:ticket_tags"`
}

// Comment is one message on a ticket.
//
//agentkit:resource fields=id,ticket_id,author_id,private,body,created_at
//agentkit:resource searchable=body filterable=ticket_id,author_id,private,created_at sortable=created_at
//agentkit:resource include=Ticket,Author abilities=list,search,aggregate,sql,create creatable=ticket_id,body,private
//agentkit:description Messages on tickets.
//agentkit:field TicketID required
//agentkit:field Body required
//agentkit:field AuthorID description="A user's id; null if the customer wrote it."
//agentkit:field Private description="A note that the customer does not see."
type Comment struct {
	ID        uint
	TicketID  uint `gorm:"index"`
	AuthorID  *uint
	Private   bool
	Body      string
	CreatedAt time.Time
	SenderIP  string

	Ticket *Ticket
	Author *User
}

// Tag labels tickets.
//
//agentkit:resource fields=id,name filterable=name sortable=name include=Tickets abilities=list,sql
//agentkit:description Labels on tickets. Include tickets to find those with a tag.
type Tag struct {
	ID      uint
	OrgID   uint     `gorm:"index"`
	Name    string   `gorm:"size:32"`
	Tickets []Ticket `gorm:"many2many:ticket_tags"`
}

// TicketTag joins tickets and tags. It is not a resource.
type TicketTag struct {
	TicketID uint `gorm:"primaryKey;autoIncrement:false"`
	TagID    uint `gorm:"primaryKey;autoIncrement:false;index"`
}

// Article is a page of the knowledge base. Its declaration is in struct tags, the
// other spelling, and is the first version: tools.ArticleV2 replaces it.
type Article struct {
	_           struct{} `agentkit:"resource version=1 successor=ArticleV2 removal=2030-01-31 abilities=get,list maxResults=10"`
	ID          uint     `agentkit:"expose"`
	Title       string   `agentkit:"expose sortable" gorm:"size:200"`
	Body        string   `agentkit:"expose"`
	OrgID       uint     `gorm:"index"`
	Section     string   `gorm:"size:16"`
	Published   bool
	AuthorID    uint
	Views       int
	UpdatedAt   time.Time
	EditorNotes string

	Author *User
}
