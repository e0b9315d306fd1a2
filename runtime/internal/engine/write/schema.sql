-- store.Schema describes this file. Append a migration, and never edit a released one.

CREATE TABLE IF NOT EXISTS agentkit_changes (
  subject {name} NOT NULL,
  request_id {name} NOT NULL,
  id {word} NOT NULL,
  client {name} NOT NULL,
  token_id {name} NOT NULL,
  tool {name} NOT NULL,
  arguments {name} NOT NULL,
  status {word} NOT NULL,
  made_at BIGINT NOT NULL,
  decided_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  decided_by {name} NOT NULL,
  detail {document} NOT NULL,
  PRIMARY KEY (subject, request_id));
CREATE INDEX agentkit_changes_id ON agentkit_changes (id);
CREATE INDEX agentkit_changes_made_at ON agentkit_changes (made_at);
CREATE INDEX agentkit_changes_status ON agentkit_changes (status);
