// Package otelaudit reports calls to OpenTelemetry: a span each, which continues
// the trace in the request's _meta.traceparent, and metrics of duration and rows.
// Neither holds arguments or row contents. Both follow OpenTelemetry's semantic
// conventions for MCP.
package otelaudit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentkit/agentkit/runtime"
)

const (
	scope  = "github.com/agentkit/agentkit/runtime/audit/otelaudit"
	method = "tools/call"
)

// Options configure [New].
type Options struct {
	// TracerProvider and MeterProvider default to the global ones.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// Subjects puts the caller's subject on spans, as enduser.id. It is off because
	// a subject is often personal data.
	Subjects bool
}

type observer struct {
	subjects          bool
	tracer            trace.Tracer
	duration          metric.Float64Histogram
	returned, refused metric.Int64Counter
}

// New returns the observer to put in a server's configuration. Its metrics are
// mcp.server.operation.duration, agentkit.rows.returned and agentkit.rows.refused,
// by tool and outcome.
func New(options Options) (runtime.Observer, error) {
	meter := cmp.Or(options.MeterProvider, otel.GetMeterProvider()).Meter(scope)
	o := &observer{subjects: options.Subjects, tracer: cmp.Or(options.TracerProvider, otel.GetTracerProvider()).Tracer(scope)}
	var errs [3]error
	o.duration, errs[0] = meter.Float64Histogram("mcp.server.operation.duration",
		metric.WithUnit("s"), metric.WithDescription("How long tool calls took."),
		metric.WithExplicitBucketBoundaries(.0005, .001, .002, .005, .01, .02, .05, .1, .2, .5, 1, 2, 5, 10))
	o.returned, errs[1] = meter.Int64Counter("agentkit.rows.returned", metric.WithUnit("{row}"), metric.WithDescription("Rows given to agents."))
	o.refused, errs[2] = meter.Int64Counter("agentkit.rows.refused", metric.WithUnit("{row}"), metric.WithDescription("Records that a per-record check withheld."))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("otelaudit: %w", err)
	}
	return o, nil
}

// insideKey marks the context of a call, so that a batch's calls become its
// children rather than its siblings.
type insideKey struct{}

func (o *observer) Start(ctx context.Context, e runtime.Event) (context.Context, func(runtime.Event)) {
	options := []trace.SpanStartOption{trace.WithTimestamp(e.Time), trace.WithAttributes(o.callerAttributes(e)...)}
	if ctx.Value(insideKey{}) == nil {
		options = append(options, trace.WithSpanKind(trace.SpanKindServer))
		transport := trace.SpanContextFromContext(ctx)
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": e.TraceParent, "tracestate": e.TraceState})
		if transport.IsValid() && !transport.Equal(trace.SpanContextFromContext(ctx)) {
			options = append(options, trace.WithLinks(trace.Link{SpanContext: transport}))
		}
	}
	ctx, span := o.tracer.Start(context.WithValue(ctx, insideKey{}, true), method+" "+e.Tool, options...)
	return ctx, func(e runtime.Event) { o.end(ctx, span, e) }
}

func (o *observer) callerAttributes(e runtime.Event) []attribute.KeyValue {
	attributes := []attribute.KeyValue{
		attribute.String("agentkit.client", e.Client),
		attribute.String("agentkit.via", e.Via),
	}
	if e.RequestID != "" {
		attributes = append(attributes, attribute.String("jsonrpc.request.id", e.RequestID))
	}
	if o.subjects {
		attributes = append(attributes, attribute.String("enduser.id", e.Subject))
	}
	return attributes
}

// labelsOf returns the attributes that spans and metrics share. Each has few values.
func labelsOf(e runtime.Event) []attribute.KeyValue {
	var labels []attribute.KeyValue
	add := func(key, value string) {
		if value != "" {
			labels = append(labels, attribute.String(key, value))
		}
	}
	add("mcp.method.name", method)
	add("mcp.protocol.version", e.ProtocolVersion)
	add("gen_ai.operation.name", "execute_tool")
	add("agentkit.outcome", string(e.Outcome))
	switch e.Via {
	case "http":
		add("network.transport", "tcp")
		add("network.protocol.name", "http")
	case "stdio":
		add("network.transport", "pipe")
	}
	// An unknown name is the client's invention, and each would start a new series.
	if e.Outcome != runtime.OutcomeUnknown {
		add("gen_ai.tool.name", e.Tool)
	}
	if e.ErrorCode != 0 {
		add("rpc.status_code", strconv.Itoa(e.ErrorCode))
	}
	if failed(e) {
		add("error.type", "tool_error")
	}
	return labels
}

// failed reports whether the result says isError. The only JSON-RPC error of a call is
// -32602, for an unknown tool, which the conventions do not count against a server.
func failed(e runtime.Event) bool { return e.Outcome != runtime.OutcomeOK && e.ErrorCode == 0 }

func (o *observer) end(ctx context.Context, span trace.Span, e runtime.Event) {
	labels := labelsOf(e)
	if e.Outcome == runtime.OutcomeUnknown {
		span.SetName(method)
	}
	if failed(e) {
		span.SetStatus(codes.Error, string(e.Outcome))
	}
	span.SetAttributes(labels...)
	span.SetAttributes(attribute.Int("agentkit.rows.returned", e.Returned), attribute.Int("agentkit.rows.refused", e.Refused))
	if e.Reference != "" {
		span.SetAttributes(attribute.String("agentkit.reference", e.Reference))
	}
	span.End(trace.WithTimestamp(e.Time.Add(e.Elapsed)))

	series := metric.WithAttributeSet(attribute.NewSet(labels...))
	o.duration.Record(ctx, e.Elapsed.Seconds(), series)
	if e.Returned+e.Refused > 0 {
		o.returned.Add(ctx, int64(e.Returned), series)
		o.refused.Add(ctx, int64(e.Refused), series)
	}
}
