package console

import (
	"bytes"
	"crypto/rand"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/invisible"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/internal/redact"
)

//go:embed templates assets
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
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
	Once string
}

func (c *console) frame(v *visit, title string) frame {
	return frame{App: c.Name, Title: title, Tabs: tabs, Operator: v.operator, Session: v.session, Development: c.Development, Once: rand.Text()}
}

// render writes nothing unless the whole page can be written.
func render[T any](v *visit, status int, name string, data T) error {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name+".html", data); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = v.w.Write(reveal(page.String())) // a reader who has left needs no answer
	return nil
}

// reveal spells out the invisible characters of a page's text. A model reads them, so a
// reviewer has to see them. Attributes keep theirs, so that a form sends back what it was
// given; html/template has escaped every angle bracket that is not a tag's.
func reveal(page string) (shown []byte) {
	for part := range strings.SplitAfterSeq(page, ">") {
		text, _, _ := strings.Cut(part, "<")
		shown = append(append(shown, invisible.AsJSON(text)...), part[len(text):]...)
	}
	return shown
}

func serveAsset(v *visit) error {
	content, err := files.ReadFile("assets/" + v.page)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", map[string]string{"console.css": "text/css; charset=utf-8", "icon.svg": "image/svg+xml"}[v.page])
	_, _ = v.w.Write(content)
	return nil
}

// A problem is an error that the operator is shown as written.
type problem struct {
	status int
	detail string
}

func (p problem) Error() string { return p.detail }

type problemPage struct {
	frame
	Status int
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
		p = problem{http.StatusInternalServerError, "The page could not be built. The server's log has the cause."}
	}
	page := problemPage{frame: c.frame(v, http.StatusText(p.status)), Status: p.status, Detail: p.detail}
	if name == "sign-in" {
		draft := c.sealDraft(v)
		page.Title, page.Form, page.Kept, page.Next = "Sign in", c.Tokens != nil, draft != "", v.destination(draft)
	}
	if err := render(v, p.status, name, page); err != nil {
		c.logCause(v, err)
		http.Error(v.w, p.detail, p.status)
	}
}

func (c *console) logCause(v *visit, err error) {
	if v.Context().Err() == nil {
		c.Logger.ErrorContext(v.Context(), "agentkit: console request failed", "page", v.page, "cause", redact.Error(err))
	}
}
