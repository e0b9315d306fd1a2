package bank

import (
	"context"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/internal/inspect"
	"github.com/agentkit/agentkit/testdata/transcript"
)

func TestAForeignKeyIsCheckedHoweverGORMReadsIt(t *testing.T) {
	t.Parallel()
	const applied, hidden = `"status":"applied"`, "names no record that you may view"
	testdb.Each(t, func(t *testing.T, db *gorm.DB) {
		db.DisableForeignKeyConstraintWhenMigrating = true
		if err := db.AutoMigrate(&Account{}, &Transfer{}, &Card{}, &Holder{}, &Signer{}, &Berth{}); err != nil {
			t.Fatal(err)
		}
		db.Create([]Account{{1, "ours"}, {2, "theirs"}})
		db.Create(&Berth{Code: "B7", Quay: "north"})
		tools, err := Tools(db, rules{}, runtime.WithCreateTables())
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range [][2]string{
			{`create_transfer {"set":{"account_no":2}}`, hidden},
			{`create_transfer {"set":{"account_no":1}}`, applied},
			{`update_transfer {"id":1,"set":{"account_no":2}}`, hidden},
			{`create_card {"set":{"debits":2}}`, hidden},
			{`create_card {"set":{"debits":1}}`, applied},
			{`create_holder {"set":{"id":5}}`, applied},
			{`create_signer {"set":{"holder_id":5,"account_no":2}}`, hidden},
			{`create_signer {"set":{"holder_id":5,"account_no":1}}`, applied},
			{`get_berth {"code":"B7"}`, `"quay":"north"`},
		} {
			if got := transcript.Replay(tools, "> "+c[0]+"\n"); !strings.Contains(got, c[1]) {
				t.Errorf("%swant %s", got, c[1])
			}
		}
	})
}

// The filter wants an index of (account_no, id), and the relation one of (account_no).
func TestAnIndexIsNotOfferedBesideItsPrefix(t *testing.T) {
	t.Parallel()
	db := testdb.SQLite.Open(t)
	if err := db.Exec("CREATE TABLE transfers (id integer PRIMARY KEY, account_no integer)").Error; err != nil {
		t.Fatal(err)
	}
	tools, err := Tools(db, rules{}, runtime.WithCreateTables())
	if err != nil {
		t.Fatal(err)
	}
	var offered []string
	for _, f := range inspect.Diagnose(t.Context(), tools) {
		offered = append(offered, f.Statements...)
	}
	if len(offered) != 1 || !strings.HasSuffix(offered[0], "`id`)") {
		t.Errorf("got %q", offered)
	}
}

type rules struct{}

func (rules) Account(context.Context, policy.Caller) (policy.Grant[Account], error) {
	return policy.AllowAll[Account](policy.Where("tenant = ?", "ours")), nil
}

func permit[T any]() (policy.Permit[T], error) {
	return policy.PermitIf(func(_, _ *T) error { return nil }), nil
}

func (rules) Transfer(context.Context, policy.Caller) (policy.Grant[Transfer], error) {
	return policy.AllowAll[Transfer](), nil
}

func (rules) Card(context.Context, policy.Caller) (policy.Grant[Card], error) {
	return policy.AllowAll[Card](), nil
}

func (rules) Holder(context.Context, policy.Caller) (policy.Grant[Holder], error) {
	return policy.AllowAll[Holder](), nil
}

func (rules) Signer(context.Context, policy.Caller) (policy.Grant[Signer], error) {
	return policy.AllowAll[Signer](), nil
}

func (rules) Berth(context.Context, policy.Caller) (policy.Grant[Berth], error) {
	return policy.AllowAll[Berth](), nil
}

func (rules) CreateTransfer(context.Context, policy.Caller) (policy.Permit[Transfer], error) {
	return permit[Transfer]()
}

func (rules) UpdateTransfer(context.Context, policy.Caller) (policy.Permit[Transfer], error) {
	return permit[Transfer]()
}

func (rules) CreateCard(context.Context, policy.Caller) (policy.Permit[Card], error) {
	return permit[Card]()
}

func (rules) CreateHolder(context.Context, policy.Caller) (policy.Permit[Holder], error) {
	return permit[Holder]()
}

func (rules) CreateSigner(context.Context, policy.Caller) (policy.Permit[Signer], error) {
	return permit[Signer]()
}
