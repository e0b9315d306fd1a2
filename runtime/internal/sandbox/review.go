package sandbox

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

// An instruction is one row of EXPLAIN. See https://sqlite.org/opcode.html.
type instruction struct {
	address    int
	opcode     string
	p1, p2, p3 int
	p4         string
	p5         int
}

// function returns the name of the function that the instruction calls.
func (in instruction) function() string {
	name, _, _ := strings.Cut(in.p4, "(")
	return name
}

// instructionBytes is what an instruction takes, with what the flow notes of it.
const instructionBytes = 256

// review refuses the mistakes with times and labels that SQLite would answer wrongly. It
// reads the compiled program and not the text, so that no SQL is parsed here.
func (b *box) review() error {
	program, err := b.program()
	if err != nil {
		return err
	}
	r := reviewer{flow: newFlow(b, program), orders: map[int][]string{}}
	for _, in := range program {
		if err := cmp.Or(r.check(in), b.ctx.Err()); err != nil {
			return err
		}
		r.step(in)
	}
	return nil
}

func (b *box) program() (program []instruction, _ error) {
	stmt, _, err := b.conn.Prepare("EXPLAIN " + b.SQL)
	if err != nil {
		return nil, errNotSelect // it is an EXPLAIN itself
	}
	b.literals = map[string]bool{}
	for stmt.Step() {
		in := instruction{
			address: stmt.ColumnInt(0), opcode: stmt.ColumnText(1), p1: stmt.ColumnInt(2), p2: stmt.ColumnInt(3),
			p3: stmt.ColumnInt(4), p4: stmt.ColumnText(5), p5: stmt.ColumnInt(6),
		}
		if err := b.Memory.Hold(instructionBytes + len(in.p4)); err != nil {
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
	for _, found := range heading.FindAllStringSubmatch(b.SQL, -1) {
		b.literals[found[2]] = strings.Count(b.SQL, "'"+found[2]+"'") > 1
	}
	return program, stmt.Close()
}

// heading finds text that names a row of totals. A UNION compares it with labels or times, which is no mistake.
var heading = regexp.MustCompile(`(?i)\bUNION(\s+ALL)?\s+SELECT\s+'([^']*)'`)

// A reviewer knows only what its flow can follow, so it may miss a mistake.
type reviewer struct {
	*flow
	// orders has the collations of each cursor that sorts, and collation that of the next function.
	orders    map[int][]string
	collation string
}

var (
	takesNumbers = regexp.MustCompile(`^(sum|total|avg|abs|round|floor|ceil|ceiling|(stddev|var)_\w+)$`)
	asksOrder    = regexp.MustCompile(`\border\b`)
)

func (r *reviewer) check(in instruction) error {
	switch in.opcode {
	case "Cast":
		if in.p2 == numericAffinity {
			return errCast
		} else if in.p2 > numericAffinity {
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
		const affinityMask = 0x47
		collation, _, _ := strings.Cut(in.p4, "-")
		x, y, affinity := r.registers[in.p3], r.registers[in.p1], byte(in.p5&affinityMask)
		return comparison(x.converted(affinity), in.opcode, y.converted(affinity), collation)
	case "Found", "NotFound", "SeekGE": // an IN, or a join to one of the query's own tables
		return r.lookup(in)
	case "SorterOpen", "OpenEphemeral", "OpenAutoindex":
		r.open(in)
	case "SorterSort", "Sort":
		if asksOrder.MatchString(r.box.lowerSQL) { // or else it only groups
			return r.sorted(in.p1)
		}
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
	for i, collation := range r.orders[cursor] {
		if x := r.cell(cursor, i); !x.mixed { // with other text among them, labels have no better order
			err = cmp.Or(err, ordered(x, collation))
		}
	}
	return err
}

func (r *reviewer) lookup(in instruction) (err error) {
	keys, _ := strconv.Atoi(in.p4)
	for i, collation := range r.orders[in.p1][:min(keys, len(r.orders[in.p1]))] {
		for _, y := range r.cells(in.p1, i) {
			err = cmp.Or(err, comparison(r.registers[in.p3+i], "Eq", y, collation))
		}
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
		"write COLLATE " + x.column.collation + " after it, as in max(x) COLLATE " + x.column.collation)
}

func (r *reviewer) arithmetic(register int) error {
	switch x := r.registers[register]; {
	case x.kind >= aTime:
		return errArithmetic
	case x.kind == aLabel:
		return errLabelAsNumber
	}
	return nil
}

// mirrored has the opcode that means the same with its operands the other way round.
var mirrored = map[string]string{"Eq": "Eq", "Ne": "Ne", "Lt": "Gt", "Le": "Ge", "Gt": "Lt", "Ge": "Le"}

func comparison(x content, opcode string, y content, collation string) error {
	if x.kind > y.kind {
		x, opcode, y = y, mirrored[opcode], x
	}
	switch equality := opcode == "Eq" || opcode == "Ne"; {
	case y.kind == aLabel && x.kind == aNumber && !y.mixed && !strings.HasPrefix(collation, enumCollation):
		return errLabelAsNumber
	case y.kind == aLabel && !equality:
		return ordered(y, collation)
	case equality && (x.mixed || y.mixed), x.kind == aLiteral && x.text == "":
	case x.kind == aLiteral && y.kind == aLabel:
		return y.column.checkLabel(x.text)
	case x.kind == aLiteral && y.kind == aNumber:
		return refusal("a number is compared with the text '%s'; write numbers without quotes. "+
			"A boolean is 0 or 1, and a duration is seconds", x.text)
	case x.kind == aNumber && y.kind == digits:
		return errDigitsAsNumber
	case x.kind == aNumber && y.kind >= aTime:
		return errTimeAsNumber
	case y.kind >= digits && x.text != "" && y.text != "" && collation != timeCollation:
		return spelling(x, opcode, y)
	}
	return nil
}

var digit, fraction = regexp.MustCompile(`\d`), regexp.MustCompile(`(:00)\.0+$`)

// shape is the same for times that are spelt alike.
func (x content) shape() string {
	return fraction.ReplaceAllString(digit.ReplaceAllString(x.text, "0"), "$1")
}

// spelling refuses to compare times as text, unless that puts them in their order.
func spelling(x content, opcode string, y content) error {
	if len(x.shape()) > len(y.shape()) {
		x, opcode, y = y, mirrored[opcode], x
	}
	rest, begins := strings.CutPrefix(y.shape(), x.shape())
	switch {
	case begins && rest == "":
		return nil
	case !begins, rest[0] == '0', opcode == "Eq", opcode == "Ne":
	case opcode == "Le", opcode == "Gt", x.kind == aLiteral, y.kind == aTime: // or a day comes before its own midnight
		return nil
	}
	return refusal("a time would be compared as text here, like '%s' with '%s'; "+
		"spell both alike, or put date() or datetime() around both", x.text, y.text)
}

const (
	errCast core.ArgumentError = "CAST takes only INTEGER, REAL and TEXT here, since SQLite would make a date its year " +
		"and a decimal an integer; use date(t), datetime(t) or CAST(x AS REAL)"
	errArithmetic core.ArgumentError = "a time is text, so arithmetic would use its year alone; " +
		"use julianday(a) - julianday(b) for days, unixepoch() for seconds, or datetime(t, '+7 days')"
	errTimeAsNumber core.ArgumentError = "a time is text, and cannot be compared with a number; " +
		"write it like '2026-12-01 09:30:00', or use unixepoch(t)"
	errDigitsAsNumber core.ArgumentError = "strftime gives text, as do substr and CAST AS TEXT, and text never equals " +
		"a number; compare it with text such as '01', or use CAST(... AS INTEGER)"
	errLabelAsNumber core.ArgumentError = "an enum is text here, which would count as 0; " +
		"compare it with its values, or give them numbers with CASE x WHEN '…' THEN 1 … END"
)
