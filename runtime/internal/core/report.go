package core

// OrDefaults is [WithDefaults].
func (l Limits) OrDefaults() Limits { return WithDefaults(l) }
