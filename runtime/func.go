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
	f := &funcTool[In, Out]{tool: tool, fn: fn}
	if err := f.prepare(options); err != nil {
		return Tool{}, fmt.Errorf("agentkit: tool %q: %w", tool.Name, err)
	}
	tool = guarded(f.tool, inner.Parts{Run: f.run, Log: f.settings.log})
	f.tool.Requires = slices.Clone(tool.Requires)
	return tool, nil
}

type funcTool[In, Out any] struct {
	tool     Tool
	fn       func(context.Context, policy.Caller, In) (Out, error)
	settings settings
}

func (f *funcTool[In, Out]) prepare(options []Option) (err error) {
	switch t := &f.tool; {
	case t.Name == "":
		return errors.New("it needs a Name")
	case f.fn == nil:
		return errors.New("its function is nil")
	case t.Call != nil || t.InputSchema != nil || t.OutputSchema != nil || t.RawResult || t.Resource != nil:
		return errors.New("leave Call, InputSchema, OutputSchema, RawResult and Resource unset")
	}
	if f.settings, err = settle(options); err != nil {
		return err
	}
	f.tool.Limits = core.Fill(f.settings.limits, f.tool.Limits)
	if f.tool.InputSchema, err = shape.InputSchema(reflect.TypeFor[In]()); err != nil {
		return fmt.Errorf("input: %w", err)
	}
	if f.tool.OutputSchema, err = shape.OutputSchema(reflect.TypeFor[Out]()); err != nil {
		return fmt.Errorf("output: %w", err)
	}
	return f.refuseModels()
}

// refuseModels fails if the result holds a model that is not declared to be shown whole.
func (f *funcTool[In, Out]) refuseModels() error {
	for _, model := range shape.Models(reflect.TypeFor[Out]()) {
		if slices.Contains(f.settings.wholeModels, model.Type) {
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

func (f *funcTool[In, Out]) run(ctx context.Context, caller policy.Caller, args json.RawMessage, limits Limits) (json.RawMessage, error) {
	if !f.tool.VisibleTo(caller) {
		return nil, core.ErrUnknownTool
	}
	in, err := f.decode(args, limits)
	if err != nil {
		return nil, err
	}
	out, err := f.fn(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	result, err := shape.Encode(out)
	if err != nil {
		return nil, err
	}
	if len(result) > limits.ResultBytes {
		return nil, core.TooLarge(len(result), limits.ResultBytes, f.tool.ReadOnly)
	}
	return result, nil
}

func (f *funcTool[In, Out]) decode(args json.RawMessage, limits Limits) (in In, err error) {
	if args, err = jsonx.Arguments(args, limits.RequestBytes, limits.Nesting); err != nil {
		return in, ArgumentError(err.Error())
	}
	in, err = shape.Decode[In](args)
	if fault, ok := errors.AsType[*shape.Fault](err); ok {
		if reason, ok := errors.AsType[PublicError](fault); ok {
			return in, ArgumentError(fault.Error() + ": " + reason.Error())
		}
		return in, ArgumentError(fault.Error())
	}
	return in, err
}
