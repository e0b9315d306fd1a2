package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/agentkit/agentkit/dev/soak/replica"
)

const createLabels = `
CREATE TABLE labels AS SELECT i AS id, format('["a%s","b"]', i) AS tags, '{"due":"2020-01-01T00:00:00Z"}' AS details
FROM generate_series(1, 20000::bigint) i;
ALTER TABLE labels ADD PRIMARY KEY (id);
ANALYZE labels`

// costly sends the largest filters to a server whose JIT compiler is on. That heeds no
// cancel, so a statement that it compiles can keep a backend busy long after its deadline.
type costly struct {
	*cluster
	*verdicts
}

func (c costly) run(ctx context.Context) error {
	c.heading("Costly: the largest filters on 20,000 lists and documents, with JIT on")
	var compiles bool
	if err := c.db.WithContext(ctx).Raw("SELECT pg_jit_available()").Scan(&compiles).Error; err != nil {
		return err
	}
	c.check(compiles, "the server can compile statements", "pg_jit_available is %t", compiles)
	if err := c.db.WithContext(ctx).Exec(createLabels).Error; err != nil {
		return err
	}
	n, err := c.start(ctx, replica.Config{})
	if err != nil {
		return err
	}
	defer n.Kill()
	as, err := c.issue(ctx, 1, "")
	if err != nil {
		return err
	}
	client := newHTTPClient()
	defer client.CloseIdleConnections()
	send := func(arguments string) (outcome, time.Duration) {
		began, list := time.Now(), call{node: n, as: as, tool: "list_labels", arguments: arguments}
		return post(ctx, client, list, list.body("")).outcome, time.Since(began)
	}
	ended, took := send(branches(hasAny(100)))
	c.check(ended == invalid && took < quickly, "a filter with 2,000 values is refused", "%s in %s", ended, ms(took))
	for what, branch := range map[string]func(int) string{"1,000 values of has": hasAny(50), "120 bounds on a time": dueOn} {
		ended, took := send(branches(branch))
		lingered, idle, err := await(ctx, promptly, func() (bool, error) {
			running, err := c.count(ctx, `state = 'active' AND query LIKE '%"labels"%'`)
			return running == 0, err
		})
		if err != nil {
			return err
		}
		c.check(idle && (ended == succeeded || ended == timedOut), "a statement with "+what+" ends with its call",
			"%s in %s, its statement gone %s later", ended, ms(took), ms(lingered))
	}
	return nil
}

// branches returns a filter of 20 alternatives, which no record meets.
func branches(branch func(n int) string) string {
	all := make([]string, 20)
	for n := range all {
		all[n] = branch(n)
	}
	return `{"filter":{"or":[` + strings.Join(all, ",") + `]}}`
}

func hasAny(values int) func(n int) string {
	return func(n int) string {
		tags := make([]string, values)
		for i := range tags {
			tags[i] = fmt.Sprintf(`"tag %d %d"`, n, i)
		}
		return `{"tags":{"has":[` + strings.Join(tags, ",") + `]}}`
	}
}

// dueOn has every operator of a time, and each repeats the field's long expression.
func dueOn(n int) string {
	const all = `{"due":{"eq":%q,"ne":%[1]q,"gt":%[1]q,"gte":%[1]q,"lt":%[1]q,"lte":%[1]q}}`
	return fmt.Sprintf(all, fmt.Sprintf("%d-01-01", 2030+n))
}
