package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/recipes"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// A generated tool's Call is the whole pipeline, and needs no server.
func Example() {
	db, err := gorm.Open(sqlite.Open("file:example?mode=memory&cache=shared"))
	if err != nil {
		log.Fatal(err)
	}
	if err := db.AutoMigrate(&recipes.Note{}); err != nil {
		log.Fatal(err)
	}
	db.Save([]recipes.Note{{ID: 1, Owner: "ann", Text: "Buy milk"}, {ID: 2, Owner: "bo", Text: "Call home"}})

	tools, err := recipes.Tools(db, recipes.Rules{DB: db}, runtime.WithLimits(runtime.Limits{ScanBudget: 1000}))
	if err != nil {
		log.Fatal(err)
	}
	for _, args := range []string{`{"id":1}`, `{"id":2}`} {
		result, err := tools[0].Call(context.Background(), policy.Caller{Subject: "ann"}, json.RawMessage(args))
		fmt.Println(tools[0].Name, string(result), err)
	}
	// Output:
	// get_note {"row":{"id":1,"text":"Buy milk"}} <nil>
	// get_note {"row":null,"note":"No such record, or you may not view it."} <nil>
}
