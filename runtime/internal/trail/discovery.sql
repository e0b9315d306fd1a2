-- store.Schema describes this file. Append a migration, and never edit a released one.

CREATE TABLE IF NOT EXISTS agentkit_discovery_steps (
  id {serial} NOT NULL,
  began_at BIGINT NOT NULL,
  results BIGINT NOT NULL,
  unmatched_words BIGINT NOT NULL,
  step {name} NOT NULL,
  subject {name} NOT NULL,
  client {name} NOT NULL,
  token_id {name} NOT NULL,
  tool {name} NOT NULL,
  outcome {name} NOT NULL,
  query {text} NOT NULL,
  ranked {text} NOT NULL,
  unmatched {text} NOT NULL);
CREATE INDEX agentkit_discovery_steps_began_at ON agentkit_discovery_steps (began_at);
CREATE INDEX agentkit_discovery_steps_step_began_at_id ON agentkit_discovery_steps (step, began_at, id);
CREATE INDEX agentkit_discovery_steps_subject_began_at_id ON agentkit_discovery_steps (subject, began_at, id);

-- migration 2
ALTER TABLE agentkit_discovery_steps ADD COLUMN namespace {name} NOT NULL DEFAULT '';
