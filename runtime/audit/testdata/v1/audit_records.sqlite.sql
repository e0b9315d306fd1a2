-- Frozen: events with their records, and the index of those. Add a sample; never edit this one.
CREATE TABLE IF NOT EXISTS agentkit_schema (
  name TEXT NOT NULL,
  version BIGINT NOT NULL,
  PRIMARY KEY (name));
CREATE TABLE IF NOT EXISTS agentkit_audit_events (
  id INTEGER PRIMARY KEY NOT NULL,
  began_at BIGINT NOT NULL,
  elapsed_us BIGINT NOT NULL,
  returned BIGINT NOT NULL,
  refused BIGINT NOT NULL,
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
  deprecated BOOLEAN NOT NULL);
CREATE INDEX agentkit_audit_events_began_at_id ON agentkit_audit_events (began_at, id);
CREATE INDEX agentkit_audit_events_client_began_at_id ON agentkit_audit_events (client, began_at, id);
CREATE INDEX agentkit_audit_events_subject_began_at_id ON agentkit_audit_events (subject, began_at, id);
CREATE INDEX agentkit_audit_events_tool_began_at_id ON agentkit_audit_events (tool, began_at, id);
CREATE INDEX agentkit_audit_events_outcome_began_at_id ON agentkit_audit_events (outcome, began_at, id);
CREATE TABLE IF NOT EXISTS agentkit_audit_totals (
  kind TEXT NOT NULL,
  outcome TEXT NOT NULL,
  client TEXT NOT NULL,
  subject TEXT NOT NULL,
  tool TEXT NOT NULL,
  bucket BIGINT NOT NULL,
  calls BIGINT NOT NULL,
  returned BIGINT NOT NULL,
  refused BIGINT NOT NULL,
  misses BIGINT NOT NULL,
  elapsed_us BIGINT NOT NULL,
  within_250_us BIGINT NOT NULL,
  within_500_us BIGINT NOT NULL,
  within_1000_us BIGINT NOT NULL,
  within_2000_us BIGINT NOT NULL,
  within_5000_us BIGINT NOT NULL,
  within_10000_us BIGINT NOT NULL,
  within_20000_us BIGINT NOT NULL,
  within_50000_us BIGINT NOT NULL,
  within_100000_us BIGINT NOT NULL,
  within_200000_us BIGINT NOT NULL,
  within_500000_us BIGINT NOT NULL,
  within_1000000_us BIGINT NOT NULL,
  within_3000000_us BIGINT NOT NULL,
  slower BIGINT NOT NULL,
  slowest_us BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  PRIMARY KEY (kind, client, subject, tool, bucket, outcome));
CREATE INDEX agentkit_audit_totals_bucket ON agentkit_audit_totals (bucket);
CREATE INDEX agentkit_audit_totals_kind_misses ON agentkit_audit_totals (kind, misses);
INSERT INTO agentkit_schema (name, version) VALUES ('audit', 1) ON CONFLICT (name) DO UPDATE SET version = MAX(agentkit_schema.version, excluded.version);
ALTER TABLE agentkit_audit_events ADD COLUMN reason TEXT NOT NULL DEFAULT '';
ALTER TABLE agentkit_audit_events ADD COLUMN argument_names TEXT NOT NULL DEFAULT '';
ALTER TABLE agentkit_audit_events ADD COLUMN arguments TEXT NOT NULL DEFAULT '';
ALTER TABLE agentkit_audit_events ADD COLUMN budget_spent BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE agentkit_audit_events ADD COLUMN repeats BIGINT NOT NULL DEFAULT 0;
INSERT INTO agentkit_schema (name, version) VALUES ('audit.2', 1) ON CONFLICT (name) DO UPDATE SET version = MAX(agentkit_schema.version, excluded.version);
ALTER TABLE agentkit_audit_events ADD COLUMN records TEXT NOT NULL DEFAULT ('*');
CREATE TABLE IF NOT EXISTS agentkit_audit_index (
  shard BIGINT NOT NULL,
  segment BIGINT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  hashes TEXT NOT NULL,
  PRIMARY KEY (shard, segment));
CREATE INDEX agentkit_audit_index_last_at ON agentkit_audit_index (last_at);
INSERT INTO agentkit_schema (name, version) VALUES ('audit.3', 1) ON CONFLICT (name) DO UPDATE SET version = MAX(agentkit_schema.version, excluded.version);
INSERT INTO agentkit_audit_events (began_at, elapsed_us, returned, refused, subject, client, token_id, actor, tool, via, outcome, arguments_hash, reference, trace_parent, lookup, missed, deprecated, reason, argument_names, arguments, budget_spent, repeats, records) VALUES
  (1796083200000000,0,0,0,'alice','','','','get_ticket','','ok','','','',0,0,0,'','','',0,0,' tickets:1 customers:7 tags:* '),
  (1796084400000000,0,0,0,'alice','','','','get_ticket','','ok','','','',0,0,0,'','','',0,0,' tickets:2 customers:7 ');
INSERT INTO agentkit_audit_totals (kind, outcome, client, subject, tool, bucket, calls, returned, refused, misses, elapsed_us, within_250_us, within_500_us, within_1000_us, within_2000_us, within_5000_us, within_10000_us, within_20000_us, within_50000_us, within_100000_us, within_200000_us, within_500000_us, within_1000000_us, within_3000000_us, slower, slowest_us, last_at) VALUES
  ('client','ok','','','',1796083200000000,2,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796084400000000),
  ('client_tool','ok','','','get_ticket',1796083200000000,2,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796084400000000),
  ('hour','ok','','','',1796083200000000,2,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796084400000000),
  ('known','ok','','','get_ticket',1796083200000000,2,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796084400000000),
  ('minute','ok','','','',1796083200000000,1,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796083200000000),
  ('minute','ok','','','',1796084400000000,1,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796084400000000),
  ('subject','ok','','alice','',1796083200000000,2,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796084400000000),
  ('tool','ok','','','get_ticket',1796083200000000,2,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1796084400000000);
INSERT INTO agentkit_audit_index (shard, segment, first_at, last_at, hashes) VALUES
  (21,6315617744653952938,1796083200000000,1796083200000000,' lrmd6 '),
  (46,6315617744653952938,1796083200000000,1796083200000000,' u5lfu '),
  (58,6315617744653952938,1796083200000000,1796083200000000,' vst3i '),
  (-1,4495589229808166234,1796084400000000,1796084400000000,'');
