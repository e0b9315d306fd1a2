package core

// Rate-limit tiers that agentkit itself uses. A caller's empty Tier is the
// default tier.
const (
	// TierTrusted has a higher limit than the default.
	TierTrusted = "trusted"
	// TierUnauthenticated counts failed sign-ins by address.
	TierUnauthenticated = "unauthenticated"
)
