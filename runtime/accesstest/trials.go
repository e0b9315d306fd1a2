package accesstest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/accessfile"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/engine/write"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
)

// A Trial is a call of a generated write that [Snapshot] tries beside its own, as a dry
// run for each persona. Add one for a rule that no fixture's value reaches.
type Trial struct {
	// Name stands for the call in the snapshot, such as "over the limit".
	Name string
	Tool string
	// Arguments are JSON text.
	Arguments string
}

// A trying is one persona's trials of one resource.
type trying struct {
	census
	resource *inspect.Resource
	persona  string
	grant    accessfile.Grant
	byTool   map[string][]accessfile.Trial
}

// tryWrites completes a snapshot that has every resource's grants.
func (c census) tryWrites(s *accessfile.Snapshot) error {
	for _, own := range c.own {
		c.unreached[own] = fmt.Errorf("no persona may use a generated write named %q", own.Tool)
	}
	for _, id := range slices.Sorted(maps.Keys(s.Resources)) {
		found := s.Resources[id]
		if err := c.permits(c.resources[id], &found); err != nil {
			return err
		}
		s.Resources[id] = found
	}
	for _, own := range c.own {
		if err := c.unreached[own]; err != nil {
			return fmt.Errorf("the trial %q reaches no permit: %w", own.Name, err)
		}
	}
	return nil
}

// permits adds the trials of the resource's writes to each grant, and finds the unproven ones.
func (c census) permits(r *inspect.Resource, found *accessfile.Resource) error {
	outcomes := map[string]map[accessfile.Outcome]bool{}
	for _, persona := range slices.Sorted(maps.Keys(found.Grants)) {
		t := trying{c, r, persona, found.Grants[persona], map[string][]accessfile.Trial{}}
		for _, w := range r.Writes() {
			if err := t.tryWrite(w); err != nil {
				return fmt.Errorf("trying %s as %s: %w", w.Tool, persona, err)
			}
		}
		t.grant.Permits = map[string][]accessfile.Trials{}
		for tool := range t.grant.Writes {
			if outcomes[tool] == nil {
				outcomes[tool] = map[accessfile.Outcome]bool{}
			}
			for _, trial := range t.byTool[tool] {
				outcomes[tool][trial.Outcome] = true
			}
			if t.byTool[tool] != nil {
				t.grant.Permits[tool] = accessfile.Group(t.byTool[tool])
			}
		}
		found.Grants[persona] = t.grant
	}
	for _, tool := range slices.Sorted(maps.Keys(outcomes)) {
		if len(outcomes[tool]) < 2 {
			found.Unproven = append(found.Unproven, tool)
		}
	}
	return nil
}

func (t trying) tryWrite(w inspect.Write) error {
	spec, ability := t.resource.Spec, resource.Ability(w.Name)
	if t.grant.Writes[w.Tool] != accessfile.Permitted || ability == resource.Undo {
		return nil
	}
	for _, fixture := range t.fixtures[spec.ID()] {
		if ability != resource.Create && !slices.Contains(t.grant.Records.Seen, fixture.Key) {
			continue
		}
		for _, c := range t.calls(spec, ability, fixture) {
			if err := t.try(w, accessfile.Trial{Record: fixture.Key, With: c.name}, c.args.json()); !isAnswer(err) {
				return err
			}
		}
	}
	for _, own := range t.own {
		if own.Tool != w.Tool {
			continue
		}
		err := t.try(w, accessfile.Trial{With: own.Name}, json.RawMessage(own.Arguments))
		if !isAnswer(err) {
			return err
		} else if t.unreached[own] != nil {
			t.unreached[own] = err
		}
	}
	return nil
}

// isAnswer reports whether the error, if any, is one that an agent would be told.
func isAnswer(err error) bool {
	return err == nil || errors.As(err, new(runtime.ArgumentError)) || errors.As(err, new(runtime.PublicError))
}

func (t trying) try(w inspect.Write, trial accessfile.Trial, args json.RawMessage) error {
	tried, undone, err := w.Try(t.ctx, t.personas[t.persona], args)
	t.note(w.Tool, trial, tried)
	trial.With = strings.TrimSpace(w.Name + " " + trial.With)
	t.note(offer.ToolName(t.resource.Spec, resource.Undo), trial, undone)
	return err
}

func (t trying) note(tool string, trial accessfile.Trial, result *write.Trial) {
	switch {
	case result == nil, t.grant.Writes[tool] != accessfile.Permitted:
		return
	case result.Refused:
		trial.Outcome = accessfile.Refused
	case result.Waits:
		trial.Outcome = accessfile.Waits
	default:
		trial.Outcome = accessfile.Applied
	}
	trial.Fills = result.Fills
	t.byTool[tool] = append(t.byTool[tool], trial)
}
