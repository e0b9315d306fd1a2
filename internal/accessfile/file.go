// Package accessfile reads, writes and compares agentkit.access.yaml, which says
// who gets which of an application's fixtures. Package accesstest writes the file,
// and agentkit diff compares it with a base.
package accessfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/agentkit/agentkit/internal/suggest"
)

// Name is the file's name.
const Name = "agentkit.access.yaml"

// UpdateVariable is the environment variable that makes a test write the file.
const UpdateVariable = "AGENTKIT_UPDATE"

const formatVersion = 1

const header = `# Who gets which fixtures. Review it as you would a change of permissions.
# To update it, run this folder's tests with ` + UpdateVariable + `=1.
`

// A Snapshot is what each persona gets.
type Snapshot struct {
	Personas []string `yaml:"personas,flow"`
	// Permissions has those of each persona that has any.
	Permissions map[string]Keys     `yaml:"permissions,omitempty"`
	Resources   map[string]Resource `yaml:"resources,omitempty"`
	// Requires has, for each generated tool whose Requires was changed in Go, the permissions
	// that were added, after "+", and those that were taken away, after "-".
	Requires map[string]Keys `yaml:"requires,omitempty"`
	// Tools has those that run code other than the pipeline's.
	Tools map[string]Tool `yaml:"tools,omitempty"`
}

// A Resource has each persona either in Forbidden or in Grants.
type Resource struct {
	Fixtures  Keys     `yaml:"fixtures"`
	Forbidden []string `yaml:"forbidden,flow,omitempty"`
	// Unproven has the writes whose permit decides the same in every trial, or is in none.
	Unproven []string         `yaml:"unproven,flow,omitempty"`
	Grants   map[string]Grant `yaml:"grants,omitempty"`
}

// A Grant is what one persona gets of one resource.
type Grant struct {
	// Database is empty for the one that was given to Tools. Any other is named
	// after the first persona that policy.On sends there.
	Database string `yaml:"database,omitempty"`
	// Scopes has the SQL of each policy.Where.
	Scopes []string `yaml:"scopes,omitempty"`
	Check  bool     `yaml:"check,omitempty"`
	// Unproven has the scopes that exclude no fixture, and [TheCheck] if it does not.
	Unproven []string `yaml:"unproven,omitempty"`
	// Records is on one line, so that a record that the check now passes changes one.
	Records  Records          `yaml:"records,flow"`
	Revealed []string         `yaml:"revealed,flow,omitempty"`
	Writes   map[string]Write `yaml:"writes,flow,omitempty"`
	// Permits has the trials of each permitted write.
	Permits map[string][]Trials `yaml:"permits,omitempty"`
	// Hidden has the resource's reading tools that the persona cannot see.
	Hidden []string `yaml:"hiddenTools,flow,omitempty"`
}

// TheCheck stands for the per-record check in [Grant.Unproven].
const TheCheck = "the check"

// Records are the fixtures within a grant's scopes.
type Records struct {
	Seen     Keys `yaml:"seen"`
	Withheld Keys `yaml:"withheld,omitempty"`
}

// A Write says whether a persona may use a write.
type Write string

// The two answers.
const (
	Permitted Write = "permitted"
	Forbidden Write = "forbidden"
)

// A Tool is a hand-written or proxied tool.
type Tool struct {
	VisibleTo []string `yaml:"visibleTo,flow"`
	Requires  []string `yaml:"requires,flow,omitempty"`
	Writes    bool     `yaml:"writes"`
	// Schemas is a hash of the input and output schemas.
	Schemas string `yaml:"schemas"`
}

type document struct {
	Version  int `yaml:"version"`
	Snapshot `yaml:",inline"`
}

// Marshal returns the snapshot as a file.
func (s *Snapshot) Marshal() ([]byte, error) {
	out := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document{formatVersion, *s}), encoder.Close())
	return out.Bytes(), err
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|={7}|>{7})(\s|$)`)

// Parse reads a file. It refuses what it does not fully understand, since a
// comparison would then miss changes.
func Parse(data []byte) (*Snapshot, error) {
	if at := conflictMarker.FindIndex(data); at != nil {
		return nil, fmt.Errorf("it has a merge conflict at line %d", 1+bytes.Count(data[:at[0]], []byte("\n")))
	}
	var doc document
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(&doc)
	if mismatches, ok := errors.AsType[*yaml.TypeError](err); ok {
		err = errors.New(goType.ReplaceAllString(mismatches.Errors[0], ""))
	}
	switch {
	case doc.Version > formatVersion:
		return nil, fmt.Errorf("it has format version %d, and this agentkit reads %d: upgrade agentkit", doc.Version, formatVersion)
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty")
	case err != nil && suggest.Pasted(data) != "":
		err = errors.New(suggest.Pasted(data))
	case err != nil:
	case doc.Version != formatVersion:
		err = errors.New("it has no version")
	case !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		err = errors.New("it has a second YAML document")
	default:
		err = doc.check()
	}
	if err != nil {
		return nil, fmt.Errorf("it is not an access snapshot: %w", err)
	}
	return &doc.Snapshot, nil
}

// goType matches the end of a decoding error, which names a type of this package.
var goType = regexp.MustCompile(` (in type|into) \S*accessfile\.\w+$`)

func (s *Snapshot) check() error {
	if len(s.Personas) == 0 {
		return errors.New("it has no personas")
	}
	personas := slices.Sorted(slices.Values(s.Personas))
	for _, id := range sorted(s.Resources) {
		if err := s.Resources[id].check(personas); err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
	}
	for _, name := range sorted(s.Tools) {
		if t := s.Tools[name]; t.Schemas == "" || without(t.VisibleTo, personas) != nil {
			return fmt.Errorf("the tool %s has no schemas, or is visible to someone who is no persona", name)
		}
	}
	return nil
}

func (r Resource) check(personas []string) error {
	if named := slices.Concat(r.Forbidden, sorted(r.Grants)); !slices.Equal(slices.Sorted(slices.Values(named)), personas) {
		return errors.New("each persona must be either forbidden or have a grant")
	}
	for _, persona := range sorted(r.Grants) {
		g := r.Grants[persona]
		if strays := without(slices.Concat(g.Records.Seen, g.Records.Withheld), r.Fixtures); strays != nil {
			return fmt.Errorf("the records of %s include %s, which the fixtures do not", persona, strays)
		}
		if g.Database != "" && !slices.Contains(personas, g.Database) {
			return fmt.Errorf("the database of %s is named after %q, who is no persona", persona, g.Database)
		}
		for name, answer := range g.Writes {
			if answer != Permitted && answer != Forbidden {
				return fmt.Errorf("the write %s of %s is %q, neither permitted nor forbidden", name, persona, answer)
			}
			if err := checkTrials(g.Permits[name]); err != nil {
				return fmt.Errorf("the trials of %s by %s: %w", name, persona, err)
			}
		}
	}
	return nil
}

// Lines returns a function that finds a [Change.Path] in a file. Where the file
// has only the start of the path, it gives the line of that.
func Lines(data []byte) func(path []string) int {
	var root yaml.Node
	if yaml.Unmarshal(data, &root) == nil && len(root.Content) > 0 {
		root = *root.Content[0]
	}
	return func(path []string) int {
		node, line := &root, 1
		for _, name := range path {
			i := 0
			for i < len(node.Content) && node.Content[i].Value != name {
				i += 2
			}
			if node.Kind != yaml.MappingNode || i >= len(node.Content) {
				break
			}
			node, line = node.Content[i+1], node.Content[i].Line
		}
		return line
	}
}

// sorted returns the keys of the maps, each once.
func sorted[V any](all ...map[string]V) (names []string) {
	for _, m := range all {
		names = slices.AppendSeq(names, maps.Keys(m))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// split returns the items that are among others, and those that are not.
func split[S ~[]string](items, others S) (among, rest S) {
	set := make(map[string]bool, len(others))
	for _, other := range others {
		set[other] = true
	}
	for _, item := range items {
		if set[item] {
			among = append(among, item)
		} else {
			rest = append(rest, item)
		}
	}
	return among, rest
}

func without[S ~[]string](items, others S) S {
	_, rest := split(items, others)
	return rest
}
