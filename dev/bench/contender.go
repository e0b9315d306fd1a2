package main

import (
	"context"
	"os/exec"
	"path/filepath"

	"github.com/agentkit/agentkit/dev/bench/rig"
	"github.com/agentkit/agentkit/dev/bench/servers"
)

// A contender is one server in the comparison.
type contender struct {
	name, label string
	agentkit    bool

	address string
	// heads start a request, one for each subject.
	heads    []string
	process  *rig.Process
	checkers [connections]checker
	// samples has one entry per round, for each case.
	samples map[string][]sample
	peakRSS float64
}

// contenders are in the order of the report.
func contenders() []*contender {
	return []*contender{
		{name: servers.Floor, label: "net/http + pgx (the floor)"},
		{name: servers.Typed, label: "net/http + database/sql, five columns"},
		{name: servers.TypedWhole, label: "net/http + database/sql, whole records"},
		{name: servers.GORM, label: "net/http + GORM, no MCP, no policy"},
		{name: servers.AllowAll, label: "agentkit, AllowAll", agentkit: true},
		{name: servers.Check, label: "agentkit, per-record check", agentkit: true},
		{name: servers.Stored, label: "agentkit, check + tokens, limit, audit", agentkit: true},
		{name: toolbox, label: "MCP Toolbox " + toolboxVersion + ", no policy, no log"},
		{name: servers.Baseline, label: "go-sdk + GORM, by hand"},
	}
}

func (c *contender) start(ctx context.Context, config servers.Config) (err error) {
	if c.address, err = rig.FreeAddress(); err != nil {
		return err
	}
	config.Name, config.Address, c.heads = c.name, c.address, nil
	for token := range config.Subjects {
		c.heads = append(c.heads, c.requestHead(token))
	}
	c.samples = map[string][]sample{}
	var cmd *exec.Cmd
	if c.name == toolbox {
		cmd, err = toolboxCommand(ctx, config)
	} else {
		cmd, err = rig.Self(config)
	}
	if err != nil {
		return err
	}
	c.process, err = rig.Start(ctx, cmd, filepath.Join(config.Dir, c.name+".log"), rig.Listening(c.address))
	return err
}

func (c *contender) requestHead(token string) string {
	head := "POST /mcp HTTP/1.1\r\nHost: " + c.address + "\r\nContent-Type: application/json\r\n" +
		"Accept: application/json, text/event-stream\r\nMcp-Protocol-Version: 2025-06-18\r\n"
	if c.name == toolbox {
		return head
	}
	return head + "Authorization: Bearer " + token + "\r\n"
}
