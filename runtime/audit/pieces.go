package audit

import "math/bits"

// inPieces writes rows in order, in pieces whose lengths are powers of two. Each
// length is a statement of its own, which PostgreSQL keeps prepared on every
// connection, so batches of all lengths would fill its memory.
func inPieces(rows [][]any, write func([][]any) error) error {
	const longest = 64
	for len(rows) > 0 {
		n := min(1<<(bits.Len(uint(len(rows)))-1), longest)
		if err := write(rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}
