package replica

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/agentkit/agentkit/dev/soak/tickets"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// rules show a caller, whose subject is a tenant's number, what is not private in
// that tenant.
type rules struct{}

func (rules) Ticket(_ context.Context, caller policy.Caller) (policy.Grant[tickets.Ticket], error) {
	tenant, err := strconv.Atoi(caller.Subject)
	return policy.AllowIf(func(t *tickets.Ticket) bool { return !t.Private }, policy.Where("tenant_id = ?", tenant)), err
}

func (rules) Sleeper(context.Context, policy.Caller) (policy.Grant[tickets.Sleeper], error) {
	return policy.AllowAll[tickets.Sleeper](), nil
}

func (rules) Label(context.Context, policy.Caller) (policy.Grant[tickets.Label], error) {
	return policy.AllowAll[tickets.Label](), nil
}

// madeUpTools echo their arguments. Each word is in a fixed share of them, so that
// ten times the tools give a search ten times the matches.
func madeUpTools(n int) []runtime.Tool {
	verbs := []string{"find", "count", "export", "compare", "summarize", "check", "trace"}
	nouns := []string{"invoice", "order", "customer", "shipment", "refund", "contract", "device", "employee", "project", "warehouse", "campaign"}
	tools := make([]runtime.Tool, n)
	for i := range tools {
		verb, noun := verbs[i%len(verbs)], nouns[i%len(nouns)]
		tools[i] = runtime.Tool{
			Name: fmt.Sprintf("%s_%s_%d", verb, noun, i), Namespace: noun, ReadOnly: true,
			Description: fmt.Sprintf("Use this to %s the %s records of branch %d.", verb, noun, i),
			InputSchema: json.RawMessage(`{"type":"object","properties":{"` + noun + `":{"type":"string"}}}`),
			Call: func(_ context.Context, _ policy.Caller, args json.RawMessage) (json.RawMessage, error) {
				return args, nil
			},
		}
	}
	return tools
}
