// Package percentile says where among a group's values each percentile lies, so that
// SQL and Go agree.
package percentile

import (
	"github.com/agentkit/agentkit/internal/offer"
)

// Of returns the rank of a median or a percentile, and 0 for any other function.
func Of(fn offer.Function) int {
	switch fn {
	case offer.Median:
		return 50
	case offer.P90:
		return 90
	case offer.P95:
		return 95
	case offer.P99:
		return 99
	}
	return 0
}
