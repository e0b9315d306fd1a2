package dialect_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// namesADatabase matches a name by which code could pick one: GORM's name of a driver, or
// the type of a dialect. Comments and messages may speak of databases.
var namesADatabase = regexp.MustCompile("(?i)^[\"`]?(postgres(ql)?|mysql|mariadb|sqlite3?)[\"`]?$")

func TestOnlyItsOwnFileNamesADatabase(t *testing.T) {
	const runtime = "../../.."
	exempt := []string{
		"internal/engine/dialect/dialect.go", // which picks one
		"internal/engine/dialect/postgres.go", "internal/engine/dialect/mysql.go", "internal/engine/dialect/sqlite.go",
		"internal/engine/dialect/postgres_column.go", "internal/engine/dialect/mysql_column.go",
		"internal/engine/dialect/mysql_scope.go",
		"accesstest/sqlite.go", // which makes a database for a test
		"internal/enginetest",  // whose models stand for an application's
		"internal/sandbox",     // whose SQLite is its own, and no application's database
	}
	files, checked := token.NewFileSet(), 0
	must(t, filepath.WalkDir(runtime, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(path), runtime+"/")
		switch {
		case err != nil:
			return err
		case slices.Contains(exempt, name) && entry.IsDir():
			return fs.SkipDir
		case slices.Contains(exempt, name), !strings.HasSuffix(name, ".go"), strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		for node := range ast.Preorder(file) {
			text := ""
			switch node := node.(type) {
			case *ast.Ident:
				text = node.Name
			case *ast.BasicLit:
				text = node.Value
			}
			if namesADatabase.MatchString(text) {
				t.Errorf("%s names %s; add a method or a trait to dialect.Database", files.Position(node.Pos()), text)
			}
		}
		return nil
	}))
	if checked < 100 {
		t.Errorf("only %d files were found", checked)
	}
}
