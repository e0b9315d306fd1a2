package v3

import (
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
)

// Seed makes the tables for calls.txt. It stops db's clock, so that those calls leave the
// same records each time.
func Seed(db *gorm.DB) error {
	db.NowFunc = func() time.Time { return time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC) }
	return errors.Join(db.AutoMigrate(&Tag{}, &Order{}, &Line{}), db.Create([]Tag{{Name: "gift"}, {Name: "rush"}}).Error)
}

// Fixtures and Personas are those of access.yaml.
func Fixtures() []any {
	return []any{
		&Tag{Name: "gift"},
		[]Order{{Owner: "ann", Number: "A"}, {Owner: "bob", Number: "B"}},
		[]Line{{OrderID: 1, SKU: "x", Amount: 2}, {OrderID: 2, SKU: "y"}},
	}
}

var Personas = map[string]policy.Caller{"ann": {Subject: "ann", Scopes: []string{"mcp:write"}}, "bob": {Subject: "bob"}}
