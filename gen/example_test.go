package gen_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/agentkit/agentkit/gen"
)

// A test in an application can run the gate, with no change to its CI.
func ExampleVerify() {
	err := gen.Verify(context.Background(), gen.Options{Folders: []string{"../testdata/library/..."}})
	fmt.Println("up to date:", err == nil)
	// Output: up to date: true
}

func ExampleExplain() {
	err := gen.Explain(context.Background(), gen.Options{Folders: []string{"../testdata/library/tools", "Knob"}, Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// Knob (models.Knob): get_knob, list_knobs; at most 25 rows, denied=coarse
	//   FIELD  WIRE NAME  TYPE    STATUS      NOTES
	//   Key    key        string  exposed     key; filter eq in
	//   Value  value      string  restricted  returned only
}
