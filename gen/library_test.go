package gen_test

import (
	"bytes"
	"context"
	"flag"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/gen"
	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/testdata/library/models"
	"github.com/agentkit/agentkit/testdata/library/tools"
	"github.com/agentkit/agentkit/testdata/transcript"
)

const library = "../testdata/library"

var update = flag.Bool("update", false, "rewrite the library's answers")

func TestLibraryIsGenerated(t *testing.T) {
	t.Parallel()
	var problems bytes.Buffer
	if status := gen.Run(t.Context(), []string{"verify", library + "/..."}, io.Discard, &problems); status != 0 {
		t.Errorf("status %d\n%s", status, &problems)
	}
}

func TestDeclarationsInTheManualAreValid(t *testing.T) {
	t.Parallel()
	var problems bytes.Buffer
	if status := gen.Run(t.Context(), []string{"explain", "../testdata/manual"}, io.Discard, &problems); status != 0 {
		t.Errorf("status %d\n%s", status, &problems)
	}
}

// The same generated code gives the same answers on every database, however its
// tables and columns are named.
func TestLibraryAnswers(t *testing.T) {
	t.Parallel()
	namers := map[string]schema.Namer{
		"default": schema.NamingStrategy{},
		"renamed": schema.NamingStrategy{TablePrefix: "lib_", SingularTable: true, NameReplacer: strings.NewReplacer("Handle", "Nick", "Level", "Tier")},
	}
	for _, engine := range testdb.Engines {
		for name, namer := range namers {
			t.Run(string(engine)+"/"+name, func(t *testing.T) {
				all, err := tools.Tools(sample(t, engine, namer), allowAll{})
				must(t, err)
				replay(t, all, library+"/calls.txt", *update && engine == testdb.SQLite)
			})
		}
	}
}

func sample(t *testing.T, engine testdb.Engine, namer schema.Namer) *gorm.DB {
	db := engine.Connect(t, engine.DSN(t), &gorm.Config{NamingStrategy: namer, DisableForeignKeyConstraintWhenMigrating: true})
	must(t, db.AutoMigrate(models.All()...))
	for _, record := range models.Sample() {
		must(t, db.Create(record).Error)
	}
	return db
}

// changeID is the member of an applied result that differs at each run.
var changeID = regexp.MustCompile(`,"change":"[0-9a-z]{32}"`)

func replay(t *testing.T, all []runtime.Tool, path string, rewrite bool) {
	want, err := os.ReadFile(path)
	must(t, err)
	got := changeID.ReplaceAllString(transcript.Replay(all, string(want)), "")
	if strings.Contains(got, models.Hidden) {
		t.Errorf("an answer has hidden data:\n%s", got)
	}
	if rewrite {
		must(t, os.WriteFile(path, []byte(got), 0o666))
		return
	}
	wanted := strings.Split(string(want), "\n> ")
	for i, exchange := range strings.Split(got, "\n> ") {
		if exchange != wanted[i] {
			t.Errorf("got\n%s\nwant\n%s", exchange, wanted[i])
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type allowAll struct{}

func (allowAll) Member(context.Context, policy.Caller) (policy.Grant[models.Member], error) {
	return policy.AllowAll[models.Member](), nil
}

func (allowAll) Depot(context.Context, policy.Caller) (policy.Grant[models.Depot], error) {
	return policy.AllowAll[models.Depot](), nil
}

func (allowAll) Tool(context.Context, policy.Caller) (policy.Grant[models.Tool], error) {
	return policy.AllowAll[models.Tool](), nil
}

func (allowAll) Loan(context.Context, policy.Caller) (policy.Grant[models.Loan], error) {
	return policy.AllowAll[models.Loan](), nil
}

func (allowAll) LoanV2(context.Context, policy.Caller) (policy.Grant[models.Loan], error) {
	return policy.AllowAll[models.Loan](), nil
}

func (allowAll) Reminder(context.Context, policy.Caller) (policy.Grant[models.Reminder], error) {
	return policy.AllowAll[models.Reminder](), nil
}

func (allowAll) Voucher(context.Context, policy.Caller) (policy.Grant[models.Voucher], error) {
	return policy.AllowAll[models.Voucher](), nil
}

func (allowAll) Course(context.Context, policy.Caller) (policy.Grant[models.Course], error) {
	return policy.AllowAll[models.Course](), nil
}

func (allowAll) ShelfSlot(context.Context, policy.Caller) (policy.Grant[models.ShelfSlot], error) {
	return policy.AllowAll[models.ShelfSlot](), nil
}

func (allowAll) DoorSwipe(context.Context, policy.Caller) (policy.Grant[models.DoorSwipe], error) {
	return policy.AllowAll[models.DoorSwipe](), nil
}

func (allowAll) Knob(context.Context, policy.Caller) (policy.Grant[models.Knob], error) {
	return policy.AllowAll[models.Knob](), nil
}

func (allowAll) Repair(context.Context, policy.Caller) (policy.Grant[models.Repair], error) {
	return policy.AllowAll[models.Repair](), nil
}

func (allowAll) RepairParts(context.Context, policy.Caller) (policy.Grant[models.Repair], error) {
	return policy.AllowAll[models.Repair](), nil
}

func (allowAll) Reading(context.Context, policy.Caller) (policy.Grant[models.Reading], error) {
	return policy.AllowAll[models.Reading](), nil
}
