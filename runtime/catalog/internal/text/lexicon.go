package text

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// Stop reports whether a folded word only holds a sentence together.
func Stop(word string) bool { return stopWords[word] }

// Vague reports whether a stem occurs in requests for any tool at all.
func Vague(stem string) bool { return vagueStems()[stem] }

// Synonyms returns the stems that can stand for a stem.
func Synonyms(stem string) []string { return synonyms()[stem] }

var stopWords = set(strings.Fields(`
	a an the this that these those some any each every such both either other another
	i me my mine myself we us our ours you your yours he him his she her it its itself they them their
	am is are was were be been being do does did doing have has had having
	can could will would shall should may might must
	s t d m ll re ve don doesn didn isn aren
	and or but nor so if then than as because while whether also too very just
	of to in on at by for with from into onto about over under through during within via per
	what which who whom whose when where why how there here
	please kindly thanks hi hello hey want wants wanted need needs like
	и в во на с со к по о об от из у за для а но или ли бы же что как это мне я мы вы мой пожалуйста
`))

// vagueStems are light verbs, quantifiers, pronouns, particles, and the words for a
// request itself. Unlike stop words, they can be what a tool is named for.
var vagueStems = sync.OnceValue(func() map[string]bool {
	return set(stems(`
	make take give go come let use try see look know tell
	all more most much many few only no not
	thing something anything someone one
	out up now around between
	help provide information tool
	`))
})

//go:embed synonyms.txt
var synonymLines string

var synonyms = sync.OnceValue(func() map[string][]string { return readGroups(synonymLines) })

// readGroups reads lines of words. In "a b c" each word leads to the others. In
// "a b: c d" each leads to a and b.
func readGroups(lines string) map[string][]string {
	groups := map[string][]string{}
	for line := range strings.Lines(lines) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		heads, rest, _ := strings.Cut(line, ":")
		targets := stems(heads)
		for _, from := range slices.Concat(targets, stems(rest)) {
			for _, to := range targets {
				if to != from && !slices.Contains(groups[from], to) {
					groups[from] = append(groups[from], to)
				}
			}
		}
	}
	return groups
}

func stems(words string) (stems []string) {
	for word := range strings.FieldsSeq(words) {
		stems = append(stems, Stem(word))
	}
	return stems
}

func set(words []string) map[string]bool {
	members := map[string]bool{}
	for _, word := range words {
		members[word] = true
	}
	return members
}
