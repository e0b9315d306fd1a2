package trail

import (
	"fmt"
	"slices"
	"time"

	"github.com/agentkit/agentkit/runtime"
)

// A Run is one search of the catalog, and what the agent did with its results.
type Run struct {
	// Time is the search's.
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
	Client  string    `json:"client"`
	TokenID string    `json:"-"`
	// Query is empty under OmitQueries.
	Query string `json:"query,omitempty"`
	// Namespace is the one that the search was limited to, if it was.
	Namespace string `json:"namespace,omitempty"`
	// Unmatched has the words of Query that matched nothing.
	Unmatched []string `json:"unmatched,omitempty"`
	// Steps has every describe and call that belongs to the search, in order.
	Steps []runtime.Discovery `json:"-"`
	// Ranked has the names that the search returned, best first, and Described
	// those that the agent then read.
	Ranked    []string `json:"ranked"`
	Described []string `json:"described,omitempty"`
	// Picked is the tool that the agent settled on, if any, and Rank its place in
	// Ranked, from 1, or 0 if it is not there.
	Picked string `json:"picked,omitempty"`
	Rank   int    `json:"rank,omitempty"`
	// Errors has the describes and calls that failed.
	Errors []Failure `json:"errors,omitempty"`
	// Verdict is inferred from the agent's behaviour. Reason gives the evidence in
	// a sentence, which holds tool names but no query text.
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
}

// A Failure is a step that did not end well.
type Failure struct {
	Tool    string          `json:"tool"`
	Outcome runtime.Outcome `json:"outcome"`
}

// A Verdict says what to fix after a run.
type Verdict string

// The verdicts.
const (
	// VerdictFound is a run that went straight to one of the first three results.
	VerdictFound Verdict = "found"
	// VerdictNothingFound is a search without results. Add a tool or keywords.
	VerdictNothingFound Verdict = "nothing_found"
	// VerdictNotPermitted means that the best match is hidden from the caller, or refused
	// the call. Look at the caller's permissions and at the policy.
	VerdictNotPermitted Verdict = "not_permitted"
	// VerdictBadRanking means that the search returned the tool used, but not among the
	// first three. Give it keywords.
	VerdictBadRanking Verdict = "bad_ranking"
	// VerdictVagueDescription means that the agent compared several definitions,
	// got the arguments wrong, or read one and gave up. Rewrite the description.
	VerdictVagueDescription Verdict = "vague_description"
	// VerdictIgnored means that a good result was passed over. Look at the agent's
	// prompt or model.
	VerdictIgnored Verdict = "ignored"
	// VerdictAbandoned means that the results went unused, and that the steps do not show
	// why. A tool that was called instead may have been for the agent's next task.
	VerdictAbandoned Verdict = "abandoned"
)

// prominent is how many results come with their schema, ready to call.
const prominent = 3

// runOf builds the run of a search from its caller's steps before and after it,
// both nearest first.
//
// An agent may search several times before it calls anything, to rephrase or to
// gather tools for a batch. Such searches form a burst, and each later step
// belongs to the last of them that returned its tool, or else to the last.
func runOf(before []step, search step, after []step) Run {
	var burst []step
	for _, s := range before {
		if worked(s) {
			break
		}
		if s.Step == runtime.StepSearch {
			burst = append(burst, s)
		}
	}
	slices.Reverse(burst)
	self := len(burst)
	burst = append(burst, search)

	var own []step
	var usedLater []string
	settled := false
	for _, s := range after {
		if s.Step == runtime.StepSearch && settled {
			break
		}
		settled = settled || worked(s)
		switch owner := ownerOf(burst, s.Tool); {
		case s.Step == runtime.StepSearch:
			burst = append(burst, s)
		case owner == self:
			own = append(own, s)
		case owner > self && worked(s):
			usedLater = append(usedLater, s.Tool)
		}
	}
	r := summarise(search, own)
	r.Verdict, r.Reason = r.judge(search, own, usedLater)
	return r
}

func worked(s step) bool { return s.Step == runtime.StepCall && s.Outcome == runtime.OutcomeOK }

func ownerOf(burst []step, tool string) int {
	for i, search := range slices.Backward(burst) {
		if slices.Contains(search.Ranked, tool) {
			return i
		}
	}
	return len(burst) - 1
}

func summarise(search step, own []step) Run {
	r := Run{
		Time: search.Time, Subject: search.Subject, Client: search.Client, TokenID: search.TokenID,
		Query: search.Query, Unmatched: search.Unmatched, Namespace: search.Namespace, Ranked: search.Ranked,
	}
	best := 0
	for _, s := range own {
		r.Steps = append(r.Steps, s.Discovery)
		switch {
		case s.Outcome != runtime.OutcomeOK && s.Outcome != "":
			r.Errors = append(r.Errors, Failure{s.Tool, s.Outcome})
		case s.Step == runtime.StepDescribe && !slices.Contains(r.Described, s.Tool):
			r.Described = append(r.Described, s.Tool)
		}
		if merit := r.merit(s); merit > best {
			best, r.Picked, r.Rank = merit, s.Tool, r.rank(s.Tool)
		}
	}
	return r
}

// merit prefers as the pick a call that worked, and then one of a ranked tool,
// since an agent also calls tools that it knew already.
func (r *Run) merit(s step) int {
	if s.Step != runtime.StepCall || s.Outcome == runtime.OutcomeUnknown {
		return 0
	}
	merit := 1
	if r.rank(s.Tool) > 0 {
		merit++
	}
	if worked(s) {
		merit += 2
	}
	return merit
}

func (r *Run) rank(tool string) int { return slices.Index(r.Ranked, tool) + 1 }

func (r *Run) prominent(tool string) bool { return r.rank(tool) > 0 && r.rank(tool) <= prominent }

func (r *Run) place(tool string) string {
	if r.rank(tool) == 0 {
		return "this search did not return"
	}
	return fmt.Sprintf("this search ranked #%d", r.rank(tool))
}

const perhapsUnrelated = "The agent used no result, and went on to %s, which this search did not return. " +
	"It needs keywords only if it is what the query meant."

func (r *Run) judge(search step, own []step, usedLater []string) (Verdict, string) {
	succeeded := slices.ContainsFunc(own, worked)
	usedResult := slices.ContainsFunc(own, func(s step) bool { return worked(s) && r.rank(s.Tool) > 0 })
	refused := slices.IndexFunc(r.Errors, func(f Failure) bool {
		return f.Outcome == runtime.OutcomeForbidden && r.rank(f.Tool) > 0
	})
	switch {
	case search.Tool != "" && !usedResult:
		return VerdictNotPermitted, fmt.Sprintf("The best match is %s, which is hidden from this caller.", search.Tool)
	case refused >= 0 && !usedResult:
		return VerdictNotPermitted, fmt.Sprintf("The agent called %s, and was forbidden.", r.Errors[refused].Tool)
	case len(r.Ranked) == 0 && r.Namespace != "":
		return VerdictNothingFound, fmt.Sprintf("The search was limited to the namespace %q, and returned no tool there.", r.Namespace)
	case len(r.Ranked) == 0:
		return VerdictNothingFound, "The search returned no tool."
	case succeeded && !usedResult:
		return VerdictAbandoned, fmt.Sprintf(perhapsUnrelated, r.Picked)
	case succeeded && !r.prominent(r.Picked):
		return VerdictBadRanking, fmt.Sprintf("The agent used %s, which %s.", r.Picked, r.place(r.Picked))
	case !succeeded && len(usedLater) > 0:
		if i := slices.IndexFunc(usedLater, r.prominent); i >= 0 {
			return VerdictIgnored, fmt.Sprintf("The agent searched again before it used %s, which %s.", usedLater[i], r.place(usedLater[i]))
		}
		if r.rank(usedLater[0]) == 0 {
			return VerdictAbandoned, fmt.Sprintf(perhapsUnrelated, usedLater[0])
		}
		return VerdictBadRanking, fmt.Sprintf("The agent had to search again for %s, which %s.", usedLater[0], r.place(usedLater[0]))
	case r.Picked != "":
		return r.judgePick(own)
	case len(r.Described) > 0:
		return VerdictVagueDescription, fmt.Sprintf("The agent read %s and called nothing.", r.Described[0])
	case search.unmatchedWords == 0:
		return VerdictIgnored, fmt.Sprintf("Every word of the query matched, with %s first, and the agent used no result.", r.Ranked[0])
	}
	return VerdictAbandoned, "Part of the query matched nothing, and the agent used no result."
}

// judgePick looks at what it took to reach the pick. What came after it is the
// agent's next task.
func (r *Run) judgePick(own []step) (Verdict, string) {
	if i := slices.IndexFunc(own, func(s step) bool { return worked(s) && s.Tool == r.Picked }); i >= 0 {
		own = own[:i]
	}
	read := map[string]bool{}
	for _, s := range own {
		switch {
		case s.Step == runtime.StepDescribe && r.rank(s.Tool) > 0:
			read[s.Tool] = true
		case s.Step == runtime.StepDescribe || worked(s):
		case !r.prominent(s.Tool):
			return VerdictIgnored, fmt.Sprintf("The agent passed over %s and tried %s, which %s.", r.Ranked[0], s.Tool, r.place(s.Tool))
		case s.Outcome == runtime.OutcomeInvalid:
			return VerdictVagueDescription, fmt.Sprintf("The agent got the arguments of %s wrong.", s.Tool)
		}
	}
	if len(read) > 1 {
		return VerdictVagueDescription, fmt.Sprintf("The agent read %d definitions before it chose %s.", len(read), r.Picked)
	}
	return VerdictFound, fmt.Sprintf("The agent called %s, which %s.", r.Picked, r.place(r.Picked))
}
