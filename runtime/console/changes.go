package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/result"
)

const changesAPage = 20

var settled = []runtime.ChangeStatus{
	runtime.ChangeApproved, runtime.ChangeApplied, runtime.ChangeRejected,
	runtime.ChangeExpired, runtime.ChangeReplaced, runtime.ChangeUnknown,
}

type changesPage struct {
	frame
	Enabled bool
	State   url.Values
	Lists   [2]changeList
	// Decided is the change that the operator has just answered.
	Decided *changeView
}

type changeList struct {
	Changes []changeView
	// First and Older lead to other pages, if there are any.
	First, Older string
}

type changeView struct{ runtime.Change }

func (c *console) changes(v *visit) error {
	store := runtime.ChangesOf(c.Invoker.Tools())
	page := changesPage{frame: c.frame(v, "Changes"), Enabled: store != nil, State: only(v.Form, "subject", "tool")}
	if store == nil {
		return render(v, http.StatusOK, "changes", page)
	}
	var err error
	if page.Lists[0], err = page.list(v, store, "waiting", runtime.ChangeWaiting); err != nil {
		return err
	}
	if page.Lists[1], err = page.list(v, store, "done", settled...); err != nil {
		return err
	}
	if id := v.Form.Get("decided"); id != "" {
		if change, err := store.Get(v.Context(), v.operator, id); err == nil && change.DecidedBy != "" {
			page.Decided = &changeView{change}
		}
	}
	return render(v, http.StatusOK, "changes", page)
}

// list reads the page of changes that follows the one whose id the parameter holds.
func (p *changesPage) list(v *visit, store *runtime.Changes, parameter string, statuses ...runtime.ChangeStatus) (list changeList, _ error) {
	query := runtime.ChangeQuery{Status: statuses, Subject: p.State.Get("subject"), Tool: p.State.Get("tool"), After: v.Form.Get(parameter), Limit: changesAPage + 1}
	changes, err := store.List(v.Context(), v.operator, query)
	if query.After != "" {
		list.First = link("changes", p.State) + "#" + parameter
	}
	if len(changes) > changesAPage {
		changes = changes[:changesAPage]
		list.Older = link("changes", p.State, parameter, changes[changesAPage-1].ID) + "#" + parameter
	}
	for _, change := range changes {
		list.Changes = append(list.Changes, changeView{change})
	}
	return list, changeProblem(err)
}

// decide approves or rejects a change. Giving one's own answer again changes nothing.
func (c *console) decide(v *visit) error {
	store := runtime.ChangesOf(c.Invoker.Tools())
	if store == nil {
		return problem{http.StatusNotFound, "No tool here is a generated write."}
	}
	id, approve := v.PostForm.Get("reject"), v.PostForm.Has("approve")
	if approve {
		id = v.PostForm.Get("approve")
	}
	if refusal := store.Decide(v.Context(), v.operator, id, runtime.Verdict{Approve: approve}); refusal != nil {
		change, err := store.Get(v.Context(), v.operator, id)
		if err != nil || change.DecidedBy != v.operator.Subject || change.Status == runtime.ChangeExpired || approve == (change.Status == runtime.ChangeRejected) {
			return changeProblem(refusal)
		}
	} else {
		c.Logger.InfoContext(v.Context(), "agentkit: change decided", "change", id, "approved", approve, "actor", v.operator.Subject)
	}
	return v.redirect("changes?decided=" + url.QueryEscape(id))
}

func changeProblem(err error) error {
	if errors.Is(err, runtime.ErrNoChange) {
		return problem{http.StatusNotFound, "No change has that id. It may have been pruned."}
	}
	if public, ok := errors.AsType[runtime.PublicError](err); ok {
		return problem{http.StatusConflict, "Nothing was done: " + string(public) + "."}
	}
	return err
}

func (c changeView) Waiting() bool { return c.Status == runtime.ChangeWaiting }

// Open is true while the change can still be rejected.
func (c changeView) Open() bool { return c.Waiting() || c.Status == runtime.ChangeApproved }

// Acts is true for an action, whose effects are known only once it has run.
func (c changeView) Acts() bool {
	return !slices.Contains([]resource.Ability{resource.Create, resource.Update, resource.Delete}, c.Ability)
}

func (c changeView) Finding() finding {
	return map[runtime.ChangeStatus]finding{
		runtime.ChangeWaiting:  {"waiting", "warn", ""},
		runtime.ChangeApproved: {"approved", "accent", "It is applied when the agent repeats its call."},
		runtime.ChangeApplied:  {"applied", "good", ""},
		runtime.ChangeRejected: {"rejected", "bad", ""},
		runtime.ChangeExpired:  {"expired", "", "Nothing was changed."},
		runtime.ChangeReplaced: {"replaced", "", "This approval was not used, and a newer request took its place."},
		runtime.ChangeUnknown:  {"outcome unknown", "bad", "The action began outside a transaction and did not report success. Check the record."},
	}[c.Status]
}

// Edits has the fields that change, in each record.
func (c changeView) Edits() (records []result.Record) {
	for _, r := range c.Records {
		records = append(records, result.Record{Label: r.Key, Fields: edits(r.Fields)})
	}
	return records
}

// Standing has the records of a waiting change as they are now.
func (c changeView) Standing() (records []result.Record) {
	for _, r := range c.Records {
		records = append(records, result.Record{Label: r.Key, Fields: edits(r.Shown)})
	}
	return slices.DeleteFunc(records, func(r result.Record) bool { return r.Fields == nil })
}

// Given has an action's inputs.
func (c changeView) Given() []result.Edit { return edits(c.Inputs) }

func edits(fields []runtime.FieldChange) (all []result.Edit) {
	for _, f := range fields {
		all = append(all, result.NewEdit(f.Name, f.From, f.To))
	}
	return all
}
