package console

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// A submission is a form as it was sent. A browser's POST is answered with an
// address that holds it, so that Back and reload show the result and send nothing.
type submission struct {
	// ID is equal for the two posts of a double click. It is empty for a form that is
	// only filled in.
	ID   string
	Tool string
	Form url.Values
	// Written is the call of a tool that writes, which no GET ever makes.
	Written *written
}

// fromBrowser reports whether the request is the post of one of our forms. A
// script's post has no "once", and gets its page in reply.
func (v *visit) fromBrowser() bool { return v.PostForm.Has("once") }

// formID is equal for equal posts of one showing of a form.
func (c *console) formID(v *visit) string {
	showing := cmp.Or(v.PostForm.Get("once"), rand.Text())
	mac := hmac.New(sha256.New, c.SessionKey)
	fmt.Fprintf(mac, "form %q", []string{v.operator.Subject, v.page, v.URL.RawQuery, showing, v.PostForm.Encode()})
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (v *visit) runPurpose(tool string) string {
	return fmt.Sprintf("run %q", []string{v.page, tool, v.operator.Subject})
}

// submission returns the form of a tool that the address holds, or that was
// posted, or else only what there is to fill it in with.
func (c *console) submission(v *visit, tool string) (submission, error) {
	switch sealed := v.URL.Query().Get("run"); {
	case sealed != "":
		if long, named := c.memory.entries.Get("address " + sealed); named {
			sealed = long.(string)
		}
		sent, ok := unseal[submission](c.sealer, v.runPurpose(tool), sealed)
		if !ok {
			return sent, problem{Status: http.StatusGone, Detail: "This address is of a result that has expired, or that is another operator's. Nothing was run. Activity has every call that was made."}
		}
		return sent, nil
	case v.posted():
		return submission{ID: c.formID(v), Tool: tool, Form: filledIn(v.Form)}, nil
	}
	if draft := c.draft(v); draft != nil {
		return submission{Form: draft}, nil
	}
	return submission{Form: v.Form}, nil
}

// addressOf is where a submission's result is shown.
func (c *console) addressOf(v *visit, sent submission, query url.Values) string {
	sealed := seal(c.sealer, v.runPurpose(sent.Tool), sessionAge, sent)
	if len(sealed) > maxSealed {
		// This process keeps what is too long for an address, under a name.
		name := rand.Text()
		c.memory.entries.Add("address "+name, sealed)
		sealed = name
	}
	return strings.TrimPrefix(link(v.page, query, "run", sealed), "./")
}

func filledIn(form url.Values) url.Values {
	form = maps.Clone(form)
	maps.DeleteFunc(form, func(name string, values []string) bool { return name == "once" || strings.Join(values, "") == "" })
	return form
}

// sealDraft keeps a form that was posted without a session, to fill it in again
// after the sign-in. A draft never runs by itself.
func (c *console) sealDraft(v *visit) string {
	if v.page == "sign-in" || !v.fromBrowser() {
		return ""
	}
	if sealed := seal(c.sealer, "draft "+v.page, sessionAge, filledIn(v.PostForm)); len(sealed) <= maxSealed {
		return sealed
	}
	return ""
}

func (c *console) draft(v *visit) url.Values {
	form, _ := unseal[url.Values](c.sealer, "draft "+v.page, v.Form.Get("draft"))
	return form
}
