package runtime_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// A Crate can be broken in three ways. Its weight comes before what the check reads.
type Crate struct {
	ID     int64
	Weight int8
	Depth  int64
	Seal   string
	Owner  string
}

// A SealedCrate has a hook, and so is read through GORM.
type SealedCrate Crate

func (SealedCrate) TableName() string { return "crates" }

func (c *SealedCrate) AfterFind(*gorm.DB) error {
	switch c.Seal {
	case "torn":
		return errors.New("the seal is torn")
	case "mined":
		panic("the seal is mined")
	}
	return nil
}

// A LooseCrate has no key.
type LooseCrate struct {
	ID          int64 `gorm:"-"`
	Weight      int8
	Depth       int64
	Seal, Owner string
}

func (LooseCrate) TableName() string { return "crates" }

func crates[T any](t *testing.T, db *gorm.DB, spec resource.Spec, plain func(*T) Crate) *thingKit {
	r := listOnly(
		runtime.Expose(resource.Field{Name: "weight", Path: "Weight", Kind: resource.Int, Filterable: true, Sortable: true},
			func(c *T) scalar.Value { return scalar.Int(plain(c).Weight) }),
		runtime.Expose[T](resource.Field{
			Name: "size", SQL: "abs(depth - 1)", Kind: resource.Int, Nullable: true, Filterable: true, Sortable: true,
		}, nil))
	r.Spec.Abilities = append(r.Spec.Abilities, resource.Aggregate)
	if r.Spec.Key, r.Spec.AfterFind = spec.Key, spec.AfterFind; spec.Key != nil {
		id := resource.Field{Name: "id", Path: "ID", Kind: resource.Int, Filterable: true}
		r.Fields = append(r.Fields, runtime.Expose(id, func(c *T) scalar.Value { return scalar.Int(plain(c).ID) }))
		r.Spec.Abilities = append(r.Spec.Abilities, resource.Get)
	}
	return granting(t, db, r, policy.AllowIf(func(c *T) bool { return plain(c).Owner == "ann" }))
}

// stack makes n crates, of which the check refuses every third.
func stack(t *testing.T, db *gorm.DB, n int) {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d,%d,%d,'','%s')", i+1, i%7, i+2, []string{"ann", "bob", "ann"}[i%3])
	}
	for _, statement := range []string{
		"DROP TABLE IF EXISTS crates",
		"CREATE TABLE crates (id integer PRIMARY KEY, weight integer, depth bigint, seal varchar(9), owner varchar(9))",
		"INSERT INTO crates VALUES " + strings.Join(rows, ","),
	} {
		must(t, db.Exec(statement).Error)
	}
}

func tooDeep(db *gorm.DB) string {
	return "depth = " + byDatabase(db, "-9223372036854775808", "-9223372036854775808", "-9223372036854775807")
}

func TestWorldsThatDifferInBrokenRefusedRecordsAnswerAlike(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		keyed := resource.Spec{Key: []string{"id"}}
		hooked := resource.Spec{Key: keyed.Key, AfterFind: true}
		sealed := crates(t, db, hooked, func(c *SealedCrate) Crate { return Crate(*c) })
		plain := crates(t, db, keyed, func(c *Crate) Crate { return *c })
		loose := crates(t, db, resource.Spec{}, func(c *LooseCrate) Crate { return Crate(*c) })
		answers := func(k *thingKit) (all []string) {
			calls := []string{
				`list {"limit":20}`, `list {"filter":{"weight":{"gt":4}},"sort":["-weight"]}`,
				`list {"filter":{"size":{"lt":9}}}`, `list {"filter":{"weight":1},"sort":["-size"]}`,
				`aggregate {"metrics":["sum_size","max_weight"]}`,
			}
			if k != loose {
				calls = append(calls, `get {"id":2}`, `get {"id":3}`, `list {"filter":{"id":[2,3]}}`)
			}
			for _, call := range calls {
				tool, args, _ := strings.Cut(call, " ")
				answer := k.transcript(unchecked, k.name(tool), args)
				if k == loose { // whose broken records are not counted, and so move its cursors
					answer = counts.ReplaceAllString(answer, "")
				}
				all = append(all, call+" gives "+answer)
			}
			return all
		}
		stack(t, db, 72)
		sound := map[*thingKit][]string{sealed: answers(sealed), plain: answers(plain), loose: answers(loose)}
		for _, c := range []struct {
			tools *thingKit
			fault string
		}{
			{sealed, "seal = CASE id WHEN 5 THEN 'mined' ELSE 'torn' END"}, {plain, "weight = 300"},
			{loose, "weight = 300, " + tooDeep(db)}, {sealed, "seal = 'torn', weight = 300, " + tooDeep(db)},
		} {
			k, want := c.tools, sound[c.tools]
			k.exec("UPDATE crates SET weight = (id - 1) % 7, depth = id + 1, seal = ''")
			k.exec("UPDATE crates SET " + c.fault + " WHERE id IN (2, 5, 71)")
			for i, got := range answers(k) {
				if got != want[i] || strings.Contains(got, "error") {
					t.Errorf("with %s, %s\nand not %s\n%s", c.fault, got, want[i], k.log)
				}
			}
			k.exec("UPDATE crates SET " + c.fault + " WHERE id = 3")
			k.fails(unchecked, k.name("aggregate"), `{"metrics":["sum_size"]}`, "internal error")
			k.fails(unchecked, k.name("list"), `{"filter":{"weight":{"gt":1}},"sort":["size"],"limit":25}`, "internal error")
		}
	})
}

func TestAnExpressionThatFailsOnARefusedRecordOfALargeScopeChangesNoAnswer(t *testing.T) {
	everywhere(t, func(t *testing.T, db *gorm.DB) {
		stack(t, db, 9000)
		k := crates(t, db, resource.Spec{Key: []string{"id"}}, func(c *Crate) Crate { return *c })
		k.exec("UPDATE crates SET " + tooDeep(db) + " WHERE id IN (2, 8000)")
		k.gives("list", `{"filter":{"size":{"gt":8996}},"sort":["-size"]}`, "9000 8998 8997")
	})
}

// Every refused record of the second world fails to load: in lists, relations, parents and totals.
func TestWorldsThatDifferInWhetherRefusedRecordsLoadAnswerAlike(t *testing.T) {
	t.Parallel()
	a := byPolicy.load(t, testdb.SQLite, newDice(4), false)
	b := byPolicy.load(t, testdb.SQLite, newDice(4), false).with(runtime.WithHarmlessCallbacks("after"))
	b.afterQuery(func(tx *gorm.DB) {
		records := reflect.Indirect(reflect.ValueOf(tx.Statement.Dest))
		for i := 0; records.Kind() == reflect.Slice && i < records.Len(); i++ {
			if r, guarded := records.Index(i).Interface().(interface{ Visible() bool }); guarded && !r.Visible() {
				_ = tx.AddError(errors.New("no key decrypts this"))
			}
		}
	})
	compareAnswers(a, b, newDice(1), false, func(answer string) string { return answer })
	if !strings.Contains(b.log.String(), "no key decrypts this") {
		t.Errorf("the log has %s", b.log)
	}
}
