package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"

	"github.com/agentkit/agentkit/internal/invisible"
)

//go:embed page.css
var styleFile string

// A browser hashes a style after it has made every line end in LF.
var (
	style     = strings.ReplaceAll(styleFile, "\r\n", "\n")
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

const layout = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}{{with .Name}} · {{.}}{{end}}</title>
<link rel="icon" href="data:,">
<style>{{.Style}}</style>
<main>
{{with .Name}}<p class="brand">{{.}}</p>{{end}}
<h1>{{.Title}}</h1>
{{template "body" .}}
</main>
</html>
{{define "token"}}<input type="hidden" name="` + formField + `" value="{{.FormToken}}">{{end}}`

var problemPage = Parse(`<p role="alert">{{.Data}}</p>`)

type frame struct {
	Name, Title, FormToken string
	Style                  template.CSS
	Data                   any
}

// Parse returns a page with the given body, and panics if that is malformed. The
// body finds its data in .Data, puts {{template "token" $}} in its form, and passes
// others' text through visible.
func Parse(body string) *template.Template {
	page := template.Must(template.New("page").Funcs(template.FuncMap{"visible": Visible}).Parse(layout))
	template.Must(page.New("body").Parse(body))
	return page
}

// Render sends a page from [Parse], or nothing if it fails.
func (v *Visit) Render(status int, page *template.Template, title string, data any) error {
	var text bytes.Buffer
	if err := page.Execute(&text, frame{v.site.Name, title, v.formToken, template.CSS(style), data}); err != nil {
		return err
	}
	v.Writer.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.Writer.WriteHeader(status)
	_, _ = text.WriteTo(v.Writer) // the browser has gone
	return nil
}

// Visible spells out the characters that would hide or reorder text, as \u202e.
// Line breaks and tabs stay.
func Visible(text string) string { return invisible.AsJSON(text) }
