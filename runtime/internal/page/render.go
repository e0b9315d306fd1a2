package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"

	"github.com/agentkit/agentkit/internal/invisible"
)

// SharedStyle is the part of the stylesheet that the console has too.
//
//go:embed shared.css
var SharedStyle string

//go:embed page.css
var styleFile string

// A browser hashes a style after it has made every line end in LF.
var (
	style     = strings.ReplaceAll(SharedStyle+styleFile, "\r\n", "\n")
	styleHash = sha256.Sum256([]byte(style))
)

// There is no form-action, which Chromium also applies to the redirect back to a
// client, and no opener policy, which would cut a sign-in popup off from its client.
var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) + "'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
	"X-Frame-Options":         "DENY",
	"X-Content-Type-Options":  "nosniff",
	"Cache-Control":           "no-store",
	// Under no-referrer a browser would send "Origin: null" with our own forms.
	"Referrer-Policy": "same-origin",
}

//go:embed layout.html
var layout string

var problemPage = Parse(`<p role="alert">{{.Data}}</p>`)

type frame struct {
	Name, Title, FormToken string
	// Login leads to another account. It is empty if nobody is known to be signed in.
	Subject, Login, UserPage string
	Style                    template.CSS
	Data                     any
}

// Parse returns a page with the given body, and panics if that is malformed. The
// body finds its data in .Data, and puts {{template "token" $}} in its form.
func Parse(body string) *template.Template {
	page := template.Must(template.New("page").Funcs(Functions).Parse(layout))
	template.Must(page.New("body").Parse(body))
	return page
}

// Render sends a page from [Parse], or nothing if it fails.
func (v *Visit) Render(status int, page *template.Template, title string, data any) error {
	f := frame{Name: v.site.Name, Title: title, FormToken: v.formToken, Style: template.CSS(style), Data: data}
	if v.signedIn {
		f.Subject, f.Login = v.subject, v.login()
	}
	if v.subject != "" && title != UserPageTitle {
		f.UserPage = v.site.UserPage
	}
	return Write(v.Writer, status, page, f)
}

// UserPageTitle is that of the page to which all the others link.
const UserPageTitle = "Your agents"

// Write sends a template's page, or nothing if it fails.
func Write[T any](w http.ResponseWriter, status int, page *template.Template, data T) error {
	var text strings.Builder
	if err := page.Execute(&text, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(reveal(text.String())) // a reader who has left needs no answer
	return nil
}

// reveal spells out the invisible characters of a page's text. A model reads them, so a
// person has to see them. Attributes keep theirs, so that a form sends back what it was
// given; html/template has escaped every angle bracket that is not a tag's.
func reveal(page string) (shown []byte) {
	for part := range strings.SplitAfterSeq(page, ">") {
		text, _, _ := strings.Cut(part, "<")
		shown = append(append(shown, invisible.AsJSON(text)...), part[len(text):]...)
	}
	return shown
}
