package resource

// A Field is one exposed scalar of a model.
type Field struct {
	// Name is the wire name.
	Name string
	// Path is the Go selector that reaches the field from the model: "Subject",
	// "ID" for a promoted field, "Visit.Street" for a named embed.
	Path string
	// SQL, JSON and Method are the source of a derived field, which has one of them.
	// SQL is an expression over the columns of the model's own row. JSON has the
	// keys, joined by dots, that lead to a scalar in the JSON column at Path. Method
	// names a method of the model. Path is empty beside SQL and Method.
	SQL, JSON, Method string

	// Kind is the scalar that the Go type holds.
	Kind Kind
	// List is true for a list of scalars, whose elements Kind then describes.
	List bool
	// Unique says that no two records share a value, though GORM's tags may not say so.
	Unique bool
	// Nullable is true when the Go field can hold NULL: a pointer, an sql.Null
	// form, or a field of an embedded pointer.
	Nullable bool
	// Null lists the stored values that mean "none": text as it is, numbers in
	// decimal, and times in RFC 3339. A field that has any is Nullable.
	Null []string
	// Encoded is true when a serializer or the type's own Value method decides
	// what is stored. The database can then compare the field for equality only.
	// Times, uuids, decimals and sql.Null forms do not count as encoded.
	Encoded bool
	// As changes how the value is printed and read.
	As Format

	// Searchable, Filterable and Sortable say where a query may use the field.
	Searchable, Filterable, Sortable bool
	// Restricted fields are shown, and usable in a query, only where the grant
	// reveals them.
	Restricted bool

	// Creatable and Updatable say which writes may set the field.
	Creatable, Updatable bool
	// Required fields must be given to a create, and cannot be cleared.
	Required bool
	// Unchecked lets a write set this foreign key to a record that the caller
	// cannot see.
	Unchecked bool

	// Values lists an enum's values, or the labels of stored numbers.
	Values []Choice
	// Description tells a model what the field means.
	Description string
}

// A Kind is a class of scalars.
type Kind string

// The kinds.
const (
	Bool     Kind = "bool"
	Int      Kind = "int" // signed or not, of any size
	Float    Kind = "float"
	String   Kind = "string"
	Time     Kind = "time"
	Duration Kind = "duration"
	UUID     Kind = "uuid"
	Decimal  Kind = "decimal"
	// Custom is a type with its own marshaller and the matching unmarshaller.
	// Queries compare it for equality, and only with values that print as given,
	// so a marshaller that masks gives nothing away.
	Custom Kind = "custom"
	// Opaque is a type that has a marshaller alone. No query can use it.
	Opaque Kind = "opaque"
)

// A Format is a declared way to print and read a value.
type Format string

// The formats.
const (
	AsString    Format = "string"    // an integer, always as a string
	AsJSON      Format = "json"      // a string that may print a whole JSON column
	AsDate      Format = "date"      // a time, as YYYY-MM-DD
	AsUnix      Format = "unix"      // an integer of seconds, as a time
	AsUnixMilli Format = "unixmilli" // an integer of milliseconds, as a time
	AsUnixNano  Format = "unixnano"  // an integer of nanoseconds, as a time
)

// A Choice is one value of an enum.
type Choice struct {
	// Stored is the value in the Go field, in decimal if it is a number.
	Stored string
	// Label is what agents see and send. Empty means Stored.
	Label string
}

// IsTime reports whether agents see the field as a time or a date.
func (f *Field) IsTime() bool {
	return f.Kind == Time || f.As == AsUnix || f.As == AsUnixMilli || f.As == AsUnixNano
}
