package query

// mostBatches is how many of a query's scans may hold a batch at once.
const mostBatches = 4
