package recipes

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

func TestRecipes(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		tenant := testdb.SQLite.Open(t)
		err := errors.Join(
			db.AutoMigrate(&Note{}, &Invoice{}, &Employee{}, &Task{}, &Membership{}), tenant.AutoMigrate(&Reading{}),
			db.Create([]Employee{
				{OrgID: 1, Login: "ann", Role: "hr", Salary: 90}, {OrgID: 1, Login: "bo", Role: "lead", Team: "web", Salary: 80},
				{OrgID: 2, Login: "cy", Team: "web"},
			}).Error,
			db.Create([]Note{{Owner: "ann"}, {Owner: "bo"}}).Error,
			db.Create([]Invoice{{OrgID: 1}, {OrgID: 2}, {}}).Error,
			db.Create([]Task{{ProjectID: 7}, {ProjectID: 8}}).Error,
			db.Create(&Membership{ProjectID: 8, EmployeeID: 2}).Error,
			tenant.Create(&Reading{Value: 1.5}).Error)
		tools, failed := Tools(db, Rules{DB: db, Tenants: map[uint]*gorm.DB{1: tenant}}, runtime.WithLogger(slog.New(slog.DiscardHandler)))
		if err := errors.Join(err, failed); err != nil {
			t.Fatal(err)
		}
		for _, c := range [][3]string{
			{"bo", "list_notes", `[{"id":2,"text":""}]`},
			{"cy", "list_invoices", `[{"id":2,"total":0}]`},
			{"stranger", "list_invoices", "forbidden"},
			{"Ann ", "list_invoices", "forbidden"},
			{"ann", "list_readings", `[{"id":1,"value":1.5}]`},
			{"cy", "list_readings", "internal error"},
			{"ann", "list_employees", `"salary":80}],"denied":0`},
			{"bo", "list_employees", `[{"id":2,"login":"bo","team":"web"}],"denied":1`},
			{"cy", "list_employees", "forbidden"},
			{"bo", "list_tasks", `[{"id":2,"title":""}]`},
			{"ann", "list_tasks", `[]`},
		} {
			tool := tools[slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == c[1] })]
			result, err := tool.Call(t.Context(), policy.Caller{Subject: c[0]}, json.RawMessage(`{}`))
			if got := fmt.Sprintf("%s %v", result, err); !strings.Contains(got, c[2]) {
				t.Errorf("%s as %q gave %s; want %s", c[1], c[0], got, c[2])
			}
		}
	})
}
