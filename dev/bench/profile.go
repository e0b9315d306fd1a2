package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

// profile runs a load that is not reported, and saves the server's CPU and
// allocation profiles of it.
func profile(ctx context.Context, l load, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	l.duration = 5 * time.Second
	group, ctx := errgroup.WithContext(ctx)
	base := filepath.Join(dir, l.server.name+"-"+l.kind)
	for endpoint, suffix := range map[string]string{"profile": ".cpu.pprof", "allocs": ".allocs.pprof"} {
		url := fmt.Sprintf("http://%s/debug/pprof/%s?seconds=%.0f", l.server.address, endpoint, l.duration.Seconds())
		group.Go(func() error { return download(ctx, url, base+suffix) })
	}
	group.Go(func() error {
		s, err := l.run(ctx)
		if err == nil {
			log.Printf("%s.{cpu,allocs}.pprof cover about %.0f calls", base, s.perSecond*l.duration.Seconds())
		}
		return err
	})
	return group.Wait()
}

func download(ctx context.Context, url, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return os.WriteFile(path, body, 0o644)
}
