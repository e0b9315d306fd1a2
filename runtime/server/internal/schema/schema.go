// Package schema checks the schemas of tools, and arguments against them.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// Input returns a compact copy of a schema whose root is an object. No schema
// stands for any object.
func Input(raw json.RawMessage) (json.RawMessage, error) {
	if len(raw) == 0 {
		return json.RawMessage(`{"type":"object"}`), nil
	}
	compact, err := Output(raw)
	if err == nil && compact == nil {
		err = errors.New(`its root must have "type": "object"`)
	}
	return compact, err
}

// Output returns a compact copy of a schema, or nil if its root is not an object:
// older clients reject a whole list over one such schema.
func Output(raw json.RawMessage) (json.RawMessage, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	var root struct {
		Type json.RawMessage `json:"type"`
	}
	if err := json.Unmarshal(raw, &root); err != nil || string(root.Type) != `"object"` {
		return nil, err
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		return nil, err
	}
	return upgrade(compact.Bytes()), nil
}

// A Validator checks arguments against one schema.
type Validator struct {
	// given is the schema as it was written, and spelt also has [requireSpelling]. Arguments must
	// meet both, since a further rule in one branch of a oneOf can let more through.
	given, spelt func() (*jsonschema.Resolved, error)
}

// NewValidator fails if the schema is invalid or refers to another document.
func NewValidator(raw json.RawMessage) (*Validator, error) {
	// A resolved schema is many times the size of its text, and most tools of a
	// large catalog are never called. So this one is dropped, and made again on use.
	if _, err := resolve(raw, false); err != nil {
		return nil, err
	}
	return &Validator{
		given: sync.OnceValues(func() (*jsonschema.Resolved, error) { return resolve(raw, false) }),
		spelt: sync.OnceValues(func() (*jsonschema.Resolved, error) { return resolve(raw, true) }),
	}, nil
}

const draft07 = "http://json-schema.org/draft-07/schema#"

var drafts = []string{
	"",
	draft07,
	"https://json-schema.org/draft/2020-12/schema",
}

func resolve(raw json.RawMessage, spelt bool) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		return nil, err
	}
	if !slices.Contains(drafts, schema.Schema) {
		return nil, fmt.Errorf("$schema is %q; only draft-04, 06, 07 and 2020-12 can be checked", schema.Schema)
	}
	if spelt {
		requireSpelling(&schema)
	}
	return schema.Resolve(nil)
}

// Validate says what is wrong with args, in words for whoever sent them.
func (v *Validator) Validate(args json.RawMessage) error {
	given, err := v.given()
	if err != nil {
		return err
	}
	spelt, err := v.spelt()
	if err != nil {
		return err
	}
	instance, err := jsonx.Tree(args)
	if err != nil {
		return err
	}
	if instance, err = withNumbers(instance); err != nil {
		return err
	}
	if err := given.Validate(instance); err != nil {
		return errors.New(strings.ReplaceAll(strings.TrimPrefix(err.Error(), "validating root: "), "validating /properties/", "in "))
	}
	if spelt.Validate(instance) != nil {
		return errors.New("a key differs only in case from one in the schema; spell it as the schema does")
	}
	return nil
}

// withNumbers replaces each json.Number, which the validator takes for a string,
// with the Go number that holds it most exactly.
func withNumbers(value any) (_ any, err error) {
	switch value := value.(type) {
	case json.Number:
		if n, err := value.Int64(); err == nil {
			return n, nil
		}
		if n, err := strconv.ParseUint(value.String(), 10, 64); err == nil {
			return n, nil
		}
		if n, err := value.Float64(); err == nil {
			return n, nil
		}
		return nil, errors.New("a number is out of range")
	case []any:
		for i, item := range value {
			if value[i], err = withNumbers(item); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for key, member := range value {
			if value[key], err = withNumbers(member); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}
