package write

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/percall"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/engine/query"
	"github.com/agentkit/agentkit/runtime/internal/engine/table"
	"github.com/agentkit/agentkit/runtime/internal/redact"
)

// A Trial is what the permits make of a write.
type Trial struct {
	Refused, Waits bool
	// Fills has the columns that they set, after their table's name if that is another one.
	Fills []string
}

// Try makes a dry run for the access test, and asks about undoing it. Undo is nil unless the
// caller could ask for that. An error says why the call did not get as far as its permit.
// A trial tells of hidden columns, so no tool may use one.
func (t *Tool) Try(ctx context.Context, caller policy.Caller, args json.RawMessage) (write, undo *Trial, err error) {
	call := Call{Caller: caller, Arguments: args, Limits: core.WithDefaults(core.Limits{}), Report: new(percall.Report)}
	r := &run{tool: t, call: call, reads: t.Ledger.engine.BeginSurvey(ctx, caller)}
	if err := r.plan(); err != nil {
		return nil, nil, err
	}
	check, reached := r.main.permit.Check, false
	r.main.permit.Check = func(before, after table.Record, in reflect.Value) error {
		reached = true
		return check(before, after, in)
	}
	a := r.newAttempt(query.NoLock)
	if err := recovering(func() error { return r.onPrimary(a.preview) }); !reached {
		return nil, nil, err
	} else if err != nil {
		return &Trial{Refused: true}, nil, nil //nolint:nilerr // any error of a permit refuses
	}
	write = &Trial{Waits: a.needsApproval()}
	for _, m := range a.mutations {
		write.noteFills(t, m)
		for _, l := range m.relinks {
			write.noteFills(t, l.through)
		}
	}
	undo, err = r.tryUndo(*a.mutations[0])
	return write, undo, err
}

func recovering(step func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = redact.Panic(v)
		}
	}()
	return step()
}

// noteFills compares the record that the permits left with the one that the call asked for.
func (trial *Trial) noteFills(t *Tool, m *mutation) {
	if m == nil || m.checked == nil {
		return
	}
	s, asked, prefix := m.schema(), m.withDefaults(), ""
	if m.stored != nil {
		asked = duplicate(s, m.stored)
	}
	fill(reflect.ValueOf(asked), m.edits)
	if m.parent == nil { // a child's preset is the work of its parent's permit
		m.preset.assignTo(asked)
	}
	if m.tool.spec != t.spec {
		prefix = s.Table + "."
	}
	for _, f := range differing(s, asked, m.checked) {
		if !slices.Contains(m.adopted, f) {
			trial.Fills = append(trial.Fills, prefix+f.DBName+m.choice(f))
		}
	}
	slices.Sort(trial.Fills)
	trial.Fills = slices.Compact(trial.Fills)
}

// choice returns "=" and what a boolean or an enum holds. Any other value may be random, or
// come from the clock, and is left out.
func (m *mutation) choice(f *schema.Field) string {
	v, i := reflect.Indirect(held(m.checked, f, false)), m.table().Exposes(f)
	if v.Kind() != reflect.Bool && (!v.IsValid() || i < 0 || m.tool.spec.Fields[i].Values == nil) {
		return ""
	}
	return fmt.Sprintf("=%v", v.Interface())
}

// tryUndo shows the permit of undo the record as the mutation would leave it, and as it was.
func (r *run) tryUndo(m mutation) (*Trial, error) {
	s, t := m.schema(), r.tool.Ledger.Write(m.tool.spec.ID(), resource.Undo)
	restores := m.tool.Ability == resource.Delete && table.DeletionMark(s) != nil
	if t == nil || m.tool.Ability != resource.Update && !restores {
		return nil, nil
	}
	op, err := r.authorized(t)
	if errors.Is(err, core.ErrForbidden) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	undo := &mutation{operation: op, stored: m.stored, checked: duplicate(s, m.stored)}
	m.checked = duplicate(s, cmp.Or(m.checked, m.stored))
	if m.offerLinks(undo.checked); restores {
		_ = table.DeletionMark(s).Set(r.reads.Context(), reflect.ValueOf(m.checked), time.Now()) // a flag may take no time
	}
	err = recovering(func() error { return op.permit.Check(m.checked, undo.checked, reflect.Value{}) })
	trial := &Trial{Waits: needsApproval(err)}
	if trial.Refused = err != nil && !trial.Waits; !trial.Refused {
		trial.noteFills(t, undo)
	}
	return trial, nil
}
