package sandbox

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

// An instruction is one row of EXPLAIN. See https://sqlite.org/opcode.html.
type instruction struct {
	opcode     string
	p1, p2, p3 int
	p4         string
}

// function returns the name of the function that the instruction calls.
func (in instruction) function() string {
	name, _, _ := strings.Cut(in.p4, "(")
	return name
}

const instructionBytes = 96

// review refuses the mistakes with times and labels that SQLite would answer wrongly. It
// reads the compiled program and not the text, so that no SQL is parsed here.
func (b *box) review() error {
	program, err := b.program()
	if err != nil {
		return err
	}
	r := reviewer{flow: newFlow(program, b.plans), orders: map[int][]string{}}
	r.readsTimes = slices.ContainsFunc(b.tables, func(t *table) bool {
		return slices.ContainsFunc(t.columns, func(c *column) bool { return c.used && c.timed() })
	})
	for _, in := range program {
		if err := r.check(in); err != nil {
			return b.fail(err)
		}
		r.step(in)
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

// A reviewer knows only what its flow can follow, so it may miss a mistake.
type reviewer struct {
	*flow
	readsTimes bool
	// orders has the collations of each cursor that sorts, and collation that of the next function.
	orders    map[int][]string
	collation string
}

var takesNumbers = regexp.MustCompile(`^(sum|total|avg|abs|round|floor|ceil|ceiling|(stddev|var)_\w+)$`)

func (r *reviewer) check(in instruction) error {
	switch in.opcode {
	case "Cast":
		const numeric = 'C' // the affinity of any type that SQLite does not know; INTEGER and REAL follow
		if in.p2 == numeric {
			return errCast
		} else if in.p2 > numeric {
			return r.arithmetic(in.p1)
		}
	case "Add", "Subtract", "Multiply", "Divide", "Remainder":
		return cmp.Or(r.arithmetic(in.p1), r.arithmetic(in.p2))
	case "CollSeq":
		r.collation, _, _ = strings.Cut(in.p4, "-")
	case "Function", "AggStep":
		if name := in.function(); name == "min" || name == "max" {
			return ordered(r.registers[in.p2], r.collation)
		} else if takesNumbers.MatchString(name) {
			return r.arithmetic(in.p2)
		}
	case "Eq", "Ne", "Lt", "Le", "Gt", "Ge":
		collation, _, _ := strings.Cut(in.p4, "-")
		return r.comparison(r.registers[in.p3], in.opcode, r.registers[in.p1], collation)
	case "Found", "NotFound": // an IN
		if row := r.row(in.p1); len(row) == 1 && row[0].kind == aNumber {
			return withNumber(r.registers[in.p3])
		}
	case "SorterOpen", "OpenEphemeral":
		r.open(in)
	case "SorterSort", "Sort":
		return r.sorted(in.p1)
	}
	return nil
}

// open reads a cursor's collations from text such as k(2,-B,instant).
func (r *reviewer) open(in instruction) {
	r.orders[in.p1] = nil
	for _, key := range strings.Split(strings.TrimSuffix(in.p4, ")"), ",")[1:] {
		r.orders[in.p1] = append(r.orders[in.p1], strings.TrimPrefix(strings.TrimPrefix(key, "-"), "N."))
	}
}

func (r *reviewer) sorted(cursor int) (err error) {
	row, order := r.row(cursor), r.orders[cursor]
	for i := range min(len(row), len(order)) {
		err = cmp.Or(err, ordered(row[i], order[i]))
	}
	return err
}

// ordered refuses to put labels in the order of their spelling. A column's collation does
// not outlast a function of it.
func ordered(x content, collation string) error {
	if x.kind != aLabel || strings.HasPrefix(collation, enumCollation) {
		return nil
	}
	return core.ArgumentError("a function of an enum would be ordered here by its spelling; " +
		"write COLLATE " + x.collation + " after it, as in max(x) COLLATE " + x.collation)
}

func (r *reviewer) arithmetic(register int) error {
	switch x := r.registers[register]; {
	case x.timed():
		return errArithmetic
	case x.kind == aLabel:
		return errLabelAsNumber
	}
	return nil
}

func withNumber(x content) error {
	switch {
	case x.timed():
		return errTimeAsNumber
	case x.kind == aFormat:
		return errFormatAsNumber
	}
	return nil
}

// mirrored has the opcode that means the same with its operands the other way round.
var mirrored = map[string]string{"Eq": "Eq", "Ne": "Ne", "Lt": "Gt", "Le": "Ge", "Gt": "Lt", "Ge": "Le"}

func (r *reviewer) comparison(x content, opcode string, y content, collation string) error {
	if x.kind > y.kind {
		x, opcode, y = y, mirrored[opcode], x
	}
	switch {
	case x.kind == aWord && y.kind == aBoolean:
		return errBooleanAsText
	case x.kind == aNumber && y.kind == aLabel && !strings.HasPrefix(collation, enumCollation):
		return errLabelAsNumber
	case y.kind == aLabel && opcode != "Eq" && opcode != "Ne":
		return ordered(y, collation)
	case x.kind == aNumber:
		return withNumber(y)
	case collation == timeCollation:
	case x.kind == isoTime && y.timed(), x.kind == unknown && y.kind == isoTime && r.readsTimes:
		return errISO
	case x.kind == aDay && y.kind == aMoment && opcode != "Le" && opcode != "Gt":
		return errDay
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
	errLabelAsNumber core.ArgumentError = "an enum is text here, which would count as 0; " +
		"compare it with its values, or give them numbers with CASE x WHEN '…' THEN 1 … END"
	errBooleanAsText core.ArgumentError = "a boolean is 0 or 1, and not text; write TRUE or FALSE without quotes"
	errDay           core.ArgumentError = "a date would be compared with a time as text here, and so come before its own midnight; " +
		"put date() around both, or datetime() around both"
	errISO core.ArgumentError = "a time that is written with T would be compared as text here; " +
		"put datetime() around it, or write it in UTC like '2026-12-01 09:30:00'"
)
