package redislimit_test

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/cli"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/ratelimit/redislimit"
)

// The client connects at the first call, so commands that make none need no Redis.
func Example() {
	app := cli.App{Name: "helpdesk"}

	// snippet:start redis
	client := redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS_ADDR")})
	defer client.Close()
	app.Limiter = func(local *ratelimit.Memory, logger *slog.Logger) runtime.Limiter {
		return redislimit.New(client, local, redislimit.Options{Prefix: "helpdesk", Logger: logger})
	}
	// snippet:end redis

	fmt.Println(cli.Command(app).Name())
	// Output: mcp
}
