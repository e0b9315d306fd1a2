package invisible_test

import (
	"encoding/json"
	"testing"

	"github.com/agentkit/agentkit/internal/invisible"
)

func TestHiddenTextIsSpeltOut(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\u009b\x7f\n界\x9b":      `a\x1b[2J\u009b\x7f\n界` + "\uFFFD",
		"\u202e\u2066\u2028\u200b\ufeff": `\u202e\u2066\u2028\u200b\ufeff`,
		"a\U000E0041\u3164\U000E0100":    `a\U000e0041\u3164\U000e0100`,
		"ad\u200dmin":                    `ad\u200dmin`,
		"é\u200c\u200d\u200c":            "é\u200c" + `\u200d\u200c`,
		"❤\ufe0f\ufe0f\u200d":            "❤\ufe0f" + `\ufe0f\u200d`,
	} {
		if got := invisible.AsGo(text); got != want {
			t.Errorf("%+q: got %+q, want %+q", text, got, want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{"", "می\u200cخواهم", "👩\u200d💻", "❤\ufe0f\u200d🔥", "a\u00a0b\u3000界", "e\u0301"} {
		if invisible.AsGo(text) != text || invisible.AsJSON(text) != text {
			t.Errorf("%+q became %+q", text, invisible.AsGo(text))
		}
	}
}

func TestJSONMeansTheSame(t *testing.T) {
	const text = "a\u202e\x7f\U000E0041"
	document := invisible.AsJSON("[\n\t\"" + text + "\"\r\n]")
	var back []string
	if err := json.Unmarshal([]byte(document), &back); err != nil || back[0] != text {
		t.Errorf("it reads back as %+q, %v", back, err)
	}
	if want := "[\n\t" + `"a\u202e\u007f\udb40\udc41"` + "\r\n]"; document != want {
		t.Errorf("got %+q, want %+q", document, want)
	}
}
