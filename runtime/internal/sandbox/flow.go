package sandbox

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A content is what a register is known to hold.
type content struct {
	kind
	// collation orders aLabel.
	collation string
}

type kind uint8

const (
	unknown  kind = iota
	aNumber       // a literal
	isoTime       // a literal such as '2026-12-01T09:30:00Z'
	aWord         // a literal such as 'true'
	aBoolean      // a column of booleans
	aColumn       // a column that is none of the following
	aLabel        // a labelled number
	aFormat       // what strftime gave
	aDay          // a column of dates, or what date gave
	aMoment       // what datetime gave, or a literal of a midnight
	aTime         // a column of times
)

func (s kind) timed() bool { return s >= aDay }

// A flow follows values through a program, in the order in which it is written: SQLite
// writes the code that makes a value before the code that uses it.
type flow struct {
	plans []*plan
	// registers has single values, and records those that MakeRecord has packed.
	registers map[int]content
	records   map[int][]content
	// rows has the columns of each cursor, and same the cursor that another duplicates.
	rows map[int][]content
	same map[int]int
	// previous is the instruction before this one.
	previous instruction
}

func newFlow(program []instruction, plans []*plan) *flow {
	f := &flow{
		plans: plans, registers: map[int]content{}, records: map[int][]content{}, rows: map[int][]content{}, same: map[int]int{},
	}
	// Constants are loaded once, after the Halt, into registers that nothing else writes.
	for _, in := range slices.Backward(program) {
		if in.opcode == "Halt" {
			break
		}
		if s := literal(in); s != unknown {
			f.registers[in.p2] = content{kind: s}
		}
	}
	return f
}

var (
	isoLiteral      = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.]*(Z|[-+][\d:]+)?$`)
	wordLiteral     = regexp.MustCompile(`(?i)^(true|false|t|f|yes|no|y|n)$`)
	midnightLiteral = regexp.MustCompile(`^\d{4}-\d\d-\d\d 00:00(:00)?$`)
)

func literal(in instruction) kind {
	switch {
	case in.opcode == "Integer", in.opcode == "Int64", in.opcode == "Real":
		return aNumber
	case in.opcode == "String8" && isoLiteral.MatchString(in.p4):
		return isoTime
	case in.opcode == "String8" && wordLiteral.MatchString(in.p4):
		return aWord
	case in.opcode == "String8" && midnightLiteral.MatchString(in.p4):
		return aMoment
	}
	return unknown
}

// step notes what an instruction writes. A literal that is no constant may be only one
// branch of a CASE, and so tells nothing.
func (f *flow) step(in instruction) {
	switch in.opcode {
	case "VColumn", "Column":
		f.registers[in.p3] = f.cell(in)
	case "Function", "AggStep":
		f.registers[in.p3] = f.result(in)
	case "AggValue":
		f.registers[in.p3] = f.registers[in.p1]
	case "Copy", "SCopy", "Move":
		for i := range copies(in) {
			f.registers[in.p2+i] = f.registers[in.p1+i]
		}
	case "Cast", "AddImm":
		delete(f.registers, in.p1)
	case "Integer", "Int64", "Real", "String8", "Blob", "Rowid", "NewRowid", "Sequence", "Count", "IntCopy",
		"Not", "BitNot", "IsTrue", "ZeroOrNull":
		delete(f.registers, in.p2)
	case "Null":
		if f.previous.opcode == "Goto" && in.p3 == 0 { // a CASE without ELSE, whose last branch stands
			break
		}
		for register := in.p2; register <= max(in.p2, in.p3); register++ {
			delete(f.registers, register)
		}
	case "Add", "Subtract", "Multiply", "Divide", "Remainder", "Concat", "And", "Or",
		"BitAnd", "BitOr", "ShiftLeft", "ShiftRight":
		delete(f.registers, in.p3)
	default:
		f.store(in)
	}
	f.previous = in
}

// copies returns how many registers an instruction copies.
func copies(in instruction) int {
	if in.opcode == "Move" {
		return in.p3
	}
	return in.p3 + 1
}

// store follows values into tables: the query's own, and those of its sorts and windows.
func (f *flow) store(in instruction) {
	switch in.opcode {
	case "VFilter":
		number, ours := strings.CutPrefix(in.p4, planPrefix)
		if i, err := strconv.Atoi(number); ours && err == nil {
			f.rows[in.p1] = f.plans[i].table.contents()
		}
	case "MakeRecord":
		record := make([]content, in.p2)
		for i := range record {
			record[i] = f.registers[in.p1+i]
		}
		if in.p2 == 1 && literal(f.previous) == aNumber && f.previous.p2 == in.p1 { // an item of an IN
			record[0].kind = aNumber
		}
		f.records[in.p3] = record
	case "Insert", "IdxInsert", "SorterInsert":
		f.rows[f.original(in.p1)] = f.records[in.p2]
	case "SorterData":
		f.rows[in.p3] = f.rows[in.p1]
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

func (f *flow) row(cursor int) []content { return f.rows[f.original(cursor)] }

func (f *flow) cell(in instruction) content {
	if row := f.row(in.p1); in.p2 < len(row) && row[in.p2].kind != aNumber { // which a UNION may follow with others
		return row[in.p2]
	} else if in.opcode == "VColumn" {
		return content{kind: aColumn}
	}
	return content{}
}

func (f *flow) result(in instruction) content {
	switch in.function() {
	case "date", "current_date":
		return content{kind: aDay}
	case "datetime", "current_timestamp":
		return content{kind: aMoment}
	case "strftime":
		return content{kind: aFormat}
	case "min", "max", "nullif", "first_value", "last_value", "nth_value":
		if first := f.registers[in.p2]; first.kind != aNumber {
			return first
		}
	}
	return content{}
}

func (t *table) contents() []content {
	row := make([]content, len(t.columns))
	for i, c := range t.columns {
		switch c.Type {
		case sqltable.Time:
			row[i].kind = aTime
		case sqltable.Date:
			row[i].kind = aDay
		case sqltable.Boolean:
			row[i].kind = aBoolean
		case sqltable.Labelled:
			row[i] = content{aLabel, c.collation}
		default:
			row[i].kind = aColumn
		}
	}
	return row
}
