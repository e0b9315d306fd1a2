// Package seed fills the helpdesk with two invented organisations. The records are
// the same on every run, except that their dates count back from the present.
//
// At Larkspur Scheduling, alice is the manager, bob and priya are technical agents,
// jonas and mei billing agents, tomas an accounts agent and wendy a writer; frank
// has left. At Tidewater Supply, carol is the manager and dave a technical agent.
package seed

import (
	"context"
	"embed"
	"fmt"
	"time"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/examples/internal/sample"
)

// Hidden is part of every value in a column that must never reach an agent.
const Hidden = sample.Hidden

const day = sample.Day

//go:embed *.yaml
var files embed.FS

// Load creates and fills the tables, and refills them if that was on another UTC
// day. It refuses a database with tables of those names that it did not create.
func Load(ctx context.Context, db *gorm.DB, now time.Time) error {
	return sample.Set{Name: "helpdesk", Rows: rows, Models: []any{
		&models.Organisation{}, &models.User{}, &models.Customer{}, &models.Tag{},
		&models.Ticket{}, &models.TicketTag{}, &models.Comment{}, &models.Article{},
	}}.Load(ctx, db, now)
}

// An outline is what one of the files says of an organisation.
type outline struct {
	Name    string
	Tickets int
	Users   []struct {
		Login, Name, Team string
		Role              models.Role
		Left              bool
	}
	Customers []models.Customer
	Problems  []problem
	Articles  []struct {
		Section, Title, Body string
		Draft                bool
	}
}

// A problem is what several tickets are about.
type problem struct {
	Team, Body, Fix string
	Tags, Subjects  []string
}

// A world is every table's rows. Each row's id is its place, from 1.
type world struct {
	dice sample.Dice
	now  time.Time

	orgs       []models.Organisation
	users      []models.User
	customers  []models.Customer
	tags       []models.Tag
	tickets    []models.Ticket
	ticketTags []models.TicketTag
	comments   []models.Comment
	articles   []models.Article
}

func rows(now time.Time) ([]any, error) {
	w := &world{dice: sample.NewDice(1), now: now}
	for _, name := range []string{"larkspur.yaml", "tidewater.yaml"} {
		var o outline
		text, err := files.ReadFile(name)
		if err == nil {
			err = yaml.Unmarshal(text, &o)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		org := nextID(w.orgs)
		w.orgs = append(w.orgs, models.Organisation{ID: org, Name: o.Name})
		staff := w.addUsers(org, o)
		w.addTickets(org, o, staff, w.addCustomers(org, o))
		w.addArticles(org, o, staff)
	}
	return []any{w.orgs, w.users, w.customers, w.tags, w.tickets, w.ticketTags, w.comments, w.articles}, nil
}

func nextID[T any](rows []T) uint { return uint(len(rows) + 1) }

func (w *world) ago(low, high time.Duration) time.Time { return w.now.Add(-w.dice.Span(low, high)) }

func (w *world) hidden(kind string) string {
	return fmt.Sprintf("%s %s %08x", Hidden, kind, w.dice.Uint32())
}

func (w *world) addUsers(org uint, o outline) []models.User {
	for _, u := range o.Users {
		seen := w.ago(0, 2*day)
		switch {
		case u.Left:
			seen = w.ago(40*day, 60*day)
		case u.Role == models.Writer:
			seen = w.ago(9*day, 14*day)
		}
		w.users = append(w.users, models.User{
			ID: nextID(w.users), OrgID: org, Login: u.Login, Name: u.Name, Role: u.Role, Team: u.Team, Active: !u.Left,
			LastSeenAt: seen, PasswordHash: w.hidden("hash"), TOTPSecret: w.hidden("totp"),
		})
	}
	return w.users[len(w.users)-len(o.Users):]
}

func (w *world) addCustomers(org uint, o outline) []models.Customer {
	centsPerSeat := map[string]int64{"team": 95_40, "business": 178_80, "enterprise": 262_50}
	for _, c := range o.Customers {
		c.ID, c.OrgID, c.IBAN = nextID(w.customers), org, w.hidden("iban")
		c.CreatedAt = w.ago(130*day, 1000*day)
		c.AnnualValue = decimal.New(centsPerSeat[c.Plan]*int64(c.Seats), -2)
		if c.Plan != "free" {
			c.RenewsOn = new(w.now.Truncate(day).AddDate(0, 0, sample.Favour(w.dice, 5, 20, 50, 110, 200, 300)+w.dice.IntN(20)))
		}
		w.customers = append(w.customers, c)
	}
	return w.customers[len(w.customers)-len(o.Customers):]
}

func (w *world) addArticles(org uint, o outline, staff []models.User) {
	for _, a := range o.Articles {
		article := models.Article{
			ID: nextID(w.articles), OrgID: org, Title: a.Title, Body: a.Body, Section: a.Section, Published: !a.Draft,
			UpdatedAt: w.ago(0, 6*day), EditorNotes: w.hidden("note"),
			AuthorID: w.someone(staff, func(u models.User) bool {
				return u.Role == models.Writer && a.Section != "billing" || u.Role == models.Agent && u.Team == a.Section && u.Team != "technical"
			}),
		}
		if article.Published {
			article.Views, article.UpdatedAt = w.dice.Between(40, 5200), w.ago(2*day, 500*day)
		}
		w.articles = append(w.articles, article)
	}
}

// someone returns the id of a user who suits.
func (w *world) someone(staff []models.User, suits func(models.User) bool) uint {
	var ids []uint
	for _, u := range staff {
		if suits(u) {
			ids = append(ids, u.ID)
		}
	}
	return sample.Pick(w.dice, ids...)
}
