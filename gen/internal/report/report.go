// Package report prints findings for a terminal, a program, a workflow or a pull
// request. Findings quote users' text, so each format escapes it in its own way.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/diag"
	"github.com/agentkit/agentkit/internal/invisible"
)

// A Printer writes findings in one format. Title names the command.
type Printer func(w io.Writer, title string, findings diag.List) error

// Formats has the printers by name.
var Formats = map[string]Printer{"text": text, "json": asJSON, "github": github, "markdown": markdown}

// Relative returns the findings with their paths as seen from dir.
func Relative(findings diag.List, dir string) diag.List {
	out := make(diag.List, len(findings))
	for i, f := range findings {
		if rel, err := filepath.Rel(dir, f.Pos.Filename); err == nil {
			f.Pos.Filename = filepath.ToSlash(rel)
		}
		out[i] = f
	}
	return out
}

func text(w io.Writer, _ string, findings diag.List) error {
	var b strings.Builder
	for _, f := range findings {
		line := f.Pos.String() + ": "
		if f.Severity == diag.Warning {
			line += "warning: "
		}
		if line += f.Message; f.Rule != "" {
			line += " [" + label(f) + "]"
		}
		b.WriteString(invisible.AsGo(line) + "\n")
		if f.Fix != "" {
			b.WriteString("\t" + invisible.AsGo(f.Fix) + "\n")
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func label(f diag.Finding) string {
	if effect := effect(f); effect != "" {
		return f.Rule + ": " + effect
	}
	return f.Rule
}

func effect(f diag.Finding) string {
	switch {
	case f.Widening && f.Breaking:
		return "widening, breaking"
	case f.Widening:
		return "widening"
	case f.Breaking:
		return "breaking"
	}
	return ""
}

func asJSON(w io.Writer, _ string, findings diag.List) error {
	type finding struct {
		File     string        `json:"file"`
		Line     int           `json:"line,omitempty"`
		Column   int           `json:"column,omitempty"`
		Severity diag.Severity `json:"severity"`
		Rule     string        `json:"rule"`
		Widening bool          `json:"widening"`
		Breaking bool          `json:"breaking"`
		Message  string        `json:"message"`
		Fix      string        `json:"fix,omitempty"`
	}
	out := struct {
		OK       bool      `json:"ok"`
		Findings []finding `json:"findings"`
	}{!findings.Failed(), []finding{}}
	for _, f := range findings {
		out.Findings = append(out.Findings, finding{f.Pos.Filename, f.Pos.Line, f.Pos.Column, f.Severity, rule(f), f.Widening, f.Breaking, f.Message, f.Fix})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

func rule(f diag.Finding) string {
	if f.Rule == "" {
		return "declaration"
	}
	return f.Rule
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func github(w io.Writer, title string, findings diag.List) error {
	var b strings.Builder
	for _, f := range findings {
		f.Rule = rule(f)
		fmt.Fprintf(&b, "::%s file=%s", f.Severity, commandProperty.Replace(f.Pos.Filename))
		if f.Pos.Line > 0 {
			fmt.Fprintf(&b, ",line=%d,col=%d", f.Pos.Line, max(f.Pos.Column, 1))
		}
		message := strings.TrimSuffix(invisible.AsGo(f.Message)+"\n"+invisible.AsGo(f.Fix), "\n")
		fmt.Fprintf(&b, ",title=%s::%s\n", commandProperty.Replace(title+" ("+label(f)+")"), commandData.Replace(message))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func markdown(w io.Writer, title string, findings diag.List) error {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s\n\n", title)
	if len(findings) == 0 {
		b.WriteString("Nothing to report.\n")
	} else {
		b.WriteString("| Effect | Rule | Where | What |\n|---|---|---|---|\n")
	}
	for _, f := range findings {
		what, kind := code(f.Message), effect(f)
		if f.Fix != "" {
			what += "<br>" + code(f.Fix)
		}
		if kind == "" {
			kind = string(f.Severity)
		}
		if f.Severity == diag.Error {
			kind = "**" + kind + "**"
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", kind, rule(f), code(f.Pos.String()), what)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

var cellBreaks = regexp.MustCompile(`\\*\|`)

// code puts s in a code span, the one place where links, mentions and HTML all
// stay text.
func code(s string) string {
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	// A table is split into cells first, at any bar that is not escaped.
	s = cellBreaks.ReplaceAllStringFunc(invisible.AsGo(s), func(bar string) string {
		return strings.Repeat(`\`, 2*len(bar)-1) + "|"
	})
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}
