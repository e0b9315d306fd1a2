package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/cli/internal/render"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/internal/tokentable"
	"github.com/agentkit/agentkit/runtime/server"
)

type tokenJSON struct {
	ID       string    `json:"id"`
	Secret   string    `json:"secret,omitempty"`
	Subject  string    `json:"subject"`
	Client   string    `json:"client"`
	Scopes   []string  `json:"scopes"`
	Tier     string    `json:"tier,omitempty"`
	Status   string    `json:"status"`
	Created  time.Time `json:"created"`
	Expires  time.Time `json:"expires,omitzero"`
	Revoked  time.Time `json:"revoked,omitzero"`
	LastUsed time.Time `json:"last_used,omitzero"`
}

func jsonOfToken(t auth.Token, secret string) tokenJSON {
	return tokenJSON{t.ID, secret, t.Subject, t.Client, t.Scopes, t.Tier, t.Status(), t.Created, t.Expires, t.Revoked, t.LastUsed}
}

func (c *commands) token() *cobra.Command {
	cmd := group("token", "Create, list and revoke bearer tokens")
	cmd.AddCommand(c.tokenCreate(), c.tokenList(), c.tokenRevoke())
	return cmd
}

func (c *commands) tokenCreate() *cobra.Command {
	var (
		spec      auth.Spec
		noConnect bool
		flags     serverFlags
	)
	cmd := &cobra.Command{
		Use:   "create --subject SUBJECT --client NAME",
		Short: "Create a token, and print its secret once",
		Long:  "Create a token. Its secret alone goes to standard output, and cannot be shown again.",
		Args:  cobra.NoArgs,
	}
	cmd.Flags().StringVar(&spec.Subject, "subject", "", "the `user` whom the token acts for (required)")
	cmd.Flags().StringVar(&spec.Client, "client", "", "the `name` of the program that will hold it (required)")
	cmd.Flags().StringSliceVar(&spec.Scopes, "scope", nil, "a `permission` to add to "+runtime.ScopeConnect)
	cmd.Flags().BoolVar(&noConnect, "no-connect", false, "leave out "+runtime.ScopeConnect+", as for a token that only opens the console")
	cmd.Flags().StringVar(&spec.Tier, "tier", "", "the rate-limit `tier`, such as "+core.TierTrusted)
	cmd.Flags().Var(moment{&spec.Expires, 1}, "expires", "end at this date or time, or after this long, such as 90d (default never)")
	asJSON := addJSON(cmd, "print the token and its secret as JSON")
	flags.addAudit(cmd)
	cmd.RunE = c.run(func(s *session, _ []string) error {
		spec := spec
		switch spec.Tier = tierName(spec.Tier); {
		case spec.Subject == "" || spec.Client == "":
			return errors.New("a token needs --subject and --client")
		case !noConnect:
			spec.Scopes = append(slices.Clip(spec.Scopes), runtime.ScopeConnect)
		case len(spec.Scopes) == 0:
			return errors.New("--no-connect needs a --scope")
		}
		return s.createToken(spec, flags, *asJSON)
	})
	return cmd
}

func (s *session) createToken(spec auth.Spec, flags serverFlags, asJSON bool) error {
	tokens, err := s.tokens()
	if err != nil {
		return err
	}
	record, err := s.tokenRecorder(flags, "cli:create_token")
	if err != nil {
		return err
	}
	token, secret, err := tokens.Create(s.ctx, spec)
	if err != nil {
		return err
	}
	record(token)
	if _, known := s.app.Rates[spec.Tier]; !known && spec.Tier != "" && spec.Tier != core.TierTrusted {
		fmt.Fprintf(s.errOut, "Tier %q has the default limit unless serve is given a --rate for it.\n", spec.Tier)
	}
	if asJSON {
		return render.Line(s.out, jsonOfToken(token, secret))
	}
	fmt.Fprintf(s.errOut, "Created token %s for %s on %s. Keep its secret now; it is not shown again.\n", token.ID, printable.Text(token.Subject), printable.Text(token.Client))
	_, err = fmt.Fprintln(s.out, secret)
	return err
}

// tokenRecorder returns a function that audits an action on a token, since a token is
// a way to act as its subject.
func (s *session) tokenRecorder(flags serverFlags, action string) (func(auth.Token), error) {
	var config server.Config
	if err := s.record(&config, flags); err != nil {
		return nil, err
	}
	return func(t auth.Token) {
		config.Auditor.Record(s.ctx, runtime.Event{
			Time: time.Now(), Subject: t.Subject, Client: t.Client, TokenID: t.ID, Actor: operator(),
			Tool: action, Via: "cli", Outcome: runtime.OutcomeOK,
		})
	}, nil
}

func (c *commands) tokenList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List tokens, newest first", Args: cobra.NoArgs}
	subject := cmd.Flags().String("subject", "", "only the tokens of this `user`")
	limit := cmd.Flags().Uint16("limit", 100, "the most tokens to show, or 0 for all")
	asJSON := addJSON(cmd, "print a line of JSON per token")
	cmd.RunE = c.run(func(s *session, _ []string) error {
		return s.listTokens(auth.Query{Subject: *subject, Limit: int(*limit)}, *asJSON)
	})
	return cmd
}

func (s *session) listTokens(query auth.Query, asJSON bool) error {
	tokens, err := s.tokens()
	if err != nil {
		return err
	}
	found, total, err := tokens.Find(s.ctx, query)
	if err != nil {
		return err
	}
	if total > len(found) {
		defer fmt.Fprintf(s.errOut, "These are the newest %d of %d tokens; raise --limit, or use 0 for all.\n", len(found), total)
	}
	list := render.NewList(s.out, asJSON, "ID", "SUBJECT", "CLIENT", "SCOPES", "TIER", "STATUS", "EXPIRES", "LAST USED")
	for _, t := range found {
		list.Add(jsonOfToken(t, ""), t.ID, t.Subject, t.Client, strings.Join(t.Scopes, " "), cmp.Or(t.Tier, "default"),
			t.Status(), render.Time(t.Expires), render.Time(t.LastUsed))
	}
	return list.Close("No tokens. Make one with: token create --subject SUBJECT --client NAME")
}

func (c *commands) tokenRevoke() *cobra.Command {
	var flags serverFlags
	cmd := &cobra.Command{
		Use:   "revoke ID...",
		Short: "Revoke tokens, on every replica within 5 s",
		Args:  cobra.MinimumNArgs(1),
		RunE:  c.run(func(s *session, ids []string) error { return s.revokeTokens(ids, flags) }),
	}
	flags.addAudit(cmd)
	return cmd
}

// revokeTokens opens the audit last, so that a fault there cannot keep a token alive.
func (s *session) revokeTokens(ids []string, flags serverFlags) error {
	tokens, err := s.tokens()
	if err != nil {
		return err
	}
	var errs []error
	var revoked []auth.Token
	for _, id := range ids {
		// Whoever finds a leaked secret has that, and it should not be echoed.
		if parts := strings.Split(id, "_"); len(parts) == 3 {
			id = parts[1]
		}
		token, first, err := tokentable.Of(tokens).End(s.ctx, id)
		if err != nil {
			errs = append(errs, fmt.Errorf("%q: %w", id, err))
			continue
		}
		fmt.Fprintf(s.out, "Revoked %s.\n", id)
		if first {
			revoked = append(revoked, token)
		}
	}
	record, err := s.tokenRecorder(flags, "cli:revoke_token")
	if err != nil {
		return errors.Join(append(errs, err)...)
	}
	for _, token := range revoked {
		record(token)
	}
	return errors.Join(errs...)
}
