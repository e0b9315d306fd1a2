package query

import (
	"slices"

	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime/internal/engine/value"
	"github.com/agentkit/agentkit/runtime/internal/jsonx"
	"github.com/agentkit/agentkit/runtime/internal/printable"
)

// A Printer writes the result of a read or a write. It clips long values, and ends the
// result by saying which fields it clipped.
type Printer struct {
	Out []byte
	// Items bounds the elements of a list field.
	Items   int
	clipped []string
}

// Start begins a result, or begins it again after it came out too large.
func (p *Printer) Start(opening string) { p.Out, p.clipped = append(p.Out[:0], opening...), nil }

// Value appends a value of one of the spec's fields, with at most chars of each text.
// Prefix names the relation that led to the record, if any. Value fails only if the
// field's own marshaller gave no scalar.
func (p *Printer) Value(spec *resource.Spec, f *resource.Field, v value.Value, chars int, prefix string) (err error) {
	if v.Form() == value.List || v.Form() == value.Text && len(v.Text()) > chars {
		var cut bool
		if v, cut = p.clip(spec, f, v, chars); cut && !slices.Contains(p.clipped, prefix+f.Name) {
			p.clipped = append(p.clipped, prefix+f.Name)
		}
	}
	p.Out, err = value.Append(p.Out, f, v)
	return err
}

func (p *Printer) clip(spec *resource.Spec, f *resource.Field, v value.Value, chars int) (_ value.Value, cut bool) {
	if v.Form() == value.Text {
		text := Clip(spec, f, v.Text(), chars)
		return value.OfText(text), text != v.Text()
	}
	if v.Form() != value.List {
		return v, false
	}
	items := slices.Clone(v.Items()[:min(len(v.Items()), p.Items)])
	cut = len(items) < len(v.Items())
	for i, item := range items {
		if short, itemCut := p.clip(spec, f, item, chars); itemCut {
			items[i], cut = short, true
		}
	}
	return value.OfList(items), cut
}

// Clip shortens a field's text. It spares the values that an agent sends back: keys,
// labels and numbers.
func Clip(spec *resource.Spec, f *resource.Field, text string, chars int) string {
	isText := f.Kind == resource.String || f.Kind == resource.Custom || f.Kind == resource.Opaque
	if !isText || len(f.Values) > 0 || slices.Contains(spec.Key, f.Name) {
		return text
	}
	return printable.Clip(text, chars)
}

// End closes the result, with the fields that were clipped and the notes that are not empty.
func (p *Printer) End(notes ...string) {
	if len(p.clipped) > 0 {
		p.Out = append(append(p.Out, `,"clipped":`...), jsonx.Marshal(p.clipped)...)
	}
	p.Out = append(appendNote(p.Out, notes...), '}')
}
