package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/server"
)

var approvalKey = []byte(strings.Repeat("k", 32))

// asking returns a tool whose result is the answer that it got.
func asking(t *testing.T) runtime.Tool {
	// snippet:start ask
	wipe, err := runtime.Func(runtime.Tool{Name: "wipe_cache", Description: "Empty the cache."},
		func(ctx context.Context, _ policy.Caller, _ struct{}) (string, error) {
			switch dialog := runtime.DialogFrom(ctx); {
			case dialog == nil: // Nobody can be asked.
			case dialog.Answer == nil:
				dialog.Question = &runtime.Question{ID: "wipe.1", Text: "Empty the cache?"}
			default:
				return dialog.Answer.ID + " " + string(dialog.Answer.Choice), nil // Act only on ChoiceYes.
			}
			return "not approved", nil
		})
	// snippet:end ask
	equal(t, err, nil)
	return wipe
}

// response is an action, followed by a space and the form's decision if it has one.
func response(action string) *mcp.ElicitResult {
	if action, decision, filled := strings.Cut(action, " "); filled {
		return &mcp.ElicitResult{Action: action, Content: map[string]any{"decision": decision}}
	}
	return &mcp.ElicitResult{Action: action}
}

// person connects a client that gives the same response to every question. With no action,
// the client cannot ask.
func person(t *testing.T, transport mcp.Transport, version, action string) *mcp.ClientSession {
	var options mcp.ClientOptions
	if action != "" {
		options.ElicitationHandler = func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			equal(t, req.Params.Message, "Empty the cache?")
			if action == "fail" {
				return nil, errors.New("no window")
			}
			return response(action), nil
		}
	}
	return connectClient(t, transport, version, &options)
}

func connectClient(t *testing.T, transport mcp.Transport, version string, options *mcp.ClientOptions) *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, options)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func overPipes(t *testing.T, srv *server.Server) mcp.Transport {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	go func() { _ = server.ServeStream(srv, t.Context(), alice, serverIn, serverOut) }()
	return &mcp.IOTransport{Reader: out, Writer: in}
}

func overHTTP(t *testing.T, srv *server.Server) mcp.Transport {
	web := httptest.NewServer(srv.Handler(byName))
	t.Cleanup(web.Close)
	return &mcp.StreamableClientTransport{Endpoint: web.URL, HTTPClient: &http.Client{Transport: bearer("alice")}}
}

func TestAPersonIsAsked(t *testing.T) {
	t.Parallel()
	plain, _ := start(t, server.Config{Catalog: []runtime.Tool{asking(t)}})
	optedIn, _ := start(t, server.Config{Catalog: []runtime.Tool{asking(t)}, ApprovalKey: approvalKey})
	for action, want := range map[string]string{
		"accept approve": "wipe.1 yes", "accept reject": "wipe.1 no", "": "not approved",
		// Clients give these by themselves, so none of them is a person's decision.
		"accept": "wipe.1 dismissed", "decline": "wipe.1 dismissed", "cancel": "wipe.1 dismissed",
		"decline approve": "wipe.1 dismissed",
	} {
		for _, session := range []*mcp.ClientSession{
			person(t, overPipes(t, plain), "2025-06-18", action), person(t, overPipes(t, plain), legacy, action),
			person(t, overPipes(t, plain), modern, action), person(t, overHTTP(t, optedIn), modern, action),
		} {
			equal(t, callText(t, session, "wipe_cache", "{}"), want)
			equal(t, callText(t, session, "invoke_tool", `{"name":"wipe_cache"}`), want)
			contains(t, callText(t, session, "execute_tools", `{"calls":[{"name":"wipe_cache"}]}`), "runs only read-only tools")
		}
	}
	for _, session := range []*mcp.ClientSession{
		person(t, overHTTP(t, plain), modern, "accept approve"), person(t, overHTTP(t, optedIn), legacy, "accept approve"),
		person(t, overPipes(t, plain), legacy, "fail"),
	} {
		equal(t, callText(t, session, "wipe_cache", "{}"), "not approved")
	}
}

func TestAPersonIsSentToThePageWhereThereIsOne(t *testing.T) {
	t.Parallel()
	const page = "https://desk.example/approvals/1"
	linked := asking(t)
	linked.Name = "linked"
	call := linked.Call
	linked.Call = func(ctx context.Context, caller policy.Caller, args json.RawMessage) (json.RawMessage, error) {
		result, err := call(ctx, caller, args)
		if dialog := runtime.DialogFrom(ctx); dialog != nil && dialog.Question != nil {
			dialog.Question.URL = page
		}
		return result, err
	}
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{asking(t), linked}})
	forms, pages := new(mcp.FormElicitationCapabilities), new(mcp.URLElicitationCapabilities)
	const form = `form {"properties":{"decision":{"enum":["approve","reject"],"title":"Decision","type":"string"}},` +
		`"required":["decision"],"type":"object"}`
	for _, c := range []struct {
		can               mcp.ElicitationCapabilities
		tool, asked, want string
	}{
		{mcp.ElicitationCapabilities{Form: forms, URL: pages}, "linked", "url " + page + "null", "wipe.1 dismissed"},
		{mcp.ElicitationCapabilities{URL: pages}, "linked", "url " + page + "null", "wipe.1 dismissed"},
		{mcp.ElicitationCapabilities{Form: forms}, "linked", form, "wipe.1 yes"},
		{mcp.ElicitationCapabilities{Form: forms, URL: pages}, "wipe_cache", form, "wipe.1 yes"},
		{mcp.ElicitationCapabilities{URL: pages}, "wipe_cache", "", "not approved"},
	} {
		for _, version := range []string{legacy, modern} {
			var asked string
			session := connectClient(t, overPipes(t, srv), version, &mcp.ClientOptions{
				Capabilities: &mcp.ClientCapabilities{Elicitation: &c.can},
				ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					schema, err := json.Marshal(req.Params.RequestedSchema)
					asked = req.Params.Mode + " " + req.Params.URL + string(schema)
					equal(t, req.Params.ElicitationID != "", req.Params.Mode == "url" && version == legacy)
					return response("accept approve"), err
				},
			})
			equal(t, callText(t, session, c.tool, "{}"), c.want)
			equal(t, asked, c.asked)
		}
	}
}

func TestAnAnswerCountsOnlyForItsOwnQuestion(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		other := asking(t)
		other.Name = "other"
		replica := func(key []byte) http.Handler {
			srv, _ := start(t, server.Config{Tools: []runtime.Tool{asking(t), other}, ApprovalKey: key})
			return srv.Handler(byName)
		}
		call := func(name, args, state string) message {
			const approved = `{"approval":{"action":"accept","content":{"decision":"approve"}}}`
			m := toolCall(modern, name, fmt.Sprintf(`%s,"requestState":%q,"inputResponses":%s`, args, state, approved))
			return m.saying(strings.Replace(m.body, `clientCapabilities":{}`, `clientCapabilities":{"elicitation":{}}`, 1))
		}
		// An answer that nobody asked for gets the question.
		first := decode[answer](t, call("wipe_cache", "{}", "").to(replica(approvalKey)).Body.String())
		asked := decode[struct{ ResultType, RequestState string }](t, string(first.Result))
		equal(t, asked.ResultType, "input_required")

		right, second := call("wipe_cache", "{ }", asked.RequestState), replica(approvalKey)
		contains(t, right.to(second).Body.String(), "wipe.1 yes")
		for _, wrong := range []message{
			call("other", "{}", asked.RequestState), call("wipe_cache", `{"all":true}`, asked.RequestState),
			call("wipe_cache", "{}", asked.RequestState+"1"), call("wipe_cache", "{}", "."), right.with("Authorization", "Bearer root"),
		} {
			contains(t, wrong.to(second).Body.String(), "does not belong to this call")
		}
		contains(t, right.to(replica([]byte(strings.Repeat("x", 32)))).Body.String(), "does not belong to this call")
		contains(t, right.to(replica(nil)).Body.String(), "not approved")
		time.Sleep(16 * time.Minute)
		contains(t, right.to(second).Body.String(), "wipe.1 dismissed")
	})
}

func TestThinkingTakesNoneOfTheDeadline(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		srv, _ := start(t, server.Config{Tools: []runtime.Tool{asking(t)}})
		client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			time.Sleep(5 * time.Minute)
			return response("accept approve"), nil
		}})
		session, err := client.Connect(t.Context(), overPipes(t, srv), &mcp.ClientSessionOptions{ProtocolVersion: legacy})
		equal(t, err, nil)
		defer session.Close()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "wipe_cache", Arguments: json.RawMessage("{}")})
		equal(t, err, nil)
		equal(t, result.Content[0].(*mcp.TextContent).Text, "wipe.1 yes")
	})
}

func TestAnOpenQuestionDoesNotHoldUpTheExit(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		srv, _ := start(t, server.Config{Tools: []runtime.Tool{asking(t)}})
		hello := strings.NewReplacer(`"capabilities":{}`, `"capabilities":{"elicitation":{}}`, "2025-03-26", legacy).Replace(handshake)
		serverIn, in := io.Pipe()
		go func() {
			fmt.Fprintln(in, hello+toolCall("", "wipe_cache", "{}").body)
			time.Sleep(time.Second)
			in.Close()
		}()
		var out strings.Builder
		began := time.Now()
		equal(t, server.ServeStream(srv, t.Context(), alice, serverIn, &out), nil)
		equal(t, time.Since(began), time.Second)
		contains(t, out.String(), "Empty the cache?", "not approved")
	})
}

func TestAMalformedAnswerIsNamed(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{asking(t)}, ApprovalKey: approvalKey})
	for _, member := range []string{
		`"inputResponses":"yes"`, `"inputResponses":[]`, `"inputResponses":{"approval":"approve"}`,
		`"inputResponses":{"approval":{"decision":"approve"}}`, `"inputResponses":{"approval":{"action":1}}`, `"requestState":1`,
	} {
		name, _, _ := strings.Cut(member[1:], `"`)
		got := toolCall(modern, "wipe_cache", "{},"+member).to(srv.Handler(byName)).Body.String()
		contains(t, got, `"code":-32602,"message":"`+name+" must ")
	}
}
