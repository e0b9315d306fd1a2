package gen

import (
	"fmt"
	"io"
	"io/fs"
	"time"
)

// progress shows a step with its time on a terminal, once it has taken a second. The result
// ends the step, and clears the line. Logs and pipes get nothing.
func (o *options) progress(step string) (done func()) {
	if !isTerminal(o.Stderr) {
		return func() {}
	}
	const clearLine = "\r\x1b[K"
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticks := time.Tick(time.Second)
		for seconds := 1; ; seconds++ {
			select {
			case <-ticks:
				fmt.Fprintf(o.Stderr, "%s%s (%d s)", clearLine, step, seconds)
			case <-stop:
				if seconds > 1 {
					fmt.Fprint(o.Stderr, clearLine)
				}
				return
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Stat() (fs.FileInfo, error) })
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}
