package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/gateway/internal/client"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// offer returns a tool for each one that is pinned or, without pins, is there now.
func (l *link) offer() (tools []runtime.Tool) {
	definitions := l.pins
	if definitions == nil {
		definitions = l.state.Load().definitions
	}
	for _, t := range l.Tools {
		d, ok := definitions[t.Name]
		if !ok {
			continue
		}
		l.offered[t.Name] = true
		if t.Description != "" {
			d.Description = t.Description
		}
		tool := runtime.Tool{
			Name: l.nameOf(t), Namespace: l.Namespace, Description: d.Description, Keywords: t.Keywords,
			InputSchema: slices.Clone(d.InputSchema), OutputSchema: slices.Clone(d.usableOutput()),
			Title: t.Title, Additive: t.Additive, ClosedWorld: l.ClosedWorld,
			ReadOnly: t.ReadOnly, Requires: slices.Concat(l.Requires, t.Requires), Visible: l.Visible,
			// The upstream checks them. It may accept more than its schema says, as an
			// agentkit server does with an id that it printed as a string.
			ChecksArguments: true,
			RawResult:       true,
		}
		p := &proxy{link: l, tool: tool, remote: t.Name}
		tool.Call, tool.Requires = p.call, slices.Clone(tool.Requires)
		tools = append(tools, tool)
	}
	return tools
}

// A proxy is one tool of an upstream.
type proxy struct {
	link   *link
	tool   runtime.Tool
	remote string
}

func (p *proxy) call(ctx context.Context, caller policy.Caller, args json.RawMessage) (json.RawMessage, error) {
	if caller.Subject == "" {
		return nil, runtime.ErrForbidden
	}
	if !p.tool.VisibleTo(caller) {
		return nil, core.ErrUnknownTool
	}
	// The upstream has its own limit on size, and a server has applied its own already.
	const anyDepth = 1000
	args, err := jsonx.Arguments(args, len(args), anyDepth)
	if err != nil {
		return nil, runtime.ArgumentError(err.Error())
	}
	if !p.link.running.Take(caller.Subject, p.link.MaxConcurrent) {
		return nil, core.ErrOverloaded
	}
	defer p.link.running.Give(caller.Subject)
	ctx, cancel := context.WithTimeout(ctx, p.link.Deadline)
	defer cancel()

	result, again, err := p.attempt(ctx, args)
	if again {
		result, _, err = p.attempt(ctx, args)
	}
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	return result, nil
}

// An unsentError is a failure that came before the upstream could run the tool.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// attempt calls the tool. It advises another attempt if the connection was lost and
// repeating is harmless: the tool only reads, or certainly did not run.
func (p *proxy) attempt(ctx context.Context, args json.RawMessage) (result json.RawMessage, again bool, err error) {
	if p.link.pause.Left() > 0 {
		return nil, false, p.busy()
	}
	s, err := p.link.current(ctx)
	switch {
	case err != nil:
		return nil, false, unsentError{err}
	case s.down != nil && p.link.pause.Left() > 0:
		return nil, false, p.busy()
	case s.down != nil:
		return nil, false, runtime.PublicError(fmt.Sprintf("the %s server is unavailable, and the call did not run; try again later", p.tool.Namespace))
	case s.refused[p.remote] != nil:
		return nil, false, runtime.PublicError(fmt.Sprintf("the %s server has changed or removed this tool, so it is refused until an operator reviews it", p.tool.Namespace))
	}
	answer, err := s.session.Call(ctx, p.remote, args, p.link.ResultBytes)
	switch {
	case errors.Is(err, client.ErrExpired):
		return nil, true, unsentError{err}
	case errors.Is(err, client.ErrBusy):
		return nil, false, p.busy()
	case errors.Is(err, client.ErrRefused):
		return nil, false, unsentError{err}
	case err != nil:
		return nil, p.tool.ReadOnly && ctx.Err() == nil && !client.Answered(err), err
	}
	result, err = vet(answer)
	return result, false, err
}

// busy tells the agent of the pause that the upstream asked for.
func (p *proxy) busy() error {
	const text = "the %s server is busy, and the call did not run; retry in %.0f s"
	return runtime.PublicError(fmt.Sprintf(text, p.tool.Namespace, max(math.Ceil(p.link.pause.Left().Seconds()), 1)))
}

// explain returns what an agent may see of a failure.
func (p *proxy) explain(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && client.IsInvalid(err) {
		return runtime.ArgumentError(fmt.Sprintf("the %s server refused the arguments: %.1000s", p.tool.Namespace, refusal.Message))
	}
	if errors.Is(err, client.ErrTooLarge) {
		return runtime.PublicError(fmt.Sprintf("the call ran, but its result is over the limit of %d bytes; %s", p.link.ResultBytes, core.AfterTooLarge(p.tool.ReadOnly)))
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && client.Answered(err) {
		// Its message may repeat arguments or rows, which no log holds.
		err = fmt.Errorf("it answered with JSON-RPC error %d; its own log may have the cause", refusal.Code)
	}
	concealed := core.Conceal(ctx, p.link.log, p.tool.Name, err)
	if !p.tool.ReadOnly && errors.Is(err, client.ErrRefused) {
		return runtime.PublicError(fmt.Sprintf("%v; the call did not run", concealed))
	}
	if p.tool.ReadOnly || errors.As(err, new(unsentError)) || errors.As(err, new(runtime.PublicError)) || errors.Is(concealed, core.ErrCanceled) {
		return concealed
	}
	if errors.Is(concealed, runtime.ErrDeadline) {
		concealed = fmt.Errorf("the %s server did not answer in time", p.tool.Namespace)
	}
	return runtime.PublicError(fmt.Sprintf("%v; the call may have taken effect, so check before repeating it", concealed))
}

// vet keeps of an answer only what a tool's result consists of, with its text as it
// was. Its _meta speaks of the upstream, not of us.
func vet(answer json.RawMessage) (json.RawMessage, error) {
	var result struct {
		Content           []json.RawMessage `json:"content"`
		StructuredContent json.RawMessage   `json:"structuredContent,omitempty"`
		IsError           bool              `json:"isError,omitempty"`
		ResultType        string            `json:"resultType,omitempty"`
	}
	malformed := errors.New("the upstream sent a malformed result")
	if json.Unmarshal(answer, &result) != nil {
		return nil, malformed
	}
	if result.ResultType != "" && result.ResultType != "complete" {
		return nil, runtime.PublicError("this tool asked for further input, which the gateway does not pass on")
	}
	if result.Content == nil && jsonx.Null(result.StructuredContent) {
		return nil, malformed
	}
	for _, raw := range result.Content {
		var block struct{ Type, Text string }
		if json.Unmarshal(raw, &block) != nil || block.Type == "" {
			return nil, malformed
		}
	}
	result.ResultType, result.Content = "", append([]json.RawMessage{}, result.Content...)
	return jsonx.Marshal(result), nil
}
