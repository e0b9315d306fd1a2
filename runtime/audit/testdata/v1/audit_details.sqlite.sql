-- Frozen: the tables as 250f762 stores them. Add a sample; never edit this one.
CREATE TABLE IF NOT EXISTS agentkit_schema (name TEXT NOT NULL,
  version INTEGER NOT NULL,
  PRIMARY KEY (name));
CREATE TABLE IF NOT EXISTS agentkit_audit_events (id INTEGER PRIMARY KEY NOT NULL,
  began_at INTEGER NOT NULL,
  elapsed_us INTEGER NOT NULL,
  returned INTEGER NOT NULL,
  refused INTEGER NOT NULL,
  subject TEXT NOT NULL,
  client TEXT NOT NULL,
  token_id TEXT NOT NULL,
  actor TEXT NOT NULL,
  tool TEXT NOT NULL,
  via TEXT NOT NULL,
  outcome TEXT NOT NULL,
  arguments_hash TEXT NOT NULL,
  reference TEXT NOT NULL,
  trace_parent TEXT NOT NULL,
  lookup BOOLEAN NOT NULL,
  missed BOOLEAN NOT NULL,
  deprecated BOOLEAN NOT NULL,
  reason TEXT NOT NULL DEFAULT '', argument_names TEXT NOT NULL DEFAULT '', arguments TEXT NOT NULL DEFAULT '', budget_spent BOOLEAN NOT NULL DEFAULT FALSE, repeats INTEGER NOT NULL DEFAULT 0);
CREATE INDEX IF NOT EXISTS agentkit_audit_events_began_at_id ON agentkit_audit_events (began_at, id);
CREATE INDEX IF NOT EXISTS agentkit_audit_events_client_began_at_id ON agentkit_audit_events (client, began_at, id);
CREATE INDEX IF NOT EXISTS agentkit_audit_events_subject_began_at_id ON agentkit_audit_events (subject, began_at, id);
CREATE INDEX IF NOT EXISTS agentkit_audit_events_tool_began_at_id ON agentkit_audit_events (tool, began_at, id);
CREATE INDEX IF NOT EXISTS agentkit_audit_events_outcome_began_at_id ON agentkit_audit_events (outcome, began_at, id);
CREATE TABLE IF NOT EXISTS agentkit_audit_totals (kind TEXT NOT NULL,
  outcome TEXT NOT NULL,
  client TEXT NOT NULL,
  subject TEXT NOT NULL,
  tool TEXT NOT NULL,
  bucket INTEGER NOT NULL,
  calls INTEGER NOT NULL,
  returned INTEGER NOT NULL,
  refused INTEGER NOT NULL,
  misses INTEGER NOT NULL,
  elapsed_us INTEGER NOT NULL,
  within_250_us INTEGER NOT NULL,
  within_500_us INTEGER NOT NULL,
  within_1000_us INTEGER NOT NULL,
  within_2000_us INTEGER NOT NULL,
  within_5000_us INTEGER NOT NULL,
  within_10000_us INTEGER NOT NULL,
  within_20000_us INTEGER NOT NULL,
  within_50000_us INTEGER NOT NULL,
  within_100000_us INTEGER NOT NULL,
  within_200000_us INTEGER NOT NULL,
  within_500000_us INTEGER NOT NULL,
  within_1000000_us INTEGER NOT NULL,
  within_3000000_us INTEGER NOT NULL,
  slower INTEGER NOT NULL,
  slowest_us INTEGER NOT NULL,
  last_at INTEGER NOT NULL,
  PRIMARY KEY (kind, client, subject, tool, bucket, outcome));
CREATE INDEX IF NOT EXISTS agentkit_audit_totals_bucket ON agentkit_audit_totals (bucket);
CREATE INDEX IF NOT EXISTS agentkit_audit_totals_kind_misses ON agentkit_audit_totals (kind, misses);
INSERT INTO agentkit_schema (name, version) VALUES ('audit', 1) ON CONFLICT (name) DO UPDATE SET name = agentkit_schema.name;
INSERT INTO agentkit_audit_events (began_at, elapsed_us, returned, refused, subject, client, token_id, actor, tool, via, outcome, arguments_hash, reference, trace_parent, lookup, missed, deprecated, reason, argument_names, arguments, budget_spent, repeats) VALUES (1796115600000000,1500,2,1,'alice','editor','sampleactive','root','v1__get_ticket','console','ok','0123abcd','REF','00-1-2-01',true,true,true,'','','',false,0),
  (1796119200000000,0,0,0,'bob','','','','list_tickets','','invalid','','','',false,false,false,'limit is too large','filter.status limit','{"limit":999}',true,2);
INSERT INTO agentkit_audit_totals (kind, client, subject, tool, bucket, outcome, calls, returned, refused, misses, elapsed_us, within_250_us, within_500_us, within_1000_us, within_2000_us, within_5000_us, within_10000_us, within_20000_us, within_50000_us, within_100000_us, within_200000_us, within_500000_us, within_1000000_us, within_3000000_us, slower, slowest_us, last_at) VALUES ('budgets','','bob','',1796119200000000,'',3,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796119200000000),
  ('client','','','',1796119200000000,'invalid',3,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796119200000000),
  ('client_tool','','','list_tickets',1796119200000000,'invalid',3,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796119200000000),
  ('console_client','editor','','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('console_client_tool','editor','','v1__get_ticket',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('console_deprecated','editor','','v1__get_ticket',1796115600000000,'',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('console_hour','','','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('console_lookups','editor','alice','',1796115600000000,'',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000) ON CONFLICT (kind, client, subject, tool, bucket, outcome) DO UPDATE SET calls = agentkit_audit_totals.calls + excluded.calls, returned = agentkit_audit_totals.returned + excluded.returned, refused = agentkit_audit_totals.refused + excluded.refused, misses = agentkit_audit_totals.misses + excluded.misses, elapsed_us = agentkit_audit_totals.elapsed_us + excluded.elapsed_us, within_250_us = agentkit_audit_totals.within_250_us + excluded.within_250_us, within_500_us = agentkit_audit_totals.within_500_us + excluded.within_500_us, within_1000_us = agentkit_audit_totals.within_1000_us + excluded.within_1000_us, within_2000_us = agentkit_audit_totals.within_2000_us + excluded.within_2000_us, within_5000_us = agentkit_audit_totals.within_5000_us + excluded.within_5000_us, within_10000_us = agentkit_audit_totals.within_10000_us + excluded.within_10000_us, within_20000_us = agentkit_audit_totals.within_20000_us + excluded.within_20000_us, within_50000_us = agentkit_audit_totals.within_50000_us + excluded.within_50000_us, within_100000_us = agentkit_audit_totals.within_100000_us + excluded.within_100000_us, within_200000_us = agentkit_audit_totals.within_200000_us + excluded.within_200000_us, within_500000_us = agentkit_audit_totals.within_500000_us + excluded.within_500000_us, within_1000000_us = agentkit_audit_totals.within_1000000_us + excluded.within_1000000_us, within_3000000_us = agentkit_audit_totals.within_3000000_us + excluded.within_3000000_us, slower = agentkit_audit_totals.slower + excluded.slower, slowest_us = MAX(agentkit_audit_totals.slowest_us, excluded.slowest_us), last_at = MAX(agentkit_audit_totals.last_at, excluded.last_at);
INSERT INTO agentkit_audit_totals (kind, client, subject, tool, bucket, outcome, calls, returned, refused, misses, elapsed_us, within_250_us, within_500_us, within_1000_us, within_2000_us, within_5000_us, within_10000_us, within_20000_us, within_50000_us, within_100000_us, within_200000_us, within_500000_us, within_1000000_us, within_3000000_us, slower, slowest_us, last_at) VALUES ('console_minute','','','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('console_subject','','alice','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('console_tool','','','v1__get_ticket',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('hour','','','',1796119200000000,'invalid',3,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796119200000000) ON CONFLICT (kind, client, subject, tool, bucket, outcome) DO UPDATE SET calls = agentkit_audit_totals.calls + excluded.calls, returned = agentkit_audit_totals.returned + excluded.returned, refused = agentkit_audit_totals.refused + excluded.refused, misses = agentkit_audit_totals.misses + excluded.misses, elapsed_us = agentkit_audit_totals.elapsed_us + excluded.elapsed_us, within_250_us = agentkit_audit_totals.within_250_us + excluded.within_250_us, within_500_us = agentkit_audit_totals.within_500_us + excluded.within_500_us, within_1000_us = agentkit_audit_totals.within_1000_us + excluded.within_1000_us, within_2000_us = agentkit_audit_totals.within_2000_us + excluded.within_2000_us, within_5000_us = agentkit_audit_totals.within_5000_us + excluded.within_5000_us, within_10000_us = agentkit_audit_totals.within_10000_us + excluded.within_10000_us, within_20000_us = agentkit_audit_totals.within_20000_us + excluded.within_20000_us, within_50000_us = agentkit_audit_totals.within_50000_us + excluded.within_50000_us, within_100000_us = agentkit_audit_totals.within_100000_us + excluded.within_100000_us, within_200000_us = agentkit_audit_totals.within_200000_us + excluded.within_200000_us, within_500000_us = agentkit_audit_totals.within_500000_us + excluded.within_500000_us, within_1000000_us = agentkit_audit_totals.within_1000000_us + excluded.within_1000000_us, within_3000000_us = agentkit_audit_totals.within_3000000_us + excluded.within_3000000_us, slower = agentkit_audit_totals.slower + excluded.slower, slowest_us = MAX(agentkit_audit_totals.slowest_us, excluded.slowest_us), last_at = MAX(agentkit_audit_totals.last_at, excluded.last_at);
INSERT INTO agentkit_audit_totals (kind, client, subject, tool, bucket, outcome, calls, returned, refused, misses, elapsed_us, within_250_us, within_500_us, within_1000_us, within_2000_us, within_5000_us, within_10000_us, within_20000_us, within_50000_us, within_100000_us, within_200000_us, within_500000_us, within_1000000_us, within_3000000_us, slower, slowest_us, last_at) VALUES ('minute','','','',1796119200000000,'invalid',3,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796119200000000),
  ('subject','','bob','',1796119200000000,'invalid',3,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796119200000000) ON CONFLICT (kind, client, subject, tool, bucket, outcome) DO UPDATE SET calls = agentkit_audit_totals.calls + excluded.calls, returned = agentkit_audit_totals.returned + excluded.returned, refused = agentkit_audit_totals.refused + excluded.refused, misses = agentkit_audit_totals.misses + excluded.misses, elapsed_us = agentkit_audit_totals.elapsed_us + excluded.elapsed_us, within_250_us = agentkit_audit_totals.within_250_us + excluded.within_250_us, within_500_us = agentkit_audit_totals.within_500_us + excluded.within_500_us, within_1000_us = agentkit_audit_totals.within_1000_us + excluded.within_1000_us, within_2000_us = agentkit_audit_totals.within_2000_us + excluded.within_2000_us, within_5000_us = agentkit_audit_totals.within_5000_us + excluded.within_5000_us, within_10000_us = agentkit_audit_totals.within_10000_us + excluded.within_10000_us, within_20000_us = agentkit_audit_totals.within_20000_us + excluded.within_20000_us, within_50000_us = agentkit_audit_totals.within_50000_us + excluded.within_50000_us, within_100000_us = agentkit_audit_totals.within_100000_us + excluded.within_100000_us, within_200000_us = agentkit_audit_totals.within_200000_us + excluded.within_200000_us, within_500000_us = agentkit_audit_totals.within_500000_us + excluded.within_500000_us, within_1000000_us = agentkit_audit_totals.within_1000000_us + excluded.within_1000000_us, within_3000000_us = agentkit_audit_totals.within_3000000_us + excluded.within_3000000_us, slower = agentkit_audit_totals.slower + excluded.slower, slowest_us = MAX(agentkit_audit_totals.slowest_us, excluded.slowest_us), last_at = MAX(agentkit_audit_totals.last_at, excluded.last_at);
INSERT INTO agentkit_audit_totals (kind, client, subject, tool, bucket, outcome, calls, returned, refused, misses, elapsed_us, within_250_us, within_500_us, within_1000_us, within_2000_us, within_5000_us, within_10000_us, within_20000_us, within_50000_us, within_100000_us, within_200000_us, within_500000_us, within_1000000_us, within_3000000_us, slower, slowest_us, last_at) VALUES ('tool','','','list_tickets',1796119200000000,'invalid',3,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796119200000000) ON CONFLICT (kind, client, subject, tool, bucket, outcome) DO UPDATE SET calls = agentkit_audit_totals.calls + excluded.calls, returned = agentkit_audit_totals.returned + excluded.returned, refused = agentkit_audit_totals.refused + excluded.refused, misses = agentkit_audit_totals.misses + excluded.misses, elapsed_us = agentkit_audit_totals.elapsed_us + excluded.elapsed_us, within_250_us = agentkit_audit_totals.within_250_us + excluded.within_250_us, within_500_us = agentkit_audit_totals.within_500_us + excluded.within_500_us, within_1000_us = agentkit_audit_totals.within_1000_us + excluded.within_1000_us, within_2000_us = agentkit_audit_totals.within_2000_us + excluded.within_2000_us, within_5000_us = agentkit_audit_totals.within_5000_us + excluded.within_5000_us, within_10000_us = agentkit_audit_totals.within_10000_us + excluded.within_10000_us, within_20000_us = agentkit_audit_totals.within_20000_us + excluded.within_20000_us, within_50000_us = agentkit_audit_totals.within_50000_us + excluded.within_50000_us, within_100000_us = agentkit_audit_totals.within_100000_us + excluded.within_100000_us, within_200000_us = agentkit_audit_totals.within_200000_us + excluded.within_200000_us, within_500000_us = agentkit_audit_totals.within_500000_us + excluded.within_500000_us, within_1000000_us = agentkit_audit_totals.within_1000000_us + excluded.within_1000000_us, within_3000000_us = agentkit_audit_totals.within_3000000_us + excluded.within_3000000_us, slower = agentkit_audit_totals.slower + excluded.slower, slowest_us = MAX(agentkit_audit_totals.slowest_us, excluded.slowest_us), last_at = MAX(agentkit_audit_totals.last_at, excluded.last_at);
CREATE TABLE IF NOT EXISTS agentkit_discovery_steps (id INTEGER PRIMARY KEY NOT NULL,
  began_at INTEGER NOT NULL,
  results INTEGER NOT NULL,
  unmatched_words INTEGER NOT NULL,
  step TEXT NOT NULL,
  subject TEXT NOT NULL,
  client TEXT NOT NULL,
  token_id TEXT NOT NULL,
  tool TEXT NOT NULL,
  outcome TEXT NOT NULL,
  query TEXT NOT NULL,
  ranked TEXT NOT NULL,
  unmatched TEXT NOT NULL,
  namespace TEXT NOT NULL DEFAULT '');
CREATE INDEX IF NOT EXISTS agentkit_discovery_steps_began_at ON agentkit_discovery_steps (began_at);
CREATE INDEX IF NOT EXISTS agentkit_discovery_steps_step_began_at_id ON agentkit_discovery_steps (step, began_at, id);
CREATE INDEX IF NOT EXISTS agentkit_discovery_steps_subject_began_at_id ON agentkit_discovery_steps (subject, began_at, id);
INSERT INTO agentkit_schema (name, version) VALUES ('discovery', 1) ON CONFLICT (name) DO UPDATE SET name = agentkit_schema.name;
INSERT INTO agentkit_discovery_steps (began_at, results, unmatched_words, step, subject, client, token_id, tool, outcome, query, ranked, unmatched, namespace) VALUES (1796083200000000,0,0,'search','bob','','','','','refund','','','shop');
