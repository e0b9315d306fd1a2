package runtime

import (
	"context"

	"github.com/agentkit/agentkit/runtime/internal/inner"
)

// A Question is what a tool wants a person to say yes or no to.
type Question struct {
	// Text is shown to the person as plain text.
	Text string
	// ID is the tool's own name for the question, and comes back with the answer. The
	// client can read it. A client can also send one answer twice, so the tool should
	// act on each ID once.
	ID string
	// URL, if set, is a page on which the person can decide. A client that can open one
	// sends them there. The answer is then [ChoiceDismissed], and the tool must find out
	// for itself what they did.
	URL string
}

// A Choice is what a person did with a [Question].
type Choice string

// The choices.
const (
	ChoiceYes Choice = "yes"
	ChoiceNo  Choice = "no"
	// ChoiceDismissed is a question that was closed, never shown, or sent to its URL.
	ChoiceDismissed Choice = "dismissed"
)

// An Answer is a person's choice, with the ID of its [Question].
type Answer struct {
	ID     string
	Choice Choice
}

// A Dialog is how a tool reaches the person behind a call, without waiting for them.
//
// The tool sets Question, and returns the result that fits when nobody can be asked.
// A server that can ask drops that result and asks. It then makes the same call again,
// for the same caller, with Answer set. A person is asked once, so a Question in that
// second call is ignored. The declared writes that a hand-written tool calls do not get
// its dialog, since their question would have all of that tool run twice.
type Dialog struct {
	Question *Question
	Answer   *Answer
}

// DialogFrom returns the dialog that ctx carries, or nil if nobody can be asked.
func DialogFrom(ctx context.Context) *Dialog {
	dialog, _ := ctx.Value(inner.DialogKey{}).(*Dialog)
	return dialog
}

// takenKey marks the context of a hand-written tool that writes, whose dialog is its own.
type takenKey struct{}

// untakenDialog returns the dialog that a declared write may use, or nil.
func untakenDialog(ctx context.Context) *Dialog {
	if ctx.Value(takenKey{}) != nil {
		return nil
	}
	return DialogFrom(ctx)
}
