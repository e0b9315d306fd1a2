package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/agentkit/agentkit/runtime"
)

// An outcome is how a call ended, as its client saw it. Those of an answered call
// are spelt as the audit trail spells them.
type outcome string

const (
	succeeded = outcome(runtime.OutcomeOK)
	invalid   = outcome(runtime.OutcomeInvalid)
	throttled = outcome(runtime.OutcomeThrottled)
	timedOut  = outcome(runtime.OutcomeTimeout)
	busy      = outcome(runtime.OutcomeOverloaded)
	internal  = outcome(runtime.OutcomeError)
	// unavailable is a 503: the token could not be checked, so there was no call.
	unavailable outcome = "503"
	// unanswered is a connection that failed or was given up.
	unanswered outcome = "unanswered"
	malformed  outcome = "malformed"
)

// A call is one tools/call.
type call struct {
	node            *node
	as              credential
	tool, arguments string
	// viaSDK gives the request a negative id, which the direct path leaves to the SDK.
	viaSDK bool
	// probe marks a call whose maker judges it, since it may be meant to fail.
	probe bool
	// version is the protocol's, if it is not the usual one.
	version string
}

// batchVersion is the last protocol that has JSON-RPC batches.
const batchVersion = "2025-03-26"

// batch returns a JSON-RPC batch of the call, n times over.
func (c call) batch(n int) string {
	calls := make([]string, n)
	for i := range calls {
		calls[i] = strings.Replace(c.body(""), `"id":1`, fmt.Sprint(`"id":`, i), 1)
	}
	return "[" + strings.Join(calls, ",") + "]"
}

func (c call) body(trace string) string {
	id := 1
	if c.viaSDK {
		id = -1
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"traceparent":%q}}}`, id, c.tool, c.arguments, trace)
}

func (c call) header() http.Header {
	return http.Header{
		"Authorization": {"Bearer " + c.as.secret}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {cmp.Or(c.version, "2025-06-18")},
	}
}

// An answer has a tool's result, or else what went wrong, as its text.
type answer struct {
	outcome outcome
	text    string
}

// An entry is the soak's own record of a call.
type entry struct {
	node         *node
	tenant       int
	probe        bool
	began, ended time.Time
	// answer has no text if the call succeeded.
	answer
}

// A ledger has every call made, under the trace id that its audit event will carry.
type ledger struct {
	mu      sync.Mutex
	entries []entry
}

func traceOf(index int) string { return fmt.Sprintf("00-%032x-0000000000000001-01", index+1) }

// begin records a call as unanswered, and returns its index.
func (l *ledger) begin(c call) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, entry{node: c.node, tenant: c.as.tenant, probe: c.probe, began: time.Now(), answer: answer{outcome: unanswered}})
	return len(l.entries) - 1
}

// send makes a call and records it.
func (l *ledger) send(ctx context.Context, client *http.Client, c call) answer {
	index := l.begin(c)
	a := post(ctx, client, c, c.body(traceOf(index)))
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &l.entries[index]
	if e.ended, e.answer = time.Now(), a; a.outcome == succeeded {
		e.text = ""
	}
	return a
}

// newHTTPClient returns a client with connections of its own, and no proxy.
func newHTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{}, Timeout: 30 * time.Second}
}

func post(ctx context.Context, client *http.Client, c call, body string) answer {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.node.address+"/mcp", strings.NewReader(body))
	if err != nil {
		return answer{malformed, err.Error()}
	}
	request.Header = c.header()
	response, err := client.Do(request)
	if err != nil {
		return answer{unanswered, err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{unanswered, err.Error()}
	}
	return classify(response.StatusCode, text)
}

const (
	noTurn     = "the call ran out of time while it waited for its turn, and did not run; make fewer calls at once"
	serverBusy = "the server is busy; retry in a second"
	noRoom     = "too many calls are waiting for their turn, so this one did not run; make fewer calls at once"
)

var internalError = regexp.MustCompile(`^internal error; reference \w{12}$`)

// classify knows a failure only by its whole fixed text, so that one which leaks
// its cause is not taken for a clean one.
func classify(status int, body []byte) answer {
	var message struct {
		Error  struct{ Message string }
		Result struct {
			IsError           bool
			Content           []struct{ Text string }
			Tools, ServerInfo json.RawMessage
		}
	}
	err := json.Unmarshal(body, &message)
	switch {
	case err == nil && status == http.StatusServiceUnavailable && message.Error.Message == http.StatusText(status):
		return answer{outcome: unavailable}
	case err == nil && status == http.StatusServiceUnavailable && message.Error.Message == noTurn:
		return answer{timedOut, noTurn}
	case err == nil && status == http.StatusTooManyRequests && strings.HasPrefix(message.Error.Message, "rate limit reached"):
		return answer{throttled, fmt.Sprintf("HTTP %d: %s", status, body)}
	case err == nil && status == http.StatusOK && (message.Result.Tools != nil || message.Result.ServerInfo != nil):
		return answer{succeeded, string(message.Result.Tools)}
	case err != nil || status != http.StatusOK || len(message.Result.Content) != 1:
		return answer{malformed, fmt.Sprintf("HTTP %d: %s", status, body)}
	}
	switch text := message.Result.Content[0].Text; {
	case !message.Result.IsError:
		return answer{succeeded, text}
	case internalError.MatchString(text):
		return answer{internal, text}
	case text == runtime.ErrDeadline.Error(), text == noTurn:
		return answer{timedOut, text}
	case text == serverBusy, text == noRoom:
		return answer{busy, text}
	case strings.HasPrefix(text, "rate limit reached"):
		return answer{throttled, text}
	default:
		return answer{invalid, text}
	}
}

// A result is what any of the generated tools returns.
type result struct {
	Row        *row     `json:"row"`
	Rows       []row    `json:"rows"`
	Denied     int      `json:"denied"`
	Truncated  bool     `json:"truncated"`
	NextCursor string   `json:"next_cursor"`
	Clipped    []string `json:"clipped"`
	Note       string   `json:"note"`
}

// parse fails on a column that is not exposed. A get's row joins Rows.
func (a answer) parse() (r result, err error) {
	if a.outcome != succeeded {
		return r, fmt.Errorf("%s: %.200s", a.outcome, a.text)
	}
	if _, err = json.Parse([]byte(a.text), &r, json.DisallowUnknownFields); r.Row != nil {
		r.Rows = append(r.Rows, *r.Row)
	}
	return r, err
}
