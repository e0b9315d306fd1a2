package console

import (
	"crypto/rand"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"sync"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/redact"
	"github.com/agentkit/agentkit/runtime/internal/review"
)

//go:embed templates assets
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(review.AddTo(template.New("").Funcs(page.Functions)).Funcs(functions).ParseFS(files, "templates/*.html"))
})

type tab struct{ Page, Title string }

var tabs = []tab{
	{"", "Surface"}, {"try", "Try"}, {"activity", "Activity"}, {"records", "Records"},
	{"changes", "Changes"}, {"discovery", "Discovery"}, {"tokens", "Tokens"},
}

// A frame is what every page has around it.
type frame struct {
	App, Title           string
	Tabs                 []tab
	Operator             policy.Caller
	Session, Development bool
	// Once tells this showing of the page's forms from any other.
	Once    string
	Mistake string
}

// A mistake is shown beside the form that has it, which keeps what was typed.
type mistake string

func (m mistake) Error() string { return string(m) }

func (f *frame) note(m mistake) { f.Mistake = string(m) }

func (c *console) frame(v *visit, title string) frame {
	return frame{App: c.Name, Title: title, Tabs: tabs, Operator: v.operator, Session: v.session, Development: c.Development, Once: rand.Text()}
}

// render sends a page, given the error from filling it in. A mistake is shown on the page,
// and any other error is returned.
func render(v *visit, name string, data interface{ note(mistake) }, err error) error {
	status := http.StatusOK
	if m, ok := errors.AsType[mistake](err); ok {
		data.note(m)
		status = http.StatusUnprocessableEntity
	} else if err != nil {
		return err
	}
	return page.Write(v.w, status, templates().Lookup(name+".html"), data)
}

func serveAsset(v *visit) error {
	content, err := files.ReadFile("assets/" + v.page)
	if err != nil {
		return err
	}
	if v.page == "console.css" {
		content = append([]byte(page.SharedStyle), content...)
	}
	v.w.Header().Set("Content-Type", map[string]string{"console.css": "text/css; charset=utf-8", "icon.svg": "image/svg+xml"}[v.page])
	_, _ = v.w.Write(content)
	return nil
}

// A problem is an error that the operator is shown as written.
type problem = page.Problem

type problemPage struct {
	frame
	Detail string
	// Form, Next and Kept belong to the sign-in page. Kept is true if Next has the
	// draft of a form.
	Form, Kept bool
	Next       string
}

func (c *console) fail(v *visit, err error) {
	name := "problem"
	p, known := errors.AsType[problem](err)
	if r, ok := errors.AsType[refusal](err); ok {
		name, p = "sign-in", problem(r)
		v.w.Header().Set("WWW-Authenticate", `Bearer realm="console"`)
	} else if !known {
		c.logCause(v, err)
		p = problem{Status: http.StatusInternalServerError, Detail: "The page could not be built. The server's log has the cause."}
	}
	v.Body = http.MaxBytesReader(v.w, v.Body, maxDraftBytes)
	if v.ParseForm() == nil && v.PostForm.Has("revoke") && p.Status != http.StatusNotFound {
		p.Detail += " The token was not revoked, so count on it still working."
	} else if name == "sign-in" && v.posted() && v.page == "changes" {
		p.Detail += " Your decision was not recorded."
	}
	shown := problemPage{frame: c.frame(v, http.StatusText(p.Status)), Detail: p.Detail}
	if name == "sign-in" {
		draft := c.sealDraft(v)
		shown.Title, shown.Form, shown.Kept, shown.Next = "Sign in", c.Tokens != nil, draft != "", v.destination(draft)
	}
	if err := page.Write(v.w, p.Status, templates().Lookup(name+".html"), shown); err != nil {
		c.logCause(v, err)
		http.Error(v.w, p.Detail, p.Status)
	}
}

func (c *console) logCause(v *visit, err error) {
	if v.Context().Err() == nil {
		c.Logger.ErrorContext(v.Context(), "agentkit: console request failed", "page", v.page, "cause", redact.Error(err))
	}
}
