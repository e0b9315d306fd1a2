package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/inner"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/shape"
)

// Func completes tool with a Call that runs fn, and with the schemas of In and
// Out. Set Name, Description, ReadOnly, Requires and Visible first. Of the
// options, [WithLogger] and [WithLimits] apply.
//
// In is a struct. Its fields are named as encoding/json names them, and are
// required unless they are pointers or say omitempty or omitzero. The tags
// jsonschema (a description), enum, minimum and maximum add to the schema:
//
//	type Refund struct {
//		Order  int64  `json:"order" jsonschema:"The order's id." minimum:"1"`
//		Reason string `json:"reason,omitempty" enum:"damaged,late"`
//	}
//
// Every exported field of Out reaches the agent, so return a struct made for the
// purpose, or what a generated tool's Call returned. A result that looks like a GORM
// model is an error without [WithWholeModel]. A type that has no JSON form is an error here,
// not when the tool is called.
//
// Like a generated tool's, the Call is safe on its own. It refuses a caller to
// whom the tool is not visible, checks the arguments, enforces the limits,
// recovers from a panic, and shows only a [PublicError] as written. Which records
// the caller may touch is for fn to decide.
func Func[In, Out any](tool Tool, fn func(context.Context, policy.Caller, In) (Out, error), options ...Option) (Tool, error) {
	s, err := tool.prepare(reflect.TypeFor[In](), reflect.TypeFor[Out](), options)
	if err == nil && fn == nil {
		err = errors.New("its function is nil")
	}
	if err != nil {
		return Tool{}, fmt.Errorf("agentkit: tool %q: %w", tool.Name, err)
	}
	own := tool
	own.Requires = slices.Clone(tool.Requires)
	return guarded(tool, inner.Parts{Run: runFunc(own, fn), Log: s.log}), nil
}

// prepare gives a tool for [Func] its limits and its schemas.
func (t *Tool) prepare(in, out reflect.Type, options []Option) (s settings, err error) {
	switch {
	case t.Name == "":
		return s, errors.New("it needs a Name")
	case t.Call != nil || t.InputSchema != nil || t.OutputSchema != nil || t.RawResult || t.Resource != nil:
		return s, errors.New("leave Call, InputSchema, OutputSchema, RawResult and Resource unset")
	}
	if s, err = settle(options); err != nil {
		return s, err
	}
	t.Limits = core.Fill(s.limits, t.Limits)
	if t.InputSchema, err = shape.InputSchema(in); err != nil {
		return s, fmt.Errorf("input: %w", err)
	}
	if t.OutputSchema, err = shape.OutputSchema(out); err != nil {
		return s, fmt.Errorf("output: %w", err)
	}
	return s, refuseModels(out, s.wholeModels)
}

// refuseModels fails if a result holds a model that is not declared to be shown whole.
func refuseModels(result reflect.Type, whole []reflect.Type) error {
	for _, model := range shape.Models(result) {
		if slices.Contains(whole, model.Type) {
			continue
		}
		secrets := ""
		if model.Secrets != nil {
			secrets = ", including what looks like a secret: " + strings.Join(model.Secrets, ", ")
		}
		return fmt.Errorf("it returns %s, which looks like a GORM model, so all its fields would reach the agent%s; "+
			"return a struct made for the purpose, or the result of the resource's get tool; "+
			"if agents may see every field, pass runtime.WithWholeModel[%[1]s]()", model.Type, secrets)
	}
	return nil
}

// WithWholeModel lets the result of a [Func] hold a T, which looks like a GORM model. Every
// exported field of T then reaches the agent, including those that it gains later.
func WithWholeModel[T any]() Option {
	return func(s *settings) { s.wholeModels = append(s.wholeModels, reflect.TypeFor[T]()) }
}

func runFunc[In, Out any](tool Tool, fn func(context.Context, policy.Caller, In) (Out, error)) inner.Run {
	return func(ctx context.Context, caller policy.Caller, args json.RawMessage, limits Limits) (json.RawMessage, error) {
		if !tool.VisibleTo(caller) {
			return nil, core.ErrUnknownTool
		}
		args, err := jsonx.Arguments(args, limits.RequestBytes, limits.Nesting)
		if err != nil {
			return nil, ArgumentError(err.Error())
		}
		in, err := shape.Decode[In](args)
		if err != nil {
			return nil, err
		}
		out, err := fn(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		result, err := shape.Encode(out)
		if err == nil && len(result) > limits.ResultBytes {
			return nil, core.TooLarge(len(result), limits.ResultBytes, tool.ReadOnly)
		}
		return result, err
	}
}
