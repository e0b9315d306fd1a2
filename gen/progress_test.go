package gen

import (
	"bytes"
	"io/fs"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

type terminal struct{ bytes.Buffer }

func (*terminal) Stat() (fs.FileInfo, error) { return os.Stat(os.DevNull) }

func TestOnlyATerminalIsShownALongStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var long, short terminal
		var pipe bytes.Buffer
		ends := []func(){(&options{Stderr: &long}).progress("Compiling"), (&options{Stderr: &pipe}).progress("Compiling")}
		(&options{Stderr: &short}).progress("Compiling")()
		time.Sleep(2500 * time.Millisecond)
		for _, done := range ends {
			done()
		}
		if want := "\r\x1b[KCompiling (1 s)\r\x1b[KCompiling (2 s)\r\x1b[K"; long.String() != want || short.Len()+pipe.Len() > 0 {
			t.Errorf("a long step showed %q, a short one %q, and a pipe got %q", &long, &short, &pipe)
		}
	})
}
