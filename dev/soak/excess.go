package main

import (
	"fmt"
	"slices"
	"strings"
)

// An excess is a request past a limit.
type excess struct {
	claim   string
	request string
	// forever is sent after the request, again and again.
	forever string
	right   func(answer) bool
}

const (
	requestBytes = 1 << 20
	// room is what a request can hold beside its frame.
	room = requestBytes - 1000
)

func says(want ...string) func(answer) bool {
	return func(a answer) bool {
		// A refusal that quotes a whole megabyte back is no refusal.
		return a.outcome != succeeded && len(a.text) < 2000 && !slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(a.text, part) })
	}
}

func returns(right func(result, int) bool) func(answer) bool {
	return func(a answer) bool {
		r, err := a.parse()
		return err == nil && right(r, len(a.text))
	}
}

func (c call) with(tool, arguments string) string {
	c.tool, c.arguments = tool, arguments
	return c.request(c.body(""))
}

func list(item string, n int) string { return "[" + item + strings.Repeat(","+item, n-1) + "]" }

func excesses(callers map[int]call) []excess {
	return slices.Concat(largeRequests(callers[0]), largeArguments(callers[0]), denseArguments(callers[0]), largeResults(callers))
}

func largeRequests(c call) []excess {
	chunk := strings.Repeat(" ", 0x10000)
	return []excess{
		{claim: "a body of 1 MiB and a byte is refused", request: c.request(strings.Repeat(" ", requestBytes+1)), right: says("HTTP 413")},
		{claim: "an endless body is refused", request: c.head("Transfer-Encoding: chunked"), forever: "10000\r\n" + chunk + "\r\n", right: says("HTTP 413")},
		{claim: "1 MiB of headers is refused", request: c.head("X-Padding: " + strings.Repeat("x", requestBytes)), right: says("HTTP 431")},
	}
}

// largeArguments go one past each limit, and then as far as a request has room for.
func largeArguments(c call) []excess {
	quoted := func(n int) string { return `"` + strings.Repeat("ab ", n)[:n-1] + `c"` }
	kinds := []struct {
		what        string
		limit, most int
		request     func(n int) string
		refusal     string
	}{
		{"nesting of %d levels", 32, room / 2, func(n int) string {
			// The message, its params and the arguments are three of them.
			return c.with("list_tickets", `{"filter":`+strings.Repeat("[", n-3)+strings.Repeat("]", n-3)+`}`)
		}, "deeper than 32"},
		{"an in of %d values", 100, room / 2, func(n int) string {
			return c.with("list_tickets", `{"filter":{"id":{"in":`+list("1", n)+`}}}`)
		}, "at most 100"},
		{"a query of %d characters", 500, room, func(n int) string { return c.with("search_tickets", `{"query":`+quoted(n)+`}`) }, "500"},
		{"a tool search of %d characters", 2000, room, func(n int) string { return c.with("search_tools", `{"query":`+quoted(n)+`}`) }, "longer than 2000"},
		{"a batch of %d calls", 25, room / 24, func(n int) string {
			return c.with("execute_tools", `{"calls":`+list(`{"name":"list_tickets"}`, n)+`}`)
		}, "at most 25"},
		{"a JSON-RPC batch of %d messages", 25, room / 41, func(n int) string {
			return c.request(list(`{"jsonrpc":"2.0","id":1,"method":"ping"}`, n))
		}, "25"},
	}
	all := []excess{{claim: "a cursor of a megabyte is refused", request: c.with("list_tickets", `{"cursor":"`+strings.Repeat("A", room)+`"}`), right: says("cursor")}}
	for _, k := range kinds {
		for _, n := range []int{k.limit + 1, k.most} {
			all = append(all, excess{claim: fmt.Sprintf(k.what, n) + " is refused", request: k.request(n), right: says(k.refusal)})
		}
	}
	return all
}

// denseArguments are within the size limit, but take many times that once decoded.
func denseArguments(c call) []excess {
	numbers := list("1", room/2)
	var keys strings.Builder
	for i := 0; keys.Len() < room; i++ {
		fmt.Fprintf(&keys, `"%x":1,`, i)
	}
	return []excess{
		{claim: "a megabyte of unknown keys is refused", request: c.with("list_tickets", `{`+keys.String()+`"limit":1}`), right: says("unknown argument")},
		{claim: "a megabyte of sort keys is refused", request: c.with("list_tickets", `{"sort":`+numbers+`}`), right: says("sort")},
		{
			claim:   "a megabyte of values in a batched call is refused",
			request: c.with("execute_tools", `{"calls":[{"name":"list_tickets","arguments":{"filter":{"id":`+numbers+`}}}]}`),
			right:   func(a answer) bool { return strings.Contains(a.text, "at most 100") },
		},
	}
}

func largeResults(callers map[int]call) []excess {
	const resultBytes, fieldChars = 32 << 10, 2000
	c, wordy, hidden := callers[0], callers[wordyTenant], callers[hiddenTenant]
	return []excess{
		{
			claim: "a limit of a billion rows is lowered to the ceiling", request: c.with("list_tickets", `{"limit":1000000000,"fields":["id"]}`),
			right: returns(func(r result, _ int) bool { return len(r.Rows) == 100 && r.Truncated }),
		},
		{
			claim: "a limit of a billion tools is lowered to 25", request: c.with("search_tools", `{"query":"records","limit":1000000000}`),
			right: func(a answer) bool { return strings.Count(a.text, `"relevance"`) == 25 },
		},
		{
			claim: "a megabyte of rows is cut to 32 KiB, and each text to 2,000 characters", request: wordy.with("list_tickets", `{"limit":100}`),
			right: returns(func(r result, size int) bool {
				return size <= resultBytes && r.NextCursor != "" && slices.Contains(r.Clipped, "body") && len(r.Rows) > 0 && len([]rune(r.Rows[0].Body)) <= fieldChars
			}),
		},
		{
			claim: "a list of 100,000 refused records stops at the scan budget", request: hidden.with("list_tickets", `{}`),
			right: returns(func(r result, _ int) bool { return len(r.Rows) == 0 && r.NextCursor != "" && r.Truncated }),
		},
		{claim: "a total of 100,000 checked records is refused", request: hidden.with("aggregate_tickets", `{}`), right: says("5000")},
	}
}
