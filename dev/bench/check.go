package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/encoding/json"
)

// A checker checks the answers on one connection. It shares the machine with the
// servers, so it is frugal.
type checker struct {
	// passed has the last right answer to each list, without its cursors.
	passed  map[int64][]byte
	scratch []byte
}

// check fails unless body answers the question with exactly the right rows, in
// its text and in any structured copy.
func (c *checker) check(q question, body []byte) error {
	if len(q.want) == 1 {
		return verify(q, body)
	}
	c.scratch = withoutCursors(c.scratch[:0], body)
	if last, ok := c.passed[q.id]; ok && bytes.Equal(c.scratch, last) {
		return nil
	}
	if err := verify(q, body); err != nil {
		return err
	}
	if c.passed == nil {
		c.passed = map[int64][]byte{}
	}
	c.passed[q.id] = slices.Clone(c.scratch)
	return nil
}

// withoutCursors drops the values of next_cursor, which differ on every call.
func withoutCursors(out, body []byte) []byte {
	const key = "next_cursor"
	for {
		at := bytes.Index(body, []byte(key))
		if at < 0 {
			return append(out, body...)
		}
		value := bytes.TrimLeft(body[at+len(key):], `\":`)
		out = append(out, body[:len(body)-len(value)]...)
		body = value[max(0, bytes.IndexAny(value, `\"`)):]
	}
}

func verify(q question, body []byte) error {
	var answer struct {
		ID     int64 `json:"id"`
		Result struct {
			IsError bool `json:"isError"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			Structured json.RawMessage `json:"structuredContent"`
		} `json:"result"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return err
	}
	if answer.ID != q.id || answer.Result.IsError {
		return errors.New("the answer is an error, or is to another request")
	}
	var texts [][]byte
	for _, content := range answer.Result.Content {
		texts = append(texts, []byte(content.Text))
	}
	if err := compare(q.want, texts...); err != nil || answer.Result.Structured == nil {
		return err
	}
	return compare(q.want, answer.Result.Structured)
}

// compare takes rows in any server's form: each a text of its own, or under row or rows.
func compare(want []row, texts ...[]byte) error {
	var got []row
	for _, text := range texts {
		var result struct {
			row
			Row        *row   `json:"row"`
			Rows       []row  `json:"rows"`
			Denied     int    `json:"denied"`
			Truncated  bool   `json:"truncated"`
			NextCursor string `json:"next_cursor"`
			Note       string `json:"note"`
		}
		if _, err := json.Parse(text, &result, json.DisallowUnknownFields|json.DontMatchCaseInsensitiveStructFields|json.ZeroCopy); err != nil {
			return err
		}
		if result.row != (row{}) {
			got = append(got, result.row)
		}
		if result.Row != nil {
			got = append(got, *result.Row)
		}
		got = append(got, result.Rows...)
	}
	if len(got) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(got), len(want))
	}
	for i, r := range got {
		if r.CreatedAt = r.CreatedAt.UTC(); r != want[i] {
			return fmt.Errorf("got %v, want %v", r, want[i])
		}
	}
	return nil
}
