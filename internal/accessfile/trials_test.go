package accessfile

import (
	_ "embed"
	"strings"
	"testing"
)

// frozenPermits is a file of version 1 with trials. Never rewrite it: add a sample beside it.
//
//go:embed testdata/v1_permits.yaml
var frozenPermits string

func TestTrialsSurviveTheFile(t *testing.T) {
	t.Parallel()
	s := parse(t, frozenPermits)
	permits := s.Resources["ticket"].Grants["bob"].Permits
	for tool := range permits {
		permits[tool] = Group(ungroup(permits[tool]))
	}
	if again, err := s.Marshal(); string(again) != frozenPermits {
		t.Errorf("written again, it is (%v)\n%s", err, again)
	}
	for want, edit := range map[string][2]string{
		`"asks" is not applied`: {"waits", "asks"}, "a call is there twice": {"[1, 2]", "[1..3]"}, "field fill not found": {"fills", "fill"},
	} {
		if _, err := Parse([]byte(strings.Replace(frozenPermits, edit[0], edit[1], 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDiffOfPermits(t *testing.T) {
	t.Parallel()
	const refusal = "            - {outcome: refused, records: [3], with: [due_at=#1]}\n"
	for name, c := range map[string]struct{ edits, want, back []string }{
		"an approval dropped": {
			[]string{"waits, records", "applied, records"},
			[]string{"access-gained bob's delete_ticket no longer waits for approval on ticket 1, 2, 3"},
			[]string{"access-lost bob's delete_ticket now waits for approval on ticket 1, 2, 3"}},
		"a refusal softened": {
			[]string{"refused", "waits"},
			[]string{"access-gained bob's update_ticket is no longer refused, but waits for approval on ticket 3 with due_at=#1"},
			[]string{"access-lost bob's update_ticket is now refused, where it waited for approval on ticket 3 with due_at=#1"}},
		"a column left alone": {
			[]string{", fills: [solved_at]", ""},
			[]string{"access-gained bob's update_ticket no longer fills in solved_at on ticket 3 with status=open"},
			[]string{"access-gained bob's update_ticket now fills in solved_at on ticket 3 with status=open"}},
		"a field's last refusal untried": {
			[]string{refusal, ""},
			[]string{"access-gained bob's update_ticket is no longer shown to be refused, since it is not tried on ticket 3 with due_at=#1"},
			[]string{"access-changed bob's update_ticket is now tried too on ticket 3 with due_at=#1"}},
		"a field no longer updatable": {
			[]string{refusal, "", ", due_at=#1", ""},
			[]string{"access-changed bob's update_ticket is no longer tried on ticket 1, 2, 3 with due_at=#1"},
			[]string{"access-changed bob's update_ticket is now tried too on ticket 1, 2, 3 with due_at=#1"}},
		"the test's own call removed": {
			[]string{"            - {outcome: waits, with: [far off]}\n", ""},
			[]string{"access-gained bob's update_ticket is no longer shown to wait for approval, since it is not tried with far off"},
			[]string{"access-changed bob's update_ticket is now tried too with far off"}},
		"Requires cleared": {
			[]string{"+staff", "-tickets"},
			[]string{"access-gained the tool get_ticket no longer requires staff, tickets"},
			[]string{"access-lost the tool get_ticket now requires staff, tickets"}},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := parse(t, frozenPermits), parse(t, strings.NewReplacer(c.edits...).Replace(frozenPermits))
			expect(t, before, after, c.want)
			expect(t, after, before, c.back)
		})
	}
}

// A release before trials wrote the same file without them.
func TestFirstTrialsAreNoWidening(t *testing.T) {
	t.Parallel()
	old, _, _ := strings.Cut(strings.Replace(frozenPermits, "    unproven: [delete_ticket]\n", "", 1), "        permits:")
	changes := Diff(parse(t, old), parse(t, frozenPermits), nil)
	for _, c := range changes {
		if c.Rule.Widening() {
			t.Error(c.Message)
		}
	}
	if len(changes) != 3 {
		t.Errorf("want a change for each write and one for Requires; got %v", changes)
	}
}
