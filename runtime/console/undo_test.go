package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/club"
)

// A filing is whom a ticket is assigned to, and its tags.
type filing struct {
	assignee *uint
	tags     []uint
}

func (s *site) filings(ids []uint) map[uint]filing {
	var tickets []models.Ticket
	must(s.TB, s.db.Preload("Tags").Find(&tickets, ids).Error)
	all := map[uint]filing{}
	for _, t := range tickets {
		f := filing{assignee: t.AssigneeID}
		for _, tag := range t.Tags {
			f.tags = append(f.tags, tag.ID)
		}
		slices.Sort(f.tags)
		all[t.ID] = f
	}
	return all
}

func TestTwentyTicketsAreRetaggedInOneCallAndPutBack(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		s := helpdeskOn(t, db).as("alice", runtime.ScopeWrite)
		var ids, tags []uint
		var bob models.User
		must(t, db.First(&bob, "login = 'bob'").Error)
		must(t, db.Model(&models.Ticket{}).Where("org_id = ? AND team = ?", bob.OrgID, bob.Team).Order("id").Limit(20).Pluck("id", &ids).Error)
		must(t, db.Model(&models.TicketTag{}).Where("ticket_id IN ?", ids).Distinct().Order("tag_id").Pluck("tag_id", &tags).Error)
		before := s.filings(ids)

		list, _ := json.Marshal(ids)
		args := fmt.Sprintf(`{"id":%s,"set":{"assignee_id":%d},"link":{"tags":[%d]},"unlink":{"tags":[%d]}}`, list, bob.ID, tags[0], tags[1])
		agent := policy.Caller{Subject: "bob", Client: "editor", Scopes: []string{runtime.ScopeWrite}}
		_, err := s.Invoker.Invoke(t.Context(), runtime.Call{Caller: agent, Tool: "update_ticket", Arguments: json.RawMessage(args)})
		must(t, err)
		after := s.filings(ids)
		for id, f := range after {
			if f.assignee == nil || *f.assignee != bob.ID || !slices.Contains(f.tags, tags[0]) || slices.Contains(f.tags, tags[1]) {
				t.Errorf("ticket %d is filed as %+v", id, f)
			}
		}

		preview := s.click(s.get("changes"), "Undo<").want(http.StatusOK, "you will undo a change to 20 tickets", "link.tags")
		if len(after) != 20 || reflect.DeepEqual(after, before) || !reflect.DeepEqual(s.filings(ids), after) {
			t.Fatalf("the call changed nothing, or the preview did: %+v", after)
		}
		s.submit("changes", "undo", preview.find(`name="undo" value="(\w+)"`)).want(http.StatusOK, "is undone")
		if got := s.filings(ids); !reflect.DeepEqual(got, before) {
			t.Errorf("the tickets are %+v, and were %+v", got, before)
		}
		must(t, s.Events.Flush(t.Context()))
		s.get("activity?tool=undo_change").want(http.StatusOK, "undo_change ok 20 0")
	})
}

func TestTheSurfaceShowsChildrenLinksAndUndo(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	must(t, club.Seed(db))
	tools, err := club.Tools(db, club.Rules{}, runtime.WithCreateTables())
	must(t, err)
	openSite(t, db, tools).get("").want(http.StatusOK, "Creates lines with it", "Links tags", "UndoInvoice", "UndoLine", "UndoSlot")
}
