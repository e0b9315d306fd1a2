package console_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console"
	"github.com/agentkit/agentkit/runtime/server"
)

// An application with a sign-in of its own opens the console to its administrators.
func Example() {
	srv, err := server.New(server.Config{Name: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	// snippet:start own
	pages, err := console.New(console.Config{
		Invoker: srv,
		Authenticate: func(r *http.Request) (policy.Caller, error) {
			user, err := signedIn(r) // the application's session
			caller := policy.Caller{Subject: user.Login, Client: "console"}
			if user.Admin {
				caller.Scopes = []string{runtime.ScopeAdmin}
			}
			return caller, err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	mux.Handle("/admin/agents/", pages)
	// snippet:end own

	for _, session := range []string{"none", "s1", "s2"} {
		r, w := httptest.NewRequest(http.MethodGet, "/admin/agents/", nil), httptest.NewRecorder()
		r.AddCookie(&http.Cookie{Name: "session", Value: session})
		mux.ServeHTTP(w, r)
		fmt.Println(w.Code)
	}
	// Output:
	// 401
	// 403
	// 200
}

type account struct {
	Login string
	Admin bool
}

var sessions = map[string]account{"s1": {"bob", false}, "s2": {"alice", true}}

func signedIn(r *http.Request) (account, error) {
	if cookie, err := r.Cookie("session"); err == nil && sessions[cookie.Value].Login != "" {
		return sessions[cookie.Value], nil
	}
	return account{}, errors.New("not signed in")
}
