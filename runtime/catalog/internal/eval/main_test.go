package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestFigures(t *testing.T) {
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"set/tools.jsonl": {Data: []byte(`{"name":"a_1"} {"name":"b_2","inputSchema":{"properties":{"zebra":{}}}}`)},
		"set/dev.jsonl": {Data: []byte(`{"query":"zebra","tools":["b_2"]} {"query":"a_1 b_2","tools":["b_2"]}
			{"query":"b_2","tools":["a_1","b_2"]} {"query":"nothing","tools":["a_1"]}`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = run(&out, []string{folder}, 0)
	if got := strings.Join(strings.Fields(out.String()), " "); err != nil || !strings.HasSuffix(got, "dev.jsonl 2 4 50.0 75.0 62.5") {
		t.Errorf("got %s, %v", got, err)
	}
	if err := run(&out, []string{t.TempDir()}, 0); err == nil {
		t.Error("an empty folder was measured")
	}
}
