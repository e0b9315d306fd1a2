package model

import (
	"strings"

	"gorm.io/gorm/utils"
)

// Unwritable says why GORM would not store what a "create" or an "update" gives the
// field, or is empty.
func (f *Field) Unwritable(write string) string {
	allowed, limited := f.settings["<-"]
	switch {
	case limited && allowed != "<-" && !strings.Contains(allowed, write):
		return `is tagged gorm:"<-:` + allowed + `"`
	case !limited && f.has("->"):
		return `is tagged gorm:"->"`
	case write == "update" && f.stampedOnUpdate():
		return "is given the time of each update by GORM"
	}
	return ""
}

func (f *Field) stampedOnUpdate() bool {
	if setting, tagged := f.settings["AUTOUPDATETIME"]; tagged {
		return utils.CheckTruth(setting)
	}
	return f.Var.Name() == "UpdatedAt"
}

// Column returns the field that GORM finds by a column's name or a Go name, or nil.
func (m *Model) Column(name string) *Field {
	var byName *Field
	for _, f := range m.Fields {
		if f.Column == name && name != "" {
			return f
		}
		if f.Column != "" && f.Var.Name() == name && byName == nil {
			byName = f
		}
	}
	return byName
}
