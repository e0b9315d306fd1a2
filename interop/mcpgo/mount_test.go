package mcpgo_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/agentkit/agentkit/interop/mcpgo"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/server"
)

func TestMount(t *testing.T) {
	echo := func(_ context.Context, _ policy.Caller, args json.RawMessage) (json.RawMessage, error) {
		return args, nil
	}
	kit, err := server.New(server.Config{Name: "kit", Logger: slog.New(slog.DiscardHandler), Tools: []runtime.Tool{
		{Name: "echo", Call: echo},
		{Name: "proxied", Call: echo, RawResult: true},
		{Name: "hidden", Call: echo, Requires: []string{"admin"}},
		{Name: "broken", Call: func(context.Context, policy.Caller, json.RawMessage) (json.RawMessage, error) {
			return nil, errors.New("MARKER")
		}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	host := mcpserver.NewMCPServer("host", "1")
	mcpgo.Mount(host, kit, func(context.Context) policy.Caller { return policy.Caller{Subject: "alice"} })

	const exact = `"structuredContent":{"id":9007199254740993}`
	for _, test := range []struct{ method, params, has, lacks string }{
		{"tools/list", `{}`, `"echo"`, "hidden"},
		{"tools/call", `{"name":"echo","arguments":{"id":9007199254740993}}`, exact, "isError"},
		{"tools/call", `{"name":"proxied","arguments":{"content":[],` + exact + `}}`, exact, "isError"},
		{"tools/call", `{"name":"hidden"}`, "-32602", "result"},
		{"tools/call", `{"name":"broken"}`, "internal error", "MARKER"},
	} {
		request := `{"jsonrpc":"2.0","id":1,"method":"` + test.method + `","params":` + test.params + `}`
		answer, err := json.Marshal(host.HandleMessage(t.Context(), []byte(request)))
		if err != nil || !strings.Contains(string(answer), test.has) || strings.Contains(string(answer), test.lacks) {
			t.Errorf("%s gave %s, %v", request, answer, err)
		}
	}
}
