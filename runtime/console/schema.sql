-- store.Schema describes this file. Append a migration, and never edit a released one.

CREATE TABLE IF NOT EXISTS agentkit_console_forms (
  id {name} NOT NULL,
  sent_at BIGINT NOT NULL,
  PRIMARY KEY (id));
