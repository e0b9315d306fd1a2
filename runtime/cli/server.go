package cli

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/ratelimit"
	"github.com/agentkit/agentkit/runtime/server"
)

// serverFlags describe a server. The zero value has rate limits and no audit, for
// the commands that call nothing.
type serverFlags struct {
	audit          []string
	auditDir       string
	auditArguments bool
	auditNoKeys    bool
	// logUntilMigrated lets the log stand in for an audit table that was never created.
	logUntilMigrated bool

	rates       map[string]int
	noRateLimit bool

	hosts, origins, proxies  []string
	approvalURL              string
	drainDelay               time.Duration
	console, approveInClient bool
}

func (f *serverFlags) addAudit(cmd *cobra.Command) {
	cmd.PreRun = func(*cobra.Command, []string) { f.logUntilMigrated = !cmd.Flags().Changed("audit") }
	cmd.Flags().StringSliceVar(&f.audit, "audit", []string{"table"}, "where calls are recorded: table, log, both with a comma, or none")
	cmd.Flags().StringVar(&f.auditDir, "audit-dir", "", "also record calls in daily files in this `folder`")
	cmd.Flags().BoolVar(&f.auditArguments, "audit-arguments", false, "also record the values of arguments, which may be personal data")
	cmd.Flags().BoolVar(&f.auditNoKeys, "audit-no-keys", false, "do not record the keys of the records that a call returned")
}

func (f *serverFlags) addServing(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringToIntVar(&f.rates, "rate", nil, "calls a minute as `tier=n`, -1 for no limit (default=60,trusted=300,unauthenticated=10)")
	flags.BoolVar(&f.noRateLimit, "no-rate-limit", false, "turn rate limits off")
	flags.StringSliceVar(&f.hosts, "allowed-host", nil, "a `name` under which clients reach the server")
	flags.StringSliceVar(&f.origins, "allowed-origin", nil, "the `origin` of a web page that may call the server")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil, "an address or `range` whose X-Forwarded-For is believed")
	flags.DurationVar(&f.drainDelay, "drain-delay", 0, "how long to go on serving after /readyz starts to fail at shutdown")
	flags.BoolVar(&f.approveInClient, "approve-in-client", false, "over HTTP, let whoever holds a token approve its writes in the client")
	flags.StringVar(&f.approvalURL, "approval-url", "", "the `URL` of an approval page that another process serves, for agents to link to")
	cmd.MarkFlagsMutuallyExclusive("rate", "no-rate-limit")
}

// server opens the backend and whatever the flags ask for, and builds the server.
func (s *session) server(flags serverFlags) (*server.Server, error) {
	limiter, err := s.limiter(flags)
	if err != nil {
		return nil, err
	}
	if flags.approvalURL != "" {
		s.options = append(s.options, runtime.WithApprovalURL(flags.approvalURL))
	}
	backend, err := s.backend()
	if err != nil {
		return nil, err
	}
	config := server.Config{
		Name: s.app.Name, Version: s.app.Version, Instructions: s.app.Instructions,
		Tools: backend.Tools, Catalog: backend.Catalog,
		Logger: s.log, Limits: s.app.Limits, Limiter: limiter, HashKey: s.key("arguments hash"), Ready: backend.ping,
		AllowedHosts: flags.hosts, AllowedOrigins: flags.origins, TrustedProxies: flags.proxies, DrainDelay: flags.drainDelay,
		AuditArguments: flags.auditArguments, OmitAuditKeys: flags.auditNoKeys,
	}
	if flags.approveInClient {
		if config.ApprovalKey = s.key("approval"); config.ApprovalKey == nil {
			return nil, errors.New("--approve-in-client signs its questions with a key from " + cursorKeysVariable + ", which is not set")
		}
	}
	if err := s.record(&config, flags); err != nil {
		return nil, err
	}
	if s.app.Configure != nil {
		if err := s.app.Configure(s.ctx, &config); err != nil {
			return nil, err
		}
	}
	s.auditor = config.Auditor
	return server.New(config)
}

func (b Backend) ping(ctx context.Context) error {
	if b.DB == nil {
		return nil
	}
	pool, err := b.DB.DB()
	if err != nil {
		return err
	}
	return pool.PingContext(ctx)
}

func (s *session) limiter(flags serverFlags) (runtime.Limiter, error) {
	if flags.noRateLimit {
		return nil, nil
	}
	tiers := ratelimit.Tiers{}
	maps.Copy(tiers, s.app.Rates)
	for name, perMinute := range flags.rates {
		tiers[tierName(name)] = perMinute
	}
	local, err := ratelimit.New(tiers)
	if err != nil || s.app.Limiter == nil {
		return local, err
	}
	if limiter := s.app.Limiter(local, s.log); limiter != nil {
		return limiter, nil
	}
	return nil, errors.New("the application's Limiter returned nil; use --no-rate-limit to go without")
}

// tierName gives the default tier, whose name is empty, a spelling in flags.
func tierName(flag string) string {
	if flag == "default" {
		return ""
	}
	return flag
}
