package sandbox

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

// An instruction is one row of EXPLAIN. See https://sqlite.org/opcode.html.
type instruction struct {
	opcode     string
	p1, p2, p3 int
	p4         string
}

// A content is what a register is known to hold.
type content uint8

const (
	unknown content = iota
	aNumber         // a literal
	isoTime         // a literal such as '2026-12-01T09:30:00Z'
	aColumn         // a column that is no time
	aTime           // a column of times, or what a time function gave as text
	aFormat         // what strftime gave
)

const instructionBytes = 96

// review refuses the mistakes with times that SQLite would answer wrongly and silently. It
// reads the compiled program and not the text, so that no SQL is parsed here.
func (b *box) review() error {
	program, err := b.program()
	if err != nil {
		return err
	}
	// Constants are loaded once, after the Halt, into registers that nothing else writes.
	constants := map[int]content{}
	for _, in := range slices.Backward(program) {
		if in.opcode == "Halt" {
			break
		}
		if c := literal(in); c != unknown {
			constants[in.p2] = c
		}
	}
	r := reviewer{box: b, constants: constants, fresh: map[int]content{}, cursors: map[int]*table{}}
	for _, in := range program {
		if err := r.step(in); err != nil {
			return b.fail(err)
		}
	}
	return nil
}

func (b *box) program() (program []instruction, _ error) {
	stmt, _, err := b.conn.Prepare("EXPLAIN " + b.SQL)
	if err != nil {
		return nil, b.fail(errNotSelect) // it is an EXPLAIN itself
	}
	b.literals = map[string]bool{}
	for stmt.Step() {
		in := instruction{stmt.ColumnText(1), stmt.ColumnInt(2), stmt.ColumnInt(3), stmt.ColumnInt(4), stmt.ColumnText(5)}
		if err := b.hold(instructionBytes + len(in.p4)); err != nil {
			return nil, err
		}
		if in.opcode == "String8" {
			b.literals[in.p4] = true
		}
		program = append(program, in)
	}
	if err := stmt.Err(); err != nil {
		return nil, err
	}
	return program, stmt.Close()
}

var isoLiteral = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.]*(Z|[-+][\d:]+)?$`)

func literal(in instruction) content {
	switch {
	case in.opcode == "Integer", in.opcode == "Int64", in.opcode == "Real":
		return aNumber
	case in.opcode == "String8" && isoLiteral.MatchString(in.p4):
		return isoTime
	}
	return unknown
}

// A reviewer follows values from one instruction to the next. It forgets them at any
// instruction that it does not know, so it may miss a mistake but does not invent one.
type reviewer struct {
	*box
	constants, fresh map[int]content
	cursors          map[int]*table
}

func (r *reviewer) holds(register int) content { return max(r.fresh[register], r.constants[register]) }

func (r *reviewer) step(in instruction) (err error) {
	switch in.opcode {
	case "VColumn":
		r.fresh[in.p3] = r.columnContent(in)
		return nil
	case "Function":
		r.fresh[in.p3] = resultOf(in.p4)
		return nil
	case "VFilter":
		if i, err := strconv.Atoi(strings.TrimPrefix(in.p4, planPrefix)); err == nil && in.p4 == planPrefix+strconv.Itoa(i) {
			r.cursors[in.p1] = r.plans[i].table
		}
	case "Cast":
		if in.p2 == 'C' { // the numeric affinity, which any type gets that SQLite does not know
			err = errCast
		}
	case "Add", "Subtract", "Multiply", "Divide":
		if r.holds(in.p1) == aTime || r.holds(in.p2) == aTime {
			err = errArithmetic
		}
	case "Eq", "Ne", "Lt", "Le", "Gt", "Ge":
		err = r.comparison(r.holds(in.p1), r.holds(in.p3), in.p4)
	}
	clear(r.fresh)
	return err
}

func (r *reviewer) columnContent(in instruction) content {
	if t := r.cursors[in.p1]; t != nil && in.p2 < len(t.columns) && t.columns[in.p2].timed() {
		return aTime
	}
	return aColumn
}

func resultOf(function string) content {
	switch name, _, _ := strings.Cut(function, "("); name {
	case "date", "datetime", "current_date", "current_timestamp":
		return aTime
	case "strftime":
		return aFormat
	}
	return unknown
}

func (r *reviewer) comparison(x, y content, collation string) error {
	x, y = min(x, y), max(x, y)
	readsTimes := slices.ContainsFunc(r.tables, func(t *table) bool {
		return slices.ContainsFunc(t.columns, func(c *column) bool { return c.used && c.timed() })
	})
	switch {
	case x == aNumber && y == aTime:
		return errTimeAsNumber
	case x == aNumber && y == aFormat:
		return errFormatAsNumber
	case strings.HasPrefix(collation, timeCollation):
	case x == isoTime && y == aTime, x == unknown && y == isoTime && readsTimes:
		return errISO
	}
	return nil
}

const (
	errCast core.ArgumentError = "CAST takes only INTEGER, REAL and TEXT here, since SQLite would make a date its year " +
		"and a decimal an integer; use date(t), datetime(t) or CAST(x AS REAL)"
	errArithmetic core.ArgumentError = "a time is text, so arithmetic would use its year alone; " +
		"use julianday(a) - julianday(b) for days, unixepoch() for seconds, or datetime(t, '+7 days')"
	errTimeAsNumber core.ArgumentError = "a time is text, and cannot be compared with a number; " +
		"write it like '2026-12-01 09:30:00', or use unixepoch(t)"
	errFormatAsNumber core.ArgumentError = "strftime gives text, which never equals a number; " +
		"compare it with text such as '2026', or use CAST(strftime(...) AS INTEGER)"
	errISO core.ArgumentError = "a time that is written with T would be compared as text here; " +
		"put datetime() around it, or write it in UTC like '2026-12-01 09:30:00'"
)
