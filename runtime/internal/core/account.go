package core

import (
	"fmt"

	"github.com/agentkit/agentkit/policy"
)

// AccountClaim names the claim that stays with one person, while a subject can pass to another.
const AccountClaim = "account"

// Account returns the caller's [AccountClaim] as text, which is empty if it has none.
func Account(caller policy.Caller) string {
	if account := caller.Claims[AccountClaim]; account != nil {
		return fmt.Sprint(account)
	}
	return ""
}
