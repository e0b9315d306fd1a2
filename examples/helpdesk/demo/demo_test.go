package main

import (
	"strings"
	"testing"
)

func TestTheStoryIsTrue(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	if claims := strings.Count(out.String(), "✓"); claims != 10 {
		t.Errorf("the story makes %d claims:\n%s", claims, &out)
	}
}

func TestAnUntrueClaimEndsTheStory(t *testing.T) {
	var out strings.Builder
	s := &story{out: &out}
	s.claim(false, "Bob sees %d.", 3)
	s.claim(true, "Alice sees all.")
	if s.err == nil || s.err.Error() != "untrue: Bob sees 3." || out.Len() > 0 {
		t.Errorf("got the error %v, and printed %q", s.err, &out)
	}
}
