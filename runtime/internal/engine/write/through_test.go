package write_test

import (
	"testing"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/enginetest/desk"
)

func TestWritesStayUnderVisibleParents(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		must(t, w.db.Create([]desk.Project{{ID: 11, Org: 1}, {ID: 12, Org: 1, Secret: true}, {ID: 13, Org: 2}}).Error)
		for id := range uint(3) {
			task := desk.Task{Org: 1, Owner: "bob", ProjectID: new(11 + id)}
			task.ID = 101 + id
			must(t, w.db.Create(&task).Error)
		}
		w = w.with(desk.Rules{Options: []policy.Option{policy.Through("project")}})
		w.want(`bob update_task {"id":101,"set":{"points":2}}`, `"applied"`)
		w.want(`bob create_task {"set":{"title":"a","project_id":11}}`, `"applied"`)
		w.inert(`bob update_task {"id":102,"set":{"points":2}}`, "no such record")
		w.inert(`bob delete_task {"id":103}`, "no such record")
		w.inert(`bob update_task {"id":101,"set":{"project_id":12}}`, "names no record")
		w.inert(`bob update_task {"id":101,"clear":["project_id"]}`, "outside what you may view")
		w.inert(`bob create_task {"set":{"title":"a"}}`, "outside what you may view")
		w.want(`ann update_task {"id":102,"set":{"points":2}}`, `"applied"`)

		// A permit's mistake moves the task under a parent that only the check hides.
		w = w.with(desk.Rules{Options: []policy.Option{policy.Through("project")}, Check: func(_, after *desk.Task) error {
			after.ProjectID = new(uint(12))
			return nil
		}})
		w.inert(`bob update_task {"id":101,"set":{"points":3}}`, "outside what you may view")
	})
}
