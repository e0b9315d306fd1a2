package runtime_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/trail"
	"github.com/agentkit/agentkit/runtime/server"
)

func ExampleFunc() {
	// snippet:start func
	type Refund struct {
		Order  int64  `json:"order" jsonschema:"The order's id." minimum:"1"`
		Reason string `json:"reason,omitempty" enum:"damaged,late"`
	}
	type Receipt struct {
		Order    int64  `json:"order"`
		IssuedBy string `json:"issued_by"`
	}

	refund, err := runtime.Func(runtime.Tool{
		Name:        "refund_order",
		Description: "Refund a paid order in full.",
		Requires:    []string{"orders:write"},
	}, func(ctx context.Context, caller policy.Caller, in Refund) (Receipt, error) {
		if in.Reason == "late" {
			return Receipt{}, runtime.PublicError("a late order gets a voucher, not a refund")
		}
		return Receipt{Order: in.Order, IssuedBy: caller.Subject}, nil
	})
	// snippet:end func
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(string(refund.InputSchema))
	alice := policy.Caller{Subject: "alice", Scopes: []string{"orders:write"}}
	for _, args := range []string{`{"order": 9007199254740993}`, `{"order": "7", "reason": "late"}`, `{"ordr": 7}`} {
		result, err := refund.Call(context.Background(), alice, json.RawMessage(args))
		if err != nil {
			fmt.Println("error:", err)
			continue
		}
		fmt.Println(string(result))
	}
	// Output:
	// {"type":"object","properties":{"order":{"type":"integer","description":"The order's id.","minimum":1},"reason":{"type":"string","enum":["damaged","late"]}},"required":["order"],"additionalProperties":false}
	// {"order":"9007199254740993","issued_by":"alice"}
	// error: a late order gets a voucher, not a refund
	// error: the arguments cannot have the key "ordr"; did you mean "order"? valid keys: order, reason
}

func ExampleTool_VisibleTo() {
	// snippet:start visible
	payroll := runtime.Tool{
		Name:     "run_payroll",
		Requires: []string{"payroll:write"},
		Visible:  func(caller policy.Caller) bool { return caller.Claims["department"] == "finance" },
	}
	// snippet:end visible
	for _, department := range []string{"finance", "sales"} {
		caller := policy.Caller{Subject: "alice", Scopes: []string{"payroll:write"}, Claims: map[string]any{"department": department}}
		fmt.Println(department, payroll.VisibleTo(caller))
	}
	// Output:
	// finance true
	// sales false
}

type funcNote struct {
	Text string `json:"text,omitempty"`
}

var funcAlice = policy.Caller{Subject: "alice"}

func funcOf(t *testing.T, tool runtime.Tool, fn func(context.Context, funcNote) (funcNote, error), options ...runtime.Option) runtime.Tool {
	t.Helper()
	tool.Name = "note"
	tool, err := runtime.Func(tool, func(ctx context.Context, _ policy.Caller, in funcNote) (funcNote, error) { return fn(ctx, in) }, options...)
	if err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestFuncRefusesCallersOnItsOwn(t *testing.T) {
	t.Parallel()
	runs := 0
	tool := funcOf(t, runtime.Tool{
		Requires: []string{"notes"},
		Visible:  func(c policy.Caller) bool { return c.Claims["staff"].(bool) },
	}, func(_ context.Context, in funcNote) (funcNote, error) { runs++; return in, nil })
	tool.Requires[0] = "other"

	scopes, staff := []string{"notes"}, map[string]any{"staff": true}
	for name, c := range map[string]struct {
		caller policy.Caller
		want   error
	}{
		"no subject":     {policy.Caller{Scopes: scopes, Claims: staff}, runtime.ErrForbidden},
		"no scope":       {policy.Caller{Subject: "a", Scopes: []string{"other"}, Claims: staff}, core.ErrUnknownTool},
		"not visible":    {policy.Caller{Subject: "a", Scopes: scopes, Claims: map[string]any{"staff": false}}, core.ErrUnknownTool},
		"Visible panics": {policy.Caller{Subject: "a", Scopes: scopes}, core.ErrUnknownTool},
		"allowed":        {policy.Caller{Subject: "a", Scopes: scopes, Claims: staff}, nil},
	} {
		if _, err := tool.Call(t.Context(), c.caller, nil); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	if runs != 1 {
		t.Errorf("the function ran %d times, want once", runs)
	}
}

func TestFuncConcealsFailures(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func() error{
		"error": func() error { return errors.New("disk on fire") },
		"panic": func() error { panic("disk on fire") },
	} {
		var logged bytes.Buffer
		tool := funcOf(t, runtime.Tool{}, func(context.Context, funcNote) (funcNote, error) { return funcNote{"partial"}, fail() },
			runtime.WithLogger(slog.New(slog.NewTextHandler(&logged, nil))))
		result, err := tool.Call(t.Context(), funcAlice, nil)
		internal, ok := errors.AsType[runtime.InternalError](err)
		if !ok || result != nil || strings.Contains(err.Error(), "fire") {
			t.Fatalf("%s: got %s, %v", name, result, err)
		}
		if !strings.Contains(logged.String(), "disk on fire") || !strings.Contains(logged.String(), internal.Reference) {
			t.Errorf("%s: the log lacks the cause or the reference: %s", name, &logged)
		}
	}
}

func TestFuncKeepsLimits(t *testing.T) {
	tool := funcOf(t, runtime.Tool{}, func(ctx context.Context, in funcNote) (funcNote, error) {
		if in.Text == "wait" {
			<-ctx.Done()
			return in, ctx.Err()
		}
		return funcNote{strings.Repeat(in.Text, 2000)}, nil
	}, runtime.WithLimits(runtime.Limits{Deadline: 200 * time.Millisecond, ResultBytes: 4096, RequestBytes: 4096, Nesting: 8}))
	for args, want := range map[string]string{
		`{"text":"wait"}`: "the call ran out of time",
		`{"text":"abc"}`:  "over the limit of 4096; whatever it changed stays changed",
		`{"text":"` + strings.Repeat("a", 4096) + `"}`: "larger than 4096 bytes",
		`"{\"text\":[[[[[[[[1]]]]]]]]}"`:               "deeper than 8 levels",
	} {
		if _, err := tool.Call(t.Context(), funcAlice, json.RawMessage(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", args, err, want)
		}
	}
}

func TestFuncRefusesARepeatedKey(t *testing.T) {
	t.Parallel()
	type in struct {
		Amount int            `json:"amount,omitempty"`
		Extra  map[string]any `json:"extra,omitempty"`
	}
	tool, err := runtime.Func(runtime.Tool{Name: "pay"}, func(context.Context, policy.Caller, in) (bool, error) { return true, nil })
	if err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{
		`{"amount":1,"amount":999}`, `"{\"amount\":1,\"amount\":999}"`,
		`{"extra":"{\"a\":1,\"a\":2}"}`, `{"extra":"{\"a\":[{\"b\":1,\"b\":2}]}"}`,
	} {
		if _, err := tool.Call(t.Context(), funcAlice, json.RawMessage(args)); trail.OutcomeOf(err) != runtime.OutcomeInvalid || !strings.Contains(err.Error(), "appears twice") {
			t.Errorf("%s gave %v", args, err)
		}
	}
}

func TestAWriteThatRunsOutOfTimeHasAnUnknownOutcome(t *testing.T) {
	for _, readOnly := range []bool{false, true} {
		tool, err := runtime.Func(runtime.Tool{Name: "pay", ReadOnly: readOnly}, func(ctx context.Context, _ policy.Caller, _ struct{}) (bool, error) {
			<-ctx.Done()
			return false, ctx.Err()
		}, runtime.WithLimits(runtime.Limits{Deadline: 50 * time.Millisecond}))
		if err != nil {
			t.Fatal(err)
		}
		srv, err := server.New(server.Config{Name: "test", Catalog: []runtime.Tool{tool}})
		if err != nil {
			t.Fatal(err)
		}
		_, alone := tool.Call(t.Context(), funcAlice, nil)
		_, served := srv.Invoke(t.Context(), runtime.Call{Caller: funcAlice, Tool: "invoke_tool", Arguments: []byte(`{"name":"pay"}`)})
		for _, err := range []error{alone, served} {
			if !errors.Is(err, runtime.ErrDeadline) || strings.Contains(err.Error(), "outcome is unknown") == readOnly || strings.Contains(err.Error(), "narrow") != readOnly {
				t.Errorf("with ReadOnly %v: %v", readOnly, err)
			}
		}
	}
}

func refusalOf[Out any](options ...runtime.Option) string {
	fn := func(context.Context, policy.Caller, struct{}) (out Out, _ error) { return out, nil }
	if _, err := runtime.Func(runtime.Tool{Name: "rotate"}, fn, options...); err != nil {
		return err.Error()
	}
	return ""
}

func TestFuncRefusesAModelInItsResultUntilItIsDeclared(t *testing.T) {
	t.Parallel()
	type Token struct {
		ID           int
		Key          string
		PromptTokens int
		Password     string `json:"-"`
	}
	type Tag struct {
		Name   string `gorm:"primaryKey"`
		Parent *Tag
	}
	type Receipt struct {
		ID   int
		Note string
	}
	type Both struct {
		Tokens map[string][]*Token
		Tag    Tag
	}
	tag, token := runtime.WithWholeModel[Tag](), runtime.WithWholeModel[Token]()
	if got := refusalOf[Both](tag); !strings.Contains(got, "looks like a secret: Key;") {
		t.Errorf("got %q", got)
	}
	if got := refusalOf[Both](token); !strings.Contains(got, "pass runtime.WithWholeModel[runtime_test.Tag]()") {
		t.Errorf("got %q", got)
	}
	if got := refusalOf[Both](tag, token) + refusalOf[Receipt](); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestFuncDoesNotRunACanceledCall(t *testing.T) {
	t.Parallel()
	tool := funcOf(t, runtime.Tool{}, func(_ context.Context, in funcNote) (funcNote, error) { t.Error("it ran"); return in, nil })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tool.Call(ctx, funcAlice, nil); !errors.Is(err, core.ErrCanceled) {
		t.Errorf("got %v", err)
	}
}

type funcSKU string

func (*funcSKU) UnmarshalText(text []byte) error {
	if len(text) == 1 {
		return runtime.PublicError("a SKU has 8 characters")
	}
	return errors.New("lookup table is missing")
}

func TestFuncShowsOnlyPublicParseErrors(t *testing.T) {
	t.Parallel()
	tool, err := runtime.Func(runtime.Tool{Name: "stock"}, func(context.Context, policy.Caller, struct{ SKU funcSKU }) (int, error) { return 0, nil })
	if err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]runtime.ArgumentError{
		`{"SKU":"x"}`:  "SKU is not a valid funcSKU: a SKU has 8 characters",
		`{"SKU":"xy"}`: "SKU is not a valid funcSKU",
	} {
		if _, err := tool.Call(t.Context(), funcAlice, json.RawMessage(args)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", args, err, want)
		}
	}
}

func TestFuncRefusesBadDefinitions(t *testing.T) {
	t.Parallel()
	echo := func(_ context.Context, _ policy.Caller, in funcNote) (funcNote, error) { return in, nil }
	failure := func(_ runtime.Tool, err error) error { return err }
	named := runtime.Tool{Name: "x"}
	for want, err := range map[string]error{
		"needs a Name":    failure(runtime.Func(runtime.Tool{}, echo)),
		"function is nil": failure(runtime.Func[funcNote, funcNote](named, nil)),
		"leave Call":      failure(runtime.Func(runtime.Tool{Name: "x", InputSchema: json.RawMessage("{}")}, echo)),
		"option is nil":   failure(runtime.Func(named, echo, nil)),
		`tool "x": input: string is not a struct`: failure(runtime.Func(named, func(context.Context, policy.Caller, string) (int, error) { return 0, nil })),
		"output: chan int has no JSON form":       failure(runtime.Func(named, func(context.Context, policy.Caller, funcNote) (chan int, error) { return nil, nil })),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type funcEvents []runtime.Event

func (e *funcEvents) Record(_ context.Context, event runtime.Event) { *e = append(*e, event) }

func TestFuncTakesTheServersPath(t *testing.T) {
	t.Parallel()
	var events funcEvents
	tool := funcOf(t, runtime.Tool{}, func(_ context.Context, in funcNote) (funcNote, error) { return in, nil })
	srv, err := server.New(server.Config{Name: "test", Tools: []runtime.Tool{tool}, Auditor: &events})
	if err != nil {
		t.Fatal(err)
	}
	result, err := srv.Invoke(t.Context(), runtime.Call{Caller: funcAlice, Tool: "note", Arguments: json.RawMessage(`{"text":12}`)})
	if string(result) != `{"text":"12"}` || err != nil {
		t.Errorf("got %s, %v", result, err)
	}
	_, err = srv.Invoke(t.Context(), runtime.Call{Caller: funcAlice, Tool: "note", Arguments: json.RawMessage(`{"text":{}}`)})
	if len(events) != 2 || events[0].Outcome != runtime.OutcomeOK || events[1].Outcome != runtime.OutcomeInvalid {
		t.Errorf("got %v and events %+v", err, events)
	}
}
