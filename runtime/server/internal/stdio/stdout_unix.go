//go:build unix

package stdio

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// ClaimStdout returns the only way to standard output. Until release is called,
// whatever is written to the old descriptor goes to standard error.
func ClaimStdout() (out *os.File, release func() error, err error) {
	stdout := int(os.Stdout.Fd())
	// The copy closes on exec, so that no child process can write to the client.
	private, err := unix.FcntlInt(uintptr(stdout), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, nil, err
	}
	out = os.NewFile(uintptr(private), "stdout")
	if err := unix.Dup2(int(os.Stderr.Fd()), stdout); err != nil {
		return nil, nil, errors.Join(err, out.Close())
	}
	return out, func() error { return errors.Join(unix.Dup2(private, stdout), out.Close()) }, nil
}
