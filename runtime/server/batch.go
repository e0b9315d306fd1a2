package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
	"github.com/agentkit/agentkit/runtime/server/internal/ref"
	"github.com/agentkit/agentkit/runtime/server/internal/wire"
)

const (
	maxIDBytes = 64
	// briefErrorChars is what is left of an error for which a batch has no room.
	briefErrorChars = 60
	omittedNote     = "too large for this batch; run it alone, or ask for fewer rows or fields"
)

// A batchCall is one of the calls that execute_tools was given.
type batchCall struct {
	id, name  string
	arguments json.RawMessage
}

// A batchEntry is what came of a batchCall.
type batchEntry struct {
	ID               string          `json:"id"`
	Name             string          `json:"name"`
	Result           json.RawMessage `json:"result,omitempty"`
	Error            string          `json:"error,omitempty"`
	Omitted          string          `json:"omitted,omitempty"`
	TruncatedSources []string        `json:"truncated_sources,omitempty"`
	// Attachments are the places of blocks in the content of the batch's result.
	Attachments []int `json:"attachments,omitempty"`

	blocks []wire.Block
}

type batchResult struct {
	Results []batchEntry `json:"results"`
}

func (s *Server) execute(ctx context.Context, req request) (wire.Result, error) {
	calls, err := readBatch(req.Arguments)
	if err != nil {
		return wire.Result{}, s.unrelayed(ctx, req, err)
	}
	results := ref.NewResults(s.config.Limits.RequestBytes, s.config.Limits.Nesting)
	for _, call := range calls {
		results.Declare(call.id)
	}
	entries := make([]batchEntry, len(calls))
	for i, call := range calls {
		if entries[i] = s.executeOne(ctx, req, call, results); entries[i].Result == nil {
			results.Fail(call.id)
		} else {
			results.Succeed(call.id, entries[i].Result, entries[i].TruncatedSources)
		}
	}
	return pack(entries, s.config.Limits.ResultBytes), nil
}

func (s *Server) executeOne(ctx context.Context, req request, call batchCall, earlier *ref.Results) batchEntry {
	args, truncated, err := earlier.Substitute(call.arguments)
	inner := req.relay(call.name, args)
	if err != nil {
		inner.refusal = invalid("%s", printable.Clip(err.Error(), maxErrorChars))
		inner.skipped = errors.Is(err, ref.ErrSkipped)
	}
	entry := batchEntry{ID: call.id, Name: printable.Clip(call.name, maxNameBytes)}
	switch result, err := s.call(ctx, inner); {
	case err != nil:
		entry.Error = err.Error()
	case result.IsError:
		entry.Error = result.Text()
	default:
		entry.Result, entry.blocks = result.Data()
		entry.TruncatedSources = truncated
		return entry
	}
	entry.Error = cmp.Or(entry.Error, "the tool failed, and gave no reason")
	return entry
}

// readBatch refuses a batch whose shape is wrong, before any of it has run.
func readBatch(raw json.RawMessage) ([]batchCall, error) {
	args, err := readMembers(raw, "calls")
	if err != nil {
		return nil, err
	}
	items := jsonx.List(args["calls"])
	if len(items) == 0 || jsonx.Absent(args["calls"]) {
		return nil, invalid(`calls is required, as in {"calls":[{"id":"a","name":"…","arguments":{…}}]}`)
	}
	if len(items) > wire.MaxBatch {
		return nil, invalid("a batch holds at most %d calls, and this one has %d; none has run", wire.MaxBatch, len(items))
	}
	var calls []batchCall
	for i, item := range items {
		call, err := readBatchCall(item, strconv.Itoa(i+1))
		if err == nil && slices.ContainsFunc(calls, func(c batchCall) bool { return c.id == call.id }) {
			err = invalid("an earlier call has the id %q too", call.id)
		}
		if err != nil {
			return nil, invalid("calls[%d]: %v; no call has run", i, err)
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func readBatchCall(raw json.RawMessage, number string) (batchCall, error) {
	name, call, err := readNamed(raw, "id", "name", "arguments")
	if err != nil {
		return batchCall{}, err
	}
	id, err := call.text("id")
	if len(id) > maxIDBytes {
		err = invalid("id is longer than %d bytes", maxIDBytes)
	}
	return batchCall{cmp.Or(id, number), name, call["arguments"]}, err
}

// pack returns the batch's result within a size. Each entry starts in its brief
// form, and is made whole if there is room: errors first, then results in order.
func pack(entries []batchEntry, size int) wire.Result {
	packed := batchResult{make([]batchEntry, len(entries))}
	var failed, succeeded []int
	for i, entry := range entries {
		if packed.Results[i] = entry.brief(); entry.Result == nil {
			failed = append(failed, i)
		} else {
			succeeded = append(succeeded, i)
		}
	}
	room := size - len(jsonx.Marshal(packed))
	if len(entries) == 1 {
		// A page may fill the limit to the byte, and a catalog must still deliver it.
		room = size
	}
	var blocks []wire.Block
	for _, i := range slices.Concat(failed, succeeded) {
		entry := entries[i]
		for j := range entry.blocks {
			// The text copy of the result comes first in its content.
			entry.Attachments = append(entry.Attachments, 1+len(blocks)+j)
		}
		if growth := entry.size() - packed.Results[i].size(); growth <= room {
			packed.Results[i], blocks, room = entry, append(blocks, entry.blocks...), room-growth
		}
	}
	return wire.Result{Value: jsonx.Marshal(packed), Blocks: blocks}
}

func (e batchEntry) brief() batchEntry {
	brief := batchEntry{ID: e.ID, Name: e.Name, Error: printable.Clip(e.Error, briefErrorChars)}
	if e.Result != nil {
		brief.Omitted = omittedNote
	}
	if e.blocks == nil && e.size() <= brief.size() {
		return e
	}
	return brief
}

func (e batchEntry) size() int {
	size := len(jsonx.Marshal(e))
	for _, block := range e.blocks {
		size += len(block.JSON)
	}
	return size
}
