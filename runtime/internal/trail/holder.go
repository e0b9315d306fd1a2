package trail

// A Holder is embedded in audit.Table and audit.Traces, so that the console and the commands
// can query them. It has no exported field or method, so it adds nothing to their API.
type Holder[T any] struct{ stored T }

// Hold returns the holder of stored.
func Hold[T any](stored T) Holder[T] { return Holder[T]{stored} }

func (h Holder[T]) held() T { return h.stored }

// Of returns the [Table] of an audit.Table, or the [Traces] of an audit.Traces.
func Of[T any](sink interface{ held() T }) T { return sink.held() }
