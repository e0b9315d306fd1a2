// Package transcript calls generated tools and records their answers, for the
// generator's tests.
package transcript

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// Cursors and error references differ from run to run.
var unstable = regexp.MustCompile(`("next_cursor":"|; reference )[^"]*`)

// Replay makes each call in script, a line such as `> list_tickets {}`, and
// returns the calls with their answers.
func Replay(tools []runtime.Tool, script string) string {
	var out strings.Builder
	for line := range strings.Lines(script) {
		call, ok := strings.CutPrefix(line, "> ")
		if !ok {
			continue
		}
		name, args, _ := strings.Cut(call, " ")
		fmt.Fprintf(&out, "%s%s\n", line, unstable.ReplaceAllString(answer(tools, name, args), "${1}…"))
	}
	return out.String()
}

func answer(tools []runtime.Tool, name, args string) string {
	i := slices.IndexFunc(tools, func(t runtime.Tool) bool { return t.Name == name })
	if i < 0 {
		return "no such tool"
	}
	result, err := tools[i].Call(context.Background(), policy.Caller{Subject: "tester", Scopes: tools[i].Requires}, json.RawMessage(args))
	if err != nil {
		return "error: " + err.Error()
	}
	return string(result)
}
