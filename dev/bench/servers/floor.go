package servers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/agentkit/agentkit/dev/bench/tickets"
)

// A floor does the least that answers the benchmark. It is no MCP server: it
// validates nothing, and escapes nothing, since the data needs none.
type floor struct {
	find func(ctx context.Context, q question, each func(*view)) error
	// structured sends the rows a second time, as structuredContent, as agentkit does.
	structured bool
}

// A question is a list if it has a status, and otherwise a get.
type question struct {
	ID     int64
	Status string
}

func serveFloor(ctx context.Context, c Config) error {
	config, err := pgxpool.ParseConfig(c.DSN)
	if err != nil {
		return err
	}
	config.MaxConns, config.ConnConfig.RuntimeParams["search_path"] = Pool, c.Schema
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	get, list := fmt.Sprintf(GetSQL, strconv.Itoa(Org)), fmt.Sprintf(ListSQL, strconv.Itoa(Org))
	return c.listen(ctx, floor{find: func(ctx context.Context, q question, each func(*view)) (err error) {
		var rows pgx.Rows
		if q.Status == "" {
			rows, err = pool.Query(ctx, get, q.ID)
		} else {
			rows, err = pool.Query(ctx, list, q.Status)
		}
		if err != nil {
			return err
		}
		var v view
		_, err = pgx.ForEachRow(rows, []any{&v.ID, &v.Subject, &v.Status, &v.Priority, &v.CreatedAt}, func() error { each(&v); return nil })
		return err
	}})
}

// serveGORM loads whole records with GORM, as any check in Go needs them, and does
// nothing more.
func serveGORM(ctx context.Context, c Config) error {
	db, err := Open(c.DSN, c.Schema)
	if err != nil {
		return err
	}
	return c.listen(ctx, floor{find: func(ctx context.Context, q question, each func(*view)) error {
		scoped := db.WithContext(ctx).Where("org_id = ?", Org)
		if q.Status == "" {
			scoped = scoped.Where("id = ?", q.ID)
		} else {
			scoped = scoped.Where("status = ?", q.Status).Order("id").Limit(PageSize)
		}
		var found []tickets.Ticket
		err := scoped.Find(&found).Error
		for _, t := range found {
			each(&view{t.ID, t.Subject, t.Status, t.Priority, t.CreatedAt})
		}
		return err
	}})
}

func (f floor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out, err := f.answer(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(out)))
	_, _ = w.Write(out) // A client that has gone cannot be told.
}

func (f floor) answer(r *http.Request) ([]byte, error) {
	var call struct {
		ID     int64
		Params struct{ Arguments question }
	}
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		return nil, err
	}
	size, comma := 512, ""
	if call.Params.Arguments.Status != "" {
		size = 8192
	}
	out := strconv.AppendInt(append(make([]byte, 0, size), `{"jsonrpc":"2.0","id":`...), call.ID, 10)
	out = append(out, `,"result":{"content":[{"type":"text","text":"`...)
	start := len(out)
	out = append(out, `{\"rows\":[`...)
	err := f.find(r.Context(), call.Params.Arguments, func(v *view) {
		out = strconv.AppendInt(append(append(out, comma...), `{\"id\":`...), v.ID, 10)
		out = append(append(out, `,\"subject\":\"`...), v.Subject...)
		out = append(append(out, `\",\"status\":\"`...), v.Status...)
		out = strconv.AppendInt(append(out, `\",\"priority\":`...), int64(v.Priority), 10)
		out = v.CreatedAt.UTC().AppendFormat(append(out, `,\"created_at\":\"`...), time.RFC3339)
		out, comma = append(out, `\"}`...), ","
	})
	out = append(out, `]}`...)
	text := out[start:]
	if out = append(out, `"}]`...); f.structured {
		out = append(out, `,"structuredContent":`...)
		for part := range bytes.SplitSeq(text, []byte(`\`)) {
			out = append(out, part...)
		}
	}
	return append(out, `}}`...), err
}
