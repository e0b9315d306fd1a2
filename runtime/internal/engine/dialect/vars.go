package dialect

// Vars returns the bound values, in order.
func (s *SQL) Vars() []any { return s.vars }
