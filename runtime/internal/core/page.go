package core

import (
	"fmt"
	"net/url"
	"strings"
)

// CheckPageURL refuses an address of the approval page to which no change's id could be added.
func CheckPageURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || strings.ContainsAny(address, "?#") {
		return fmt.Errorf("%q is not a web address without a query, such as https://app.example.com/approvals", address)
	}
	return nil
}
