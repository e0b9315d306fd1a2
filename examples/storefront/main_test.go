package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/internal/drive"
	"github.com/agentkit/agentkit/examples/internal/sample"
	"github.com/agentkit/agentkit/examples/storefront/models"
)

// A shop is the running example, with a manager and a support agent who hold every
// scope, a packer who holds the one for refunds, and a support agent with none.
type shop struct {
	db                       *gorm.DB
	carol, dave, ines, greta *drive.Client
}

func TestStorefront(t *testing.T) {
	program, err := drive.Build(t.Context(), "storefront", t.TempDir())
	must(t, err)
	server, err := program.Serve(t.Context())
	must(t, err)
	defer server.Stop()
	connect := func(subject string, scopes ...string) *drive.Client {
		client, err := server.Connect(t.Context(), subject, scopes...)
		must(t, err)
		t.Cleanup(func() { client.Close() })
		return client
	}
	all := []string{"refunds:write", "helpdesk", "customers:contact"}
	s := shop{carol: connect("carol", all...), dave: connect("dave", all...), ines: connect("ines", "refunds:write"), greta: connect("greta")}
	s.db, err = sample.SQLite(program.Database)
	must(t, err)
	defer sample.Close(s.db)

	t.Run("list", s.list)
	t.Run("search", s.search)
	t.Run("batch", s.batch)
	t.Run("policies", s.policies)
	t.Run("refunds", s.refunds)
}

func (s shop) list(t *testing.T) {
	reading := []string{"describe_tool", "execute_tools", "list_orders", "search_customers", "search_tools"}
	for client, want := range map[*drive.Client][]string{s.greta: reading, s.carol: slices.Insert(slices.Clone(reading), 2, "invoke_tool")} {
		list, err := client.ListTools(t.Context(), nil)
		must(t, err)
		var got []string
		for _, tool := range list.Tools {
			got = append(got, tool.Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s is offered %v", client.Subject, got)
		}
	}
}

func (s shop) search(t *testing.T) {
	type found struct {
		Results []struct{ Name string }
		Size    int `json:"total_registry_size"`
	}
	for query, want := range map[string]string{
		"give a customer their money back": "issue_refund",
		"late parcels":                     "list_shipments",
		"what is out of stock":             "list_stock_levels",
		"support tickets":                  "helpdesk__list_tickets",
	} {
		got := call[found](t, s.carol, "search_tools", fmt.Sprintf(`{"query":%q,"limit":5}`, query))
		if !slices.Contains(got.Results, struct{ Name string }{want}) {
			t.Errorf("%q finds %v", query, got.Results)
		}
	}
	// Without scopes there are only the generated tools.
	if his, hers := call[found](t, s.dave, "search_tools", "{}"), call[found](t, s.greta, "search_tools", "{}"); hers.Size <= 20 || his.Size != hers.Size+6 {
		t.Errorf("dave has %d tools, and greta %d", his.Size, hers.Size)
	}
}

// batch goes from the helpdesk's tickets to the shop's orders in one request.
func (s shop) batch(t *testing.T) {
	type row struct {
		ID   uint
		Name string
	}
	got := call[struct {
		Results [3]struct {
			Error  string
			Result struct {
				Rows []struct {
					row
					Customer row
				}
			}
		}
	}](t, s.carol, "execute_tools", `{"calls":[
		{"id":"a","name":"helpdesk__list_tickets","arguments":{"filter":{"status":"open"},"include":["customer"]}},
		{"id":"b","name":"list_customers","arguments":{"filter":{"helpdesk_customer_id":{"in":{"$ref":"a.rows[*].customer_id"}}}}},
		{"id":"c","name":"list_orders","arguments":{"filter":{"status":["paid","shipped"],"customer_id":{"in":{"$ref":"b.rows[*].id"}}}}}]}`).Results
	var names []string
	for _, ticket := range got[0].Result.Rows {
		names = append(names, ticket.Customer.Name)
	}
	var want, orders []uint
	must(t, s.db.Raw("SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.status IN ('paid', 'shipped') AND c.name IN ? ORDER BY 1", names).Scan(&want).Error)
	for _, order := range got[2].Result.Rows {
		orders = append(orders, order.ID)
	}
	if len(want) == 0 || !slices.Equal(orders, want) {
		t.Errorf("got %+v, want the orders %v", got, want)
	}
}

func (s shop) policies(t *testing.T) {
	for _, c := range []struct {
		who             *drive.Client
		tool, arguments string
		has, lacks      string
	}{
		{s.carol, "get_product", `{"id":1,"include":["stock"]}`, `"cost":`, sample.Hidden},
		{s.dave, "get_product", `{"id":1}`, `"price":`, `"cost":`},
		{s.dave, "list_orders", `{"include":["customer","lines","shipment","refunds"]}`, `"email":`, sample.Hidden},
		{s.greta, "list_orders", `{"include":["customer"]}`, `"name":`, `"email":`},
		{s.greta, "invoke_tool", `{"name":"issue_refund"}`, "unknown tool", "order_id"},
		{s.greta, "helpdesk__get_ticket", `{"id":261}`, "unknown tool", "subject"},
		{s.ines, "list_orders", `{}`, "forbidden", "rows"},
		{s.ines, "list_shipments", `{"include":["warehouse"]}`, "Rotterdam", "Leeds"},
		{s.ines, "get_product", `{"id":1,"include":["stock"]}`, `"warehouse_id":1`, `"warehouse_id":2`},
		{s.carol, "list_warehouses", `{}`, "Leeds", sample.Hidden},
		{s.carol, "execute_tools", `{"calls":[{"name":"issue_refund","arguments":{"order_id":1001,"amount":"1","reason":"late"}}]}`, "invoke_tool", "refund_id"},
	} {
		text, err := c.who.Call(t.Context(), c.tool, c.arguments)
		if text = fmt.Sprint(text, err); !strings.Contains(text, c.has) || strings.Contains(text, c.lacks) {
			t.Errorf("%s calls %s %s, and gets %s", c.who.Subject, c.tool, c.arguments, text)
		}
	}
}

func (s shop) refunds(t *testing.T) {
	var order models.Order
	must(t, s.db.Where("refunded = 0 AND total > 400").First(&order).Error)
	refund := func(who *drive.Client, id uint, amount string) error {
		_, err := who.Call(t.Context(), "invoke_tool", fmt.Sprintf(`{"name":"issue_refund","arguments":{"order_id":%d,"amount":%q,"reason":"damaged"}}`, id, amount))
		return err
	}
	for _, c := range []struct {
		who          *drive.Client
		id           uint
		amount, want string
	}{
		{s.ines, order.ID, "1", "forbidden"},
		{s.dave, order.ID, "250.01", "only a manager"},
		{s.carol, order.ID, "99999", "left to refund"},
		{s.carol, order.ID, "-5", "above zero"},
		{s.carol, order.ID, "0.001", "whole cents"},
		{s.carol, order.ID, "1e999999999", "amount"},
		{s.carol, 7, "1", "no order"},
	} {
		if err := refund(c.who, c.id, c.amount); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s refunds %s, and gets %v", c.who.Subject, c.amount, err)
		}
	}

	// Of five at once, two fit within what support may refund.
	var paid atomic.Int64
	var calls sync.WaitGroup
	for range 5 {
		calls.Go(func() {
			if refund(s.dave, order.ID, "100.10") == nil {
				paid.Add(1)
			}
		})
	}
	calls.Wait()
	must(t, refund(s.carol, order.ID, "100.10"))
	got := call[struct {
		Row struct {
			Refunded decimal.Decimal
			Refunds  struct{ Rows []struct{} }
		}
	}](t, s.greta, "get_order", fmt.Sprintf(`{"id":%d,"include":["refunds"]}`, order.ID)).Row
	if paid.Load() != 2 || len(got.Refunds.Rows) != 3 || got.Refunded.String() != "300.3" {
		t.Errorf("support paid %d refunds, and the order has %+v", paid.Load(), got)
	}
}

func call[T any](t *testing.T, who *drive.Client, tool, arguments string) (result T) {
	t.Helper()
	text, err := who.Call(t.Context(), tool, arguments)
	must(t, err)
	must(t, json.Unmarshal([]byte(text), &result))
	return result
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
