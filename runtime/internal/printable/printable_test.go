package printable_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/runtime/internal/printable"
)

const hostile = "a\x1b[2J\u009b\u202e\u2066\u2028\x7f\n界"

func TestClip(t *testing.T) {
	for text, want := range map[string]string{"": "", "añb": "añb", "añbc": "añ…", "界界界界": "界界…"} {
		if got := printable.Clip(text, 3); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestJSONMeansTheSame(t *testing.T) {
	var out strings.Builder
	encoder := json.NewEncoder(printable.JSONWriter(&out))
	encoder.SetIndent("", "\t")
	if err := encoder.Encode([]string{hostile}); err != nil {
		t.Fatal(err)
	}
	if want := "[\n\t" + `"a\u001b[2J\u009b\u202e\u2066\u2028\u007f\n界"` + "\n]\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
	var back []string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back[0] != hostile {
		t.Errorf("it reads back as %q, %v", back, err)
	}
}

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "  @x": "'  @x", "a;-1": "a;'-1", "a,\u200b＝1": `a,\u200b＝1`, "a, ＝1": "a,' ＝1", "\t=1": `\t=1`, "a\u202eb": `a\u202eb`, "a-b@c": "a-b@c",
	} {
		if got := printable.Cell(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
