package result_test

import (
	"fmt"
	"testing"

	"github.com/agentkit/agentkit/runtime/console/internal/result"
)

func sketch(t *result.Table) (text string) {
	if t == nil {
		return "none"
	}
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			if text += t.Columns[i].Name + "=" + cell.Text; cell.Table != nil {
				text += "(" + sketch(cell.Table) + ")"
			}
			text += " "
		}
		text += "| "
	}
	return text + fmt.Sprint(t.Facts) + t.Note + t.Cursor
}

func TestShapes(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]string{
		`{"rows":[{"z":9007199254740993,"a":null},{"b":"x"}],"denied":2,"next_cursor":"c"}`: "z=9007199254740993 a=null b= | z= a= b=x | [{denied 2}]c",

		`{"row":{"one":{"id":1},"many":{"rows":[{"id":2}],"truncated":true}}}`: "one=(id=1 | []) many=(id=2 | [{truncated true}]) | []",

		`{"rows":[],"truncated":false}`: "[]",
		`{"row":null,"note":"missing"}`: "[]missing",
		`{"rows":[1,2],"note":"kept"}`:  "rows=[1,2] note=kept | []",
		`[{"a":1}]`:                     "a=1 | []",
		`[{"a":1},null]`:                "none",
		`"text"`:                        "none",
	} {
		if got := sketch(result.New([]byte(value)).Table); got != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}

func TestWholeResults(t *testing.T) {
	t.Parallel()
	if v := result.NewWhole([]byte(`{"content":[{"type":"text","text":"hi"}]}`)); v.Table != nil || v.Text != "hi" {
		t.Errorf("text: %+v", v)
	}
	if v := result.NewWhole([]byte(`{"content":[{"text":"x"}],"structuredContent":{"a":1}}`)); sketch(v.Table) != "a=1 | []" || v.Text != "" {
		t.Errorf("structured: %+v", v)
	}
}
