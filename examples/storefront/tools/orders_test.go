package tools_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/libtnb/sqlite"
	"github.com/shopspring/decimal"

	"github.com/agentkit/agentkit/examples/storefront/models"
	"github.com/agentkit/agentkit/examples/storefront/tools"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/accesstest"
)

func TestAnOrderIsPlacedWithItsLines(t *testing.T) {
	db := accesstest.SQLite(t, sqlite.Open, models.Staff{Login: "dave", Role: models.Support}, models.Customer{},
		[]models.Product{{SKU: "box", Price: decimal.NewFromFloat(2.5)}, {SKU: "tape", Price: decimal.NewFromInt(4)}},
		[]models.Order{}, []models.OrderLine{})
	all, err := tools.Tools(db, tools.Rules{DB: db}, runtime.WithCreateTables())
	if err != nil {
		t.Fatal(err)
	}
	create := all[slices.IndexFunc(all, func(t runtime.Tool) bool { return t.Name == "create_order" })]
	dave := policy.Caller{Subject: "dave", Scopes: []string{runtime.ScopeWrite}}
	for quantity, want := range []string{"the quantity must be 1 or more (set.lines[1])", `"total":"29"`} {
		const order = `{"set":{"customer_id":1,"lines":[{"product_id":1,"quantity":10},{"product_id":2,"quantity":%d}]}}`
		result, err := create.Call(t.Context(), dave, json.RawMessage(fmt.Sprintf(order, quantity)))
		if got := fmt.Sprint(string(result), err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	var orders []models.Order
	if err := db.Preload("Lines").Find(&orders).Error; err != nil || len(orders) != 1 || len(orders[0].Lines) != 2 {
		t.Errorf("the orders are %+v: %v", orders, err)
	}
}
