package server

import "net/http"

// ServeStream is ServeStdio on any pair of streams.
var ServeStream = (*Server).serveStream

// WithoutDirectPath returns a copy of a Handler that sends everything to the SDK.
func WithoutDirectPath(handler http.Handler) http.Handler {
	e := *handler.(*endpoint)
	e.direct = nil
	return &e
}

// TakesDirectPath reports whether a Handler would answer a request without the SDK.
func TakesDirectPath(handler http.Handler, header http.Header, body string) bool {
	_, ok := handler.(*endpoint).direct.Read(header, []byte(body))
	return ok
}
