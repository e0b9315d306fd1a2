package catalog

import (
	"math/bits"

	"github.com/agnivade/levenshtein"
)

func lettersOf(word string) (letters uint64) {
	for _, r := range word {
		letters |= 1 << (r % 64)
	}
	return letters
}

func (s *search) near(typed string) (words []*word) {
	if len(typed) < 4 {
		return nil
	}
	letters := lettersOf(typed)
	for i := range s.words {
		if w := &s.words[i]; bits.OnesCount64(w.letters^letters) <= 2 && levenshtein.ComputeDistance(w.text, typed) <= 1 {
			words = append(words, w)
		}
	}
	return words
}
