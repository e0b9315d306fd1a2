// Package fleet has a model whose fields are not all columns, and the tools generated from it.
package fleet

//go:generate go tool agentkit generate

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/datatypes"
	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/policy"
)

// Node has every kind of derived field, list and null value.
//
//agentkit:resource abilities=get,list,search,aggregate searchable=version maxResults=50
//agentkit:resource fields=id,alias,expires,credit,retired,tags,ports,left,label,share,cost,spent,due,online,grade
//agentkit:resource fields=version,cores,model,text,whole,real,money,flag,moment,notes,asked
//agentkit:field Alias null="n/a?'" filterable sortable
//agentkit:field Expires as=unix null=-1,0 filterable sortable
//agentkit:field Credit null=-1 filterable sortable
//agentkit:field Retired null=0001-01-01T00:00:00Z filterable sortable
//agentkit:field Tags list filterable
//agentkit:field Ports list filterable
//agentkit:field Notes list filterable
//agentkit:derived left sql="quota - used" type=int filterable sortable
//agentkit:derived label sql="upper(Alias)" type=string filterable sortable
//agentkit:derived share sql="used / 4e0" type=float filterable sortable
//agentkit:derived cost sql="used * 0.25" type=decimal filterable sortable
//agentkit:derived spent sql="used >= quota" type=bool filterable sortable
//agentkit:derived due sql="coalesce(retired, created_at)" type=time filterable sortable
//agentkit:derived online method=Online
//agentkit:derived grade method=Grade
//agentkit:derived version json=Host.app.version type=string filterable sortable
//agentkit:derived cores json=Host.cores type=int filterable sortable
//agentkit:derived asked json=Host.asked type=string list filterable
//agentkit:derived model json=Typed.app.version type=string filterable
//agentkit:derived text json=Extra.a.v type=string filterable sortable
//agentkit:derived whole json=Extra.a.v type=int filterable sortable
//agentkit:derived real json=Extra.a.v type=float filterable sortable
//agentkit:derived money json=Extra.a.v type=decimal filterable sortable
//agentkit:derived flag json=Extra.a.v type=bool filterable sortable
//agentkit:derived moment json=Extra.a.v type=time filterable sortable
type Node struct {
	ID          int64 `gorm:"autoIncrement:false"`
	OrgID       int
	CreatedAt   time.Time
	Quota, Used int64
	Alias       string `gorm:"size:40"`
	Expires     int64
	Credit      decimal.Decimal `gorm:"type:decimal(10,2)"`
	Retired     *time.Time
	Tags        []string `gorm:"serializer:json"`
	Ports       datatypes.JSONSlice[int]
	Notes       datatypes.JSON
	Host        *Host `gorm:"serializer:json"`
	Typed       datatypes.JSONType[Host]
	Extra       datatypes.JSON
}

// Host is stored as JSON. No resource declares its Hidden.
type Host struct {
	App struct {
		Version string `json:"version,omitempty"`
	} `json:"app"`
	Cores  *int     `json:"cores,omitempty"`
	Asked  []string `json:"asked,omitempty"`
	Hidden any      `json:"hidden,omitempty"`
}

// Online reads a column that is not exposed.
func (n *Node) Online() bool { return n.Used < n.Quota }

// Grade fails on request, with an error that quotes the record.
func (n *Node) Grade() (*string, error) {
	if n.Quota < 0 {
		return nil, errors.New("cannot grade " + n.Alias)
	}
	return nil, nil
}

// Masked hides the sources of its derived fields, where Private is set.
//
//agentkit:resource abilities=get,list,aggregate fields=id,left,version,roles
//agentkit:derived left sql="quota - 1" type=int
//agentkit:derived version json=Host.app.version type=string
//agentkit:field Roles list filterable unmasked
type Masked struct {
	ID      int64
	Private bool
	Quota   int64
	Host    *Host `gorm:"serializer:json"`
	Roles   Roles
}

// AfterFind masks.
func (m *Masked) AfterFind(*gorm.DB) error {
	if m.Private {
		m.Quota, m.Host.App.Version, m.Roles = 0, "***", nil
	}
	return nil
}

// Roles are plain words, written as a PostgreSQL array.
type Roles []string

// GormDataType names a type, without which GORM would take a slice for a relation.
func (Roles) GormDataType() string { return "text" }

// GormDBDataType names the column's type.
func (Roles) GormDBDataType(db *gorm.DB, _ *schema.Field) string {
	return map[bool]string{true: "text[]", false: "text"}[db.Name() == "postgres"]
}

// Value writes the array.
func (r Roles) Value() (driver.Value, error) { return "{" + strings.Join(r, ",") + "}", nil }

// Scan reads the array.
func (r *Roles) Scan(src any) error {
	text, ok := src.(string)
	if raw, isRaw := src.([]byte); isRaw {
		text, ok = string(raw), true
	}
	if ok {
		*r = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("{,}", r) })
	}
	return nil
}

// Rules shows the nodes of organization 1, under a check for the subject "checked".
type Rules struct{}

// Node scopes by a bare column name.
func (Rules) Node(_ context.Context, caller policy.Caller) (policy.Grant[Node], error) {
	scope := policy.Where("org_id = ? AND id > 0", 1)
	if caller.Subject == "checked" {
		return policy.AllowIf(func(*Node) bool { return true }, scope), nil
	}
	return policy.AllowAll[Node](scope), nil
}

// Masked allows all.
func (Rules) Masked(context.Context, policy.Caller) (policy.Grant[Masked], error) {
	return policy.AllowAll[Masked](), nil
}
