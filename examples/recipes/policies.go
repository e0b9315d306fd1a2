package recipes

import (
	"context"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime"
)

// Rules are the policies.
type Rules struct {
	DB *gorm.DB
	// Tenants has each organisation's own database.
	Tenants map[uint]*gorm.DB
	// Enforcer is a *casbin.SyncedEnforcer.
	Enforcer interface {
		Enforce(request ...any) (bool, error)
	}
}

// snippet:start user

// user finds whom the caller acts for. A stranger is an error, which refuses the call.
func (r Rules) user(ctx context.Context, caller policy.Caller) (u Employee, err error) {
	err = r.DB.WithContext(ctx).Where("login = ?", caller.Subject).Limit(1).Find(&u).Error
	if err == nil && u.Login != caller.Subject { // MariaDB would take "Ann " for "ann"
		err = runtime.ErrForbidden
	}
	return u, err
}

// snippet:end user

// Note shows callers their own notes.
func (Rules) Note(_ context.Context, caller policy.Caller) (policy.Grant[Note], error) {
	return policy.AllowAll[Note](policy.Where("owner = ?", caller.Subject)), nil
}

// snippet:start tenancy

// Invoice shows the invoices of the user's organisation.
func (r Rules) Invoice(ctx context.Context, caller policy.Caller) (policy.Grant[Invoice], error) {
	u, err := r.user(ctx, caller)
	return policy.AllowAll[Invoice](policy.Where("org_id = ?", u.OrgID)), err
}

// Reading reads the organisation's own database. Without one, the call is refused.
func (r Rules) Reading(ctx context.Context, caller policy.Caller) (policy.Grant[Reading], error) {
	u, err := r.user(ctx, caller)
	return policy.AllowAll[Reading](policy.On(r.Tenants[u.OrgID])), err
}

// snippet:end tenancy

// Employee shows HR everyone, with salaries, and a lead their team.
func (r Rules) Employee(ctx context.Context, caller policy.Caller) (policy.Grant[Employee], error) {
	u, err := r.user(ctx, caller)
	ours := policy.Where("org_id = ?", u.OrgID)
	switch u.Role {
	case "hr":
		return policy.AllowAll[Employee](ours, policy.Reveal("salary")), err
	case "lead":
		return policy.AllowIf(func(e *Employee) bool { return e.Team == u.Team }, ours), err
	}
	return policy.Deny[Employee](), err
}

// snippet:start membership

// Task shows the tasks of the projects that the user is on.
func (r Rules) Task(ctx context.Context, caller policy.Caller) (policy.Grant[Task], error) {
	u, err := r.user(ctx, caller)
	return policy.AllowAll[Task](policy.Where(
		"EXISTS (SELECT 1 FROM memberships m WHERE m.project_id = tasks.project_id AND m.employee_id = ?)", u.ID)), err
}

// snippet:end membership

// snippet:start casbin

// Document asks the application's enforcer about each of the organisation's documents.
func (r Rules) Document(ctx context.Context, caller policy.Caller) (policy.Grant[Document], error) {
	u, err := r.user(ctx, caller)
	return policy.AllowIf(func(d *Document) bool {
		allowed, err := r.Enforcer.Enforce(u.Login, d.Path, "read")
		return allowed && err == nil
	}, policy.Where("org_id = ?", u.OrgID)), err
}

// snippet:end casbin
