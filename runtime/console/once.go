package console

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// A memory keeps what came of recent forms, so that the second click of two and a reload
// show the same result. It may forget early, so whatever must not happen twice is also
// guarded in the database.
type memory struct{ entries *lru.Cache[string, any] }

func newMemory() memory {
	entries, _ := lru.New[string, any](512) // fails only on a size below one
	return memory{entries}
}

// once does the work unless it has been begun under the key, and waits for its result.
// Work that reports false is forgotten at once, so that it can be tried again. A key
// starts with its kind of work, which has one type of result.
func once[T any](m memory, key string, keep time.Duration, work func() (T, bool)) T {
	result := sync.OnceValue(func() T {
		value, worked := work()
		if worked {
			time.AfterFunc(keep, func() { m.entries.Remove(key) })
		} else {
			m.entries.Remove(key)
		}
		return value
	})
	if earlier, found, _ := m.entries.PeekOrAdd(key, result); found {
		return earlier.(func() T)()
	}
	return result()
}
