package accesstest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// SQLite returns a new database that holds the fixtures, and lasts as long as the
// test. Open is the Open function of any SQLite driver for GORM.
//
// A fixture is a model, a pointer to one or a slice of either. Its table is made by
// AutoMigrate, without foreign keys, and it is stored by Create, in order. An empty
// slice makes only the table.
//
// If your application has a [gorm.Config], such as with a NamingStrategy, pass a pointer
// to it before the fixtures. For another database, or for plugins, open and fill one
// yourself: the rest of this package works with any.
func SQLite(t testing.TB, open func(dsn string) gorm.Dialector, fixtures ...any) *gorm.DB {
	t.Helper()
	var config gorm.Config
	if len(fixtures) > 0 {
		if own, ok := fixtures[0].(*gorm.Config); ok && own != nil {
			config, fixtures = *own, fixtures[1:]
		}
	}
	config.Logger, config.DisableForeignKeyConstraintWhenMigrating = cmp.Or(config.Logger, logger.Discard), true
	db, err := gorm.Open(open(filepath.Join(t.TempDir(), "fixtures.db")), &config)
	if err != nil {
		t.Fatalf("accesstest: opening SQLite: %v", err)
	}
	t.Cleanup(func() {
		if pool, err := db.DB(); err == nil {
			_ = pool.Close()
		}
	})
	if err := db.Transaction(func(tx *gorm.DB) error { return store(tx, fixtures) }); err != nil {
		t.Fatalf("accesstest: %v", err)
	}
	return db
}

// store makes every table first, since a hook of one model may use another's.
func store(tx *gorm.DB, fixtures []any) error {
	migrated := map[reflect.Type]bool{}
	for i, fixture := range fixtures {
		if _, ok := fixture.(*gorm.Config); ok {
			return fmt.Errorf("fixture %d is a gorm.Config, which must come first and not be nil", i+1)
		}
		v := reflect.Indirect(reflect.ValueOf(fixture))
		if v.Kind() != reflect.Struct && v.Kind() != reflect.Slice {
			return fmt.Errorf("fixture %d is %#v, not a model or a slice of models", i+1, fixture)
		}
		if !migrated[v.Type()] {
			migrated[v.Type()] = true
			if err := tx.AutoMigrate(reflect.New(v.Type()).Interface()); err != nil {
				return fmt.Errorf("making the table of %T: %w", fixture, err)
			}
		}
	}
	for i, fixture := range fixtures {
		if err := create(tx, reflect.Indirect(reflect.ValueOf(fixture))); err != nil {
			return fmt.Errorf("storing fixture %d, a %T: %w", i+1, fixture, err)
		}
	}
	return nil
}

// create stores one record at a time. In a batch, SQLite cannot take a default for
// some rows and a value for others.
func create(tx *gorm.DB, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.Slice:
		for _, item := range v.Seq2() {
			if err := create(tx, reflect.Indirect(item)); err != nil {
				return err
			}
		}
		return nil
	case !v.IsValid():
		return gorm.ErrInvalidValue
	case !v.CanAddr():
		record := reflect.New(v.Type()).Elem()
		record.Set(v)
		v = record
	}
	return tx.Create(v.Addr().Interface()).Error
}
