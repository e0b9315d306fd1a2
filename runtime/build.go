package runtime

import (
	"errors"

	"gorm.io/gorm"
)

type source struct{}

// An Option configures generated tools.
type Option func(*settings)

type settings struct{}

// Build returns the tools of the bound resources. Generated code calls it.
func Build[P any](db *gorm.DB, policies P, bindings []Binding[P], options ...Option) ([]Tool, error) {
	return nil, errors.New("agentkit: no pipeline")
}
