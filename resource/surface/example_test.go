package surface_test

import (
	"fmt"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/resource/surface"
)

func ExampleDiff() {
	spec := resource.Spec{
		Name: "invoice", Plural: "invoices", MaxResults: 25, Abilities: []resource.Ability{resource.List},
		Fields: []resource.Field{{Name: "total", Path: "Total", Kind: resource.Int}},
	}
	before := surface.Surface{Resources: []surface.Resource{surface.Describe(&spec)}}

	spec.Fields = append(spec.Fields, resource.Field{Name: "iban", Path: "IBAN", Kind: resource.String})
	after := surface.Surface{Resources: []surface.Resource{surface.Describe(&spec)}}

	for _, change := range surface.Diff(&before, &after) {
		fmt.Printf("%s (%s, widening: %t)\n", change.Message, change.Rule, change.Widening)
	}
	// Output:
	// invoice now returns "iban" (field-added, widening: true)
}
