package sandbox

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/agentkit/agentkit/runtime/internal/core"
)

const errNotSelect core.ArgumentError = "sql must be one SELECT statement, which may begin with WITH"

// functions are all that a query may call. Each takes time in line with its arguments,
// or is replaced by one of ours that heeds the deadline.
var functions = strings.Fields(`
	count sum total avg min max group_concat string_agg
	median percentile percentile_cont stddev_samp stddev_pop var_samp var_pop corr covar_samp covar_pop
	regr_slope regr_intercept regr_r2
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
	coalesce ifnull nullif iif if typeof
	abs sign round trunc floor ceil ceiling mod pow power sqrt exp ln log log2 log10 random
	pi radians degrees sin cos tan asin acos atan atan2
	length octet_length lower upper substr substring instr replace trim ltrim rtrim concat concat_ws printf format
	char unicode hex quote like glob regexp soundex unaccent edit_distance
	date time datetime strftime julianday unixepoch timediff current_date current_time current_timestamp
	json json_extract -> ->> json_type json_valid json_array_length json_array json_object
	json_group_array json_group_object`)

// authorize is asked about each part of a statement as that is compiled.
func (b *box) authorize(action sqlite3.AuthorizerActionCode, first, second, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE:
	case sqlite3.AUTH_READ:
		b.fail(b.authorizeRead(first, second))
	case sqlite3.AUTH_FUNCTION:
		if !slices.Contains(functions, strings.ToLower(second)) {
			b.fail(noSuchFunction(second))
		}
	default:
		b.fail(errNotSelect)
	}
	if b.ended() {
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

func (b *box) authorizeRead(name, columnName string) error {
	i := slices.IndexFunc(b.tables, func(t *table) bool { return strings.EqualFold(t.Name, name) })
	if i < 0 {
		if lower := strings.ToLower(name); strings.HasPrefix(lower, "sqlite_") || strings.HasPrefix(lower, "pragma_") {
			return b.noSuchTable(name)
		}
		return nil // one of the query's own, or a function such as json_each
	}
	for _, c := range b.tables[i].columns {
		if c.Name == columnName {
			return c.readable()
		}
	}
	if columnName != "" { // the rowid, which depends on how the table was loaded
		return b.noSuchColumn(strings.ToLower(columnName))
	}
	return nil
}
