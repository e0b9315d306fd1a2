package scaffold

import (
	"errors"
	"go/token"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/agentkit/agentkit/gen/internal/config"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/source"
)

// A driver is one of GORM's. Mark is a text that tells its addresses from the others'.
type driver struct{ Path, Mark string }

// drivers starts with those of SQLite, and the first is the default.
var drivers = []driver{
	{"github.com/libtnb/sqlite", ""},
	{"github.com/glebarez/sqlite", ""},
	{"gorm.io/driver/sqlite", ""},
	{"gorm.io/driver/postgres", "://"},
	{"gorm.io/driver/mysql", "@tcp("},
}

// A start is what the first files of a tools package are made from.
type start struct {
	// Name is the application's, Package and Path are the tools package's, and Test is its test.
	Name, Package, Path, Test string
	// SQLite is the module's own driver if it has one, since two in one program may
	// register the same name, which panics.
	SQLite string
	// Driver opens every address that has no mark of the OtherDrivers.
	Driver       string
	OtherDrivers []driver
}

// Start returns the files of a tools package that exposes nothing, by name, and a main.go
// that serves it.
func Start(home load.Home, goMod *modfile.File) (files map[string][]byte, program []byte, err error) {
	prefix, _, _ := module.SplitPathVersion(goMod.Module.Mod.Path)
	s := start{Name: path.Base(prefix), Package: home.Name, Path: home.Path, Test: source.New(home).Claim("TestAccess")}
	s.chooseDrivers(goMod)
	files = map[string][]byte{}
	for _, name := range []string{config.File, PoliciesFile, TestFile} {
		content, renderErr := render(home, name, s)
		files[name], err = content, errors.Join(err, renderErr)
	}
	locals := load.Home{Taken: map[string]token.Position{"open": {}, "options": {}, "dsn": {}, "db": {}}}
	program, renderErr := render(locals, "main.go", s)
	return files, program, errors.Join(err, renderErr)
}

func (s *start) chooseDrivers(goMod *modfile.File) {
	s.SQLite = drivers[0].Path
	for _, d := range drivers {
		switch {
		case !slices.ContainsFunc(goMod.Require, func(r *modfile.Require) bool { return !r.Indirect && r.Mod.Path == d.Path }):
		case d.Mark == "":
			s.SQLite, s.Driver = d.Path, d.Path
		case s.Driver == "":
			s.Driver = d.Path
		default:
			s.OtherDrivers = append(s.OtherDrivers, d)
		}
	}
	if s.Driver == "" {
		s.Driver = s.SQLite
	}
}
