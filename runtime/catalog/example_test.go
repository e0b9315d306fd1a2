package catalog_test

import (
	"fmt"

	"github.com/agentkit/agentkit/runtime/catalog"
)

func Example() {
	documents := []catalog.Document{
		{Name: "list_invoices", Description: "List a customer's invoices."},
		{Name: "refund_order", Description: "Refund a paid order.", Keywords: []string{"money back"}},
		{Name: "track_parcel", Description: "Say where a parcel is."},
	}
	index := catalog.New(documents)
	result := index.Search(catalog.Query{Text: "overdue invoces", Limit: 5})
	for _, hit := range result.Hits {
		fmt.Println(documents[hit.Document].Name)
	}
	fmt.Println("unmatched:", result.Unmatched)
	// Output:
	// list_invoices
	// unmatched: [overdue]
}
