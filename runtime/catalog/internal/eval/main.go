// Command eval measures how well the catalog ranks tools for labelled queries.
//
//	go run ./runtime/catalog/internal/eval [-half 1|2] FOLDER...
//
// A folder is a set, or holds sets. A set has tools.jsonl, with a name,
// description and inputSchema on each line, and further .jsonl files with a query
// and the names of its right tools on each line.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/agentkit/agentkit/runtime/catalog"
)

const toolsFile = "tools.jsonl"

type example struct {
	Query string
	Tools []string
}

func main() {
	log.SetFlags(0)
	half := flag.Int("half", 0, "use only half 1 or 2 of the queries, to tune on one and measure on the other")
	flag.Parse()
	if flag.NArg() == 0 || *half < 0 || *half > 2 {
		log.Fatal("usage: eval [-half 1|2] FOLDER...")
	}
	if err := run(os.Stdout, flag.Args(), *half); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, folders []string, half int) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "file\ttools\tqueries\thit@1\thit@5\tMRR@10")
	for _, folder := range folders {
		files, err := queryFiles(folder)
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := measure(table, file, half); err != nil {
				return err
			}
		}
	}
	return table.Flush()
}

func queryFiles(folder string) (files []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".jsonl" && entry.Name() != toolsFile {
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no .jsonl file of queries", folder)
	}
	return files, err
}

func measure(out io.Writer, file string, half int) error {
	folder := filepath.Dir(file)
	documents, err := readLines[catalog.Document](filepath.Join(folder, toolsFile))
	if err != nil {
		return err
	}
	examples, err := readLines[example](file)
	if err != nil {
		return err
	}
	examples = slices.DeleteFunc(examples, func(e example) bool { return half != 0 && e.half() != half })
	if len(examples) == 0 {
		return fmt.Errorf("%s has no queries to measure", file)
	}
	index := catalog.New(documents)
	var first, five, reciprocal float64
	share := 100 / float64(len(examples))
	for _, e := range examples {
		hits := index.Search(catalog.Query{Text: e.Query, Limit: 10}).Hits
		rank := 1 + slices.IndexFunc(hits, func(h catalog.Hit) bool { return slices.Contains(e.Tools, documents[h.Document].Name) })
		if rank == 0 {
			continue
		}
		reciprocal += share / float64(rank)
		if rank == 1 {
			first += share
		}
		if rank <= 5 {
			five += share
		}
	}
	name := filepath.Join(filepath.Base(folder), filepath.Base(file))
	_, err = fmt.Fprintf(out, "%s\t%d\t%d\t%.1f\t%.1f\t%.1f\n", name, len(documents), len(examples), first, five, reciprocal)
	return err
}

// half goes by the labels, so that the halves do not share queries for one task.
func (e example) half() int {
	return 1 + int(crc32.ChecksumIEEE(fmt.Append(nil, e.Tools))%2)
}

func readLines[T any](path string) ([]T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var values []T
	for decoder := json.NewDecoder(file); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(values)+1, err)
		}
		values = append(values, value)
	}
	return values, nil
}
