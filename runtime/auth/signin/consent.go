package signin

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
	"github.com/agentkit/agentkit/runtime/auth/internal/bearer"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/userpage"
)

const maxListed = 25

//go:embed consent.html
var consentBody string

var consentPage = page.Parse(consentBody)

type consent struct {
	Client, Subject, Until string
	// Publisher is the host of the client's metadata document, if it has one.
	Publisher, Place string
	Local            bool
	// Always is what the client gets with no box ticked.
	Always  userpage.Reach
	Choices []choice
}

type choice struct {
	Name, Label string
	Adds        userpage.Reach
	Ticked      bool
}

// scopes returns mcp:connect, and then each permission that a tool requires or the
// application describes.
func (c Config) scopes() []string {
	names := slices.Collect(maps.Keys(c.Permissions))
	for _, tool := range c.Tools {
		names = append(names, tool.Requires...)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == runtime.ScopeConnect || name == runtime.ScopeAdmin || !bearer.ValidScope(name)
	})
	slices.Sort(names)
	return append([]string{runtime.ScopeConnect}, slices.Compact(names)...)
}

// offered returns the permissions that the client asked for, or all if it named
// none, as far as the user may give them. Others are left out, not refused: clients
// ask every server for such scopes as openid, and the token's answer says what they got.
func (s *Server) offered(req request) []string {
	asked := strings.Fields(req.query.Get("scope"))
	return slices.DeleteFunc(slices.Clone(s.scopes[1:]), func(scope string) bool {
		return !req.user.HasScopes(scope) || len(asked) > 0 && !slices.Contains(asked, scope)
	})
}

func (s *Server) showConsent(v *page.Visit, req request) error {
	offered := s.offered(req)
	view := consent{
		Client: req.client.name, Subject: req.user.Subject, Until: time.Now().Add(s.config.Lifetime).UTC().Format("2 January 2006"),
		Place: req.redirect.place, Local: req.redirect.local, Always: describe(s.visible(req.caller(nil))),
	}
	if u, err := url.Parse(req.client.id); err == nil {
		view.Publisher = u.Hostname()
	}
	for _, name := range offered {
		others := slices.DeleteFunc(slices.Clone(offered), func(other string) bool { return other == name })
		with, without := s.visible(req.caller(offered)), req.caller(others)
		adds := describe(slices.DeleteFunc(with, func(t runtime.Tool) bool { return t.VisibleTo(without) }))
		// A user opts in to changes.
		ticked := adds.Changes == "" && name != runtime.ScopeWrite
		view.Choices = append(view.Choices, choice{name, s.label(name), adds, ticked})
	}
	return v.Render(http.StatusOK, consentPage, "Allow this connection?", view)
}

func (s *Server) label(permission string) string {
	if permission == runtime.ScopeWrite {
		return cmp.Or(s.config.Permissions[permission], "Make changes in your name")
	}
	return cmp.Or(s.config.Permissions[permission], "Use the permission “"+permission+"”")
}

// caller is who the client would be with the permissions.
func (req request) caller(permissions []string) policy.Caller {
	return auth.Token{Spec: req.token(permissions)}.Caller()
}

// visible returns the tools that a client sees.
func (s *Server) visible(caller policy.Caller) []runtime.Tool {
	tools := slices.DeleteFunc(slices.Clone(s.config.Tools), func(t runtime.Tool) bool { return !t.VisibleTo(caller) })
	for i := range tools {
		tools[i].Tables = slices.DeleteFunc(slices.Clone(tools[i].Tables), func(table *resource.Spec) bool {
			return !caller.HasScopes(table.Requires...)
		})
	}
	return tools
}

// describe names what generated tools read, and every other tool itself. A tool
// that does not promise to be read-only counts as a change.
func describe(tools []runtime.Tool) userpage.Reach {
	var reads, changes []string
	related := false
	for _, tool := range tools {
		switch {
		case !tool.ReadOnly:
			changes = append(changes, tool.Name+alsoWritten(tool))
		case tool.Resource != nil:
			reads = append(reads, tool.Resource.Plural)
			related = related || len(tool.Resource.Includes) > 0
		case tool.Tables != nil:
			for _, table := range tool.Tables {
				reads = append(reads, table.Plural)
			}
		default:
			reads = append(reads, "“"+tool.Name+"”")
		}
	}
	return userpage.Reach{Reads: list(reads), Changes: list(changes), Related: related}
}

// alsoWritten names the children and the links that a generated write can change.
func alsoWritten(tool runtime.Tool) string {
	for _, a := range []resource.Ability{resource.Create, resource.Update} {
		if s := tool.Resource; s != nil && offer.ToolName(s, a) == tool.Name {
			if names := offer.IncludeNames(s, slices.Concat(offer.Children(s, a), offer.Links(s, a))); names != nil {
				return " with its " + strings.Join(names, " and ")
			}
		}
	}
	return ""
}

func list(names []string) string {
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > maxListed {
		names = append(names[:maxListed], fmt.Sprintf("and %d more", len(names)-maxListed))
	}
	return strings.ReplaceAll(strings.Join(names, ", "), "_", " ")
}
