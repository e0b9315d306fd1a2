package server_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/runtime"
	"github.com/agentkit/agentkit/runtime/server"
)

// A forge makes tools/call requests, most of them valid and the rest nearly so.
type forge struct{ *rand.Rand }

func (f forge) any(of ...string) string { return of[f.IntN(len(of))] }

// mostly returns usual, and now and then one of the odd ones.
func (f forge) mostly(usual string, odd ...string) string {
	if f.IntN(25) > 0 {
		return usual
	}
	return f.any(odd...)
}

// object joins pairs of keys and values, of which an empty value is left out. It
// may repeat, respell or add a key.
func (f forge) object(pairs ...string) string {
	var members []string
	for pair := range slices.Chunk(pairs, 2) {
		key, value := pair[0], pair[1]
		if value == "" {
			continue
		}
		switch f.IntN(250) {
		case 0:
			key = strings.ToUpper(key)
		case 1:
			key = fmt.Sprintf(`\u%04x%s`, key[0], key[1:])
		case 2:
			members = append(members, fmt.Sprintf(`"%s":%s`, key, f.any(value, `"echo"`, "null", "{}")))
		case 3:
			members = append(members, fmt.Sprintf(`"%s":%s`, f.any("extra", "result", "error", "requestState", "inputResponses"), f.any("1", "{}", `"x"`)))
		}
		members = append(members, fmt.Sprintf(`"%s"%s%s`, key, f.any(":", ": ", "\t:\r\n"), value))
	}
	f.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return "{" + strings.Join(members, f.any(",", " , ")) + "}"
}

func (f forge) meta(version string) string {
	declared := ""
	if version >= modern {
		declared = `"` + version + `"`
	} else if f.IntN(2) == 0 {
		return ""
	}
	capabilities := f.any(`{}`, `{"roots":{"listChanged":true}}`, `{"elicitation":{"form":{}},"extensions":{"x/y":{"n":[1]}}}`)
	return f.object(
		mcp.MetaKeyProtocolVersion, f.mostly(declared, "", `""`, "7", "null", `"`+modern+`"`, `"`+legacy+`"`, `"2026-07-2\u0038"`),
		mcp.MetaKeyClientCapabilities, f.mostly(capabilities, "", "null", "[]", `{"roots":1}`, `{"roots":{"listChanged":{}}}`, `{"sampling":{"tools":true}}`, `{"experimental":{"a":{"b":1e999}}}`),
		mcp.MetaKeyClientInfo, f.mostly(f.any("", `{"name":"c","version":"1"}`), "null", "1", `{"name":1}`, `{"icons":"x"}`, `{"icons":[]}`, `{"\u0069cons":"x"}`),
		"io.modelcontextprotocol/logLevel", f.mostly("", `"debug"`, `"loud"`, "3"),
		"traceparent", f.mostly(f.any("", `"00-ab-cd-01"`), "5", "null", `"a\nb"`),
		"tracestate", f.any("", `"k=v"`),
		"progressToken", f.mostly(f.any("", "3", `"p"`), "1e999", "-1.5", "{}"),
	)
}

func (f forge) message() message {
	version := f.mostly(f.any(append(mcp.SupportedProtocolVersions(), "", modern, modern, modern)...), "2020-01-01", "2099-01-01", "junk")
	name := f.any("echo", "echo", "strict", "hidden", "absent", "refuses", "picture", "words", "rest", "search_tools", "invoke_tool", "execute_tools")
	args := f.any("", "{}", `{"id":`+big+`}`, `{"s":"é\u2028<\"\\\ud800","n":-1.50e+3}`, `{"name":"picture"}`, `{"calls":[{"name":"picture"},{"name":"absent"}]}`)
	params := f.object(
		"name", f.mostly(`"`+name+`"`, "", `""`, "null", "1", `"\u0065cho"`, `"é<"`),
		"arguments", f.mostly(args, "null", "[]", "1", `"{\"id\":1}"`, `{"a":01}`, `{"a":1,}`, "{\"a\":\"\xff\"}", "{\"a\":\"\n\"}", nested(30), nested(31)),
		"_meta", f.mostly(f.meta(version), "", "null", "1", "[]"),
	)
	body := f.object(
		"jsonrpc", f.mostly(`"2.0"`, "", `"1.0"`, "2.0"),
		"id", f.mostly(f.any("0", "17", `"a"`, `""`, `"é<"`, "999999999999999"), "", "null", "-1", "-0", "1.5", "1e2", big, `"\u0061"`, "true", "[1]"),
		"method", f.mostly(`"tools/call"`, "", `"tools/list"`, `"tools\/call"`, `"Tools/Call"`, "1"),
		"params", f.mostly(params, "", "null", "[]"),
	)
	at := f.IntN(len(body))
	m := toolCall(modern, name, "").saying(f.mostly(body, "["+body+"]", " "+body+"\n", body+body, body+"\x00", body[:at], body[:at]+body[at+1:], body[:at]+`"`+body[at:]))
	for _, header := range [][2]string{
		{"Mcp-Protocol-Version", version},
		{"Mcp-Method", f.mostly("tools/call", "", "tools/list")},
		{"Mcp-Name", f.mostly(name, "", "echo", "=?base64?ZWNobw==?=")},
		{"Content-Type", f.mostly(f.any("application/json", "application/json; charset=utf-8"), "", "text/plain", "Application/JSON")},
		{"Accept", f.mostly(f.any("application/json, text/event-stream", "*/*"), "", "application/json", "text/event-stream", "application/*;q=1,text/*")},
		{"Last-Event-ID", f.mostly("", "", "1")},
		{"Mcp-Session-Id", f.mostly("", "s")},
	} {
		if m.header.Set(header[0], header[1]); header[1] == "" {
			m.header.Del(header[0])
		}
	}
	return m
}

// An observation is all that a request makes a server say and do.
type observation struct {
	status             int
	contentType, cache string
	body               any
	events             []runtime.Event
}

func observe(t *testing.T, m message, handler http.Handler, w *witness) observation {
	response := m.to(handler)
	o := observation{response.Code, response.Header().Get("Content-Type"), response.Header().Get("Cache-Control"), response.Body.String(), w.drain()}
	if o.contentType == "application/json" {
		o.body = decode[any](t, response.Body.String())
	}
	for i := range o.events {
		o.events[i].Time, o.events[i].Elapsed = time.Time{}, 0
	}
	return o
}

func TestDirectPathAgreesWithTheSDK(t *testing.T) {
	t.Parallel()
	srv, w := start(t, server.Config{
		Tools: []runtime.Tool{
			echo("echo"), withSchema(echo("strict"), `{"type":"object","required":["id"]}`), forAdmins(echo("hidden")),
			failing("refuses", runtime.PublicError("no \"way\"\x01 \xff")), fixed("words", `"a\u0041\n"`),
			whole("picture", `{"content":[{"type":"image","data":"AAAA","mimeType":"image/png"}],"structuredContent":{"id":`+big+`}}`),
		},
		Catalog: []runtime.Tool{echo("rest"), writing(echo("save"))},
	})
	direct := srv.Handler(byName)
	sdk := server.WithoutDirectPath(direct)
	const requests = 5000
	f, taken := forge{rand.New(rand.NewPCG(7, 7))}, 0
	for range requests {
		m := f.message()
		if server.TakesDirectPath(direct, m.header, m.body) {
			taken++
		}
		if got, want := observe(t, m, direct, w), observe(t, m, sdk, w); !reflect.DeepEqual(got, want) {
			t.Fatalf("%v\n%q\ndirect: %+v\nsdk:    %+v", m.header, m.body, got, want)
		}
	}
	if taken < requests/3 || taken > requests*3/4 {
		t.Errorf("%d of %d requests took the direct path, so one path went nearly untested", taken, requests)
	}
}

func TestOfficialClientTakesTheDirectPath(t *testing.T) {
	t.Parallel()
	srv, _ := start(t, server.Config{Tools: []runtime.Tool{echo("echo")}})
	handler := srv.Handler(byName)
	for _, version := range mcp.SupportedProtocolVersions() {
		direct := make(chan bool, 10)
		session := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if strings.Contains(string(body), "tools/call") {
				direct <- server.TakesDirectPath(handler, r.Header, string(body))
			}
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			handler.ServeHTTP(w, r)
		}), "alice", version)
		callText(t, session, "echo", `{"a":1}`)
		equal(t, receive(t, direct), true)
	}
}
