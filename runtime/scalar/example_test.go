package scalar_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/scalar"
)

type Parcel struct {
	ID      int64
	Weight  *float32
	Carrier sql.NullString
	Address string // has no reader, so no result can hold it
}

// parcels is what agentkit generate writes for a model: one reader for each
// exposed field.
var parcels = runtime.Resource[Parcel]{
	Spec: resource.Spec{Name: "parcel", Plural: "parcels", MaxResults: 25, Abilities: []resource.Ability{resource.List}, Key: []string{"id"}},
	Fields: []runtime.Field[Parcel]{
		runtime.Expose(resource.Field{Name: "id", Path: "ID", Kind: resource.Int},
			func(m *Parcel) scalar.Value { return scalar.Int(m.ID) }),
		runtime.Expose(resource.Field{Name: "weight", Path: "Weight", Kind: resource.Float, Nullable: true},
			func(m *Parcel) scalar.Value { return scalar.Pointer(m.Weight, scalar.Float32) }),
		runtime.Expose(resource.Field{Name: "carrier", Path: "Carrier", Kind: resource.String, Nullable: true},
			func(m *Parcel) scalar.Value { return scalar.Nullable(m.Carrier.Valid, m.Carrier.String, scalar.String) }),
	},
}

type rules struct{}

func (rules) Parcel(context.Context, policy.Caller) (policy.Grant[Parcel], error) {
	return policy.AllowAll[Parcel](), nil
}

func Example() {
	db, err := gorm.Open(sqlite.Open("file:parcels?mode=memory&cache=shared"))
	check(err)
	pool, err := db.DB()
	check(err)
	defer pool.Close()
	check(db.AutoMigrate(&Parcel{}))
	check(db.Create(&Parcel{ID: 9007199254740993, Weight: new(float32(0.1)), Address: "1 Main Street"}).Error)

	tools, err := runtime.Build(db, rules{}, []runtime.Binding[rules]{runtime.Bind(parcels, rules.Parcel)})
	check(err)
	result, err := tools[0].Call(context.Background(), policy.Caller{Subject: "alice"}, nil)
	check(err)
	fmt.Println(string(result))
	// Output:
	// {"rows":[{"id":"9007199254740993","weight":0.1,"carrier":null}],"denied":0,"truncated":false}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
