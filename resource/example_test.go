package resource_test

import (
	"fmt"
	"log"

	"github.com/agentkit/agentkit/resource"
)

// A tool's definition follows from the spec alone.
func Example() {
	spec := resource.Spec{
		Name: "ticket", Plural: "tickets", MaxResults: 25, Key: []string{"id"},
		Abilities: []resource.Ability{resource.Get, resource.List},
		Fields: []resource.Field{
			{Name: "id", Path: "ID", Kind: resource.Int},
			{Name: "subject", Path: "Subject", Kind: resource.String},
		},
	}
	if problems := spec.Check(); problems != nil {
		log.Fatal(problems)
	}
	get, err := spec.Define(resource.Get, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%s\n%s\n", get.Name, get.Description, get.InputSchema)
	// Output:
	// get_ticket
	// Get one ticket by id. Fields: id, subject. row is null if it does not exist or is not visible to you.
	// {"type":"object","properties":{"id":{"type":"integer"}},"required":["id"],"additionalProperties":false}
}
