package catalog_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/runtime/catalog"
)

// synthetic returns tools of about 90 words and 5 parameters, and queries of 2 to 21
// words, half of them with a typo. Words follow Zipf's law over a vocabulary of 30,000,
// and the commonest have synonyms.
func synthetic(tools int) (documents []catalog.Document, queries []string) {
	random := rand.New(rand.NewPCG(3, 4))
	words := strings.Fields(`get list search create update delete retrieve find fetch add user file order customer image
		price latest location document message travel weather stock chart book send check product company`)
	for len(words) < 30_000 {
		var word []byte
		for range 2 + random.IntN(4) {
			word = append(word, "bcdfghklmnprstvw"[random.IntN(16)], "aeiou"[random.IntN(5)])
		}
		words = append(words, string(word))
	}
	zipf := rand.NewZipf(random, 1.1, 8, uint64(len(words)-1))
	say := func(n int, separator string) string {
		said := make([]string, n)
		for i := range said {
			said[i] = words[zipf.Uint64()]
		}
		return strings.Join(said, separator)
	}
	for i := range tools {
		var parameters []string
		for range 5 {
			parameters = append(parameters, fmt.Sprintf(`%q:{"type":"string","description":%q}`, say(2, "_"), say(10, " ")))
		}
		namespace := words[100+i%100]
		documents = append(documents, catalog.Document{
			Name: namespace + "__" + say(3, "_"), Namespace: namespace, Description: say(10, " ") + ". " + say(16, " "),
			InputSchema: json.RawMessage(`{"type":"object","properties":{` + strings.Join(parameters, ",") + `}}`),
		})
	}
	for i := range 1000 {
		queries = append(queries, say(2+i%20, " ")+[]string{"", "x"}[random.IntN(2)])
	}
	return documents, queries
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkNew(b *testing.B) {
	documents, _ := synthetic(10_000)
	before := heap()
	var index *catalog.Index
	for b.Loop() {
		index = catalog.New(documents)
	}
	b.ReportMetric((heap()-before)/1e6, "MB-held")
	runtime.KeepAlive(index)
	runtime.KeepAlive(documents)
}

func BenchmarkSearch(b *testing.B) {
	documents, queries := synthetic(10_000)
	index := catalog.New(documents)
	half := make([]bool, len(documents))
	for i := range half {
		half[i] = i/100%2 == 0
	}
	run := func(name string, queries []string, visible []bool) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				index.Search(catalog.Query{Text: queries[len(times)%len(queries)], Visible: visible})
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2].Microseconds()), "µs-p50")
			b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "µs-p99")
		})
	}
	run("all", queries, nil)
	run("half-hidden", queries, half)
	run("2000-characters", []string{strings.Join(queries, "x ")[:2000]}, nil)
}
