package server

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const (
	questionKey = "approval"
	// answerTime is how long a person has. A later answer counts as none.
	answerTime = 15 * time.Minute

	// decisionForm has a required field with no default, because clients answer by
	// themselves too. Codex in Full Access accepts any form that has no fields, and
	// others decline one that they cannot show.
	decisionForm = `{"type":"object","required":["decision"],"properties":{` +
		`"decision":{"type":"string","title":"Decision","enum":["approve","reject"]}}}`

	errForeignState runtime.ArgumentError = "requestState does not belong to this call; repeat the call without it"
)

// mayAsk reports whether a call may come to ask a person, if its client is able to.
// Over HTTP, whoever holds the token can answer, so the application must opt in.
func (s *Server) mayAsk(tool, via string, modern bool) bool {
	if via != viaStdio && (s.config.ApprovalKey == nil || !modern) {
		return false
	}
	e := s.tools.byName[tool]
	return e != nil && !e.ReadOnly
}

func elicits(c *mcp.ClientCapabilities) bool { return c != nil && c.Elicitation != nil }

// elicitation returns how a client can put the question to its user, or nil if it cannot.
// A page is better than a form, since the client cannot answer in the user's place there.
func elicitation(can *mcp.ElicitationCapabilities, question *runtime.Question) *mcp.ElicitParams {
	switch {
	case can.URL != nil && question.URL != "":
		return &mcp.ElicitParams{Mode: "url", Message: question.Text, URL: question.URL}
	case can.Form != nil || can.URL == nil: // older clients name no mode, and mean forms
		return &mcp.ElicitParams{Mode: "form", Message: question.Text, RequestedSchema: json.RawMessage(decisionForm)}
	}
	return nil
}

// converse makes a call that may ask a person. Nothing is held while they think: the
// call ends, and is made again with their answer.
func (s *Server) converse(ctx context.Context, call request, req *mcp.CallToolRequest, modern bool) (mcp.Result, error) {
	dialog := new(runtime.Dialog)
	if state := req.Params.RequestState; state != "" && modern {
		dialog.Answer, call.refusal = s.readState(call, state, req.Params.InputResponses[questionKey])
	}
	result, err := s.call(context.WithValue(ctx, inner.DialogKey{}, dialog), call)
	if err != nil || dialog.Question == nil || dialog.Answer != nil {
		return sdkResult(result, err, modern)
	}
	params := elicitation(req.ClientCapabilities().Elicitation, dialog.Question)
	if params == nil {
		return sdkResult(result, nil, modern)
	}
	if modern {
		// The time up to which the client's answer counts. For a page, it never does.
		expiry := "0"
		if params.URL == "" {
			expiry = strconv.FormatInt(time.Now().Add(answerTime).Unix(), 10)
		}
		return wire.InputRequired(mcp.InputRequestMap{questionKey: params}, s.sign(call, expiry+"."+dialog.Question.ID))
	}
	// Where the client fails to ask, the first result says what else can be done.
	if choice, failed := elicit(ctx, req.Session, params); failed == nil {
		dialog = &runtime.Dialog{Answer: &runtime.Answer{ID: dialog.Question.ID, Choice: choice}}
		result, err = s.call(context.WithValue(ctx, inner.DialogKey{}, dialog), call)
	}
	return sdkResult(result, err, modern)
}

// elicit asks with a request of the server's own, as the protocols before 2026 do.
func elicit(ctx context.Context, session *mcp.ServerSession, params *mcp.ElicitParams) (runtime.Choice, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	if from, _ := ctx.Value(peerKey{}).(peer); from.input != nil {
		defer context.AfterFunc(from.input, cancel)()
	}
	if params.URL != "" {
		params.ElicitationID = rand.Text()
		_, err := session.Elicit(ctx, params)
		return runtime.ChoiceDismissed, err
	}
	response, err := session.Elicit(ctx, params)
	return choiceOf(response), err
}

// choiceOf reads the form's field. The action alone says nothing of what a person wants.
func choiceOf(response mcp.InputResponse) runtime.Choice {
	switch result, _ := response.(*mcp.ElicitResult); {
	case result == nil || result.Action != "accept":
	case result.Content["decision"] == "approve":
		return runtime.ChoiceYes
	case result.Content["decision"] == "reject":
		return runtime.ChoiceNo
	}
	return runtime.ChoiceDismissed
}

// malformedAnswer refuses a call whose answer the SDK cannot decode, and would blame on the tool's name.
func malformedAnswer(messages []jsonrpc.Message) *jsonrpc.Response {
	for _, message := range messages {
		req, ok := message.(*jsonrpc.Request)
		if !ok || req.Method != "tools/call" {
			continue
		}
		params, _ := jsonx.Object(req.Params)
		if raw := params["inputResponses"]; !jsonx.Null(raw) && json.Unmarshal(raw, new(mcp.InputResponseMap)) != nil {
			return wire.Refusal(req.ID, jsonrpc.CodeInvalidParams, `inputResponses must be an object such as `+
				`{"approval":{"action":"accept","content":{"decision":"approve"}}}`)
		}
		if raw := params["requestState"]; !jsonx.Null(raw) && raw[0] != '"' {
			return wire.Refusal(req.ID, jsonrpc.CodeInvalidParams, "requestState must be the string of the earlier result")
		}
	}
	return nil
}

// sign binds a question to its caller, tool and arguments.
func (s *Server) sign(call request, question string) string {
	key, args := s.config.ApprovalKey, call.Arguments
	if key == nil {
		key = s.stdioKey
	}
	if len(args) <= wire.SmallBytes && jsonx.Valid(args, s.config.Limits.Nesting) {
		args = jsonx.AppendCanonical(nil, args)
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(jsonx.Marshal([]string{questionKey, question, call.Caller.Subject, call.Caller.Client, call.Tool}))
	mac.Write(args)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)) + "." + question
}

// readState returns the answer to the question that this server put to this call.
func (s *Server) readState(call request, state string, response mcp.InputResponse) (*runtime.Answer, error) {
	_, question, _ := strings.Cut(state, ".")
	if !hmac.Equal([]byte(state), []byte(s.sign(call, question))) {
		return nil, errForeignState
	}
	expiry, id, _ := strings.Cut(question, ".")
	if seconds, _ := strconv.ParseInt(expiry, 10, 64); time.Now().Unix() > seconds {
		response = nil
	}
	return &runtime.Answer{ID: id, Choice: choiceOf(response)}, nil
}
