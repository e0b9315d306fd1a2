package console_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestASessionExpires(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		time.Sleep(8*time.Hour - time.Second)
		s.get("").want(http.StatusOK)
		time.Sleep(2 * time.Second)
		s.get("").want(http.StatusUnauthorized, "Your session has ended")
	})
}
