package userpage

import (
	_ "embed"
	"errors"
	"net/http"

	"github.com/agentkit/agentkit/runtime/internal/page"
	"github.com/agentkit/agentkit/runtime/internal/review"
)

//go:embed change.html
var changeBody string

var changePage = parse(changeBody)

type changeView struct {
	review.Change
	// Refusal says why the answer that was just sent was not taken.
	Refusal string
	// Address is the change's own. Confirming is true if Change is the preview of its undo.
	Address    string
	Confirming bool
}

// ServeChange answers at an address that ends in a change's id. An operator reaches anyone's.
func (p Pages) ServeChange(asked *page.Visit, id string) error {
	user, err := asked.User()
	if err != nil {
		return err
	}
	return (&visit{Visit: asked, Pages: p, user: user}).change(id, "./")
}

// change shows a change, and takes a decision on it. Its address is the prefix and its id.
func (v *visit) change(id, prefix string) error {
	c, err := v.Changes.Get(v.Request.Context(), v.user, id)
	switch {
	case err != nil:
		return err
	case v.Posted():
		decision := v.Request.PostForm.Get("decision")
		return v.answered(c.ID, prefix, v.Changes.Decide(v.Request.Context(), v.user, id, decision))
	case !c.Undoable || !v.Request.Form.Has("undo"):
		return v.showChange(http.StatusOK, changeView{Change: c, Address: prefix + c.ID})
	}
	undo, err := v.Changes.PreviewUndo(v.Request.Context(), v.user, id)
	if err != nil {
		return err
	}
	view := changeView{Change: *undo, Address: prefix + c.ID, Confirming: true}
	return v.Render(http.StatusOK, changePage, "If you confirm, you will "+undo.Summary+".", view)
}

// answered leads to the change as it now is, also if the answer was refused.
func (v *visit) answered(id, prefix string, err error) error {
	refusal, refused := errors.AsType[page.Problem](err)
	if err == nil {
		return v.Redirect(prefix + id)
	} else if !refused {
		return err
	}
	c, err := v.Changes.Get(v.Request.Context(), v.user, id)
	if err != nil {
		return err
	}
	return v.showChange(refusal.Status, changeView{Change: c, Refusal: refusal.Detail, Address: prefix + id})
}

func (v *visit) showChange(status int, c changeView) error {
	title := c.Title()
	if c.Approvable() {
		title = "If you approve, the agent will " + c.Summary + "."
	}
	return v.Render(status, changePage, title, c)
}
