// Package fetch gets a small document from a URL that a stranger chose.
package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxBytes = 16 << 10
	timeout  = 5 * time.Second

	defaultAge = 5 * time.Minute
	maxAge     = time.Hour
)

// ErrPrivate refuses a host that has an address outside the public internet.
var ErrPrivate = errors.New("the host has an address that is not public")

// ErrGone means that the publisher has withdrawn the document.
var ErrGone = errors.New("the document is not there")

// A Network is the way out. Tests replace its parts.
type Network struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	TLS     *tls.Config
}

// Internet returns the machine's own resolver, dialer and trusted roots.
func Internet() Network {
	return Network{Resolve: net.DefaultResolver.LookupNetIP, Dial: new(net.Dialer).DialContext}
}

// Get returns the body at an https URL, and how long it may be kept. It reaches
// only public addresses, follows no redirect, and uses no proxy, which would
// resolve the name for itself.
func (n Network) Get(ctx context.Context, url string) (body []byte, age time.Duration, _ error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil || request.URL.Scheme != "https" {
		return nil, 0, errors.New("not an https URL")
	}
	request.Header.Set("Accept", "application/json")
	transport := &http.Transport{
		// A transport would let a dial and a handshake outlive their request.
		DialContext:     func(_ context.Context, _, address string) (net.Conn, error) { return n.dial(ctx, address) },
		TLSClientConfig: n.TLS, TLSHandshakeTimeout: timeout, DisableKeepAlives: true, MaxResponseHeaderBytes: maxBytes,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusGone {
		return nil, 0, fmt.Errorf("%w: the answer has status %d", ErrGone, response.StatusCode)
	}
	if response.StatusCode != http.StatusOK {
		return nil, 0, fmt.Errorf("the answer has status %d", response.StatusCode)
	}
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBytes))
	if err != nil {
		return nil, 0, fmt.Errorf("reading at most %d bytes: %w", maxBytes, err)
	}
	return body, freshness(response.Header), nil
}

// dial connects to the very addresses that it has checked, so a name cannot change
// its answer in between.
func (n Network) dial(ctx context.Context, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := n.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(addresses) == 0 || slices.ContainsFunc(addresses, special) {
		return nil, ErrPrivate
	}
	for _, a := range addresses {
		// One address that never answers leaves time for the next.
		attempt, cancel := context.WithTimeout(ctx, timeout/2)
		conn, err = n.Dial(attempt, "tcp", net.JoinHostPort(a.Unmap().String(), port))
		cancel()
		if err == nil {
			break
		}
	}
	return conn, err
}

// Beside the ranges that netip knows, these are the special ones of RFC 6890 and
// its successors, and the address at which Azure's hosts serve their guests.
var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	reserved   = strings.Fields(`0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15
		198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 2002::/16 3fff::/20`)
)

func special(a netip.Addr) bool {
	a = a.Unmap()
	if !a.IsGlobalUnicast() || a.IsPrivate() || a.Is6() && !globalIPv6.Contains(a) {
		return true
	}
	return slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(a) })
}

func freshness(header http.Header) time.Duration {
	age := defaultAge
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(header.Values("Cache-Control"), ",")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			seconds, _ := strconv.ParseInt(value, 10, 32)
			age = min(time.Duration(seconds)*time.Second, maxAge)
		}
	}
	return age
}
