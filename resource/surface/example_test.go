package surface_test

import (
	"fmt"

	"github.com/agentkit/agentkit/resource/surface"
)

func ExampleDiff() {
	const file = `
version: 1
resources:
- resource: invoice
  denied: coarse
  fields:
    - {name: total, go: Total, type: int}
`
	before, _ := surface.Parse([]byte(file))
	after, _ := surface.Parse([]byte(file + "    - {name: iban, go: IBAN, type: string}"))

	for _, change := range surface.Diff(before, after) {
		fmt.Printf("%s (%s, widening: %t)\n", change.Message, change.Rule, change.Widening)
	}
	// Output:
	// invoice now returns "iban" (field-added, widening: true)
}
