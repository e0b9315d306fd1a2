package grammar

import (
	"fmt"
	"go/token"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentkit/agentkit/gen/internal/diag"
)

const blank = " \t"

// A scanner reads one line, which starts at pos.
type scanner struct {
	text  string
	i     int
	pos   token.Position
	found *diag.List
	// commas records that a comma has separated options, which makes a flag's name
	// at the end of a list ambiguous.
	commas bool
}

// ParseDirective reads what follows "//agentkit:", or the tag of a blank field.
// The result is false if the directive itself is not understood.
func ParseDirective(text string, pos token.Position, found *diag.List) (Directive, bool) {
	s := scanner{text: text, pos: pos, found: found}
	d := Directive{Pos: pos, Name: s.until(blank + ",")}
	s.skip(blank)
	switch d.Name {
	case Resource:
		d.Options = s.options(&resourceOptions)
	case Description:
		d.Argument = Item{Pos: s.here(), Text: prose(s.text[s.i:])}
		if d.Argument.Text == "" {
			found.Errorf(pos, "write the text on the same line", "the description is empty")
		}
	case Action:
		d.Options = s.options(&actionOptions)
	case Field, Derived, Relation:
		form := named[d.Name]
		d.Argument = Item{Pos: s.here(), Text: s.until(blank + ",")}
		if strings.Trim(s.text[s.i:], blank+",") == "" || strings.Contains(d.Argument.Text, "=") {
			found.Errorf(pos, "write "+prefix+d.Name+" "+form.example, "%s needs %s and at least one option", d.Name, form.noun)
			return d, false
		}
		d.Options = s.options(form.options)
	default:
		found.Errorf(pos, unknownDirectiveFix(d.Name), "unknown directive %q", d.Name)
		return d, false
	}
	return d, true
}

func unknownDirectiveFix(name string) string {
	name, _, _ = strings.Cut(name, "=")
	if _, ok := fieldOptions.find(name); ok && name != Description {
		return fmt.Sprintf("%s is an option: put it after \"resource\" or \"field Name\", or in the field's tag", name)
	}
	if _, ok := resourceOptions.find(name); ok && name != Description {
		return fmt.Sprintf("%s is an option: put it after \"resource\"", name)
	}
	return diag.DidYouMean(name, directives, "the directives are resource, description, field, derived, relation and action")
}

func prose(text string) string {
	text = strings.Trim(text, blank)
	if unquoted, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return unquoted
	}
	return text
}

// ParseFieldOptions reads the value of a field's agentkit tag.
func ParseFieldOptions(text string, pos token.Position, found *diag.List) []Option {
	if trimmed := strings.Trim(text, blank+","); trimmed == "" || trimmed == "-" {
		found.Errorf(pos, "remove the tag: a field is hidden unless it is exposed", "the tag agentkit:%q declares nothing", text)
		return nil
	}
	s := scanner{text: text, pos: pos, found: found}
	return s.options(&fieldOptions)
}

// Flags reads the field options after the colon in an item of fields=, as in
// status:filterable+sortable.
func Flags(item Item, found *diag.List) (options []Option) {
	if item.Label == "" {
		return nil
	}
	pos := diag.Shift(item.Pos, len(item.Text)+1)
	for name := range strings.SplitSeq(item.Label, "+") {
		if def, known := fieldOptions.find(name); known && def.shape == Flag {
			options = append(options, Option{Name: name, Pos: pos})
		} else {
			otherwise := "an option with a value goes after //agentkit:field " + item.Text
			found.Errorf(pos, diag.DidYouMean(name, fieldOptions.flags(), otherwise), "%q cannot follow a name in fields=", name)
		}
		pos = diag.Shift(pos, len(name)+1)
	}
	return options
}

func (s *scanner) options(v *vocabulary) (options []Option) {
	for {
		gap := s.skip(blank + ",")
		if s.i == len(s.text) {
			return options
		}
		comma := strings.Contains(gap, ",")
		s.commas = s.commas || comma
		afterList := comma && len(options) > 0 && options[len(options)-1].Shape >= List
		if o, ok := s.option(v, afterList); ok {
			options = append(options, o)
		}
	}
}

func (s *scanner) option(v *vocabulary, afterList bool) (Option, bool) {
	o := Option{Pos: s.here(), Name: s.until(blank + ",=")}
	def, known := v.find(o.Name)
	o.Shape = def.shape
	if !known {
		o.Shape = List
	}
	assigned, valid := s.take('='), true
	if assigned {
		o.Items, valid = s.items(v, o)
	}
	switch {
	case !known:
		s.unknownOption(o, v, afterList)
	case def.shape == Flag && assigned:
		s.found.Errorf(o.Pos, "write it alone, or leave it out", "%s takes no value on a field", o.Name)
	case def.shape != Flag && len(o.Items) == 0 && valid:
		s.found.Errorf(o.Pos, fmt.Sprintf("write it without spaces, as in %s=%s", o.Name, def.example), "%s needs a value", o.Name)
	default:
		return o, valid
	}
	return o, false
}

func (s *scanner) unknownOption(o Option, v *vocabulary, afterList bool) {
	fix := diag.DidYouMean(o.Name, v.names(), "the options are "+strings.Join(v.names(), ", "))
	_, ofField := fieldOptions.find(o.Name)
	_, ofResource := resourceOptions.find(o.Name)
	_, ofDerived := derivedOptions.find(o.Name)
	name, _, colon := strings.Cut(o.Name, ":")
	switch def, ok := v.find(name); {
	case ofField:
		fix = "it is a field option: write //agentkit:field Name " + o.Name
	case ofResource:
		fix = "it is a resource option: put it after //agentkit:resource"
	case ofDerived:
		fix = "it is the source of a new field: write //agentkit:derived name " + o.Name + "=…"
	case colon && ok && def.shape != Flag:
		fix = fmt.Sprintf("write %s=%s", name, def.example)
	case strings.Contains(o.Name, ";"):
		fix = "separate options with spaces or commas"
	case afterList && len(o.Items) == 0:
		fix = "a list has no spaces after its commas"
	}
	s.found.Errorf(o.Pos, fix, "unknown %s option %q", v.noun, o.Name)
}

func (s *scanner) items(v *vocabulary, o Option) (items []Item, valid bool) {
	for !s.atGap() {
		start := s.i
		item, ok := s.item(o.Shape)
		if !ok {
			s.i = len(s.text)
			return nil, false
		}
		if def, known := v.find(s.text[start:s.i]); known && def.shape == Flag && s.commas && len(items) > 0 {
			s.found.Errorf(item.Pos, "put a space before it if it is an option, or quote it if it is a value",
				"%q could be a value or an option", item.Text)
		}
		items = append(items, item)
		if o.Shape < List || s.optionFollows(v) || !s.take(',') {
			break
		}
		if s.atGap() {
			s.i--
		}
	}
	return items, true
}

// optionFollows reports whether the next comma leads from a list to "name=".
func (s *scanner) optionFollows(v *vocabulary) bool {
	ahead := *s
	ahead.take(',')
	_, known := v.find(ahead.until(blank + ",="))
	return known && ahead.take('=')
}

func (s *scanner) item(shape Shape) (item Item, ok bool) {
	item.Pos = s.here()
	stops := blank + ","
	if shape == Pairs {
		stops += ":"
	}
	item.Text, ok = s.value(stops)
	if ok && shape == Pairs && s.take(':') {
		if item.Label, ok = s.value(blank + ","); ok && item.Label == "" {
			s.found.Errorf(s.here(), "", "nothing follows the colon")
			return item, false
		}
	}
	if ok && !s.atGap() {
		s.found.Errorf(s.here(), "", "a space or a comma must follow the closing quote")
		return item, false
	}
	return item, ok
}

// value reads a bare word, a Go string, or text in single quotes, which needs
// no escapes inside a struct tag.
func (s *scanner) value(stops string) (string, bool) {
	pos, rest := s.here(), s.text[s.i:]
	if s.take('\'') {
		if text := s.until("'"); s.take('\'') {
			return text, true
		}
	} else if !strings.HasPrefix(rest, `"`) {
		return s.until(stops), true
	} else if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		s.i += len(quoted)
		if text, _ := strconv.Unquote(quoted); utf8.ValidString(text) {
			return text, true
		}
	}
	s.found.Errorf(pos, "close it on the same line, and write a backslash as \\\\", "malformed quoted text")
	return "", false
}

func (s *scanner) here() token.Position { return diag.Shift(s.pos, s.i) }

func (s *scanner) atGap() bool {
	return s.i == len(s.text) || strings.IndexByte(blank+",", s.text[s.i]) >= 0
}

func (s *scanner) take(c byte) bool {
	if s.i == len(s.text) || s.text[s.i] != c {
		return false
	}
	s.i++
	return true
}

func (s *scanner) until(stops string) string { return s.run(stops, false) }

func (s *scanner) skip(set string) string { return s.run(set, true) }

func (s *scanner) run(set string, inside bool) string {
	start := s.i
	for s.i < len(s.text) && (strings.IndexByte(set, s.text[s.i]) >= 0) == inside {
		s.i++
	}
	return s.text[start:s.i]
}
