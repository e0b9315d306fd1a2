package wire

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
)

// watched calls written after each write.
type watched struct {
	http.ResponseWriter
	written func()
}

func (w watched) Write(p []byte) (int, error) {
	defer w.written()
	return w.ResponseWriter.Write(p)
}

func (w watched) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestAnAnswerIsHeldAndThenArrivesWhole(t *testing.T) {
	t.Parallel()
	for name, wrap := range map[string]func(http.Handler) http.Handler{
		"plain":           func(h http.Handler) http.Handler { return h },
		"without flushes": func(h http.Handler) http.Handler { return http.TimeoutHandler(h, time.Hour, "") },
	} {
		web := httptest.NewUnstartedServer(wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			size, _ := strconv.Atoi(r.URL.RawQuery)
			w.Header().Set("Content-Length", r.URL.RawQuery)
			inOneWrite(watched{w, func() {
				if held := r.Context().Value(connKey{}).(*conn).held; name == "plain" && size > 5000 && held.Len() == 0 {
					t.Errorf("nothing is held of %d bytes", size)
				}
			}}, r, bytes.Repeat([]byte("x"), size))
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
