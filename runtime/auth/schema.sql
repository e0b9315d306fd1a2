-- store.Schema describes this file. Append a migration, and never edit a released one.

CREATE TABLE IF NOT EXISTS agentkit_tokens (
  id {name} NOT NULL,
  secret_hash {name} NOT NULL,
  subject {name} NOT NULL,
  client {name} NOT NULL,
  tier {name} NOT NULL,
  scopes {text} NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  revoked_at BIGINT NOT NULL,
  last_used_at BIGINT NOT NULL,
  PRIMARY KEY (id));
