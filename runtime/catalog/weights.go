package catalog

// A field is a part of a document with a weight of its own.
type field int

const (
	inName field = iota
	inNamespace
	inKeywords
	inSummary
	inDescription
	inParameter
	inEnum
	inParameterText
	fields
)

// A weight says what one word in a field is worth.
type weight struct {
	worth float32
	// usual is the length in words at which a word has that worth, and bias is how much
	// a longer field dilutes it. BM25 takes the average length instead, through which
	// hidden documents would show.
	usual, bias float32
}

func (w weight) of(length int) float32 {
	return w.worth / (1 - w.bias + w.bias*float32(length)/w.usual)
}

var weights = [fields]weight{
	inName:          {3, 3, 0.5},
	inNamespace:     {1.5, 2, 0.5},
	inKeywords:      {3, 3, 0.2},
	inSummary:       {1.5, 10, 0.2},
	inDescription:   {0.7, 15, 0.5},
	inParameter:     {1, 6, 0.5},
	inEnum:          {0.7, 8, 0.5},
	inParameterText: {0.6, 25, 0.5},
}

// saturation is the weighted count at which a term has half its full strength.
const saturation = 1.5

// What a word of the query is worth, where an ordinary one is worth 1.
const (
	vagueWorth  = 0.4
	numberWorth = 0.4
	// spellingWorth is for "github" beside "git" and "hub", whichever of them was typed.
	spellingWorth = 0.5
	// repeatWorth is added each time a word comes again, up to twice its worth.
	repeatWorth = 0.3
	// positionDecay fades later words, which tend to be arguments, not the task.
	positionDecay = 0.015
)

// What a variant of a word is worth, where the word itself is worth 1.
const (
	typoWorth    = 0.6
	longerWorth  = 0.6
	synonymWorth = 0.5
	shorterWorth = 0.4
	insideWorth  = 0.4
	// extraWorth scales all but the best of one word's matches in a document.
	extraWorth = 0.5
)

// What a closer look adds to a score.
const (
	// nameWorth and summaryWorth are for a name or summary that the query wholly covers.
	nameWorth    = 0.3
	summaryWorth = 0.2
	// phraseWorth is for two words that are neighbours in both query and document.
	phraseWorth = 0.1
)
