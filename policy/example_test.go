package policy_test

import (
	"fmt"

	"github.com/agentkit/agentkit/policy"
)

type Ticket struct {
	OrgID uint
	Team  string
}

// A policy is tested without a database, by asking its grant for the decision.
func Example() {
	grant := policy.AllowIf(func(t *Ticket) bool { return t.Team == "billing" }, policy.Where("org_id = ?", 7))

	decision, check, err := grant.Decide()
	fmt.Println(decision.Allowed, decision.Scope[0].SQL, decision.Scope[0].Vars, err)
	fmt.Println(check(&Ticket{Team: "billing"}), check(&Ticket{Team: "sales"}))

	// Output:
	// true org_id = ? [7] <nil>
	// true false
}

func ExampleWhere_mistake() {
	decision, _, err := policy.AllowAll[Ticket](policy.Where("org_id", 7)).Decide()
	fmt.Println(decision.Allowed, err)
	// Output: false policy.Where: the SQL has 0 placeholders for 1 arguments
}
