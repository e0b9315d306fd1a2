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
	if v := result.NewWhole([]byte(`{"content":[{"type":"text","text":"hi"}]}`)); v.Table != nil || v.Text != "hi" {
		t.Errorf("text: %+v", v)
	}
	if v := result.NewWhole([]byte(`{"content":[{"text":"x"}],"structuredContent":{"a":1}}`)); sketch(v.Table) != "a=1 | []" || v.Text != "" {
		t.Errorf("structured: %+v", v)
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		first, second string
		want          result.Overlap
	}{
		{`[{"id":9007199254740992},{"id":1}]`, `[{"id":9007199254740993},{"id":1,"pay":5}]`, result.Overlap{Both: 1, First: 1, Second: 1}},
		{`[{"team":"a"},{"team":"a"}]`, `[{"team":"a"}]`, result.Overlap{Both: 1, First: 1}},
		{`[{"team":"a","count":9}]`, `[{"team":"a","count":4}]`, result.Overlap{First: 1, Second: 1}},
		{`{"rows":[{"id":1},{"id":2}],"truncated":true}`, `{"rows":[{"id":2},{"id":3}],"truncated":true}`, result.Overlap{Both: 1, First: 1, Undecided: 1}},
		{`{"rows":[{"id":1},{"id":2}],"truncated":true}`, `{"rows":[{"id":3}],"truncated":false}`, result.Overlap{First: 2, Undecided: 1}},
		{`{"row":{"id":1}}`, `{"row":null}`, result.Overlap{First: 1}},
	} {
		if got := result.Compare(result.New([]byte(c.first)), result.New([]byte(c.second)), []string{"id"}); *got != c.want {
			t.Errorf("%s beside %s: got %+v, want %+v", c.first, c.second, *got, c.want)
		}
	}
}
