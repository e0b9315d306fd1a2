// Package recipes has one policy for each common rule of access.
package recipes

//go:generate go tool agentkit generate

// A Note is private to its owner.
//
//agentkit:resource fields=id,text
type Note struct {
	ID          uint
	Owner, Text string
}

// An Invoice belongs to a tenant.
//
//agentkit:resource fields=id,total
type Invoice struct {
	ID, OrgID uint
	Total     int
}

// An Employee is both a user and a record.
//
//agentkit:resource fields=id,login,team,salary
//agentkit:field Salary restricted
type Employee struct {
	ID, OrgID         uint
	Login, Role, Team string
	Salary            int
}

// A Task is for the members of its project.
//
//agentkit:resource fields=id,title
type Task struct {
	ID, ProjectID uint
	Title         string
}

// A Membership puts an employee on a project.
type Membership struct{ ProjectID, EmployeeID uint }

// A Document is guarded by rules that Casbin holds.
//
//agentkit:resource fields=id,path denied=never
type Document struct {
	ID, OrgID uint
	Path      string
}

// A Reading lives in its tenant's own database.
//
//agentkit:resource fields=id,value
type Reading struct {
	ID    uint
	Value float64
}
