package tools

import (
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/runtime"
)

// shelves group each resource's tools, and add the words that people use for it
// and its description does not.
var shelves = map[string]struct {
	namespace string
	keywords  []string
}{
	"order":       {"orders", []string{"sales", "revenue", "purchase"}},
	"order_line":  {"orders", []string{"items", "units sold", "best-selling"}},
	"customer":    {"customers", []string{"client", "buyer", "account"}},
	"refund":      {"refunds", []string{"returns", "credit"}},
	"product":     {"inventory", []string{"item", "catalogue"}},
	"stock_level": {"inventory", []string{"out of stock", "low", "availability"}},
	"warehouse":   {"inventory", []string{"depot", "location"}},
	"shipment":    {"shipping", []string{"parcel", "late", "courier"}},
}

// Split returns the two tools that most tasks start with, and then all the others.
func Split(db *gorm.DB, options ...runtime.Option) (hot, catalog []runtime.Tool, _ error) {
	rules := Rules{DB: db}
	generated, err := Tools(db, rules, options...)
	if err != nil {
		return nil, nil, err
	}
	for _, tool := range generated {
		shelf := shelves[tool.Resource.Name]
		tool.Namespace, tool.Keywords = shelf.namespace, append(tool.Keywords, shelf.keywords...)
		if tool.Name == "list_orders" || tool.Name == "search_customers" {
			hot = append(hot, tool)
		} else {
			catalog = append(catalog, tool)
		}
	}
	refund, err := IssueRefund(rules, options...)
	return hot, append(catalog, refund), err
}
