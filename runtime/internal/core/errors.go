package core

import (
	"fmt"
	"time"
)

// A PublicError is a message that the agent is shown as written.
type PublicError string

func (e PublicError) Error() string { return string(e) }

// Fixed answers, for use with errors.Is.
const (
	// ErrForbidden is the answer to every valid call under a denying grant.
	ErrForbidden PublicError = "forbidden: this caller may not use this tool"
	// ErrUnknownTool is the answer for a tool that is missing or hidden.
	ErrUnknownTool PublicError = "unknown tool"
	// ErrDeadline is the answer to a call that ran out of time.
	ErrDeadline PublicError = "the call ran out of time; narrow it with a filter or a smaller limit"
	// ErrCanceled is the answer to a call that its client gave up.
	ErrCanceled PublicError = "the call was canceled"
	// ErrOverloaded is the answer when the server has no room for another call.
	ErrOverloaded PublicError = "the server is busy; retry in a second"
)

// The refusals of runtime.Changes.
const (
	// ErrNoChange is the answer for a change that is missing, or is someone else's.
	ErrNoChange PublicError = "there is no such change; it may have been replaced by a newer request"
	// ErrDecided is the answer to a verdict on a change that no longer waits.
	ErrDecided PublicError = "this change no longer waits for a decision"
	// ErrWithheld refuses an approval by someone who cannot see the whole change.
	ErrWithheld PublicError = "you may not view everything that this change touches, so you cannot approve it"
	// ErrOutdated refuses the approval of a change that could no longer be applied.
	ErrOutdated PublicError = "a record has changed since approval was asked for, so the agent must ask again"
)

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

// A ThrottledError refuses a call that is over its rate limit. It is public.
type ThrottledError struct {
	// RetryAfter is how long until the next call would pass.
	RetryAfter time.Duration
}

func (e ThrottledError) Error() string {
	return fmt.Sprintf("rate limit reached; retry in %d s", max(1, (e.RetryAfter+time.Second-1)/time.Second))
}

func (e ThrottledError) Unwrap() error { return PublicError(e.Error()) }

// An InternalError stands in for an error that the agent may not see. The log
// has the cause, under the same reference.
type InternalError struct {
	// Reference ties the answer to its log entry and audit event.
	Reference string
}

func (e InternalError) Error() string { return "internal error; reference " + e.Reference }

// TooLarge refuses a result that has size bytes, which is more than limit.
func TooLarge(size, limit int, readOnly bool) error {
	return PublicError(fmt.Sprintf("the call ran, but its result of %d bytes is over the limit of %d; %s", size, limit, AfterTooLarge(readOnly)))
}

// AfterTooLarge says what an agent should do about a result that was too large.
func AfterTooLarge(readOnly bool) string {
	if readOnly {
		return "ask for less"
	}
	return "whatever it changed stays changed, so do not repeat it"
}
