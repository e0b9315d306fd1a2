package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/audit"
)

// apidiff compares a type of another package only by its name, so it does not see a field
// leave one of these aliases of internal types.
func TestAliasesKeepTheirFields(t *testing.T) {
	for typ, fields := range map[reflect.Type]string{
		reflect.TypeFor[runtime.Limits](): `Deadline ResultBytes ScanBudget LoadedBytes ListItems FieldChars InValues
			QueryChars RequestBytes Nesting SQLRecords SQLBytes Sandboxes`,
		reflect.TypeFor[runtime.InternalError](): `Reference`,
		reflect.TypeFor[runtime.Change](): `ID RequestID Subject Client TokenID Scopes Tool Resource Ability Description
			Status Time Decided Expires DecidedBy OverruledApprover OverruledApproval UndoneBy CannotUndo Inputs
			Records Withheld Outdated`,
		reflect.TypeFor[runtime.ChangeQuery]():  `ID Status Subject Tool RequestID Resource Key After Limit`,
		reflect.TypeFor[runtime.RecordChange](): `Resource Ability Key Label Shown Fields Withheld`,
		reflect.TypeFor[runtime.FieldChange]():  `Name From To`,
		reflect.TypeFor[audit.Filter]():         `Client Subject Tool TokenID Outcome Record Refusals AgentsOnly Since Until`,
		reflect.TypeFor[audit.Suspect]():        `Subject Client Lookups Misses Last SpentBudgets Fetches TokenID TokenIDs`,
	} {
		for name := range strings.FieldsSeq(fields) {
			if _, ok := typ.FieldByName(name); !ok {
				t.Errorf("%s has lost the field %s", typ, name)
			}
		}
	}
}
