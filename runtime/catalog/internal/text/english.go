package text

import "strings"

// Stop reports whether a folded word only holds a sentence together.
func Stop(word string) bool { return stopWords[word] }

var stopWords = set(`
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
`)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
