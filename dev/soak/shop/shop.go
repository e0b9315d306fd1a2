// Package shop has the tables on which SQL is measured and soaked.
package shop

//go:generate go tool agentkit generate

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
)

// Order is placed by a customer.
//
//agentkit:resource fields=id,customer_id,total,placed_at,note filterable=placed_at include=Customer abilities=get,sql
type Order struct {
	ID         int64
	ShopID     int64
	CustomerID int64
	Total      int64
	PlacedAt   time.Time
	Note       string
	Customer   *Customer
}

// Customer is in one of fifty regions.
//
//agentkit:resource fields=id,region abilities=sql
type Customer struct {
	ID     int64
	ShopID int64
	Region string
}

// Fill creates the tables on PostgreSQL. Order i is placed i seconds into 2026.
func Fill(db *gorm.DB, orders, customers, noteBytes int) error {
	return db.Exec(fmt.Sprintf(`
		CREATE UNLOGGED TABLE orders AS SELECT i AS id, 1::bigint AS shop_id, 1 + i * 7919 %% %[2]d AS customer_id,
			i %% 500 AS total, timestamptz '2026-01-01 00:00Z' + i * interval '1 second' AS placed_at, repeat('x', %[3]d) AS note
			FROM generate_series(1, %[1]d::bigint) i;
		CREATE UNLOGGED TABLE customers AS SELECT i AS id, 1::bigint AS shop_id, 'region ' || i %% 50 AS region
			FROM generate_series(1, %[2]d::bigint) i;
		ALTER TABLE orders ADD PRIMARY KEY (id);
		ALTER TABLE customers ADD PRIMARY KEY (id);
		CREATE INDEX ON orders (placed_at);
		CREATE INDEX ON orders (customer_id);
		ANALYZE orders, customers`, orders, customers, noteBytes)).Error
}

// Rules show everyone the first shop.
type Rules struct{}

// Order has a scope, and no check.
func (Rules) Order(context.Context, policy.Caller) (policy.Grant[Order], error) {
	return policy.AllowAll[Order](policy.Where("shop_id = ?", 1)), nil
}

// Customer has a scope, and no check.
func (Rules) Customer(context.Context, policy.Caller) (policy.Grant[Customer], error) {
	return policy.AllowAll[Customer](policy.Where("shop_id = ?", 1)), nil
}
