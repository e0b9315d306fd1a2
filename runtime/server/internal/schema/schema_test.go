package schema

import "testing"

// encoding/json merges repeated objects into a struct, so a tool would read a value
// that the validator, which keeps only the last, never saw.
func TestRepeatedKeysAreRefused(t *testing.T) {
	t.Parallel()
	v, err := NewValidator([]byte(`{"type":"object","properties":{"refund":{"type":"object","properties":{"euros":{"maximum":100}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for args, valid := range map[string]bool{
		`{"refund":{"euros":9999},"refund":{}}`:           false,
		`{"refund":{"euros":9999},"\u0072efund":{}}`:      false,
		`{"list":[{"a":1,"a":1}]}`:                        false,
		`{"refund":{"euros":9999}}`:                       false,
		`{"refund":{"euros":1},"list":[{"a":1},{"a":1}]}`: true,
		`{"a:\"b":"c:\\","d":"\":"}`:                      true,
		`{}`:                                              true,
	} {
		if err := v.Validate([]byte(args)); (err == nil) != valid {
			t.Errorf("%s: got %v", args, err)
		}
	}
}

func TestAKeyInAnotherCaseIsRefused(t *testing.T) {
	t.Parallel()
	v, err := NewValidator([]byte(`{"type":"object","$defs":{"line":{"properties":{"sum":{"maximum":100}}}},
		"properties":{"amount":{"maximum":100},"a.b":{},"labels":{"type":"object"},
		"lines":{"items":{"$ref":"#/$defs/line"}},"payee":{"oneOf":[{"properties":{"id":{}}},{"required":["ID"]}]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for args, valid := range map[string]bool{
		`{"Amount":9999}`:                      false,
		`{"amount":1,"AMOUNT":9999}`:           false,
		`{"lines":[{"Sum":9999}]}`:             false,
		`{"lines":[{"ſum":9999}]}`:             false,
		`{"payee":{"ID":1}}`:                   false, // it meets both, which oneOf refuses
		`{"amount":1,"lines":[{"sum":1}]}`:     true,
		`{"labels":{"Amount":9999},"A-B":1}`:   true,
		`{"Sum":9999,"Amounts":1,"other":"x"}`: true,
	} {
		if err := v.Validate([]byte(args)); (err == nil) != valid {
			t.Errorf("%s: got %v", args, err)
		}
	}
}
