package sandbox

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A content is what a register is known to hold.
type content struct {
	kind
	// text is that of a literal. For digits or a time it is an example, or empty if none is known.
	text string
	// column is that of a label.
	column *column
	// mixed says that another branch of a CASE, a coalesce or a UNION gives something else.
	mixed bool
}

type kind uint8

const (
	aNull kind = iota
	unknown
	aLiteral // text that the query spells out
	aNumber
	aLabel  // a labelled number
	digits  // text that may look like a number, from strftime or substr
	aTime   // text for a date, a time or both
	aMoment // what datetime gave, which is often a midnight
)

const exampleDay, exampleClock = "2026-01-05", "09:30:00"

// either returns what is known of a value that comes from one of two branches.
func either(x, y content) content {
	if x.kind > y.kind {
		x, y = y, x
	}
	switch {
	case x.kind == aNull, x == y:
	case y.kind < aLabel:
		return content{kind: unknown}
	case x.kind == aLiteral && y.kind == aLabel && y.column.checkLabel(x.text) == nil:
	default:
		y.mixed = true
	}
	return y
}

// converted returns a value under one of SQLite's affinities, which may make text a number.
func (x content) converted(affinity byte) content {
	if affinity >= numericAffinity && (x.kind == digits || x.kind == aLiteral && isNumber(x.text)) {
		return content{kind: aNumber}
	}
	return x
}

// numericAffinity is that of any type that SQLite does not know. INTEGER and REAL follow it.
const numericAffinity = 'C'

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return err == nil
}

// A flow follows values through a program, in the order in which it is written: SQLite
// writes the code that makes a value before the code that uses it.
type flow struct {
	box *box
	// registers has single values, and records those that MakeRecord has packed.
	registers map[int]content
	records   map[int][]content
	// rows has what each cursor was given, and same the cursor that another duplicates.
	// pseudo has, by register, the cursor that reads the record in it.
	rows         map[int][][]content
	same, pseudo map[int]int
	// written has the registers that were set since the last Yield. branches has what jumps carry
	// to each address, and yields what each coroutine gives.
	written          []int
	branches, yields map[int][]branch
}

type branch struct {
	register int
	content  content
}

func newFlow(b *box, program []instruction) *flow {
	f := &flow{
		box: b, registers: map[int]content{}, records: map[int][]content{},
		rows: map[int][][]content{}, same: map[int]int{}, pseudo: map[int]int{},
		branches: map[int][]branch{}, yields: map[int][]branch{},
	}
	// Constants are loaded once, after the last Halt, into registers that nothing else writes.
	start := len(program)
	for start > 0 && program[start-1].opcode != "Halt" {
		start--
	}
	for _, in := range program[start:] {
		f.step(in)
	}
	return f
}

func (f *flow) set(register int, x content) {
	f.registers[register], f.written = x, append(f.written, register)
}

func (f *flow) branch(register int) branch { return branch{register, f.registers[register]} }

func (f *flow) join(branches []branch) {
	for _, b := range branches {
		f.set(b.register, either(b.content, f.registers[b.register]))
	}
}

// step notes what an instruction writes, and joins the branches that meet after it.
func (f *flow) step(in instruction) {
	switch in.opcode {
	case "VColumn", "Column":
		f.set(in.p3, f.cell(in.p1, in.p2))
	case "Function", "AggStep":
		f.set(in.p3, f.result(in))
	case "AggValue":
		f.set(in.p3, f.registers[in.p1])
	case "SCopy":
		f.set(in.p2, f.registers[in.p1])
	case "Copy", "Move":
		for i := 0; i < in.p3 || i == in.p3 && in.opcode == "Copy"; i++ {
			f.set(in.p2+i, f.registers[in.p1+i])
		}
	case "Cast":
		f.set(in.p1, content{kind: digits}.converted(byte(in.p2)))
	case "String8":
		f.set(in.p2, content{kind: aLiteral, text: in.p4})
	case "Integer", "Int64", "Real", "Rowid", "NewRowid", "Sequence", "IntCopy", "Not", "BitNot", "IsTrue", "ZeroOrNull":
		f.set(in.p2, content{kind: aNumber})
	case "Add", "Subtract", "Multiply", "Divide", "Remainder", "And", "Or", "BitAnd", "BitOr", "ShiftLeft", "ShiftRight":
		f.set(in.p3, content{kind: aNumber})
	case "Concat":
		f.set(in.p3, content{kind: unknown})
	case "Null", "Blob":
		for register := in.p2; register <= max(in.p2, in.p3); register++ {
			f.set(register, content{})
		}
	case "Goto", "NotNull", "Yield":
		f.jump(in)
	default:
		f.store(in)
	}
	f.join(f.branches[in.address+1])
}

func (f *flow) jump(in instruction) {
	switch in.opcode {
	case "Goto": // from a branch of a CASE
		if n := len(f.written); n > 0 {
			f.branches[in.p2] = append(f.branches[in.p2], f.branch(f.written[n-1]))
		}
	case "Yield":
		if in.p2 == 0 { // from a branch of a UNION
			for _, register := range f.written {
				f.yields[in.p1] = append(f.yields[in.p1], f.branch(register))
			}
		} else {
			f.join(f.yields[in.p1])
		}
		f.written = nil
	case "NotNull": // from an argument of coalesce
		f.branches[in.p2] = append(f.branches[in.p2], f.branch(in.p1))
	}
}

// convert gives registers the affinities of an instruction, and returns what they then hold.
func (f *flow) convert(in instruction) []content {
	record := make([]content, in.p2)
	for i := range record {
		if i < len(in.p4) {
			f.registers[in.p1+i] = f.registers[in.p1+i].converted(in.p4[i])
		}
		record[i] = f.registers[in.p1+i]
	}
	return record
}

// store follows values into tables: the query's own, and those of its sorts and windows.
func (f *flow) store(in instruction) {
	switch in.opcode {
	case "VFilter":
		number, ours := strings.CutPrefix(in.p4, planPrefix)
		if i, err := strconv.Atoi(number); ours && err == nil {
			f.rows[in.p1] = [][]content{f.box.plans[i].table.contents()}
		} else if f.box.mentions("generate_series") {
			f.rows[in.p1] = [][]content{{{kind: aNumber}}}
		}
	case "Affinity":
		f.convert(in)
	case "MakeRecord":
		f.records[in.p3] = f.convert(in)
	case "Insert", "IdxInsert", "SorterInsert":
		f.rows[f.original(in.p1)] = append(f.rows[f.original(in.p1)], f.records[in.p2])
	case "OpenPseudo":
		f.pseudo[in.p2] = in.p1
	case "SorterData", "RowData":
		if cursor, ok := f.pseudo[in.p2]; ok {
			f.rows[cursor] = f.rows[in.p1]
		}
	case "OpenDup":
		f.same[in.p1] = f.original(in.p2)
	}
}

func (f *flow) original(cursor int) int {
	if other, ok := f.same[cursor]; ok {
		return other
	}
	return cursor
}

// cells returns all that one of a cursor's columns was given.
func (f *flow) cells(cursor, column int) (all []content) {
	for _, row := range f.rows[f.original(cursor)] {
		if column < len(row) {
			all = append(all, row[column])
		}
	}
	return all
}

func (f *flow) cell(cursor, column int) (x content) {
	for _, y := range f.cells(cursor, column) {
		x = either(x, y)
	}
	x.kind = max(x.kind, unknown)
	return x
}

var (
	givesNumber = strings.Fields("count sum total avg abs round floor ceil ceiling length julianday unixepoch")
	examples    = strings.NewReplacer("%F", exampleDay, "%T", exampleClock, "%R", "09:30", "%Y", "2026", "%G", "2026",
		"%m", "01", "%d", "05", "%H", "09", "%I", "09", "%M", "30", "%S", "00", "%f", "00.000", "%j", "005",
		"%V", "02", "%W", "01", "%U", "01", "%w", "1", "%u", "1")
)

func (f *flow) result(in instruction) content {
	first := f.registers[in.p2]
	switch in.function() {
	case "date", "current_date":
		return content{kind: aTime, text: exampleDay}
	case "time", "current_time":
		return content{kind: aTime, text: exampleClock}
	case "datetime", "current_timestamp":
		return content{kind: aMoment, text: exampleDay + " " + exampleClock}
	case "timediff":
		return content{kind: aTime}
	case "substr", "substring":
		return content{kind: digits}
	case "strftime":
		return formatted(examples.Replace(first.text))
	case "min", "max", "nullif", "first_value", "last_value", "nth_value":
		return first
	}
	if slices.Contains(givesNumber, in.function()) {
		return content{kind: aNumber}
	}
	return content{kind: unknown}
}

// formatted returns what strftime gives, from its format with examples filled in.
func formatted(example string) content {
	switch {
	case example == "", strings.Contains(example, "%"):
		return content{kind: digits}
	case isNumber(example):
		return content{kind: digits, text: example}
	}
	return content{kind: aTime, text: example}
}

func (t *table) contents() []content {
	row := make([]content, len(t.columns))
	for i, c := range t.columns {
		switch c.Type {
		case sqltable.Time:
			row[i] = content{kind: aTime, text: exampleDay + " " + exampleClock}
		case sqltable.Date:
			row[i] = content{kind: aTime, text: exampleDay}
		case sqltable.Labelled:
			row[i] = content{kind: aLabel, column: c}
		case sqltable.Text:
			row[i].kind = unknown
		default:
			row[i].kind = aNumber
		}
	}
	return row
}
