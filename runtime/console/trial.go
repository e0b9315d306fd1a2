package console

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/console/internal/ordered"
	"github.com/agentkit/agentkit/runtime/console/internal/result"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

const (
	// maxPages bounds the calls of one request, which reads again whichever earlier
	// pages this process does not remember.
	maxPages = 40
	// maxVerdicts bounds the records of one comparison that are asked about.
	maxVerdicts = 100
)

// A trial is one form's calls, and what came of them.
type trial struct {
	Sides      []*side
	Comparison *result.Comparison
	// Write is the answer of a generated write.
	Write *result.Write
	// Since is what has come of the write since this answer, if anything has.
	Since string
	// Outdated is true if Apply found that its preview no longer held.
	Outdated bool
	// Added has the keys that were added to fields, so that rows can be matched.
	Added []string
	// Unexplained counts the records past maxVerdicts.
	Unexplained int
	// Page counts from 1. More is true if any caller has another.
	Page int
	More bool

	tool      *chosenTool
	arguments ordered.Object
	address   string
}

// A side is one caller's answer.
type side struct {
	answer
	Caller policy.Caller
	Key    string
	View   *result.View
	// Notes say what an agent is not told.
	Notes   []string
	Grant   *grantView
	Verdict *verdictView
	// Policies names those that decide beside the grant: a write's, and those of related records.
	Policies []string
	// Why leads to the form that asks about one record.
	Why string

	persona persona
}

// Sent is the arguments as JSON.
func (t *trial) Sent() string { return string(t.arguments.JSON()) }

// Address leads to this page of the result, or to one so many further on. It is
// empty if there is none.
func (t *trial) Address(further int) string {
	if n := t.Page + further; n >= 1 && n <= maxPages && (further <= 0 || t.More) {
		return "./" + t.address + "&n=" + strconv.Itoa(n)
	}
	return ""
}

// Repeatable is true if applying a write failed in a way that may pass.
func (t *trial) Repeatable() bool {
	final := []runtime.Outcome{runtime.OutcomeOK, runtime.OutcomeInvalid, runtime.OutcomeForbidden, runtime.OutcomeUnknown}
	return t.tool.Previews && t.arguments.Get("dry_run") == nil && !slices.Contains(final, t.Sides[0].Outcome)
}

// Who names a side, and tells two of one subject apart.
func (t *trial) Who(i int) string {
	if len(t.Sides) == 2 && t.Sides[0].Caller.Subject == t.Sides[1].Caller.Subject {
		return t.Sides[i].Caller.Subject + []string{" (first)", " (second)"}[i]
	}
	return t.Sides[i].Caller.Subject
}

func (c *console) show(v *visit, t *trial, sent submission, known []string) {
	t.Page, _ = strconv.Atoi(v.Form.Get("n"))
	t.Page = min(max(t.Page, 1), maxPages)
	if len(t.Sides) == 2 {
		t.addKeys()
	}
	for _, s := range t.Sides {
		if t.tool.ReadOnly {
			c.readPages(v, t, s, sent.ID)
		} else if w := sent.Written; w != nil {
			s.answer, s.View, t.Outdated = w.Answer, t.view(w.Answer), w.Outdated
			t.arguments, _ = ordered.Parse(w.Arguments)
		}
		c.explain(v, t, s, known)
	}
	if first := t.Sides[0]; t.tool.Previews && first.OK() {
		t.Write = result.NewWrite(first.Result, t.tool.own.Spec.Key)
		t.Since = c.outcomeSince(v, t, sent)
	}
	if len(t.Sides) == 2 && t.Sides[0].OK() && t.Sides[1].OK() {
		t.Comparison = result.Compare(t.Sides[0].View, t.Sides[1].View, c.shape(v, t))
	}
}

// Remark says what becomes of a record of a write that lists no fields.
func (t *trial) Remark(r runtime.RecordChange) string {
	switch applied := t.Write.Status == "applied"; {
	case applied && t.tool.is(resource.Delete):
		return "Deleted"
	case applied && r.Label == "":
		return "The write took effect, and this caller can no longer see the record"
	case applied || t.tool.is(resource.Create) || t.tool.is(resource.Update):
		return "No field that this caller gets changes"
	case t.tool.is(resource.Delete):
		return "To be deleted"
	}
	return "The application's own code acts on it, which a preview cannot foresee"
}

func (t *trial) view(a answer, earlier ...json.RawMessage) *result.View {
	switch {
	case !a.OK():
		return nil
	case t.tool.RawResult:
		return result.NewWhole(a.Result)
	}
	return result.New(a.Result, earlier...)
}

// readPages reads up to the trial's page. Each caller's pages end at other records,
// so a comparison needs the earlier ones too.
func (c *console) readPages(v *visit, t *trial, s *side, id string) {
	var earlier []json.RawMessage
	for n, arguments := 1, t.arguments; ; n++ {
		s.answer = c.read(v, fmt.Sprintf("%s %s %d", id, s.Key, n), s.Caller, t.tool.Name, arguments)
		cursor := result.Cursor(s.Result)
		if n == t.Page || cursor == "" {
			s.View, t.More = t.view(s.answer, earlier...), t.More || cursor != ""
			if n < t.Page && s.OK() {
				s.View.End()
			}
			return
		}
		earlier, arguments = append(earlier, s.Result), arguments.With("cursor", ordered.Quote(cursor))
	}
}

func (t *trial) names(argument string) (names []string) {
	if value := t.arguments.Get(argument); !jsonx.Absent(value) {
		for _, name := range jsonx.List(value) {
			names = append(names, ordered.Text(name))
		}
	}
	return names
}

// follows reports whether the call reads through a relation.
func (t *trial) follows(relation string) bool {
	named := slices.Concat(t.names("include"), t.names("fields"), t.names("group_by"))
	return slices.ContainsFunc(named, func(name string) bool { return strings.HasPrefix(name+".", relation+".") }) ||
		strings.Contains(string(t.arguments.Get("filter")), `"`+relation+`":`)
}

// addKeys asks for the key of each kind of record whose fields were chosen.
func (t *trial) addKeys() {
	fields := t.names("fields")
	if t.tool.own == nil || fields == nil {
		return
	}
	wanted := slices.Clone(t.tool.own.Spec.Key)
	for _, field := range fields {
		if include, _, dotted := strings.Cut(field, "."); dotted && t.tool.related[include] != nil {
			for _, name := range t.tool.related[include].Spec.Key {
				wanted = append(wanted, include+"."+name)
			}
		}
	}
	for _, name := range wanted {
		if !slices.Contains(fields, name) && !slices.Contains(t.Added, name) {
			t.Added = append(t.Added, name)
		}
	}
	list, _ := json.Marshal(slices.Concat(t.Added, fields)) // strings always marshal
	t.arguments = t.arguments.With("fields", list)
}

func (c *console) shape(v *visit, t *trial) result.Shape {
	switch {
	case t.tool.Tables != nil:
		return result.Shape{Key: t.Sides[0].View.Labels(), Totals: true}
	case t.tool.own == nil:
		return result.Shape{Key: []string{"id"}}
	case t.tool.is(resource.Aggregate):
		return result.Shape{Key: t.names("group_by"), Totals: true}
	}
	asked := 0
	records := func(r *inspect.Resource) result.Shape {
		return result.Shape{Key: r.Spec.Key, Why: func(side int, key ordered.Object) (string, bool) {
			if asked++; asked > maxVerdicts {
				t.Unexplained++
				return "", false
			}
			verdict := c.verdict(v, r, t.Sides[side].Caller, key)
			if verdict.visible {
				return "which " + t.Who(side) + " may see but does not get from this call", false
			}
			return verdict.Finding, verdict.KeptBack
		}}
	}
	shape := records(t.tool.own)
	shape.Related = map[string]result.Shape{}
	for name, target := range t.tool.related {
		shape.Related[name] = records(target)
	}
	return shape
}

// explain adds what an agent is not told of its answer.
func (c *console) explain(v *visit, t *trial, s *side, known []string) {
	if !t.tool.VisibleTo(s.Caller) {
		s.Notes = append(s.Notes, whyHidden(&t.tool.Tool, s.Caller))
	}
	if !c.Development {
		return
	}
	empty := s.OK() && s.View.Table != nil && len(s.View.Table.Rows) == 0
	if empty || s.Outcome == runtime.OutcomeForbidden || s.Outcome == runtime.OutcomeError {
		if warning := c.stranger(v, s.Caller.Subject, known); warning != "" {
			s.Notes = append(s.Notes, warning)
		}
	}
	if own := t.tool.own; own != nil {
		s.Grant = c.grant(v, own, s.Caller)
		for _, w := range s.Grant.Writes {
			if w.Tool == t.tool.Name {
				s.Policies = append(s.Policies, w.Policy.Name)
			}
		}
		for _, inc := range own.Spec.Includes {
			if target := t.tool.related[inc.Name]; target != nil && t.follows(inc.Name) {
				s.Policies = append(s.Policies, target.Policy().Name+" for "+inc.Name)
			}
		}
		s.Why = link("", nil, "q", t.tool.Name, "as", s.Caller.Subject, "as.scopes", strings.Join(s.Caller.Scopes, " "), "as.client", s.persona.Client, "as.claims", s.persona.Claims)
		if empty && t.tool.is(resource.Get) {
			s.Verdict = c.verdict(v, own, s.Caller, t.arguments.Pick(own.Spec.Key))
		}
	}
}

func whyHidden(tool *runtime.Tool, caller policy.Caller) string {
	missing := slices.DeleteFunc(slices.Clone(tool.Requires), func(scope string) bool { return caller.HasScopes(scope) })
	if len(missing) > 0 {
		return "The tool is hidden from a caller without " + strings.Join(missing, " and ") + ". An agent is not told why."
	}
	return "The tool's Visible function hides it from this caller. An agent is not told why."
}
