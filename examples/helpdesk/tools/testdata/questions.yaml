# Everyday questions of a manager, each with its answer in SQL and the one call that a
# model wrote for it. The SQL has the call's column names and order.
# docs/querying.md has the method.
- question: "Which three tags are on the most tickets, and on how many each?"
  sql: "SELECT g.name AS [tags.name], count(*) AS count FROM tickets t JOIN ticket_tags l ON l.ticket_id = t.id JOIN tags g ON g.id = l.tag_id WHERE t.org_id = 1 AND t.deleted_at IS NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3"
  tool: aggregate_tickets
  arguments: '{"filter":{"tags":{"some":{}}},"group_by":["tags.name"],"metrics":["count"],"sort":["-count"],"limit":3}'
- question: "How many unsolved tickets are either urgent or have nobody assigned?"
  sql: "SELECT count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND status <> 'solved' AND (priority = 4 OR assignee_id IS NULL)"
  tool: aggregate_tickets
  arguments: '{"filter":{"status":{"ne":"solved"},"or":[{"priority":{"eq":"urgent"}},{"assignee_id":{"is_null":true}}]}}'
- question: "How many tickets have enterprise customers opened?"
  sql: "SELECT count(*) AS count FROM tickets t JOIN customers c ON c.id = t.customer_id WHERE t.org_id = 1 AND t.deleted_at IS NULL AND c.plan = 'enterprise'"
  tool: aggregate_tickets
  arguments: '{"filter":{"customer":{"plan":{"eq":"enterprise"}}}}'
- question: "How many tickets were solved after they were due, for each team?"
  sql: "SELECT team, count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND solved_at > due_at GROUP BY 1 ORDER BY 1"
  tool: aggregate_tickets
  arguments: '{"filter":{"solved_at":{"gt":{"field":"due_at"}}},"group_by":["team"]}'
- question: "How many tickets came in during the last 30 days?"
  sql: "SELECT count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND created_at >= datetime('now', '-30 days')"
  tool: aggregate_tickets
  arguments: '{"filter":{"created_at":{"gte":"now-30d"}}}'
- question: "Which customers, by name, have opened more than 15 tickets, and how many each?"
  sql: "SELECT customer_id, c.name AS [customer.name], count(*) AS count FROM tickets t JOIN customers c ON c.id = t.customer_id WHERE t.org_id = 1 AND t.deleted_at IS NULL GROUP BY 1 HAVING count(*) > 15 ORDER BY 3 DESC, 1"
  tool: aggregate_tickets
  arguments: '{"group_by":["customer_id","customer.name"],"metrics":["count"],"having":{"count":{"gt":15}},"sort":["-count"],"limit":25}'
- question: "What is the median time to a first reply, in minutes?"
  sql: "SELECT avg(m) AS median_first_reply_minutes FROM (SELECT first_reply_minutes m, row_number() OVER (ORDER BY first_reply_minutes) r, count(*) OVER () n FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND first_reply_minutes IS NOT NULL) WHERE r IN ((n + 1) / 2, (n + 2) / 2)"
  tool: aggregate_tickets
  arguments: '{"metrics":["median_first_reply_minutes"]}'
- question: "How many different customers have an open ticket right now?"
  sql: "SELECT count(DISTINCT customer_id) AS distinct_customer_id FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND status = 'open'"
  tool: aggregate_tickets
  arguments: '{"filter":{"status":{"eq":"open"}},"metrics":["distinct_customer_id"]}'
- question: "Give me the five oldest open tickets: their ids, subjects and customers' names."
  sql: "SELECT t.id, subject, c.name AS [customer.name] FROM tickets t JOIN customers c ON c.id = t.customer_id WHERE t.org_id = 1 AND t.deleted_at IS NULL AND status = 'open' ORDER BY t.created_at LIMIT 5"
  tool: list_tickets
  arguments: '{"filter":{"status":{"eq":"open"}},"sort":["created_at"],"fields":["id","subject","customer.name"],"limit":5}'
- question: "How many tickets tagged bug are not solved yet?"
  sql: "SELECT count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND status <> 'solved' AND EXISTS (SELECT 1 FROM ticket_tags l JOIN tags g ON g.id = l.tag_id WHERE l.ticket_id = t.id AND g.name = 'bug')"
  tool: aggregate_tickets
  arguments: '{"filter":{"status":{"ne":"solved"},"tags":{"some":{"name":{"eq":"bug"}}}}}'
- question: "How many tickets have no comment from our staff at all?"
  sql: "SELECT count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND NOT EXISTS (SELECT 1 FROM comments m WHERE m.ticket_id = t.id AND m.author_id IS NOT NULL)"
  tool: aggregate_tickets
  arguments: '{"filter":{"comments":{"none":{"author_id":{"is_null":false}}}}}'
- question: "What is the average satisfaction for each customer plan?"
  sql: "SELECT c.plan AS [customer.plan], avg(satisfaction) AS avg_satisfaction FROM tickets t JOIN customers c ON c.id = t.customer_id WHERE t.org_id = 1 AND t.deleted_at IS NULL GROUP BY 1 ORDER BY 1"
  tool: aggregate_tickets
  arguments: '{"group_by":["customer.plan"],"metrics":["avg_satisfaction"]}'
- question: "Which member of staff has spent the most minutes on tickets, and how many?"
  sql: "SELECT assignee_id, u.name AS [assignee.name], sum(minutes_spent) AS sum_minutes_spent FROM tickets t JOIN users u ON u.id = t.assignee_id WHERE t.org_id = 1 AND t.deleted_at IS NULL GROUP BY 1 ORDER BY 3 DESC LIMIT 1"
  tool: aggregate_tickets
  arguments: '{"filter":{"assignee_id":{"is_null":false}},"group_by":["assignee_id","assignee.name"],"metrics":["sum_minutes_spent"],"sort":["-sum_minutes_spent"],"limit":1}'
- question: "Which customers, by name, have no open ticket?"
  sql: "SELECT name FROM customers c WHERE org_id = 1 AND NOT EXISTS (SELECT 1 FROM tickets t WHERE t.customer_id = c.id AND t.deleted_at IS NULL AND t.status = 'open') ORDER BY name"
  tool: list_customers
  arguments: '{"filter":{"tickets":{"none":{"status":{"eq":"open"}}}},"fields":["name"],"sort":["name"],"limit":25}'
- question: "How many tickets were opened last month, by channel?"
  sql: "SELECT channel, count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND created_at >= date('now', 'start of month', '-1 month') AND created_at < date('now', 'start of month') GROUP BY 1 ORDER BY 1"
  tool: aggregate_tickets
  arguments: '{"filter":{"created_at":{"eq":"last_month"}},"group_by":["channel"]}'
- question: "How many tickets are assigned to someone who is no longer active?"
  sql: "SELECT count(*) AS count FROM tickets t JOIN users u ON u.id = t.assignee_id WHERE t.org_id = 1 AND t.deleted_at IS NULL AND NOT u.active"
  tool: aggregate_tickets
  arguments: '{"filter":{"assignee":{"active":{"eq":false}}}}'
- question: "Which customers, by name, renew within the next 14 days?"
  sql: "SELECT name, date(renews_on) AS renews_on FROM customers WHERE org_id = 1 AND date(renews_on) BETWEEN date('now') AND date('now', '+14 days') ORDER BY 2, id"
  tool: list_customers
  arguments: '{"filter":{"renews_on":{"gte":"today","lte":"now+14d"}},"fields":["name","renews_on"],"sort":["renews_on"],"limit":25}'
- question: "How many unsolved tickets are past their due time, for each priority?"
  sql: "SELECT CASE priority WHEN 1 THEN 'low' WHEN 2 THEN 'normal' WHEN 3 THEN 'high' ELSE 'urgent' END AS priority, count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND status <> 'solved' AND due_at < datetime('now') GROUP BY t.priority ORDER BY t.priority"
  tool: aggregate_tickets
  arguments: '{"filter":{"status":{"ne":"solved"},"due_at":{"lt":"now"}},"group_by":["priority"]}'
- question: "How many comments have I written?"
  sql: "SELECT count(*) AS count FROM comments m, tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND t.id = m.ticket_id AND m.author_id = 1"
  tool: aggregate_comments
  arguments: '{"filter":{"author":{"login":{"eq":"alice"}}}}'
- question: "How many tickets of German or Irish customers were rated 2 or less, or were never rated?"
  sql: "SELECT count(*) AS count FROM tickets t JOIN customers c ON c.id = t.customer_id WHERE t.org_id = 1 AND t.deleted_at IS NULL AND c.country IN ('DE', 'IE') AND (satisfaction <= 2 OR satisfaction IS NULL)"
  tool: aggregate_tickets
  arguments: '{"filter":{"customer":{"country":{"in":["DE","IE"]}},"or":[{"satisfaction":{"lte":2}},{"satisfaction":{"is_null":true}}]}}'
- question: "How many private notes has each member of staff written? Give names."
  sql: "SELECT m.author_id, u.name AS [author.name], count(*) AS count FROM comments m JOIN users u ON u.id = m.author_id, tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND t.id = m.ticket_id AND m.private GROUP BY 1 ORDER BY 3 DESC, 1"
  tool: aggregate_comments
  arguments: '{"filter":{"private":{"eq":true},"author_id":{"is_null":false}},"group_by":["author_id","author.name"],"metrics":["count"],"sort":["-count"],"limit":25}'
- question: "For which teams is the average satisfaction at least 4, and what is it?"
  sql: "SELECT team, avg(satisfaction) AS avg_satisfaction FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL GROUP BY 1 HAVING avg(satisfaction) >= 4 ORDER BY 1"
  tool: aggregate_tickets
  arguments: '{"group_by":["team"],"metrics":["avg_satisfaction"],"having":{"avg_satisfaction":{"gte":4}}}'
- question: "How many tickets are tagged both bug and calendar?"
  sql: "SELECT count(*) AS count FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND EXISTS (SELECT 1 FROM ticket_tags l JOIN tags g ON g.id = l.tag_id WHERE l.ticket_id = t.id AND g.name = 'bug') AND EXISTS (SELECT 1 FROM ticket_tags l JOIN tags g ON g.id = l.tag_id WHERE l.ticket_id = t.id AND g.name = 'calendar')"
  tool: aggregate_tickets
  arguments: '{"filter":{"tags":{"some":{"name":{"eq":"bug"}}},"or":[{"tags":{"some":{"name":{"eq":"calendar"}}}}]}}'
- question: "When did each team's most recent urgent ticket come in?"
  sql: "SELECT team, strftime('%Y-%m-%dT%H:%M:%SZ', max(created_at)) AS max_created_at FROM tickets t WHERE t.org_id = 1 AND t.deleted_at IS NULL AND priority = 4 GROUP BY 1 ORDER BY 1"
  tool: aggregate_tickets
  arguments: '{"filter":{"priority":{"eq":"urgent"}},"group_by":["team"],"metrics":["max_created_at"]}'
- question: "How many tickets that mention an invoice come from customers with at least 50 seats?"
  sql: "SELECT count(*) AS count FROM tickets t JOIN customers c ON c.id = t.customer_id WHERE t.org_id = 1 AND t.deleted_at IS NULL AND c.seats >= 50 AND (subject LIKE '%invoice%' OR body LIKE '%invoice%')"
  tool: aggregate_tickets
  arguments: '{"query":"invoice","filter":{"customer":{"seats":{"gte":50}}}}'
