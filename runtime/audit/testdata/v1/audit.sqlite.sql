-- Frozen: tables as schema version 1 stores them. Add a sample; never edit this one.
CREATE TABLE agentkit_schema (
  name TEXT NOT NULL,
  version INTEGER NOT NULL,
  PRIMARY KEY (name));
CREATE TABLE agentkit_audit_events (
  id INTEGER PRIMARY KEY NOT NULL,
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
  deprecated BOOLEAN NOT NULL);
CREATE INDEX agentkit_audit_events_began_at_id ON agentkit_audit_events (began_at, id);
CREATE INDEX agentkit_audit_events_client_began_at_id ON agentkit_audit_events (client, began_at, id);
CREATE INDEX agentkit_audit_events_subject_began_at_id ON agentkit_audit_events (subject, began_at, id);
CREATE INDEX agentkit_audit_events_tool_began_at_id ON agentkit_audit_events (tool, began_at, id);
CREATE INDEX agentkit_audit_events_outcome_began_at_id ON agentkit_audit_events (outcome, began_at, id);
CREATE TABLE agentkit_audit_totals (
  kind TEXT NOT NULL,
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
CREATE INDEX agentkit_audit_totals_bucket ON agentkit_audit_totals (bucket);
CREATE INDEX agentkit_audit_totals_kind_misses ON agentkit_audit_totals (kind, misses);
INSERT INTO agentkit_schema (name, version) VALUES
  ('audit',1);
INSERT INTO agentkit_audit_events (began_at, elapsed_us, returned, refused, subject, client, token_id, actor, tool, via, outcome, arguments_hash, reference, trace_parent, lookup, missed, deprecated) VALUES
  (1796115600000000,1500,2,1,'alice','editor','sampleactive','root','v1__get_ticket','console','ok','0123abcd','REF','00-1-2-01',true,true,true);
INSERT INTO agentkit_audit_totals (kind, client, subject, tool, bucket, outcome, calls, returned, refused, misses, elapsed_us, within_250_us, within_500_us, within_1000_us, within_2000_us, within_5000_us, within_10000_us, within_20000_us, within_50000_us, within_100000_us, within_200000_us, within_500000_us, within_1000000_us, within_3000000_us, slower, slowest_us, last_at) VALUES
  ('client','editor','','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('client_tool','editor','','v1__get_ticket',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('deprecated','editor','','v1__get_ticket',1796115600000000,'',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('hour','','','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('lookups','editor','alice','',1796115600000000,'',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('minute','','','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('subject','','alice','',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000),
  ('tool','','','v1__get_ticket',1796115600000000,'ok',1,2,1,1,1500,0,0,0,1,0,0,0,0,0,0,0,0,0,0,1500,1796115600000000);
CREATE TABLE agentkit_discovery_steps (
  id INTEGER PRIMARY KEY NOT NULL,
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
  unmatched TEXT NOT NULL);
CREATE INDEX agentkit_discovery_steps_began_at ON agentkit_discovery_steps (began_at);
CREATE INDEX agentkit_discovery_steps_step_began_at_id ON agentkit_discovery_steps (step, began_at, id);
CREATE INDEX agentkit_discovery_steps_subject_began_at_id ON agentkit_discovery_steps (subject, began_at, id);
INSERT INTO agentkit_schema (name, version) VALUES
  ('discovery',1);
INSERT INTO agentkit_discovery_steps (began_at, results, unmatched_words, step, subject, client, token_id, tool, outcome, query, ranked, unmatched) VALUES
  (1796115600000000,2,1,'search','alice','editor','sampleactive','','ok','refund my order','refund_order get_order','my'),
  (1796115601000000,0,0,'describe','alice','editor','sampleactive','refund_order','ok','','',''),
  (1796115602000000,0,0,'call','alice','editor','sampleactive','refund_order','ok','','','');
