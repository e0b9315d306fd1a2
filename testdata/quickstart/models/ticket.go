// Package models belongs to the application of docs/getting-started.md.
package models

import "gorm.io/gorm"

// snippet:start model

// Ticket is a customer's request for help.
//
//agentkit:resource fields=id,subject,status searchable=subject filterable=status
//agentkit:description Support tickets that the caller opened.
//agentkit:field Status values=open,closed
type Ticket struct {
	gorm.Model
	Owner         string
	Subject       string
	Status        string
	InternalNotes string
}

// snippet:end model
