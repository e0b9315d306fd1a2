package scaffold

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/internal/names"
	"github.com/agentkit/agentkit/internal/offer"
	"github.com/agentkit/agentkit/resource"
)

// Only its name tells what a text holds. So text is proposed under these last words
// alone, and any other counts as free text.
var (
	titleName = regexp.MustCompile(`(^|_)((user|nick|first|last|full|display|host)?name|title|subject|label)$`)
	labelName = regexp.MustCompile(`(^|_)(id|slug|sku|number|status|state|stage|type|kind|category|role|level|priority|severity|` +
		`version|language|locale|currency|country|color|colour|unit|format|visibility)$`)
	ownerName = regexp.MustCompile(`^(owner|author|creator|created_by|user|tenant|org|organization|account)(_id|_name)?$`)

	// A text key of such a model is often what its bearer shows to get in.
	bearerModel = regexp.MustCompile(`(^|_)(session|token|key|invite|invitation|share|reset|verification|confirmation|` +
		`coupon|voucher|code|nonce|challenge|link)$`)
	// These end as labels do, but identify a person or their money.
	personalName = regexp.MustCompile(`(^|_)((social_security|passport|national|citizen|tax|taxpayer|insurance)_(id|number)|` +
		`(account|routing|licen[cs]e|id|identity|phone|mobile)_number)$`)

	timeName = regexp.MustCompile(`_(at|time|unix|date)$`)
	bareWord = regexp.MustCompile(`^[\w.-]+$`)
)

func isOwner(f *model.Field) bool { return f.Scalar != nil && ownerName.MatchString(f.Column) }

// fields returns a directive for each field that looks safe, and the abilities that those allow.
func (p *Proposal) fields(v *View, pg *page) (directives, abilities []string) {
	var keyParts int
	var searchable bool
	var times []string
	for _, f := range v.model.Fields {
		if f.Column == "" || f.Var.Name() == "DeletedAt" {
			continue
		}
		name := model.Snake(f.Path)
		if reason := v.whyNot(f, name, pg.names); reason != "" {
			pg.note("%s is left out: it %s", f.Path, reason)
			continue
		}
		pg.names = append(pg.names, name)
		uses := v.uses(f, name)
		directive := strings.Join(slices.Concat([]string{"field", f.Path, "expose"}, uses, p.meaning(f)), " ")
		if v.isFreeText(f, name) {
			pg.FreeText = append(pg.FreeText, directive)
			continue
		}
		directives, searchable = append(directives, directive), searchable || slices.Contains(uses, "searchable")
		if slices.Contains(v.masked, f) {
			pg.note("%s is in no query: the AfterFind hook may mask it. If it does not, say unmasked", f.Path)
		} else if slices.Contains(v.model.PrimaryKey, f) && operators(f) != nil {
			keyParts++
		}
		if f.Scalar.Kind == resource.Int && f.UnixUnit() == "" && timeName.MatchString(name) {
			times = append(times, f.Path)
		}
	}
	if times != nil {
		pg.note("To show a number as a time, say as=unix or as=unixmilli. That may suit %s", strings.Join(times, ", "))
	}
	if keyParts > 0 && keyParts == len(v.model.PrimaryKey) {
		abilities = append(abilities, "get")
	}
	if abilities = append(abilities, "list"); searchable {
		abilities = append(abilities, "search")
	} else if pg.FreeText != nil {
		pg.note("Once a field is searchable, add search to abilities=")
	}
	return directives, append(abilities, "aggregate")
}

// whyNot says why a column is not proposed even as a comment, or is empty.
func (v *View) whyNot(f *model.Field, name string, taken []string) string {
	key := v.model.PrimaryKey
	switch {
	case f.Scalar == nil:
		return f.Refusal.Reason
	case f.Sensitive(name) != "":
		return f.Sensitive(name)
	case personalName.MatchString(name):
		return "looks like a person's private number"
	case len(key) == 1 && key[0] == f && f.Scalar.Kind != resource.Int && bearerModel.MatchString(v.noun()):
		return "may be the secret by which its bearer gets in"
	case f.MayLackColumn():
		return "may have no column"
	case !names.Wire.MatchString(name) || slices.Contains(taken, name):
		return "needs another name="
	case f.Scalar.Encoded && f.Scalar.Kind == resource.String && values(f) == "":
		return "is encoded when it is stored, as secrets are"
	case slices.Contains(v.masked, f) && (len(key) == 0 || slices.Contains(key, f) && f.Scalar.Kind != resource.Int):
		return "would order the rows, and the AfterFind hook may mask it"
	}
	return ""
}

func (v *View) isFreeText(f *model.Field, name string) bool {
	switch s := f.Scalar; {
	case s.Kind == resource.Custom || s.Kind == resource.Opaque:
		return values(f) == "" && (s.Underlying == nil || s.Underlying.Kind != resource.Int)
	case s.Kind != resource.String, values(f) != "", slices.Contains(v.model.PrimaryKey, f), isOwner(f):
		return false
	}
	return !titleName.MatchString(name) && !labelName.MatchString(name)
}

func operators(f *model.Field) []offer.Operator {
	return offer.OperatorsOfType(&resource.Field{Kind: f.Scalar.Kind, Encoded: f.Scalar.Encoded})
}

// uses returns the ways in which a query may use the field.
func (v *View) uses(f *model.Field, name string) []string {
	soleKey := len(v.model.PrimaryKey) == 1 && v.model.PrimaryKey[0] == f
	plainText := f.Scalar.Kind == resource.String && !f.Scalar.Encoded && values(f) == ""
	switch {
	case slices.Contains(v.masked, f), operators(f) == nil, soleKey:
		return nil
	case plainText && (titleName.MatchString(name) || v.isFreeText(f, name)):
		return []string{"searchable"}
	case slices.Contains(operators(f), offer.Gt) && values(f) == "" && !labelName.MatchString(name):
		return []string{"filterable", "sortable"}
	}
	return []string{"filterable"}
}

// meaning returns the options that tell an agent what the field holds.
func (p *Proposal) meaning(f *model.Field) (options []string) {
	if unit := f.UnixUnit(); unit != "" && !f.Scalar.Encoded {
		options = append(options, "as="+string(unit))
	} else if list := values(f); list != "" {
		options = append(options, "values="+list)
	}
	description := cmp.Or(p.program.Comment(f.Var), f.Comment())
	if description != "" && !strings.EqualFold(description, f.Path) {
		options = append(options, fmt.Sprintf("description=%q", description))
	}
	return options
}

// values lists the constants of the field's type, if they look like an enum.
func values(f *model.Field) string {
	var items []string
	for _, c := range model.Constants(f.Var.Type(), constant.String) {
		item := constant.StringVal(c.Val())
		if !bareWord.MatchString(item) {
			item = strconv.Quote(item)
		}
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	if items == nil {
		items = labels(model.Constants(f.Var.Type(), constant.Int))
	}
	if len(items) < 2 {
		return ""
	}
	return strings.Join(items, ",")
}

// labels pairs numbers with their constants' names, if they count up by one. Other constants
// may be bits, units or limits, of which a column holds more than they list.
func labels(constants []*types.Const) (items []string) {
	for i, c := range constants {
		if i > 0 && !constant.Compare(c.Val(), token.EQL, constant.BinaryOp(constants[i-1].Val(), token.ADD, constant.MakeInt64(1))) {
			return nil
		}
		label := strings.TrimPrefix(model.Snake(c.Name()), model.Snake(model.TypeName(c.Type()).Name())+"_")
		items = append(items, c.Val().String()+":"+label)
	}
	return items
}
