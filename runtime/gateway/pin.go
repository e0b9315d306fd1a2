package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentkit/agentkit/internal/invisible"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

const pinsVersion = 1

type pinsFile[T any] struct {
	Version int `json:"version"`
	Tools   []T `json:"tools"`
}

// Pin returns the current definitions of the upstream's listed tools, as indented
// JSON for [Upstream.Pins]. Read it before you commit it: a model will take its text
// as advice. It fails unless every listed tool is there and well formed.
func Pin(ctx context.Context, upstream Upstream) ([]byte, error) {
	upstream.Pins = nil
	g, err := Connect(ctx, Config{Upstreams: []Upstream{upstream}, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	defer g.Close()
	for _, problem := range g.Problems() {
		err = errors.Join(err, problem)
	}
	if err != nil {
		return nil, err
	}
	file, pinned := pinsFile[definition]{Version: pinsVersion}, map[string]bool{}
	for _, t := range upstream.Tools {
		if !pinned[t.Name] {
			file.Tools = append(file.Tools, g.links[0].state.Load().definitions[t.Name])
		}
		pinned[t.Name] = true
	}
	var out bytes.Buffer
	err = json.Indent(&out, jsonx.Marshal(file), "", "  ")
	// A model reads characters that a reviewer would not see.
	return []byte(invisible.AsJSON(out.String()) + "\n"), err
}

// readPins returns nil for an upstream that is not pinned. An empty file is an
// error, so that losing its content does not turn pinning off.
func (u Upstream) readPins() (map[string]definition, error) {
	if u.Pins == nil {
		return nil, nil
	}
	// Windows editors and shells save a byte order mark, and sometimes UTF-16.
	text, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), u.Pins)
	var file pinsFile[json.RawMessage]
	if err := cmp.Or(err, json.Unmarshal(text, &file)); err != nil {
		return nil, fmt.Errorf("its Pins are not what Pin returned: %w", err)
	}
	if file.Version != pinsVersion {
		return nil, fmt.Errorf("its Pins have version %d, and this gateway reads version %d", file.Version, pinsVersion)
	}
	pins, pinned := map[string]definition{}, newListing(file.Tools)
	for _, t := range u.Tools {
		var err error
		if pins[t.Name], err = pinned.find(t.Name); err != nil {
			return nil, fmt.Errorf("run Pin again for tool %q: %w", t.Name, err)
		}
	}
	return pins, nil
}
