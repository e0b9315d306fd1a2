-- store.Schema describes this file. Append a migration, and never edit a released one.

CREATE TABLE IF NOT EXISTS agentkit_audit_events (
  id {serial} NOT NULL,
  began_at BIGINT NOT NULL,
  elapsed_us BIGINT NOT NULL,
  returned BIGINT NOT NULL,
  refused BIGINT NOT NULL,
  subject {name} NOT NULL,
  client {name} NOT NULL,
  token_id {name} NOT NULL,
  actor {name} NOT NULL,
  tool {name} NOT NULL,
  via {name} NOT NULL,
  outcome {name} NOT NULL,
  arguments_hash {name} NOT NULL,
  reference {name} NOT NULL,
  trace_parent {name} NOT NULL,
  lookup BOOLEAN NOT NULL,
  missed BOOLEAN NOT NULL,
  deprecated BOOLEAN NOT NULL);
CREATE INDEX agentkit_audit_events_began_at_id ON agentkit_audit_events (began_at, id);
CREATE INDEX agentkit_audit_events_client_began_at_id ON agentkit_audit_events (client, began_at, id);
CREATE INDEX agentkit_audit_events_subject_began_at_id ON agentkit_audit_events (subject, began_at, id);
CREATE INDEX agentkit_audit_events_tool_began_at_id ON agentkit_audit_events (tool, began_at, id);
CREATE INDEX agentkit_audit_events_outcome_began_at_id ON agentkit_audit_events (outcome, began_at, id);

CREATE TABLE IF NOT EXISTS agentkit_audit_totals (
  kind {word} NOT NULL,
  outcome {word} NOT NULL,
  client {name} NOT NULL,
  subject {name} NOT NULL,
  tool {name} NOT NULL,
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

-- migration 2
ALTER TABLE agentkit_audit_events ADD COLUMN reason {name} NOT NULL DEFAULT '';
ALTER TABLE agentkit_audit_events ADD COLUMN argument_names {name} NOT NULL DEFAULT '';
ALTER TABLE agentkit_audit_events ADD COLUMN arguments {text} NOT NULL DEFAULT '';
ALTER TABLE agentkit_audit_events ADD COLUMN budget_spent BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE agentkit_audit_events ADD COLUMN repeats BIGINT NOT NULL DEFAULT 0;

-- migration 3

-- The names of the records that a call returned, with a space before and after each. The
-- default is what a release that keeps none leaves, and means that they are unknown.
ALTER TABLE agentkit_audit_events ADD COLUMN records {document} NOT NULL DEFAULT ('*');

-- index.go describes this table.
CREATE TABLE IF NOT EXISTS agentkit_audit_index (
  shard BIGINT NOT NULL,
  segment BIGINT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  hashes {document} NOT NULL,
  PRIMARY KEY (shard, segment));
CREATE INDEX agentkit_audit_index_last_at ON agentkit_audit_index (last_at);
