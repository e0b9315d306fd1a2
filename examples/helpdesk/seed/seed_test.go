package seed

import (
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/internal/testdb"
)

func TestDatesFollowThePresent(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		load := func(now time.Time) (tickets []models.Ticket) {
			if err := Load(t.Context(), db, now); err != nil {
				t.Fatal(err)
			}
			if err := db.Order("id").Find(&tickets).Error; err != nil || len(tickets) < 300 {
				t.Fatal(len(tickets), err)
			}
			return tickets
		}
		start, gap := time.Date(2031, 3, 4, 9, 30, 0, 0, time.UTC), 400*day+time.Hour
		first, sameDay, later := load(start), load(start.Add(time.Hour)), load(start.Add(gap))
		if len(later) != len(first) {
			t.Fatalf("%d tickets became %d", len(first), len(later))
		}
		recent := 0
		for i, a := range first {
			if b := later[i]; a.Subject != b.Subject || a.Status != b.Status || b.CreatedAt.Sub(a.CreatedAt) != gap || !sameDay[i].CreatedAt.Equal(a.CreatedAt) {
				t.Fatalf("%+v became %+v, then %+v", a, sameDay[i], b)
			}
			if a.UpdatedAt.After(start) {
				t.Errorf("ticket %d was updated in the future", a.ID)
			}
			if start.Sub(a.CreatedAt) < 7*day {
				recent++
			}
		}
		if recent < 50 {
			t.Errorf("the last week has only %d tickets", recent)
		}
	})
}

func TestAnotherApplicationsTablesAreLeftAlone(t *testing.T) {
	db := testdb.SQLite.Open(t)
	if err := db.Exec("CREATE TABLE users (id INTEGER); INSERT INTO users VALUES (77)").Error; err != nil {
		t.Fatal(err)
	}
	var id int
	err := Load(t.Context(), db, time.Now())
	if db.Raw("SELECT id FROM users").Scan(&id); err == nil || !strings.Contains(err.Error(), "did not create") || id != 77 {
		t.Errorf("got %v, and the table holds %d", err, id)
	}
}
