package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit/otelaudit"
	"github.com/agentkit/agentkit/runtime/server"
)

func Example_openTelemetry() {
	spans := tracetest.NewSpanRecorder()
	observer, err := otelaudit.New(otelaudit.Options{TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))})
	if err != nil {
		log.Fatal(err)
	}
	srv, err := server.New(server.Config{Name: "helpdesk", Observer: observer})
	if err != nil {
		log.Fatal(err)
	}
	_, err = srv.Invoke(context.Background(), runtime.Call{Caller: policy.Caller{Subject: "alice"}, Tool: "missing"})
	fmt.Println(spans.Ended()[0].Name(), "-", err)
	// Output: tools/call - unknown tool "missing"
}

const traceID, parentID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"

type fixture struct {
	spans   *tracetest.SpanRecorder
	metrics *sdkmetric.ManualReader
	handler http.Handler
	// inTool is the span that the tool's own queries would be children of.
	inTool trace.SpanContext
}

func start(t *testing.T) *fixture {
	f := &fixture{spans: tracetest.NewSpanRecorder(), metrics: sdkmetric.NewManualReader()}
	observer, err := otelaudit.New(otelaudit.Options{
		TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(f.spans)),
		MeterProvider:  sdkmetric.NewMeterProvider(sdkmetric.WithReader(f.metrics)),
	})
	must(t, err)
	list := runtime.Tool{
		Name: "list", Description: "Lists.", ReadOnly: true, InputSchema: json.RawMessage(`{"type":"object"}`),
		Call: func(ctx context.Context, _ policy.Caller, args json.RawMessage) (json.RawMessage, error) {
			if f.inTool = trace.SpanContextFromContext(ctx); strings.Contains(string(args), "fail") {
				return nil, errors.New("private cause")
			}
			percall.ReportFrom(ctx).Returned, percall.ReportFrom(ctx).Refused = 3, 2
			return args, nil
		},
	}
	srv, err := server.New(server.Config{Name: "test", Catalog: []runtime.Tool{list}, Observer: observer, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	f.handler = srv.Handler(func(*http.Request) (policy.Caller, error) { return policy.Caller{Subject: "private user"}, nil })
	return f
}

func (f *fixture) call(tool, args, traceParent string) {
	f.send(`1`, fmt.Sprintf(`"name":%q,"arguments":%s,"_meta":{"traceparent":%q}`, tool, args, traceParent))
}

func (f *fixture) send(id, params string) {
	body := `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{` + params + `}}`
	r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Header.Set("Mcp-Protocol-Version", "2025-11-25")
	f.handler.ServeHTTP(httptest.NewRecorder(), r)
}

func TestBatchContinuesTheClientsTrace(t *testing.T) {
	f := start(t)
	f.call("execute_tools", `{"calls":[{"id":"a","name":"list","arguments":{"q":"private"}},{"id":"b","name":"list","arguments":{"fail":1}}]}`, "00-"+traceID+"-"+parentID+"-01")
	spans := f.spans.Ended()
	if len(spans) != 3 {
		t.Fatalf("got %d spans", len(spans))
	}
	worked, failed, batch := spans[0], spans[1], spans[2]
	if batch.Name() != "tools/call execute_tools" || batch.SpanContext().TraceID().String() != traceID || batch.Parent().SpanID().String() != parentID {
		t.Errorf("%s has the parent %v", batch.Name(), batch.Parent())
	}
	if !worked.Parent().Equal(batch.SpanContext()) || !failed.Parent().Equal(batch.SpanContext()) || !f.inTool.Equal(failed.SpanContext()) {
		t.Error("want the tool under its call, and the calls under the batch")
	}
	if worked.Status().Code != codes.Unset || failed.Status().Code != codes.Error {
		t.Errorf("statuses %v and %v", worked.Status(), failed.Status())
	}
	if dump, _ := json.Marshal(tracetest.SpanStubsFromReadOnlySpans(spans)); strings.Contains(string(dump), "private") || !strings.Contains(string(dump), "agentkit.reference") {
		t.Errorf("want a reference, and no argument, cause or subject: %s", dump)
	}
}

func TestSpansFollowTheConventionsForMCP(t *testing.T) {
	f := start(t)
	for i, c := range []struct {
		id, params string
		own        map[string]string
		status     codes.Code
	}{
		{`7`, `"name":"list"`, map[string]string{"gen_ai.tool.name": "list"}, codes.Unset},
		// The unusual member sends this one through the SDK.
		{`"a"`, `"name":"list","unusual":1`, map[string]string{"gen_ai.tool.name": "list"}, codes.Unset},
		{`"b"`, `"name":"list","arguments":{"fail":1}`, map[string]string{"gen_ai.tool.name": "list", "error.type": "tool_error"}, codes.Error},
		{`8`, `"name":"invented"`, map[string]string{"rpc.status_code": "-32602"}, codes.Unset},
	} {
		want := map[string]string{
			"mcp.method.name": "tools/call", "mcp.protocol.version": "2025-11-25", "gen_ai.operation.name": "execute_tool",
			"network.transport": "tcp", "network.protocol.name": "http", "jsonrpc.request.id": strings.Trim(c.id, `"`),
		}
		maps.Copy(want, c.own)
		f.send(c.id, c.params)
		span, got := f.spans.Ended()[i], map[string]string{}
		for _, a := range span.Attributes() {
			if !strings.HasPrefix(string(a.Key), "agentkit.") {
				got[string(a.Key)] = a.Value.AsString()
			}
		}
		if !maps.Equal(got, want) || span.Status().Code != c.status || span.SpanKind() != trace.SpanKindServer {
			t.Errorf("%s: got %v and %v", c.params, got, span.Status())
		}
	}
}

func TestMetricsHaveNoSeriesPerInventedName(t *testing.T) {
	f := start(t)
	for _, tool := range []string{"list", "list", "invented_1", "invented_2", "invented_3"} {
		f.call(tool, "{}", "malformed")
	}
	var data metricdata.ResourceMetrics
	must(t, f.metrics.Collect(t.Context(), &data))
	got := map[string]int64{}
	for _, m := range data.ScopeMetrics[0].Metrics {
		switch series := m.Data.(type) {
		case metricdata.Histogram[float64]:
			for _, p := range series.DataPoints {
				tool, _ := p.Attributes.Value("gen_ai.tool.name")
				outcome, _ := p.Attributes.Value("agentkit.outcome")
				got[tool.AsString()+":"+outcome.AsString()] = int64(p.Count)
			}
		case metricdata.Sum[int64]:
			got[m.Name] = series.DataPoints[0].Value
		}
	}
	if want := map[string]int64{"list:ok": 2, ":unknown": 3, "agentkit.rows.returned": 6, "agentkit.rows.refused": 4}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
