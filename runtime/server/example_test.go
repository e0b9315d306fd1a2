package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/server"
)

// tools stands for what a generated package's Tools returns.
var tools = []runtime.Tool{{
	Name:        "whoami",
	Description: "Name the caller.",
	ReadOnly:    true,
	Call: func(_ context.Context, caller policy.Caller, _ json.RawMessage) (json.RawMessage, error) {
		return json.Marshal(map[string]string{"subject": caller.Subject})
	},
}}

func Example() {
	srv, err := server.New(server.Config{Name: "helpdesk", Tools: tools})
	if err != nil {
		log.Fatal(err)
	}
	result, err := srv.Invoke(context.Background(), runtime.Call{Caller: policy.Caller{Subject: "alice"}, Tool: "whoami"})
	fmt.Println(string(result), err)
	// Output: {"subject":"alice"} <nil>
}

func Example_catalog() {
	var hot []runtime.Tool
	rest := tools
	// snippet:start catalog
	srv, err := server.New(server.Config{Name: "storefront", Tools: hot, Catalog: rest})
	// snippet:end catalog
	if err != nil {
		log.Fatal(err)
	}
	result, err := srv.Invoke(context.Background(), runtime.Call{
		Caller:    policy.Caller{Subject: "alice"},
		Tool:      "execute_tools",
		Arguments: json.RawMessage(`{"calls": [{"id": "a", "name": "whoami"}]}`),
	})
	fmt.Println(string(result), err)
	// Output: {"results":[{"id":"a","name":"whoami","result":{"subject":"alice"}}]} <nil>
}

func ExampleServer_ServeStdio() {
	ctx := context.Background()
	srv, err := server.New(server.Config{Name: "helpdesk", Version: "1.0.0", Tools: tools})
	if err != nil {
		log.Fatal(err)
	}
	if err := srv.ServeStdio(ctx, policy.Caller{Subject: "alice"}); err != nil {
		log.Fatal(err)
	}
}

func ExampleServer_ListenAndServe() {
	srv, err := server.New(server.Config{Name: "helpdesk", Tools: tools, AllowedHosts: []string{"mcp.example.com"}})
	if err != nil {
		log.Fatal(err)
	}
	authenticate, console := byName, http.NotFoundHandler()
	// snippet:start http
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	mux := srv.Mux(authenticate) // /mcp, /healthz and /readyz
	mux.Handle("/console/", console)
	if err := srv.ListenAndServe(ctx, "127.0.0.1:8080", mux); err != nil {
		log.Print(err)
	}
	// snippet:end http
}

func ExampleServer_Mount() {
	srv, err := server.New(server.Config{Name: "helpdesk", Tools: tools})
	if err != nil {
		log.Fatal(err)
	}
	existing := mcp.NewServer(&mcp.Implementation{Name: "existing"}, nil)
	// snippet:start mount
	srv.Mount(existing, func(_ context.Context, req mcp.Request) (policy.Caller, error) {
		extra := req.GetExtra()
		if extra == nil || extra.TokenInfo == nil {
			return policy.Caller{}, errors.New("no token")
		}
		return policy.Caller{Subject: extra.TokenInfo.UserID, Scopes: extra.TokenInfo.Scopes}, nil
	})
	// snippet:end mount
}
