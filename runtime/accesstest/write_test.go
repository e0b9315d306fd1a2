package accesstest_test

import (
	"context"
	"errors"
	"testing"

	"github.com/libtnb/sqlite"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
)

func TestSnapshotSaysWhoMayWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	refusal := error(runtime.ErrForbidden)
	spec := resource.Spec{Name: "ticket", Plural: "tickets", MaxResults: 1, Key: []string{"id"}, Abilities: []resource.Ability{resource.Get, resource.Delete}}
	binding := runtime.Bind(runtime.Resource[Ticket]{Spec: spec, Fields: []runtime.Field[Ticket]{ticketID}},
		func(struct{}, context.Context, policy.Caller) (policy.Grant[Ticket], error) {
			return policy.AllowAll[Ticket](), nil
		}).With(runtime.BindWrite(resource.Delete, func(_ struct{}, _ context.Context, c policy.Caller) (policy.Permit[Ticket], error) {
		permit := policy.PermitIf(func(_, _ *Ticket) error { panic("which refuses") })
		if c.Subject == bob.Subject {
			return permit, refusal
		}
		return permit, nil
	}))
	tools, err := runtime.Build(accesstest.SQLite(t, sqlite.Open, Ticket{}), struct{}{}, []runtime.Binding[struct{}]{binding}, runtime.WithCreateTables())
	must(t, err)

	// The policy would permit the stranger, who lacks the permission to write.
	grant := func(persona, answer string) string {
		return persona + ":\n        records: {seen: [1]}\n        writes: {delete_ticket: " + answer + "}\n"
	}
	contains(t, record(t, tools), grant("agent", "forbidden"), grant("manager", "permitted"), grant("stranger", "forbidden"),
		"unproven: [delete_ticket]", "delete_ticket:\n            - {outcome: refused, records: [1]}\n")
	refusal = nil
	contains(t, snapshot(t, tools, ""), ":\n\tagent may now write with delete_ticket\nIf")
	refusal = errors.New("no such role")
	contains(t, snapshot(t, tools, "1"), "the policy of delete_ticket: no such role")
}

func TestSnapshotNeedsNoExpressionToWork(t *testing.T) {
	t.Chdir(t.TempDir())
	title := runtime.Expose[Ticket](resource.Field{Name: "title", Kind: resource.String, SQL: "initcap(team)", Nullable: true}, nil)
	spec := resource.Spec{Name: "ticket", Plural: "tickets", MaxResults: 1, Key: []string{"id"}, Abilities: []resource.Ability{resource.Get, resource.Delete}}
	binding := runtime.Bind(runtime.Resource[Ticket]{Spec: spec, Fields: []runtime.Field[Ticket]{ticketID, title}},
		func(struct{}, context.Context, policy.Caller) (policy.Grant[Ticket], error) {
			return policy.AllowAll[Ticket](), nil
		}).With(runtime.BindWrite(resource.Delete, func(struct{}, context.Context, policy.Caller) (policy.Permit[Ticket], error) {
		return policy.PermitIf(func(_, _ *Ticket) error { return policy.ErrNeedsApproval }), nil
	}))
	tools, err := runtime.Build(accesstest.SQLite(t, sqlite.Open, Ticket{}), struct{}{}, []runtime.Binding[struct{}]{binding}, runtime.WithCreateTables())
	must(t, err)
	contains(t, record(t, tools), "{seen: [1]}", "{outcome: waits, records: [1]}")
	if _, err := accesstest.Call[struct{}](t, tools, bob, "get_ticket", `{"id":1}`); err == nil {
		t.Error("a real call answers without the field")
	}
}
