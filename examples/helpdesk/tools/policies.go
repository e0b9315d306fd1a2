package tools

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/agentkit/agentkit/examples/helpdesk/models"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/runtime/auth/signin"
)

// Rules decide what each member of staff may see. What is secret, such as another
// organisation's records, is kept out by a scope. The per-record checks withhold
// what a caller may know to exist.
type Rules struct{ DB *gorm.DB }

// user returns the active user that the caller acts for. Anyone else gets the zero
// User, whose role no policy allows. The policies of one call share the look-up.
func (r Rules) user(ctx context.Context, caller policy.Caller) (models.User, error) {
	return policy.Once(ctx, func() (u models.User, _ error) {
		err := r.DB.WithContext(ctx).Where("login = ?", caller.Subject).Limit(1).Find(&u).Error
		// MariaDB would take "Alice " for "alice".
		if err != nil || u.Login != caller.Subject || !u.Active {
			return models.User{}, err
		}
		// A connection ends within a minute of its login name passing to someone else.
		// Until then, it must not act as that person.
		if account := caller.Claims[signin.AccountClaim]; account != nil && fmt.Sprint(account) != fmt.Sprint(u.ID) {
			return models.User{}, nil
		}
		return u, nil
	})
}

// snippet:start ticket

// Ticket gives managers their organisation's tickets, and agents those of their
// team or assigned to them.
func (r Rules) Ticket(ctx context.Context, caller policy.Caller) (policy.Grant[models.Ticket], error) {
	u, err := r.user(ctx, caller)
	ours := policy.Where("tickets.org_id = ?", u.OrgID)
	switch u.Role {
	case models.Manager:
		return policy.AllowAll[models.Ticket](ours), nil
	case models.Agent:
		return policy.AllowIf(func(t *models.Ticket) bool {
			return t.Team == u.Team || t.AssigneeID != nil && *t.AssigneeID == u.ID
		}, ours), nil
	}
	return policy.Deny[models.Ticket](), err
}

// snippet:end ticket

// snippet:start customer

// Customer shows what a contract is worth only to managers.
func (r Rules) Customer(ctx context.Context, caller policy.Caller) (policy.Grant[models.Customer], error) {
	u, err := r.user(ctx, caller)
	ours := policy.Where("customers.org_id = ?", u.OrgID)
	switch u.Role {
	case models.Manager:
		return policy.AllowAll[models.Customer](ours, policy.Reveal("annual_value")), nil
	case models.Agent:
		return policy.AllowAll[models.Customer](ours), nil
	}
	return policy.Deny[models.Customer](), err
}

// snippet:end customer

// snippet:start comment

// Comment follows the ticket, since a comment has no owner of its own. An agent
// reads only the private notes that they wrote.
func (r Rules) Comment(ctx context.Context, caller policy.Caller) (policy.Grant[models.Comment], error) {
	u, err := r.user(ctx, caller)
	if u.Role == models.Manager {
		return policy.AllowAll[models.Comment](policy.Through("ticket")), nil
	}
	return policy.AllowIf(func(c *models.Comment) bool {
		return !c.Private || c.AuthorID != nil && *c.AuthorID == u.ID
	}, policy.Through("ticket")), err
}

// snippet:end comment

// User lets all staff see their colleagues.
func (r Rules) User(ctx context.Context, caller policy.Caller) (policy.Grant[models.User], error) {
	u, err := r.user(ctx, caller)
	if !u.Active {
		return policy.Deny[models.User](), err
	}
	return policy.AllowAll[models.User](policy.Where("users.org_id = ?", u.OrgID)), nil
}

// Tag is for those who work on tickets.
func (r Rules) Tag(ctx context.Context, caller policy.Caller) (policy.Grant[models.Tag], error) {
	u, err := r.user(ctx, caller)
	if u.Role != models.Manager && u.Role != models.Agent {
		return policy.Deny[models.Tag](), err
	}
	return policy.AllowAll[models.Tag](policy.Where("tags.org_id = ?", u.OrgID)), nil
}

// ArticleV2 shows a draft to its author and to managers.
func (r Rules) ArticleV2(ctx context.Context, caller policy.Caller) (policy.Grant[models.Article], error) {
	u, err := r.user(ctx, caller)
	ours := policy.Where("articles.org_id = ?", u.OrgID)
	switch u.Role {
	case models.Manager:
		return policy.AllowAll[models.Article](ours), nil
	case models.Agent, models.Writer:
		return policy.AllowIf(func(a *models.Article) bool { return a.Published || a.AuthorID == u.ID }, ours), nil
	}
	return policy.Deny[models.Article](), err
}

// Article gives the first version the rules of the second.
func (r Rules) Article(ctx context.Context, caller policy.Caller) (policy.Grant[models.Article], error) {
	return r.ArticleV2(ctx, caller)
}
