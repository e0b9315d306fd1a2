package runtime

import (
	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/runtime/internal/core"
)

type (
	Report         = percall.Report
	ThrottledError = core.ThrottledError
)

const (
	ErrUnknownTool      = core.ErrUnknownTool
	ErrCanceled         = core.ErrCanceled
	ErrOverloaded       = core.ErrOverloaded
	TierTrusted         = core.TierTrusted
	TierUnauthenticated = core.TierUnauthenticated
)

var (
	Conceal    = core.Conceal
	WithReport = percall.WithReport
	ReportFrom = percall.ReportFrom
	reportFor  = percall.ReportFor
)
