// Package identity names a record in the audit trail, by its table and its primary key, as
// in tickets:7. Every view and version of a model therefore gives a record the same name.
// The parts of a composite key are joined by slashes, and each is escaped as in a URL.
// A call that read a table in another database than the tools' own says so once, as in
// tickets:#shop@db2.
//
// These names are a stored format.
package identity

import (
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"fmt"
	"iter"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gorm.io/gorm/schema"
)

// Unknown stands among the names of a call that may have returned any record of any table.
const Unknown = "*"

// longestPart is how many bytes a part of a key may take before a digest replaces it.
const longestPart = 100

// Prefix starts the name of each of a table's records.
func Prefix(table string) string { return url.PathEscape(table) + ":" }

// AnyLike returns the name that stands for records of the same table which a call used
// and did not name, such as tickets:*.
func AnyLike(name string) string {
	table, _, _ := strings.Cut(name, ":")
	return table + ":*"
}

// In returns what follows a table's prefix to say in which database its records were read.
func In(database string) string {
	return "#" + strings.ReplaceAll(url.PathEscape(database), "%2F", "/")
}

// Databases returns the database of each table that an event's records name one for.
func Databases(records string) (byTable map[string]string) {
	if !strings.Contains(records, ":#") {
		return nil
	}
	byTable = map[string]string{}
	for name := range strings.FieldsSeq(records) {
		if table, database, ok := strings.Cut(name, ":#"); ok {
			byTable[table] = database
		}
	}
	return byTable
}

// Each yields the names among an event's records, each with its database or nothing.
func Each(records string) iter.Seq2[string, string] {
	return func(yield func(name, database string) bool) {
		databases := Databases(records)
		for name := range strings.FieldsSeq(records) {
			if table, _, _ := strings.Cut(name, ":"); !strings.Contains(name, ":#") && !yield(name, databases[table]) {
				return
			}
		}
	}
}

// Named reports whether name is that of one record.
func Named(name string) bool { return !strings.HasSuffix(name, "*") }

// Of returns the name of a table's record, from the text of each part of its key.
func Of(table string, parts ...string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = escape(part)
	}
	return Prefix(table) + strings.Join(escaped, "/")
}

// AppendKey appends the key of a record, which points to a model's struct.
func AppendKey(out []byte, key []*schema.Field, record reflect.Value) []byte {
	for i, field := range key {
		if i > 0 {
			out = append(out, '/')
		}
		switch v := field.ReflectValueOf(context.Background(), record); {
		case v.CanInt():
			out = strconv.AppendInt(out, v.Int(), 10)
		case v.CanUint():
			out = strconv.AppendUint(out, v.Uint(), 10)
		case v.Kind() == reflect.String:
			out = append(out, escape(v.String())...)
		default:
			out = append(out, escape(text(v.Interface()))...)
		}
	}
	return out
}

func text(value any) string {
	if id, ok := value.(fmt.Stringer); ok && reflect.TypeOf(value).Kind() == reflect.Array {
		return id.String() // a UUID or the like, however it is stored
	}
	if stored, err := driver.DefaultParameterConverter.ConvertValue(value); err == nil {
		value = stored
	}
	switch value := value.(type) {
	case time.Time:
		return value.UTC().Format(time.RFC3339Nano)
	case []byte:
		if utf8.Valid(value) {
			return string(value)
		}
		return fmt.Sprintf("%x", value)
	}
	return fmt.Sprint(value)
}

func escape(part string) string {
	if escaped := url.PathEscape(part); len(escaped) <= longestPart {
		return escaped
	}
	sum := sha256.Sum256([]byte(part))
	return fmt.Sprintf("sha256-%x", sum[:16])
}
