package oauth_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/agentkit/agentkit/runtime/auth/oauth"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/server"
)

func Example() {
	provider := new(oidctest.Server)
	web := httptest.NewServer(provider)
	defer web.Close()
	provider.SetIssuer(web.URL)

	verifier, err := oauth.New(context.Background(), oauth.Config{Issuer: web.URL, Resource: "https://example.com/mcp"})
	if err != nil {
		panic(err)
	}
	srv, err := server.New(server.Config{Name: "helpdesk"})
	if err != nil {
		panic(err)
	}
	mux := srv.Mux(verifier.Authenticate)
	verifier.Mount(mux)

	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/mcp", nil))
	fmt.Println(answer.Code, answer.Header().Get("WWW-Authenticate"))
	// Output: 401 Bearer scope="mcp:connect", resource_metadata="https://example.com/.well-known/oauth-protected-resource/mcp"
}

// Under the application's commands, JWTs can stand beside stored tokens.
func Example_commands() {
	var app cli.App
	// snippet:start commands
	app.HTTP = func(ctx context.Context, h *cli.HTTP) error {
		verifier, err := oauth.New(ctx, oauth.Config{
			Issuer:   "https://id.example.com",
			Resource: "https://helpdesk.example.com/mcp",
			Scopes:   []string{"billing"},
		})
		if err != nil {
			return err
		}
		verifier.Mount(h.Mux)
		h.Authenticate = h.Tokens.Or(verifier.Authenticate)
		return nil
	}
	// snippet:end commands
	cli.Command(app)
}

// Entra wants a scope's full name in a request, and has its own id for the audience.
func ExampleConfig_entra() {
	// snippet:start entra
	config := oauth.Config{
		Issuer:      "https://login.microsoftonline.com/TENANT_ID/v2.0",
		Resource:    "https://helpdesk.example.com/mcp",
		Audience:    "CLIENT_ID_OF_THE_SERVER",
		ScopePrefix: "https://helpdesk.example.com/mcp/",
	}
	// snippet:end entra
	_ = config
}

// Cognito puts the resource server's identifier before each scope.
func ExampleConfig_cognito() {
	config := oauth.Config{
		Issuer:      "https://cognito-idp.REGION.amazonaws.com/POOL_ID",
		Resource:    "https://helpdesk.example.com/mcp",
		ScopePrefix: "https://helpdesk.example.com/mcp/",
	}
	_ = config
}
