// Package seed fills the storefront with invented records. They are the same on
// every run, except that their dates count back from the present.
package seed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/internal/sample"
	"github.com/agentkit/agentkit/examples/storefront/models"
)

const day = sample.Day

// Load creates and fills the tables. If that was on another UTC day it refills
// them, which discards the refunds issued since.
func Load(ctx context.Context, db *gorm.DB, now time.Time) error {
	return sample.Set{Name: "storefront", Rows: rows, Models: []any{
		&models.Staff{}, &models.Warehouse{}, &models.Customer{}, &models.Product{}, &models.StockLevel{},
		&models.Order{}, &models.OrderLine{}, &models.Shipment{}, &models.Refund{},
	}}.Load(ctx, db, now)
}

// A world is every table's rows.
type world struct {
	dice sample.Dice
	now  time.Time

	staff      []models.Staff
	warehouses []models.Warehouse
	customers  []models.Customer
	products   []models.Product
	stock      []models.StockLevel
	orders     []models.Order
	lines      []models.OrderLine
	shipments  []models.Shipment
	refunds    []models.Refund
}

func rows(now time.Time) ([]any, error) {
	w := &world{dice: sample.NewDice(2), now: now}
	for _, s := range staff {
		s.ID, s.PasswordHash = nextID(w.staff), sample.Hidden
		w.staff = append(w.staff, s)
	}
	for _, h := range warehouses {
		h.ID, h.AlarmCode = nextID(w.warehouses), sample.Hidden
		w.warehouses = append(w.warehouses, h)
	}
	w.addCustomers()
	w.addProducts()
	w.addOrders(300)
	return []any{w.staff, w.warehouses, w.customers, w.products, w.stock, w.orders, w.lines, w.shipments, w.refunds}, nil
}

func nextID[T any](rows []T) uint { return uint(len(rows) + 1) }

func (w *world) addCustomers() {
	for _, c := range customers {
		customer := models.Customer{
			ID: nextID(w.customers), Name: c.name, Country: c.country, Tier: c.tier, CardToken: sample.Hidden,
			Email:     "orders@" + strings.ToLower(strings.Fields(c.name)[0]) + ".example",
			CreatedAt: w.now.Add(-w.dice.Span(100*day, 900*day)),
		}
		if c.helpdesk != 0 {
			customer.HelpdeskCustomerID = &c.helpdesk
		}
		w.customers = append(w.customers, customer)
	}
}

func (w *world) addProducts() {
	for i, p := range products {
		product := models.Product{
			ID: nextID(w.products), SKU: p.sku, Name: p.name, Category: p.category, Discontinued: i == len(products)-1,
			Price: decimal.New(p.cents, -2), Cost: decimal.New(p.cents*int64(w.dice.Between(45, 75))/100, -2),
		}
		w.products = append(w.products, product)
		for _, h := range w.warehouses {
			level := models.StockLevel{ProductID: product.ID, WarehouseID: h.ID, ReorderPoint: 20, OnHand: w.dice.Between(25, 400)}
			if w.dice.Chance(20) || product.Discontinued {
				level.OnHand = max(0, w.dice.Between(-12, 19))
			}
			if level.OnHand < level.ReorderPoint && !product.Discontinued && w.dice.Chance(70) {
				level.RestockOn = new(w.now.Truncate(day).AddDate(0, 0, w.dice.Between(2, 21)))
			}
			w.stock = append(w.stock, level)
		}
	}
}

// addOrders spreads orders over 90 days, more thickly towards the present.
func (w *world) addOrders(n int) {
	times := make([]time.Time, n)
	for i := range times {
		times[i] = w.now.Add(-w.dice.Span(5*time.Minute, sample.Pick(w.dice, 14*day, 90*day, 90*day, 90*day)))
	}
	slices.SortFunc(times, time.Time.Compare)
	for _, placed := range times {
		o := models.Order{
			ID: 1000 + nextID(w.orders), CustomerID: sample.Favour(w.dice, w.customers...).ID,
			Status: "paid", PlacedAt: placed, FraudNotes: sample.Hidden,
		}
		w.addLines(&o)
		switch packed := placed.Add(w.dice.Span(3*time.Hour, 3*day)); {
		case packed.After(w.now):
		case w.dice.Chance(4):
			o.Status = "cancelled"
			w.refund(&o, o.Total, "cancelled", "Cancelled before it shipped.", packed)
		default:
			w.ship(&o, packed)
		}
		w.orders = append(w.orders, o)
	}
}

func (w *world) addLines(o *models.Order) {
	chosen := map[uint]bool{}
	for range w.dice.Between(1, 4) {
		p := sample.Favour(w.dice, w.products[:len(w.products)-1]...)
		if chosen[p.ID] {
			continue
		}
		chosen[p.ID] = true
		line := models.OrderLine{ID: nextID(w.lines), OrderID: o.ID, ProductID: p.ID, Quantity: sample.Favour(w.dice, 1, 2, 3, 5, 10, 20), PlacedAt: o.PlacedAt}
		line.Amount = p.Price.Mul(decimal.NewFromInt(int64(line.Quantity)))
		o.Total = o.Total.Add(line.Amount)
		w.lines = append(w.lines, line)
	}
}

func (w *world) ship(o *models.Order, at time.Time) {
	s := models.Shipment{
		ID: nextID(w.shipments), OrderID: o.ID, WarehouseID: sample.Favour(w.dice, w.warehouses...).ID,
		Carrier: sample.Pick(w.dice, "fleetline", "northpost", "swiftbox"), Status: "in_transit",
		ShippedAt: at, DueOn: at.Add(4 * day).Truncate(day),
	}
	s.TrackingNumber = fmt.Sprintf("%s%09d", strings.ToUpper(s.Carrier[:2]), w.dice.IntN(1e9))
	o.Status = "shipped"

	arrives := at.Add(w.dice.Span(day, 4*day))
	late := w.dice.Chance(map[string]int{"fleetline": 8, "northpost": 35, "swiftbox": 12}[s.Carrier])
	if late {
		arrives = at.Add(w.dice.Span(6*day, 14*day))
	}
	switch givenUp := at.Add(15 * day); {
	case late && givenUp.Before(w.now) && w.dice.Chance(20):
		s.Status = "lost"
		// The latest losses still await their refunds.
		if w.now.Sub(givenUp) > 20*day {
			w.refund(o, o.Total, "lost", "The carrier lost the shipment.", givenUp)
		}
	case arrives.Before(w.now):
		o.Status, s.Status, s.DeliveredAt = "delivered", "delivered", &arrives
		w.complain(o, late, arrives.Add(w.dice.Span(time.Hour, 3*day)))
	case w.now.Sub(at) > 5*day:
		s.Status = "delayed"
	}
	w.shipments = append(w.shipments, s)
}

func (w *world) complain(o *models.Order, late bool, at time.Time) {
	share := func(percent int) decimal.Decimal { return o.Total.Mul(decimal.New(int64(percent), -2)).Round(2) }
	switch {
	case at.After(w.now):
	case late && w.dice.Chance(40):
		w.refund(o, share(10), "late", "Goodwill for a late delivery.", at)
	case w.dice.Chance(8):
		reason := sample.Favour(w.dice, "damaged", "wrong_item")
		w.refund(o, share(w.dice.Between(15, 60)), reason, sample.Pick(w.dice, refundNotes[reason]...), at)
	}
}

func (w *world) refund(o *models.Order, amount decimal.Decimal, reason, note string, at time.Time) {
	by := sample.Pick(w.dice, "dave", "greta")
	if amount.GreaterThan(decimal.NewFromInt(250)) {
		by = "carol"
	}
	o.Refunded = amount
	w.refunds = append(w.refunds, models.Refund{ID: nextID(w.refunds), OrderID: o.ID, Amount: amount, Reason: reason, Note: note, IssuedBy: by, CreatedAt: at})
}
