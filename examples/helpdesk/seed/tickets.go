package seed

import (
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/examples/internal/sample"
)

const urgent = 4

// allowed is the time to solve a ticket of each priority.
var allowed = [...]time.Duration{1: 10 * day, 2: 4 * day, 3: day, urgent: 4 * time.Hour}

// addTickets spreads tickets over 120 days, more thickly towards the present.
func (w *world) addTickets(org uint, o outline, staff []models.User, customers []models.Customer) {
	times := make([]time.Time, o.Tickets)
	for i := range times {
		times[i] = w.ago(5*time.Minute, sample.Pick(w.dice, 10*day, 60*day, 120*day, 120*day))
	}
	slices.SortFunc(times, time.Time.Compare)
	for _, created := range times {
		p := sample.Favour(w.dice, o.Problems...)
		t := models.Ticket{
			Model: gorm.Model{ID: nextID(w.tickets), CreatedAt: created, UpdatedAt: created},
			OrgID: org, CustomerID: sample.Favour(w.dice, customers...).ID,
			Subject: sample.Pick(w.dice, p.Subjects...), Body: p.Body, Team: p.Team, Status: "open", Priority: w.priority(p),
			Channel: sample.Favour(w.dice, "email", "web", "chat", "phone"), InternalNotes: w.hidden("note"),
		}
		t.DueAt = created.Add(allowed[t.Priority])
		w.work(&t, p, staff)
		if w.dice.Chance(2) {
			t.DeletedAt = gorm.DeletedAt{Time: t.UpdatedAt, Valid: true}
		}
		for _, name := range p.Tags {
			w.ticketTags = append(w.ticketTags, models.TicketTag{TicketID: t.ID, TagID: w.tag(org, name)})
		}
		w.tickets = append(w.tickets, t)
	}
}

func (w *world) priority(p problem) int {
	switch {
	case slices.Contains(p.Tags, "outage"):
		return urgent
	case slices.Contains(p.Tags, "feature-request"):
		return 1
	}
	return sample.Favour(w.dice, 2, 3, 1, urgent)
}

// work takes a ticket as far as it has got: assigned, answered, solved and rated.
func (w *world) work(t *models.Ticket, p problem, staff []models.User) {
	recent := w.now.Sub(t.CreatedAt) < 10*day
	reply := w.dice.Span(3*time.Minute, allowed[t.Priority]/8)
	replied := t.CreatedAt.Add(reply)
	if replied.After(w.now) || recent && w.dice.Chance(15) {
		return
	}
	helpingOut := w.dice.Chance(6)
	t.AssigneeID = new(w.someone(staff, func(u models.User) bool {
		return u.Role == models.Agent && (u.Team == t.Team || helpingOut) && (u.Active || u.LastSeenAt.After(replied))
	}))
	t.FirstReplyMinutes, t.MinutesSpent = new(int(reply.Minutes())), 5*w.dice.Between(1, 6)
	w.comment(t, t.AssigneeID, replied, sample.Pick(w.dice,
		"Thanks for writing in. I am looking into it now.", "Sorry about this. I will check your account and come back to you.", "Thank you. Could you send me the details?"))
	if w.dice.Chance(20) {
		w.comment(t, new(sample.Pick(w.dice, *t.AssigneeID, staff[0].ID)), replied, sample.Pick(w.dice,
			"Their renewal is under discussion, so keep them informed.", "Escalated to the team lead.", "They have raised this before.")).Private = true
	}

	solved := replied.Add(w.dice.Span(10*time.Minute, allowed[t.Priority]*6/5))
	switch stuck := w.dice.Chance(6) || recent && w.dice.Chance(35); {
	case !stuck && solved.Before(w.now):
		w.solve(t, p, solved)
	case w.dice.Chance(40):
		t.Status = "pending"
	default:
		w.comment(t, nil, replied.Add(w.now.Sub(replied)/2).Truncate(time.Minute), sample.Pick(w.dice,
			"Is there any news on this?", "We are still waiting. Could someone call us?", "I have sent the details that you asked for."))
	}
}

func (w *world) solve(t *models.Ticket, p problem, at time.Time) {
	t.Status, t.SolvedAt = "solved", &at
	t.MinutesSpent += 5 * w.dice.Between(1, 8*t.Priority)
	w.comment(t, t.AssigneeID, at, p.Fix)
	switch {
	case w.dice.Chance(35):
	case at.After(t.DueAt):
		t.Satisfaction = new(w.dice.Between(1, 3))
	default:
		t.Satisfaction = new(sample.Favour(w.dice, 5, 4, 3))
	}
}

func (w *world) comment(t *models.Ticket, author *uint, at time.Time, body string) *models.Comment {
	t.UpdatedAt = at
	w.comments = append(w.comments, models.Comment{
		ID: nextID(w.comments), TicketID: t.ID, AuthorID: author, Body: body, CreatedAt: at, SenderIP: w.hidden("address"),
	})
	return &w.comments[len(w.comments)-1]
}

func (w *world) tag(org uint, name string) uint {
	for _, tag := range w.tags {
		if tag.OrgID == org && tag.Name == name {
			return tag.ID
		}
	}
	w.tags = append(w.tags, models.Tag{ID: nextID(w.tags), OrgID: org, Name: name})
	return uint(len(w.tags))
}
