package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/runtime/internal/jsonx"
)

// Direct reads and answers the one hot request, a single tools/call, as the SDK
// would. It declines whatever it is not sure that the SDK would accept and read
// the same way, and so never has to refuse anything.
type Direct struct {
	nesting  int
	versions []string
	// modernMembers are what a result gains in the modern protocol.
	modernMembers string
}

// NewDirect takes the server's identity as JSON, and the depth that a request may have.
func NewDirect(serverInfo json.RawMessage, nesting int) *Direct {
	return &Direct{
		nesting:       nesting,
		versions:      append(mcp.SupportedProtocolVersions(), ""),
		modernMembers: `,"resultType":"complete","_meta":{"` + mcp.MetaKeyServerInfo + `":` + string(serverInfo) + `}`,
	}
}

// A Call is a tools/call request.
type Call struct {
	Name                    string
	Arguments               json.RawMessage
	TraceParent, TraceState string
	Version                 string
	Modern                  bool

	id []byte
}

// ID returns the request's id as text.
func (c Call) ID() string {
	if text, ok := jsonx.String(c.id); ok {
		return text
	}
	return string(c.id)
}

// IDText returns the id of a decoded request as text, or "" if it has none.
func IDText(message jsonrpc.Message) string {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		return fmt.Sprint(request.ID.Raw())
	}
	return ""
}

// Read returns the call in a POST request, if that is a plain one.
func (d *Direct) Read(header http.Header, body []byte) (Call, bool) {
	version := first(header, VersionHeader)
	if !slices.Contains(d.versions, version) || !usualHeaders(header) || !utf8.Valid(body) {
		return Call{}, false
	}
	p := parser{Scanner: jsonx.NewScanner(body, d.nesting)}
	if !p.envelope() {
		return Call{}, false
	}
	if p.call.Version, p.call.Modern = version, Modern(version); !p.call.Modern {
		return p.call, !p.has(metaVersion)
	}
	return p.call, version == modernVersion && string(p.version) == version && p.has(metaCapabilities) &&
		first(header, "Mcp-Method") == "tools/call" && first(header, nameHeader) == p.call.Name && p.call.Name[0] != '='
}

func usualHeaders(header http.Header) bool {
	switch first(header, "Content-Type") {
	case "application/json", "application/json; charset=utf-8", "application/json;charset=utf-8", "application/json; charset=UTF-8":
	default:
		return false
	}
	var acceptsJSON, acceptsStream bool
	for _, line := range header["Accept"] {
		for kind := range strings.SplitSeq(line, ",") {
			kind = strings.TrimSpace(kind)
			acceptsJSON = acceptsJSON || kind == "application/json" || kind == "*/*"
			acceptsStream = acceptsStream || kind == "text/event-stream" || kind == "*/*"
		}
	}
	return acceptsJSON && acceptsStream && header["Last-Event-Id"] == nil
}

// first is Header.Get for a key that is already in canonical form.
func first(header http.Header, key string) string {
	if values := header[key]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// A parser reads a request's body in one pass.
type parser struct {
	jsonx.Scanner
	call    Call
	version []byte
	seen    members
}

// members is a set of the keys that matter.
type members uint

const (
	keyJSONRPC members = 1 << iota
	keyID
	keyMethod
	keyParams
	keyName
	keyArguments
	keyMeta
	metaVersion
	metaCapabilities
)

func (p *parser) has(keys members) bool { return p.seen&keys == keys }

// once notes a key, and is false if it is a repeat.
func (p *parser) once(key members) bool {
	fresh := !p.has(key)
	p.seen |= key
	return fresh
}

func (p *parser) is(want string) bool {
	text, ok := p.Text()
	return ok && string(text) == want
}

func (p *parser) into(target *string) bool {
	text, ok := p.Plain()
	*target = string(text)
	return ok
}

func (p *parser) envelope() bool {
	return p.Object(func(key []byte) bool {
		switch string(key) {
		case "jsonrpc":
			return p.once(keyJSONRPC) && p.is("2.0")
		case "id":
			return p.once(keyID) && p.id()
		case "method":
			return p.once(keyMethod) && p.is("tools/call")
		case "params":
			return p.once(keyParams) && p.Object(p.param)
		}
		return false
	}) && p.Done() && p.has(keyJSONRPC|keyID|keyMethod) && p.call.Name != ""
}

// id accepts the ids that the SDK would echo as they were written.
func (p *parser) id() (ok bool) {
	odd := p.OddNumbers
	if p.call.id, ok = p.Value(); !ok {
		return false
	}
	c := p.call.id[0]
	return c == '"' && jsonx.IsPlain(p.call.id) || '0' <= c && c <= '9' && p.OddNumbers == odd
}

func (p *parser) param(key []byte) (ok bool) {
	switch string(key) {
	case "name":
		return p.once(keyName) && p.into(&p.call.Name)
	case "arguments":
		p.call.Arguments, ok = p.Value()
		return ok && p.once(keyArguments)
	case "_meta":
		// The SDK reads numbers here as float64, and fails on one that overflows.
		odd := p.OddNumbers
		return p.once(keyMeta) && p.Object(p.meta) && p.OddNumbers == odd
	}
	return false
}

func (p *parser) meta(key []byte) (ok bool) {
	switch string(key) {
	case mcp.MetaKeyProtocolVersion:
		p.version, ok = p.Text()
		return ok && p.once(metaVersion)
	case mcp.MetaKeyClientCapabilities:
		return p.once(metaCapabilities) && p.Object(func([]byte) bool { return p.Object(p.capability) })
	case mcp.MetaKeyClientInfo:
		return p.Object(func(key []byte) bool {
			return jsonx.IsPlain(key) && string(key) != "icons" && p.Peek() == '"' && p.Skip()
		})
	case "traceparent":
		return p.into(&p.call.TraceParent)
	case "tracestate":
		return p.into(&p.call.TraceState)
	}
	return jsonx.IsPlain(key) && p.Skip()
}

// capability passes one setting of a client's capability. All but one are objects.
func (p *parser) capability(key []byte) bool {
	if string(key) == "listChanged" {
		return (p.Peek() == 't' || p.Peek() == 'f') && p.Skip()
	}
	return jsonx.IsPlain(key) && p.Peek() == '{' && p.Skip()
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Write answers a call with failure, or with result if that is nil.
func (d *Direct) Write(w http.ResponseWriter, r *http.Request, call Call, result Result, failure *jsonrpc.Error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	// Room for the value, its text copy if every byte is escaped, and the frame.
	buffer.Grow(3*len(result.Value) + len(d.modernMembers) + 256)

	status := http.StatusOK
	out := append(append(buffer.AvailableBuffer(), `{"jsonrpc":"2.0","id":`...), call.id...)
	if failure != nil {
		out = strconv.AppendInt(append(out, `,"error":{"code":`...), failure.Code, 10)
		out = jsonx.AppendString(append(out, `,"message":`...), failure.Message)
		if call.Modern {
			status = http.StatusBadRequest
		}
	} else {
		out = result.appendMembers(append(out, `,"result":{`...))
		if call.Modern {
			out = append(out, d.modernMembers...)
		}
	}
	out = append(out, "}}"...)

	// One array holds the three values. Without a length, a long answer is chunked.
	values := []string{"application/json", "no-cache, no-transform", strconv.Itoa(len(out))}
	header := w.Header()
	header["Content-Type"], header["Cache-Control"], header["Content-Length"] = values[0:1:1], values[1:2:2], values[2:3:3]
	w.WriteHeader(status)
	inOneWrite(w, r, out)
}
