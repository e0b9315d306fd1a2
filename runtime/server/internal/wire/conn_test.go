package wire

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestAnAnswerIsHeldAndThenArrivesWhole(t *testing.T) {
	t.Parallel()
	for name, wrap := range map[string]func(http.Handler) http.Handler{
		"plain":           func(h http.Handler) http.Handler { return h },
		"without flushes": func(h http.Handler) http.Handler { return http.TimeoutHandler(h, time.Hour, "") },
	} {
		web := httptest.NewUnstartedServer(wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			size, _ := strconv.Atoi(r.URL.RawQuery)
			InOneWrite(w, r, func() {
				w.Header().Set("Content-Length", r.URL.RawQuery)
				_, _ = io.WriteString(w, strings.Repeat("x", size))
				if held := r.Context().Value(connKey{}).(*conn).held.Len(); name == "plain" && size > 5000 && held == 0 {
					t.Errorf("nothing is held of %d bytes", size)
				}
			})
		})))
		web.Listener, web.Config.ConnContext = Listener{web.Listener}, WithConn
		web.Start()
		defer web.Close()
		for _, size := range []int{7000, 0, 4096, 1 << 20, 10} {
			response, err := web.Client().Get(web.URL + "?" + strconv.Itoa(size))
			if err != nil {
				t.Fatal(err)
			}
			body, err := io.ReadAll(response.Body)
			if response.Body.Close(); err != nil || string(body) != strings.Repeat("x", size) {
				t.Errorf("%s: %d of %d bytes arrived: %v", name, len(body), size, err)
			}
		}
	}
}
