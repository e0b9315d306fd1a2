package core

// A PublicError is a message that the agent is shown as written.
type PublicError string

func (e PublicError) Error() string { return string(e) }

// ErrForbidden is the answer to every valid call under a denying grant.
const ErrForbidden PublicError = "forbidden: this caller may not use this tool"

// An ArgumentError is a [PublicError] that says what is wrong with a call's arguments.
type ArgumentError string

func (e ArgumentError) Error() string { return string(e) }

func (e ArgumentError) Unwrap() error { return PublicError(e) }

// Reworded is a fixed answer in words that fit its call better. The agent is shown the
// text, and errors.Is still finds the answer.
type Reworded struct {
	answer PublicError
	text   string
}

// Reword returns the answer in other words.
func Reword(answer PublicError, text string) Reworded { return Reworded{answer, text} }

func (e Reworded) Error() string { return e.text }

func (e Reworded) Unwrap() []error { return []error{PublicError(e.text), e.answer} }
