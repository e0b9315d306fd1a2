package write_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// A member has hooks that hash, derive, convert, mask and count.
type member struct {
	ID                         int
	Nick, Slug, Password, Card string
	// Floor is stored from 0, and shown from 1.
	Floor, Rev, Renames int
}

func (m *member) BeforeSave(*gorm.DB) error {
	if m.Password != "" {
		m.Password = "#" + m.Password
	}
	m.Slug = strings.ToLower(m.Nick)
	m.Floor--
	return nil
}

func (m *member) BeforeUpdate(tx *gorm.DB) error {
	if tx.Statement.SetColumn("rev", gorm.Expr("rev + 1")); tx.Statement.Changed("Nick") {
		tx.Statement.SetColumn("Renames", m.Renames+1)
	}
	return nil
}

func (m *member) AfterFind(*gorm.DB) error {
	m.Floor, m.Card = m.Floor+1, "****"
	return nil
}

func TestHooksChangeOnlyWhatTheyMay(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&member{}))
		const all = "SELECT nick, slug, password, card, floor, rev, renames FROM members"
		members := declaration[member]{fields: "ID Nick Password Card Floor"}
		members.on(s)
		s.want(`bob create_thing {"set":{"nick":"Al","password":"pw","card":"1234","floor":3}}`, `"floor":3`)
		s.rows(all, "Al,al,#pw,1234,2,0,0")
		s.refused("members", `bob update_thing {"id":1,"set":{"nick":"Bo"}}`)
		has(t, "the log", s.log.String(), "assigned Slug", "hook=keep")

		members.edit = func(r *runtime.Resource[member]) {
			r.Spec.HookKeeps, r.Spec.HookDiscards = []string{"Slug"}, []string{"Password"}
		}
		members.on(s)
		for _, step := range [][2]string{
			{`"nick":"Bo"`, "Bo,bo,#pw,1234,2,1,1"},
			{`"floor":4`, "Bo,bo,#pw,1234,3,2,1"},
			{`"floor":4`, "Bo,bo,#pw,1234,3,2,1"},
			{`"password":"new","card":"****"`, "Bo,bo,#new,1234,3,3,1"},
			{`"password":"#new","floor":5`, "Bo,bo,#new,1234,4,4,1"},
			{`"card":"","floor":1`, "Bo,bo,#new,,0,5,1"},
		} {
			s.want(`bob update_thing {"id":1,"set":{`+step[0]+`}}`, `"applied"`)
			s.rows(all, step[1])
		}

		// The permit is asked about a converted value as it is read, and about a hash.
		members.check = func(_, after *member) error {
			if after.Floor == 5 {
				return errors.New("the permit was shown the stored floor")
			} else if after.Password == "#root" {
				return policy.ErrNeedsApproval
			}
			return nil
		}
		members.on(s)
		s.want(`bob update_thing {"id":1,"set":{"floor":6}}`, `"to":6`)
		s.refused("members", `bob update_thing {"id":1,"set":{"password":"root"}}`, "set.password would be stored as another value")
	})
}

type reminder struct {
	ID        int
	Due       time.Time
	UpdatedAt time.Time
}

func TestATimeMayBeRelative(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		must(t, s.db.AutoMigrate(&reminder{}))
		declaration[reminder]{fields: "ID Due UpdatedAt"}.on(s)
		const call = `bob create_thing {"set":{"due":"now-2h"},"request_id":"r"}`
		before := time.Now().Truncate(time.Second)
		s.want(call, `"applied"`)
		var r reminder
		must(t, s.db.Take(&r).Error)
		if asked := r.Due.Add(2 * time.Hour); asked.Before(before) || asked.After(time.Now()) {
			t.Errorf("at %v, now-2h was stored as %v", before, r.Due)
		}
		time.Sleep(time.Until(r.Due.Add(2*time.Hour + time.Second))) // until it means another time
		s.want(call, "applied earlier")
		for _, vague := range []string{"next_week", "now+3m"} {
			s.refused("reminders", `bob update_thing {"id":1,"set":{"due":"`+vague+`"}}`, "set.due must be", "now-7d")
		}
		s.want(`bob update_thing {"id":1,"set":{"updated_at":"2001-01-01T00:00:00Z"}}`, `"to":"2001-01-01T00:00:00Z"`)
	}, testdb.SQLite)
}

func TestManyRecordsAreNotEchoed(t *testing.T) {
	onEach(t, func(t *testing.T, s *site) {
		s.exec("CREATE TABLE cells (id SERIAL, v integer, other text)")
		var ids []string
		for id := 1; id <= 11; id++ {
			s.exec("INSERT INTO cells (v, other) VALUES (1, 'long')")
			ids = append(ids, fmt.Sprint(id))
		}
		declaration[cell[int]]{fields: "ID V Other"}.on(s)
		s.want(`bob update_thing {"id":[`+strings.Join(ids, ",")+`],"set":{"v":2}}`,
			`{"row":{"id":11},"changed":{"v":{"from":1,"to":2}}}`, "only its key", "!long")
	}, testdb.SQLite)
}
