package sandbox

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/stats"
	"golang.org/x/text/unicode/norm"

	"github.com/agentkit/agentkit/runtime/internal/sqltable"
)

// A function gives its result to ctx, or ends the query. None of its arguments is null.
type function func(ctx sqlite3.Context, args []sqlite3.Value)

// addFunctions replaces those of SQLite's functions that know only ASCII, can take
// quadratic time or fail silently, and adds a few.
func (b *box) addFunctions() error {
	err := errors.Join(
		stats.Register(b.conn),
		b.addAggregates(),
		b.define("lower", 1, mapText(strings.ToLower)),
		b.define("upper", 1, mapText(strings.ToUpper)),
		b.define("unaccent", 1, mapText(unaccent)),
		b.define("round", 2, b.round),
		b.define("instr", 2, instr),
		b.define("replace", 3, b.replace),
		b.define("trim", 2, trim(strings.TrimFunc)),
		b.define("ltrim", 2, trim(strings.TrimLeftFunc)),
		b.define("rtrim", 2, trim(strings.TrimRightFunc)),
		b.define("edit_distance", 2, b.editDistance),
		b.define("like", 2, b.like),
		b.define("like", 3, b.like),
		b.define("glob", 2, b.matches(globExpression)),
		b.define("regexp", 2, b.matches(func(expression string) string { return expression })),
	)
	for _, name := range []string{"date", "time", "datetime", "strftime", "julianday", "unixepoch", "timediff"} {
		err = errors.Join(err, b.define(name, -1, b.timeFunction(name)))
	}
	for name, plain := range map[string]string{"current_date": "date", "current_time": "time", "current_timestamp": "datetime"} {
		err = errors.Join(err, b.define(name, 0, b.timeFunction(plain)))
	}
	return err
}

func (b *box) define(name string, arguments int, f function) error {
	const flags = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	return b.conn.CreateFunction(name, arguments, flags, func(ctx sqlite3.Context, args ...sqlite3.Value) {
		if !b.ended() && !slices.ContainsFunc(args, func(v sqlite3.Value) bool { return v.Type() == sqlite3.NULL }) {
			f(ctx, args)
		}
		ctx.ResultError(b.ctx.Err())
	})
}

func mapText(change func(string) string) function {
	return func(ctx sqlite3.Context, args []sqlite3.Value) { ctx.ResultText(change(args[0].Text())) }
}

// struck has the letters whose marks Unicode does not set apart.
var struck = strings.NewReplacer("ø", "o", "Ø", "O", "ł", "l", "Ł", "L", "đ", "d", "Đ", "D", "ı", "i", "ß", "ss",
	"æ", "ae", "Æ", "AE", "œ", "oe", "Œ", "OE")

func unaccent(text string) string {
	bare := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f { // the marks of other scripts are parts of their letters
			return -1
		}
		return r
	}, norm.NFD.String(text))
	return struck.Replace(norm.NFC.String(bare))
}

// round also takes negative digits, for which SQLite would round to a whole number.
func (b *box) round(ctx sqlite3.Context, args []sqlite3.Value) {
	const mostDigits = 300
	x, digits := args[0].Float(), args[1].Int64()
	if digits < 0 {
		unit := math.Pow10(int(-max(digits, -mostDigits)))
		ctx.ResultFloat(math.Round(x/unit) * unit)
	} else {
		give(ctx, b.original("round", sqltable.OfFloat(x), sqltable.OfInt(digits)))
	}
}

func instr(ctx sqlite3.Context, args []sqlite3.Value) {
	if before, _, found := strings.Cut(args[0].Text(), args[1].Text()); found {
		ctx.ResultInt(utf8.RuneCountInString(before) + 1)
	} else {
		ctx.ResultInt(0)
	}
}

func (b *box) replace(ctx sqlite3.Context, args []sqlite3.Value) {
	text, old, with := args[0].Text(), args[1].Text(), args[2].Text()
	switch {
	case old == "":
		ctx.ResultText(text)
	case int64(len(text))+int64(strings.Count(text, old))*int64(len(with)-len(old)) > int64(b.longest):
		b.fail(b.explain(sqlite3.TOOBIG))
	default:
		ctx.ResultText(strings.ReplaceAll(text, old, with))
	}
}

func trim(ends func(string, func(rune) bool) string) function {
	return func(ctx sqlite3.Context, args []sqlite3.Value) {
		set := []rune(args[1].Text())
		slices.Sort(set)
		ctx.ResultText(ends(args[0].Text(), func(r rune) bool {
			_, found := slices.BinarySearch(set, r)
			return found
		}))
	}
}

// editDistance ignores case and accents, since it is for finding a misspelt name.
func (b *box) editDistance(ctx sqlite3.Context, args []sqlite3.Value) {
	const mostSteps, longest = 4 << 20, 1<<16 - 1 // the library counts in 16 bits
	x, y := fold(unaccent(args[0].Text())), fold(unaccent(args[1].Text()))
	if max(len(x), len(y)) >= longest || int64(len(x))*int64(len(y)) > mostSteps {
		b.refuse("edit_distance is for short texts; use substr(x, 1, 1000)")
	} else {
		ctx.ResultInt(levenshtein.ComputeDistance(x, y))
	}
}

// fold gives all cases of a letter one form, letter for letter.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, text)
}
