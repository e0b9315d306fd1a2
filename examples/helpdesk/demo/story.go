package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/examples/helpdesk/seed"
	"github.com/agentkit/agentkit/examples/internal/drive"
	"github.com/agentkit/agentkit/examples/internal/sample"
)

const larkspur, tidewater = 1, 2

// A story checks what it tells against the database. It stops at its first error.
type story struct {
	ctx        context.Context
	out        io.Writer
	database   string
	db         *gorm.DB
	alice, bob *drive.Client
	err        error
}

func (s *story) tell() (err error) {
	if s.db, err = sample.SQLite(s.database); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sample.Close(s.db)) }()
	s.say("The helpdesk is running. Alice, a manager, connects over HTTP with a token.")
	s.say("Bob, an agent on the technical team, connects over stdio.")
	for _, chapter := range []func(){s.hiddenColumn, s.deniedCount, s.deniedGet, s.truncatedPage, s.restrictedField, s.oneQuery, s.approvedWrite} {
		if s.err == nil {
			chapter()
		}
	}
	return s.err
}

func (s *story) hiddenColumn() {
	s.say("\n1. A hidden column stays hidden, even from a manager.\n")
	var user models.User
	s.must(s.db.Where("login = ?", "bob").Take(&user).Error)
	got := s.ask(s.alice, "get_user", fmt.Sprintf(`{"id":%d}`, user.ID))
	refusal := s.refused(s.alice, "list_users", `{"filter":{"password_hash":"x"}}`)
	_, invented := s.alice.Call(s.ctx, "list_users", `{"filter":{"nonesuch_word":"x"}}`)
	s.claim(got.Row != nil && strings.Contains(user.PasswordHash, seed.Hidden), "The table has a password_hash; the row does not.")
	s.claim(invented != nil && strings.ReplaceAll(invented.Error(), "nonesuch_word", "password_hash") == refusal,
		"Asking for it gets the error of a field that does not exist.")
}

func (s *story) deniedCount() {
	s.say("\n2. An agent is told that rows were withheld, so it never answers \"there are none\".\n")
	const arguments = `{"filter":{"priority":"urgent"},"fields":["id","team"]}`
	var stored int64
	s.must(s.db.Model(&models.Ticket{}).Where("org_id = ? AND priority = 4", larkspur).Count(&stored).Error)
	his := s.ask(s.bob, "list_tickets", arguments)
	hers := s.read(s.alice.Call(s.ctx, "aggregate_tickets", `{"filter":{"priority":"urgent"}}`))
	aliceCountsAll := strings.Contains(hers.text, fmt.Sprintf(`{"count":%d}`, stored))
	s.claim(his.Denied > 0 && len(his.Rows)+his.Denied == int(stored) && aliceCountsAll,
		"Bob sees %d, and learns that other teams have %d more. Alice counts all %d.", len(his.Rows), his.Denied, stored)
}

func (s *story) deniedGet() {
	s.say("\n3. A record that is denied looks exactly like one that is missing.\n")
	var billing, foreign models.Ticket
	s.must(s.db.Joins("Assignee").Where(`tickets.org_id = ? AND tickets.team = 'billing' AND Assignee.login <> 'bob'`, larkspur).First(&billing).Error)
	s.must(s.db.Where("org_id = ?", tidewater).First(&foreign).Error)
	get := func(id uint) answer { return s.ask(s.bob, "get_ticket", fmt.Sprintf(`{"id":%d}`, id)) }
	denied, outside, missing := get(billing.ID), get(foreign.ID), get(99999)
	s.claim(missing.Row == nil && denied.text == missing.text && outside.text == missing.text,
		"Ticket %d is another team's, %d is another organisation's, and 99999 does not exist.", billing.ID, foreign.ID)
}

func (s *story) truncatedPage() {
	s.say("\n4. A page says that it is cut short, and its cursor leads on.\n")
	const arguments = `{"sort":["-created_at"],"fields":["id","subject"],"limit":2`
	var newest []uint
	s.must(s.db.Model(&models.Ticket{}).Where("org_id = ?", larkspur).Order("created_at DESC").Limit(4).Pluck("id", &newest).Error)
	first := s.ask(s.alice, "list_tickets", arguments+"}")
	second := s.ask(s.alice, "list_tickets", fmt.Sprintf(`%s,"cursor":%q}`, arguments, first.NextCursor))
	s.claim(first.Truncated && slices.Equal(append(first.Rows, second.Rows...), rowsOf(newest)), "Those are the four newest tickets, each once.")
}

func (s *story) restrictedField() {
	s.say("\n5. A restricted field is only for those whom the policy names.\n")
	const arguments = `{"sort":["-annual_value"],"fields":["name","annual_value"],"limit":1}`
	hers := s.ask(s.alice, "list_customers", arguments)
	s.refused(s.bob, "list_customers", arguments)
	his := s.read(s.bob.Call(s.ctx, "list_customers", "{}"))
	s.claim(strings.Contains(hers.text, `"annual_value":`) && len(his.Rows) > 0 && !strings.Contains(his.text, `"annual_value":`),
		"Bob can list customers, but can neither read nor sort by what they pay.")
}

func (s *story) oneQuery() {
	s.say("\n6. An agent asks in SQL, and the same query sees only what its caller may.\n")
	const arguments = `{"sql":"SELECT team, count(*) AS tickets, round(avg(status = 'solved'), 2) AS solved FROM tickets GROUP BY team"}`
	answers := func(who *drive.Client, visible string) bool {
		var teams []struct {
			Team    string
			Tickets int
		}
		s.must(s.db.Model(&models.Ticket{}).Select("team, count(*) AS tickets").
			Where("org_id = ?", larkspur).Where(visible).Group("team").Find(&teams).Error)
		got := s.ask(who, "query_sql", arguments)
		for _, t := range teams {
			if !strings.Contains(got.text, fmt.Sprintf(`{"team":%q,"tickets":%d,`, t.Team, t.Tickets)) {
				return false
			}
		}
		return len(teams) > 0 && len(got.Rows) == len(teams)
	}
	hers := answers(s.alice, "1 = 1")
	his := answers(s.bob, "team = 'technical' OR assignee_id = (SELECT id FROM users WHERE login = 'bob')")
	s.claim(hers && his, "Alice's counts cover her organisation, and Bob's his team and the tickets assigned to him.")
}

func (s *story) approvedWrite() {
	s.say("\n7. A write needs its own permission, and this one needs a person too.\n")
	var ticket models.Ticket
	s.must(s.db.Where("org_id = ? AND team = 'technical' AND status = 'open'", larkspur).First(&ticket).Error)
	status := func() string {
		s.must(s.db.Take(&ticket).Error)
		return ticket.Status
	}
	arguments := fmt.Sprintf(`{"id":%d,"resolution":"fixed","request_id":"demo-1"}`, ticket.ID)
	_, err := s.alice.Call(s.ctx, "solve_ticket", arguments)
	s.claim(err != nil && status() == "open", "Alice's token was made for reading, so she has no solve_ticket.")

	whileAsked := ""
	s.bob.Confirm = func(question string) bool {
		s.say("   Bob's client asks him, and he agrees:\n      " + strings.ReplaceAll(question, "\n", "\n      "))
		whileAsked = status()
		return true
	}
	s.say("   bob> solve_ticket " + arguments)
	first := s.read(s.bob.Call(s.ctx, "solve_ticket", arguments))
	if _, changed, ok := strings.Cut(first.text, `"changed"`); ok {
		s.say(`      {"status":"` + first.Status + `", … "changed"` + changed)
	}
	s.claim(whileAsked == "open" && first.Status == "applied" && status() == "solved", "Ticket %d stayed open until he agreed.", ticket.ID)

	again := s.read(s.bob.Call(s.ctx, "solve_ticket", arguments))
	var recorded int64
	s.must(s.db.Table("agentkit_changes").Count(&recorded).Error)
	s.claim(again.Status == "applied" && recorded == 1, "Repeating the call writes nothing, and agentkit_changes has the change once.")
}

type row struct{ ID uint }

func rowsOf(ids []uint) (rows []row) {
	for _, id := range ids {
		rows = append(rows, row{id})
	}
	return rows
}

type answer struct {
	Status     string
	Row        *row
	Rows       []row
	Denied     int
	Truncated  bool
	NextCursor string `json:"next_cursor"`
	text       string
}

func (s *story) read(text string, err error) answer {
	a := answer{text: text}
	if s.must(err); err == nil {
		s.must(json.Unmarshal([]byte(text), &a))
	}
	if strings.Contains(text, seed.Hidden) {
		s.must(fmt.Errorf("a hidden column leaked: %s", text))
	}
	return a
}

// ask prints a call and its answer.
func (s *story) ask(who *drive.Client, tool, arguments string) answer {
	a := s.read(who.Call(s.ctx, tool, arguments))
	s.show(who, tool, arguments, a.text)
	return a
}

// refused is ask for a call that must fail.
func (s *story) refused(who *drive.Client, tool, arguments string) string {
	text, err := who.Call(s.ctx, tool, arguments)
	refusal, ok := errors.AsType[drive.Refusal](err)
	if !ok {
		s.must(errors.Join(fmt.Errorf("%s %s was not refused: %s", tool, arguments, text), err))
	}
	s.show(who, tool, arguments, "error: "+string(refusal))
	return string(refusal)
}

var (
	longCursor = regexp.MustCompile(`(cursor":"[^"]{10})[^"]+`)
	rowALine   = strings.NewReplacer(`[{`, "[\n        {", `},{`, "},\n        {", `}]`, "}\n      ]")
)

func (s *story) show(who *drive.Client, tool, arguments, result string) {
	s.say(longCursor.ReplaceAllString(fmt.Sprintf("   %s> %s %s\n      %s", who.Subject, tool, arguments, rowALine.Replace(result)), "$1…"))
}

func (s *story) claim(holds bool, format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	if !holds {
		s.must(errors.New("untrue: " + sentence))
	}
	s.say("   ✓ " + sentence)
}

func (s *story) say(text string) {
	if s.err == nil {
		_, s.err = fmt.Fprintln(s.out, text)
	}
}

func (s *story) must(err error) {
	if s.err == nil {
		s.err = err
	}
}
