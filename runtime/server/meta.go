package server

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const (
	searchTools  = "search_tools"
	describeTool = "describe_tool"
	executeTools = "execute_tools"
	invokeTool   = "invoke_tool"
)

var reservedNames = []string{searchTools, describeTool, executeTools, invokeTool}

// A metaFunc runs a meta-tool. Its error is safe to show.
type metaFunc func(*Server, context.Context, request) (wire.Result, error)

// metaTools returns the four definitions. A model pays for each byte of them on
// every turn, so whatever can wait is said in a next_step or an error instead.
func metaTools() []*entry {
	return []*entry{
		{meta: (*Server).search, Tool: runtime.Tool{
			Name: searchTools, Title: "Search", ReadOnly: true,
			Description: "Find this server's unlisted tools. Search before saying something cannot be done.",
			InputSchema: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string","description":"Keywords"},` +
				`"limit":{"type":"integer"},"namespace":{"type":"string"}}}`),
		}},
		{meta: (*Server).describe, Tool: runtime.Tool{
			Name: describeTool, Title: "Describe", ReadOnly: true,
			Description: "Get a tool's input schema.",
			InputSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}`),
		}},
		{meta: (*Server).execute, relays: true, Tool: runtime.Tool{
			Name: executeTools, Title: "Read", ReadOnly: true,
			Description: `Run up to 25 read-only tools in order. In arguments, {"$ref":"a.rows[*].id"} or [0] uses the result of earlier call a.`,
			InputSchema: json.RawMessage(`{"type":"object","properties":{"calls":{"type":"array","items":{"type":"object","properties":` +
				`{"id":{"type":"string"},"name":{"type":"string"},"arguments":{"type":"object"}},"required":["name"]}}},"required":["calls"]}`),
		}},
		{meta: (*Server).invoke, relays: true, Tool: runtime.Tool{
			Name:        invokeTool,
			Description: "Run one tool that may change data. For read-only tools, use execute_tools.",
			InputSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object"}},"required":["name"]}`),
		}},
	}
}

// A description is the result of describe_tool.
type description struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	Namespace    string          `json:"namespace,omitempty"`
	ReadOnly     bool            `json:"read_only"`
	InputSchema  json.RawMessage `json:"input_schema"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty"`
	NextStep     string          `json:"next_step"`
}

func (s *Server) describe(ctx context.Context, req request) (wire.Result, error) {
	name, _, err := readNamed(req.Arguments, "name")
	if err != nil {
		return wire.Result{}, err
	}
	tool := s.tools.find(name, req.Caller)
	step := runtime.Discovery{Step: runtime.StepDescribe, Tool: recordedName(tool, name), Outcome: runtime.OutcomeOK}
	if tool == nil {
		step.Outcome = runtime.OutcomeUnknown
		s.discovered(ctx, req, step)
		return wire.Result{}, s.unknown(req, name, true)
	}
	s.discovered(ctx, req, step)
	d := description{tool.Name, tool.Description, tool.Namespace, tool.ReadOnly, tool.InputSchema, tool.OutputSchema, "To run it, " + tool.wayToRun() + "."}
	if out := jsonx.Marshal(d); len(out) <= s.config.Limits.ResultBytes {
		return wire.Result{Value: out}, nil
	}
	// A tool can be called without it.
	d.OutputSchema = nil
	return wire.Result{Value: jsonx.Marshal(d)}, nil
}

// wayToRun names only tools that are listed for whoever can see this one.
func (e *entry) wayToRun() string {
	call := `"name":"` + e.Name + `","arguments":{…}`
	switch {
	case e.advertised || e.meta != nil:
		return "call " + e.Name + " directly"
	case e.ReadOnly:
		return "call " + executeTools + ` with {"calls":[{"id":"a",` + call + `}]}`
	}
	return "call " + invokeTool + " with {" + call + "}"
}

func (s *Server) invoke(ctx context.Context, req request) (wire.Result, error) {
	name, args, err := readNamed(req.Arguments, "name", "arguments")
	if err != nil {
		return wire.Result{}, s.unrelayed(ctx, req, err)
	}
	return s.call(ctx, req.relay(name, args["arguments"]))
}

// relay returns the request for a call that a meta-tool makes.
func (r request) relay(tool string, args json.RawMessage) request {
	return request{Call: runtime.Call{Caller: r.Caller, Tool: tool, Arguments: args, Via: r.Tool, Actor: r.Actor}, inner: true, trial: r.trial}
}

// unrelayed counts a meta-tool's call that failed before it could make any of its
// own, so that no request is free.
func (s *Server) unrelayed(ctx context.Context, req request, err error) error {
	if throttled := s.spend(ctx, req.Caller, ""); throttled != nil {
		return throttled
	}
	return err
}

// admits says why a meta-tool may not relay a call to this tool, if it may not.
func (e *entry) admits(via string) error {
	switch {
	case e.relays:
		return invalid("%s cannot run inside %s; %s", e.Name, via, e.wayToRun())
	case via == executeTools && !e.ReadOnly:
		return invalid("%s may change data, and %s runs only read-only tools; %s", e.Name, executeTools, e.wayToRun())
	}
	return nil
}

// members are the arguments of a meta-tool, or of one call in a batch.
type members map[string]json.RawMessage

// readMembers reads an object that has none but the valid keys.
func readMembers(raw json.RawMessage, valid ...string) (members, error) {
	object, err := jsonx.Members(raw)
	if errors.Is(err, jsonx.ErrNotObject) {
		return nil, invalid("expected an object with the keys %s", strings.Join(valid, ", "))
	}
	if err != nil {
		return nil, invalid("%v", err)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(valid, key) {
			return nil, invalid("unknown key %s; the keys are %s", jsonx.Quote(key), strings.Join(valid, ", "))
		}
	}
	return object, nil
}

// text returns "" for a member that is missing or null.
func (m members) text(key string) (string, error) {
	text, ok := jsonx.Text(m[key])
	if !ok && !jsonx.Absent(m[key]) {
		return "", invalid("%s must be a string", key)
	}
	return strings.TrimSpace(text), nil
}

// readNamed is readMembers for an object that must name a tool.
func readNamed(raw json.RawMessage, valid ...string) (string, members, error) {
	m, err := readMembers(raw, valid...)
	if err != nil {
		return "", nil, err
	}
	name, err := m.text("name")
	if err == nil && name == "" {
		err = invalid("name is required: the name of a tool, as %s gives it", searchTools)
	}
	return name, m, err
}
