package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/dev/soak/replica"
	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/auth"
)

func init() {
	parts = append(parts, part{"hoard", func(ctx context.Context, c *cluster, v *verdicts) error { return hoard{c, v}.run(ctx) }})
}

// Each of the documents holds 1 MB.
const documentsSQL = `
CREATE TABLE documents (id bigint PRIMARY KEY, title text NOT NULL, body text NOT NULL);
INSERT INTO documents SELECT i, '', repeat(md5(i::text), 31250) FROM generate_series(1, 100) i`

// hoard sends small writes of large records, which could fill a replica's memory or the
// record of changes.
type hoard struct {
	*cluster
	*verdicts
}

func (h hoard) run(ctx context.Context) error {
	h.heading("Hoard: small writes of 1 MB records, under a memory cap of %d MiB", replica.MemoryCap>>20)
	if err := h.db.WithContext(ctx).Exec(documentsSQL).Error; err != nil {
		return err
	}
	n, err := h.start(ctx, replica.Config{More: "writes"})
	if err != nil {
		return err
	}
	defer n.Kill()
	writers := make([]call, 5)
	for i := range writers {
		writers[i] = call{node: n, tool: "update_document"}
		spec := auth.Spec{Subject: "hoarder" + strconv.Itoa(i), Client: "soak", Scopes: []string{runtime.ScopeConnect, runtime.ScopeWrite}}
		if _, writers[i].as.secret, err = h.tokens.Create(ctx, spec); err != nil {
			return err
		}
	}
	h.dryRuns(ctx, writers)
	if err := h.requests(ctx, writers[0], writers[1]); err != nil {
		return err
	}
	usage, err := n.read(ctx, false)
	h.check(err == nil && usage.PeakRSS < replica.MemoryCap/1e6, "the replica lives", "peak RSS %.0f MB; error %v", usage.PeakRSS, err)
	return nil
}

// retitle asks to change the title of the first documents.
func retitle(ctx context.Context, c call, documents int, dryRun bool) string {
	ids := make([]string, documents)
	for i := range ids {
		ids[i] = strconv.Itoa(i + 1)
	}
	c.arguments = fmt.Sprintf(`{"id":[%s],"set":{"title":"new"},"dry_run":%t}`, strings.Join(ids, ","), dryRun)
	web := newHTTPClient()
	defer web.CloseIdleConnections()
	return post(ctx, web, c, c.body("")).text
}

func (h hoard) dryRuns(ctx context.Context, writers []call) {
	var running sync.WaitGroup
	answers := make([]string, len(writers))
	for i, c := range writers {
		running.Go(func() { answers[i] = retitle(ctx, c, 100, true) })
	}
	running.Wait()
	refused := strings.Count(strings.Join(answers, " "), "too large to change in one call")
	h.check(refused == len(writers), "dry runs of 100 records at once are clearly refused", "%d of %d", refused, len(writers))
}

// requests has one subject ask for more approvals than it may.
func (h hoard) requests(ctx context.Context, greedy, other call) error {
	const asked, mayWait, mostBytes = 110, 100, 2 << 20
	var waiting, refused, bytes int
	for range asked {
		text := retitle(ctx, greedy, 6, false)
		waiting, refused = waiting+strings.Count(text, `"needs_approval"`), refused+strings.Count(text, "too many of your requests")
	}
	const size = "SELECT coalesce(sum(octet_length(detail)), 0) FROM agentkit_changes WHERE tool = 'update_document'"
	if err := h.db.WithContext(ctx).Raw(size).Scan(&bytes).Error; err != nil {
		return err
	}
	h.check(waiting == mayWait && refused == asked-mayWait, "a subject's waiting requests are capped", "%d wait, and %d were refused", waiting, refused)
	h.check(bytes < mostBytes, "they keep no whole copies", "%.1f MB for requests about 6 MB each", float64(bytes)/1e6)
	text := retitle(ctx, other, 1, false)
	h.check(strings.Contains(text, `"needs_approval"`), "another subject can still ask", "%.30s", text)
	return nil
}
