package trail

import (
	"errors"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

// OutcomeOf classifies an error that [core.Conceal] returned.
func OutcomeOf(err error) runtime.Outcome {
	switch {
	case err == nil:
		return runtime.OutcomeOK
	case errors.As(err, new(runtime.ArgumentError)):
		return runtime.OutcomeInvalid
	case errors.As(err, new(core.ThrottledError)):
		return runtime.OutcomeThrottled
	case errors.Is(err, runtime.ErrForbidden):
		return runtime.OutcomeForbidden
	case errors.Is(err, core.ErrUnknownTool):
		return runtime.OutcomeUnknown
	case errors.Is(err, core.ErrOverloaded):
		return runtime.OutcomeOverloaded
	case errors.Is(err, runtime.ErrDeadline):
		return runtime.OutcomeTimeout
	case errors.Is(err, core.ErrCanceled):
		return runtime.OutcomeCanceled
	}
	return runtime.OutcomeError
}
