package signin

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/runtime/internal/core"
	"github.com/agentkit/agentkit/runtime/internal/redact"
)

const (
	maxBodyBytes = 16 << 10
	// requestTimeout keeps requests from piling up behind a stalled database.
	requestTimeout = 10 * time.Second
)

// A refusal is an OAuth error. Its description is ours alone, never a client's text.
type refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (r refusal) Error() string { return r.Description }

// endpoint serves one method of a JSON endpoint. None of them reads a cookie, so
// any web page may call them.
func (s *Server) endpoint(method string, serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Cache-Control", "no-store")
		switch r.Method {
		case method:
			ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
			defer cancel()
			r = r.WithContext(ctx)
			r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
			if err := serve(w, r); err != nil {
				s.fail(w, r, err)
			}
		case http.MethodOptions:
			header.Set("Access-Control-Allow-Headers", "Authorization, *")
			w.WriteHeader(http.StatusNoContent)
		default:
			header.Set("Allow", method)
			_ = answer(w, http.StatusMethodNotAllowed, refusal{"invalid_request", "this endpoint takes only " + method})
		}
	})
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusBadRequest
	refused, isRefusal := errors.AsType[refusal](err)
	throttled, isThrottled := errors.AsType[core.ThrottledError](err)
	switch {
	case isThrottled:
		w.Header().Set("Retry-After", strconv.Itoa(int(throttled.RetryAfter/time.Second)+1))
		status, refused = http.StatusTooManyRequests, refusal{"temporarily_unavailable", throttled.Error()}
	case !isRefusal:
		s.config.Logger.ErrorContext(r.Context(), "agentkit: sign-in failed", "path", r.URL.Path, "cause", redact.Error(err))
		status, refused = http.StatusServiceUnavailable, refusal{"temporarily_unavailable", "the server could not complete the request; try again"}
	case refused.Code == "invalid_client":
		w.Header().Set("WWW-Authenticate", `Basic realm="oauth"`)
		status = http.StatusUnauthorized
	}
	_ = answer(w, status, refused)
}

func answer(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
	return nil
}

// allow spends one of key's requests in the tier.
func (s *Server) allow(ctx context.Context, tier, key string) error {
	if wait := s.limiter.Allow(ctx, key, tier); wait > 0 {
		return core.ThrottledError{RetryAfter: wait}
	}
	return nil
}

// readForm ignores the URL's query, where a secret would reach logs.
func readForm(r *http.Request) (url.Values, error) {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind != "application/x-www-form-urlencoded" || r.ParseForm() != nil {
		return nil, refusal{"invalid_request", "the body must be application/x-www-form-urlencoded, of at most 16 KiB"}
	}
	return r.PostForm, checkSingle(r.PostForm)
}

// checkSingle refuses a repeated parameter, of which two readers could each take
// another value. Only resource may repeat.
func checkSingle(values url.Values) error {
	for name, given := range values {
		if len(given) > 1 && name != "resource" {
			return refusal{"invalid_request", "a parameter is given more than once"}
		}
	}
	return nil
}

// checkResource refuses a request for another server (RFC 8707). One that names
// none is for this server.
func (s *Server) checkResource(values url.Values) error {
	other := func(asked string) bool { return asked != "" && canonical(asked) != canonical(s.config.Resource) }
	if slices.ContainsFunc(values["resource"], other) {
		return refusal{"invalid_target", "this server issues tokens only for " + s.config.Resource}
	}
	return nil
}

// canonical evens out what clients spell differently: the case of the scheme and
// host, a default port, and a last slash.
func canonical(resource string) string {
	u, err := url.Parse(resource)
	if err != nil {
		return resource
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return strings.TrimSuffix(u.String(), "/")
}
