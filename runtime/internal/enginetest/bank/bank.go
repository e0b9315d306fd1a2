// Package bank has foreign keys that GORM does not take for such.
package bank

//go:generate go tool agentkit generate

// An Account belongs to a tenant.
//
//agentkit:resource fields=account_no,tenant
type Account struct {
	AccountNo int64 `gorm:"primaryKey;autoIncrement:false"`
	Tenant    string
}

// A Transfer has a foreign key of the same name as its account's key, so GORM sees a has-one.
//
//agentkit:resource fields=id,account_no:filterable+creatable+updatable include=Account abilities=get,list,create,update
type Transfer struct {
	ID        int64
	AccountNo int64
	Account   *Account `gorm:"foreignKey:AccountNo;references:AccountNo"`
}

// A Card has its tags the wrong way round, which GORM also reads as a has-one.
//
//agentkit:resource fields=id,debits:creatable+quiet include=Account abilities=get,create
type Card struct {
	ID      int64
	Debits  int64    `gorm:"unique"`
	Account *Account `gorm:"foreignKey:AccountNo;references:Debits"`
}

// A Holder truly has one signer, who cannot exist before it.
//
//agentkit:resource fields=id:creatable+quiet include=Signer abilities=get,create
type Holder struct {
	ID     int64
	Signer *Signer
}

// A Signer joins a holder to an account.
//
//agentkit:resource fields=holder_id:creatable+quiet+unchecked,account_no:creatable+quiet abilities=get,create
//agentkit:relation account to=Account on=AccountNo:AccountNo expose
type Signer struct {
	HolderID  int64 `gorm:"primaryKey"`
	AccountNo int64 `gorm:"primaryKey"`
}

// A Berth has a key that only its table keeps unique.
//
//agentkit:resource fields=code:unique,quay key=code
type Berth struct {
	ID         int64
	Code, Quay string
}
