package sandbox

import (
	"crypto/rand"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// A spill is the only file system that a sandbox has. Its files are in the query's memory.
//
// SQLite does not look at the deadline while it sorts. But with files to spill to, it sorts
// a megabyte at a time and then writes, and a write fails once the query has ended.
type spill struct {
	box  *box
	name string
}

func (b *box) newSpill() spill {
	s := spill{b, rand.Text()}
	vfs.Register(s.name, s)
	return s
}

func (s spill) Open(_ string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	return &spillFile{box: s.box}, flags, nil
}

func (spill) Delete(string, bool) error                   { return sqlite3.IOERR_DELETE_NOENT }
func (spill) Access(string, vfs.AccessFlag) (bool, error) { return false, nil }
func (spill) FullPathname(name string) (string, error)    { return name, nil }

type spillFile struct {
	vfsutil.SliceFile
	box *box
}

func (f *spillFile) WriteAt(data []byte, at int64) (int, error) {
	before := cap(f.SliceFile)
	n, err := f.SliceFile.WriteAt(data, at)
	if f.box.hold(cap(f.SliceFile)-before) != nil || f.box.ctx.Err() != nil {
		return 0, sqlite3.IOERR_WRITE
	}
	return n, err
}

// SizeHint does nothing, so that a file grows only where it is charged for.
func (*spillFile) SizeHint(int64) error { return nil }

func (f *spillFile) Close() error { return f.box.hold(-cap(f.SliceFile)) }
