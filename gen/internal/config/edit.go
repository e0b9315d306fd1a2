package config

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// String spells the entry as the config does.
func (e Entry) String() string {
	if e.Package == "." {
		return e.Type
	}
	return e.Package + "." + e.Type
}

// Append returns a valid config with more entries under expose. It changes no text that is
// there, which encoding the YAML again would.
func Append(data []byte, entries []string) ([]byte, error) {
	before, _ := Parse("", data)
	var doc yaml.Node
	if err := yaml.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	text, end := string(data), "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	lines := strings.Split(strings.TrimSuffix(text, end), end)
	block := func(after, indent int) {
		for i, entry := range entries {
			lines = slices.Insert(lines, after+i, strings.Repeat(" ", indent)+"- "+entry)
		}
	}
	switch key, list := exposeNodes(&doc); {
	case key == nil:
		lines = append(lines, "expose:")
		block(len(lines), 2)
	case list.Style == yaml.FlowStyle:
		// The new items go first, where no comma or comment is in the way.
		line := []rune(lines[list.Line-1])
		items := strings.Join(entries, ", ")
		if len(list.Content) > 0 {
			items += ", "
		}
		lines[list.Line-1] = string(line[:list.Column]) + items + string(line[list.Column:])
	case len(list.Content) == 0:
		block(key.Line, key.Column+1)
	default:
		block(list.Content[len(list.Content)-1].Line, list.Column-1)
	}
	out := []byte(strings.Join(lines, end) + end)
	if after, found := Parse("", out); found.Failed() || len(after.Expose) != len(before.Expose)+len(entries) {
		return nil, errors.New("cannot add to " + File + "\n\twrite its list under \"expose:\", with one item on each line")
	}
	return out, nil
}

func exposeNodes(doc *yaml.Node) (key, list *yaml.Node) {
	for pair := range slices.Chunk(doc.Content[0].Content, 2) {
		if pair[0].Value == "expose" {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}
