// Helpdesk is a sample application that serves its database to agents.
//
//	go run ./examples/helpdesk mcp call list_tickets --as bob limit=3
package main

import (
	"os"

	"github.com/agentkit/agentkit/examples/helpdesk/app"
)

func main() {
	if app.Command().Execute() != nil {
		os.Exit(1)
	}
}
