package tools_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/agentkit/agentkit/examples/helpdesk/seed"
	"github.com/agentkit/agentkit/examples/helpdesk/tools"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// cells returns each value of a row as text, under its column's name. Those of a related
// record have the relation's name in front.
func cells(row map[string]any, prefix string) map[string]string {
	texts := map[string]string{}
	for name, v := range row {
		if pointer, ok := v.(*any); ok {
			v = *pointer
		}
		switch v := v.(type) {
		case map[string]any:
			maps.Copy(texts, cells(v, name+"."))
		case float64:
			texts[prefix+name] = fmt.Sprintf("%.8g", v)
		default:
			// The driver reads a date as its midnight.
			texts[prefix+name] = strings.TrimSuffix(fmt.Sprint(v), "T00:00:00Z")
		}
	}
	return texts
}

func TestOneCallAnswersEachQuestion(t *testing.T) {
	t.Parallel()
	h := helpdesk{T: t, db: testdb.SQLite.Open(t)}
	h.must(seed.Load(t.Context(), h.db, time.Now()))
	all, err := tools.Tools(h.db, tools.Rules{DB: h.db}, runtime.WithCreateIndexes(), runtime.WithCreateTables())
	h.must(err)

	var questions []struct{ Question, SQL, Tool, Arguments string }
	text, err := os.ReadFile("testdata/questions.yaml")
	h.must(err)
	h.must(yaml.Unmarshal(text, &questions))
	for _, q := range questions {
		tool := all[slices.IndexFunc(all, func(tool runtime.Tool) bool { return tool.Name == q.Tool })]
		raw, err := tool.Call(t.Context(), policy.Caller{Subject: "alice"}, json.RawMessage(q.Arguments))
		if err != nil {
			t.Errorf("%s: %v", q.Question, err)
			continue
		}
		var got struct{ Rows []map[string]any }
		var want []map[string]any
		h.must(json.Unmarshal(raw, &got))
		h.must(h.db.Raw(q.SQL).Scan(&want).Error)
		same := func(a, b map[string]any) bool { return maps.Equal(cells(a, ""), cells(b, "")) }
		if len(want) == 0 || !slices.EqualFunc(got.Rows, want, same) {
			t.Errorf("%s\n got %s\nwant %v", q.Question, raw, want)
		}
	}
}
