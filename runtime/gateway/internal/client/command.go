package client

import (
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Command is a server that runs as a child process.
type Command struct {
	Args, Env []string
	Dir       string
	Stderr    io.Writer
}

// inherited names the variables that a program needs in order to run. The rest of
// our environment may hold secrets.
var inherited = []string{
	"PATH", "HOME", "USER", "LANG", "TZ", "TMPDIR",
	"SYSTEMROOT", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP",
}

// grace is how long a process gets after its input closes, and again after SIGTERM.
const grace = time.Second

func (c Command) transport(*Session) mcp.Transport {
	command := exec.Command(c.Args[0], c.Args[1:]...)
	command.Dir, command.Stderr, command.WaitDelay = c.Dir, c.Stderr, grace
	command.Env = []string{} // Nil would pass everything on.
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	command.Env = append(command.Env, c.Env...)
	return &mcp.CommandTransport{Command: command, TerminateDuration: grace}
}
