package runtime

import (
	"errors"

	"gorm.io/gorm"
)

type source struct{}

// Build returns the tools of the bound resources. Generated code calls it.
func Build[P any](db *gorm.DB, policies P, bindings []Binding[P], options ...Option) ([]Tool, error) {
	return nil, errors.New("agentkit: no pipeline")
}
