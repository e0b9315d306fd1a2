package core

// Rate-limit tiers that agentkit itself uses. A caller's empty Tier is the
// default tier.
const (
	// TierTrusted has a higher limit than the default.
	TierTrusted = "trusted"
	// TierUnauthenticated counts failed sign-ins by address.
	TierUnauthenticated = "unauthenticated"
)

// Unlimited is the limit of a tier that admits every call.
const Unlimited = -1

// Rates is embedded in the limiters and in a server, so that the console can name their tiers.
// It has no exported field or method, so it adds nothing to their API.
type Rates struct{ perMinute map[string]int }

// NewRates takes the calls a minute of each tier.
func NewRates(perMinute map[string]int) Rates { return Rates{perMinute} }

func (r Rates) tiers() map[string]int { return r.perMinute }

// TiersOf returns the calls a minute of each tier, or nil unless holder embeds [Rates].
func TiersOf(holder any) map[string]int {
	if rates, ok := holder.(interface{ tiers() map[string]int }); ok {
		return rates.tiers()
	}
	return nil
}
