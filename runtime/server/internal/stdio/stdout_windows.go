package stdio

import (
	"os"

	"golang.org/x/sys/windows"
)

// ClaimStdout returns the only way to standard output. Until release is called,
// whatever is written to os.Stdout or the standard handle goes to standard error.
func ClaimStdout() (out *os.File, release func() error, err error) {
	if err := windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(os.Stderr.Fd())); err != nil {
		return nil, nil, err
	}
	// Windows cannot point an open handle elsewhere. Overwriting the File itself
	// reaches everyone who has kept the pointer.
	private := *os.Stdout
	*os.Stdout = *os.Stderr
	return &private, func() error {
		*os.Stdout = private
		return windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(private.Fd()))
	}, nil
}
