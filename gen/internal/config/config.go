// Package config finds and reads agentkit.yaml.
package config

import (
	"bytes"
	"errors"
	"go/build"
	"go/token"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/module"

	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/internal/suggest"
)

// The files of a tools package.
const (
	File        = "agentkit.yaml"
	CodeFile    = "agentkit_gen.go"
	SurfaceFile = "agentkit.surface.yaml"
)

// BuildTag is set while the generator loads packages. Generated code is built
// without it, so stale output cannot block its own replacement.
const BuildTag = "agentkit"

const (
	version           = 1
	defaultMaxResults = 100
)

// Keys lists the config's keys.
var Keys = []string{"version", "maxResults", "tags", "sqlPrefix", "expose"}

var (
	tagPattern    = regexp.MustCompile(`^[\pL\pN_.]+$`)
	prefixPattern = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	errorPattern  = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// A Config is one agentkit.yaml.
type Config struct {
	// Dir is the folder of the file, which receives the generated code.
	Dir string
	// MaxResults lowers every resource's ceiling.
	MaxResults int
	// Tags are the build tags that the models need.
	Tags []string
	// SQLPrefix goes before the names of the two SQL tools.
	SQLPrefix string
	Expose    []Entry
}

// An Entry names one exposed type.
type Entry struct {
	// Package is a full import path, or one relative to the config's folder.
	Package string
	Type    string
	Pos     token.Position
}

// Path returns the path of a file in the config's folder.
func (c *Config) Path(file string) string { return filepath.Join(c.Dir, file) }

// Parse reads the config of the folder dir from data.
func Parse(dir string, data []byte) (*Config, diag.List) {
	p := parser{config: &Config{Dir: dir, MaxResults: defaultMaxResults}}
	if root := p.document(data); root != nil {
		p.mapping(root)
	}
	return p.config, p.found.Sorted()
}

type parser struct {
	config *Config
	found  diag.List
}

func (p *parser) at(n *yaml.Node) token.Position {
	return token.Position{Filename: p.config.Path(File), Line: max(n.Line, 1), Column: max(n.Column, 1)}
}

func (p *parser) document(data []byte) *yaml.Node {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	root := &yaml.Node{Kind: yaml.MappingNode}
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			p.syntaxError(err, data)
			return nil
		case isNull(doc.Content[0]):
		case root.Line > 0:
			p.found.Errorf(p.at(&doc), "merge it into the first", "the config has a second YAML document")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

// The YAML library gives a syntax error's line only in its text.
func (p *parser) syntaxError(err error, data []byte) {
	message, line := err.Error(), 1
	if m := errorPattern.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = message[len(m[0]):]
	}
	p.found.Errorf(p.at(&yaml.Node{Line: line}), suggest.Pasted(data), "invalid YAML: %s", message)
}

func (p *parser) mapping(root *yaml.Node) {
	if root.Kind != yaml.MappingNode {
		p.found.Errorf(p.at(root), `start with "version: 1", then list types under "expose:"`, "the config must be a mapping")
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(root.Content, 2) {
		key := pair[0]
		if seen[key.Value] {
			p.found.Errorf(p.at(key), "merge the two", "%q is set twice", key.Value)
			continue
		}
		seen[key.Value] = true
		p.setting(key, resolve(pair[1]))
	}
	if !seen["version"] {
		p.found.Errorf(p.at(root), `add "version: 1"`, "the config has no version")
	}
}

func (p *parser) setting(key, value *yaml.Node) {
	switch key.Value {
	case "version":
		if n, ok := p.positive(key, value); ok && n != version {
			p.found.Errorf(p.at(value), "upgrade agentkit, which reads version 1", "unknown config version %d", n)
		}
	case "maxResults":
		if n, ok := p.positive(key, value); ok {
			p.config.MaxResults = n
		}
	case "tags":
		for _, item := range p.texts(key, value) {
			p.tag(item)
		}
	case "sqlPrefix":
		if p.config.SQLPrefix = value.Value; value.Tag != "!!str" || !prefixPattern.MatchString(value.Value) {
			p.found.Errorf(p.at(value), "write up to 40 lower-case letters, digits and underscores, such as billing",
				"sqlPrefix cannot begin a tool's name")
		}
	case "expose":
		for _, item := range p.texts(key, value) {
			p.entry(item)
		}
	default:
		p.found.Errorf(p.at(key), diag.DidYouMean(key.Value, Keys, "the keys are "+strings.Join(Keys, ", ")), "unknown key %q", key.Value)
	}
}

func (p *parser) positive(key, value *yaml.Node) (int, bool) {
	n, err := strconv.Atoi(value.Value)
	if err != nil || n < 1 {
		p.found.Errorf(p.at(value), "", "%s must be a whole number, 1 or more", key.Value)
		return 0, false
	}
	return n, true
}

func (p *parser) texts(key, list *yaml.Node) (items []*yaml.Node) {
	if list.Kind != yaml.SequenceNode && !isNull(list) {
		p.found.Errorf(p.at(list), `put each item on its own line, after "- "`, "%s must be a list", key.Value)
		return nil
	}
	for _, item := range list.Content {
		if item = resolve(item); item.Tag == "!!str" {
			items = append(items, item)
		} else {
			p.found.Errorf(p.at(item), "", "each item of %s must be a name", key.Value)
		}
	}
	return items
}

func (p *parser) tag(n *yaml.Node) {
	if !tagPattern.MatchString(n.Value) || n.Value == BuildTag {
		p.found.Errorf(p.at(n), "list each of the application's own tags as one item", "%q cannot be a build tag here", n.Value)
		return
	}
	p.config.Tags = append(p.config.Tags, n.Value)
}

// ParseEntry reads "Type" or "path.Type", and reports whether text is either.
func ParseEntry(text string) (Entry, bool) {
	e := Entry{Package: ".", Type: text}
	if dot := strings.LastIndex(text, "."); dot >= 0 {
		e.Package, e.Type = text[:dot], text[dot+1:]
	}
	onePackage := build.IsLocalImport(e.Package) && !strings.Contains(e.Package, "...") || module.CheckImportPath(e.Package) == nil
	return e, onePackage && token.IsIdentifier(e.Type)
}

func (p *parser) entry(n *yaml.Node) {
	e, ok := ParseEntry(n.Value)
	if e.Pos = p.at(n); !ok {
		p.found.Errorf(e.Pos, "write an import path, a dot and one type, such as ../models.Ticket", "%q does not name a type", n.Value)
		return
	}
	p.config.Expose = append(p.config.Expose, e)
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }
