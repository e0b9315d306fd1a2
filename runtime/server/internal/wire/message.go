// Package wire reads and writes MCP's JSON-RPC messages where the SDK is too
// slow, too trusting, or would round a number.
package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

const (
	// VersionHeader names the protocol version of an HTTP request.
	VersionHeader = "Mcp-Protocol-Version"
	// MaxBatch bounds the calls in a batch, of either kind.
	MaxBatch = 25

	modernVersion = "2026-07-28"
	nameHeader    = "Mcp-Name"
)

// Modern reports whether a protocol version is one without a handshake.
func Modern(version string) bool { return version >= modernVersion }

// DecodeName returns the headers with Mcp-Name out of the Base64 form that a client
// may give it, which the SDK does not read. A malformed one becomes empty.
func DecodeName(header http.Header) http.Header {
	encoded, opens := strings.CutPrefix(header.Get(nameHeader), "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if !opens || !closes {
		return header
	}
	name, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		name = nil
	}
	header = header.Clone()
	header.Set(nameHeader, string(name))
	return header
}

// Serves reports whether a server that has only tools has the method.
func Serves(method string) bool {
	switch method {
	case "tools/call", "tools/list", "initialize", "ping", "server/discover", "subscriptions/listen",
		"notifications/initialized", "notifications/cancelled":
		return true
	}
	return false
}

// UnknownMethod is the error for a method that the server lacks.
func UnknownMethod(method string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "unknown method " + jsonx.Quote(method)}
}

// RefuseUnknownMethods answers an older client's messages if the server lacks a
// method among them, which the SDK would say in plain text. It reports whether it
// did. In a batch, nothing then runs, and every call gets an error.
func RefuseUnknownMethods(w http.ResponseWriter, messages []jsonrpc.Message, batch bool) bool {
	var unknown bool
	var answers [][]byte
	for _, message := range messages {
		req, ok := message.(*jsonrpc.Request)
		if !ok {
			continue
		}
		failure := &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "not run, because its batch has an unknown method"}
		if !Serves(req.Method) {
			unknown, failure = true, UnknownMethod(req.Method)
		}
		if req.IsCall() {
			answers = append(answers, EncodeError(&jsonrpc.Response{ID: req.ID, Error: failure}))
		}
	}
	switch {
	case !unknown:
	case answers == nil:
		w.WriteHeader(http.StatusAccepted)
	case batch:
		writeJSON(w, http.StatusOK, JoinBatch(answers))
	default:
		writeJSON(w, http.StatusOK, answers[0])
	}
	return unknown
}

// JoinBatch returns the answer to a batch.
func JoinBatch(answers [][]byte) []byte {
	return fmt.Appendf(nil, "[%s]", bytes.Join(answers, []byte(",")))
}

// Screen decodes a message, or a batch of them as older clients may send. If they
// are malformed, too deep or too many, it returns the answer that says so.
func Screen(body []byte, nesting int) (messages []jsonrpc.Message, batch bool, refusal *jsonrpc.Response) {
	if !jsonx.Valid(body, nesting) {
		if jsonx.Deeper(body, nesting) {
			return nil, false, Refusal(IDOf(body), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the request nests deeper than %d levels", nesting))
		}
		return nil, false, Refusal(jsonrpc.ID{}, jsonrpc.CodeParseError, "the request is not valid JSON")
	}
	parts := [][]byte{body}
	s := jsonx.NewScanner(body, nesting)
	if batch = s.Peek() == '['; batch {
		parts = nil
		fits := s.Array(func() bool {
			part, _ := s.Value()
			parts = append(parts, part)
			return len(parts) <= MaxBatch
		})
		if !fits || len(parts) == 0 {
			return nil, true, Refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch holds 1 to %d messages", MaxBatch))
		}
	}
	ids := map[jsonrpc.ID]bool{}
	for _, part := range parts {
		if repeated := repeatedKey(part); repeated != nil {
			return nil, batch, Refusal(IDOf(body), jsonrpc.CodeInvalidRequest, repeated.Error())
		}
		message, err := jsonrpc.DecodeMessage(part)
		if err != nil {
			return nil, batch, Refusal(IDOf(body), jsonrpc.CodeInvalidRequest, `a request is an object with "jsonrpc": "2.0", a method, and a string or a number as its id`)
		}
		if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
			if ids[req.ID] {
				return nil, batch, Refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "two requests in the batch share an id")
			}
			ids[req.ID] = true
		}
		messages = append(messages, message)
	}
	return messages, batch, nil
}

// repeatedKey finds a message that a proxy could read as another call than the
// server does. A key that is repeated within the arguments is the call's own error.
func repeatedKey(message []byte) error {
	envelope, err := jsonx.Members(message)
	if err == nil {
		_, err = jsonx.Members(envelope["params"])
	}
	if errors.Is(err, jsonx.ErrNotObject) {
		return nil
	}
	return err
}

// Refusal returns an error response. The id is zero if it is not known.
func Refusal(id jsonrpc.ID, code int64, message string) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: message}}
}

// EncodeError encodes an error response, with a null id if it has none.
func EncodeError(response *jsonrpc.Response) []byte {
	// An id and an error without data always encode.
	id, _ := json.Marshal(response.ID.Raw())
	failure, _ := json.Marshal(response.Error)
	return bytes.Join([][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"error":`), failure, []byte("}")}, nil)
}

// WriteError answers an HTTP request with an error response.
func WriteError(w http.ResponseWriter, status int, response *jsonrpc.Response) {
	writeJSON(w, status, EncodeError(response))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // A client that has gone cannot be told.
}
