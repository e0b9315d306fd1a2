package auth_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/server"
)

func Example() {
	ctx := context.Background()
	db, err := gorm.Open(sqlite.Open("file:tokens?mode=memory&cache=shared"))
	if err != nil {
		log.Fatal(err)
	}
	srv, err := server.New(server.Config{Name: "helpdesk"})
	if err != nil {
		log.Fatal(err)
	}

	// snippet:start tokens
	tokens, err := auth.Open(ctx, db, auth.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tokens.Close(ctx)
	handler := srv.Handler(tokens.Authenticate)

	token, secret, err := tokens.Create(ctx, auth.Spec{
		Subject: "alice", Client: "editor", Expires: time.Now().AddDate(0, 3, 0),
	})
	// snippet:end tokens
	if err != nil {
		panic(err)
	}

	request := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	request.Header.Set("Authorization", "Bearer "+secret)
	caller, err := tokens.Authenticate(request)
	fmt.Println(caller.Subject, caller.Scopes, err)

	fmt.Println(tokens.Revoke(ctx, token.ID))
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	fmt.Println(answer.Code)
	// Output:
	// alice [mcp:connect] <nil>
	// <nil>
	// 401
}
