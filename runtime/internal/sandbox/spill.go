package sandbox

import (
	"crypto/rand"
	"io"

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

const chunkBytes = 32 << 10

// A spillFile grows by chunks. A slice that grew by copying would leave several times its
// size in garbage, which is charged to nobody.
type spillFile struct {
	// SliceFile stays empty, and supplies the methods that have nothing to do.
	vfsutil.SliceFile
	box    *box
	chunks []*[chunkBytes]byte
	size   int64
}

func (f *spillFile) ReadAt(data []byte, at int64) (n int, _ error) {
	for n < len(data) {
		next := at + int64(n)
		if next >= f.size {
			return n, io.EOF
		}
		rest := f.chunks[next/chunkBytes][next%chunkBytes:]
		n += copy(data[n:], rest[:min(int64(len(rest)), f.size-next)])
	}
	return n, nil
}

func (f *spillFile) WriteAt(data []byte, at int64) (n int, _ error) {
	if err := f.Truncate(max(f.size, at+int64(len(data)))); err != nil {
		return 0, err
	}
	for n < len(data) {
		next := at + int64(n)
		n += copy(f.chunks[next/chunkBytes][next%chunkBytes:], data[n:])
	}
	return n, nil
}

// Truncate also lengthens the file. A file keeps its chunks until it is closed.
func (f *spillFile) Truncate(size int64) error {
	for !f.box.ended() && int64(len(f.chunks))*chunkBytes < size {
		f.box.hold(chunkBytes)
		f.chunks = append(f.chunks, new([chunkBytes]byte))
	}
	if f.box.ended() {
		return sqlite3.IOERR_WRITE
	}
	f.size = size
	return nil
}

func (f *spillFile) Size() (int64, error) { return f.size, nil }

// SizeHint does nothing, so that a file grows only where it is charged for.
func (*spillFile) SizeHint(int64) error { return nil }

func (f *spillFile) Close() error { return f.box.Memory.Hold(-len(f.chunks) * chunkBytes) }
