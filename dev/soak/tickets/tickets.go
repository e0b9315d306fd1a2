// Package tickets is the soak's models, and the tools generated from them.
package tickets

//go:generate go tool agentkit generate

import "time"

// Ticket belongs to one tenant.
//
//agentkit:resource fields=id,subject,status,body filterable=status searchable=subject abilities=get,list,search,aggregate maxResults=100
type Ticket struct {
	ID       int64
	TenantID int64
	Subject  string
	Status   string
	Body     string
	Private  bool
	Secret   string
}

// Sleeper is a row of a view that takes a minute to read.
//
//agentkit:resource fields=id abilities=list
type Sleeper struct {
	ID       int64
	TenantID int64
}

// Label has its tags in a text column of JSON, which is the most costly list to filter.
//
//agentkit:resource fields=id,tags,due abilities=list
//agentkit:field Tags list filterable
//agentkit:derived due json=Details.due type=time filterable
type Label struct {
	ID      int64
	Tags    []string `gorm:"serializer:json"`
	Details Details  `gorm:"serializer:json"`
}

// Details are stored as JSON.
type Details struct {
	Due time.Time `json:"due"`
}
