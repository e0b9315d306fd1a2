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

-- migration 2

-- A change that is applied has a row here for each of its records, children and all.
-- Until then they are in the detail of agentkit_changes, with long values clipped.
-- record_key is such as id=45, or a digest of that if it is too long. detail has what
-- people may be shown, and takes new members without a migration. copies is for what
-- only an undo may read, such as whole and unmasked values or the stamp of a soft delete.
-- A change whose copies are empty cannot be undone.
CREATE TABLE IF NOT EXISTS agentkit_change_records (
  change_id {word} NOT NULL,
  ordinal BIGINT NOT NULL,
  made_at BIGINT NOT NULL,
  resource {name} NOT NULL,
  record_key {name} NOT NULL,
  detail {document} NOT NULL,
  copies {document} NOT NULL,
  PRIMARY KEY (change_id, ordinal));
CREATE INDEX agentkit_change_records_key ON agentkit_change_records (resource, record_key);
CREATE INDEX agentkit_change_records_made_at ON agentkit_change_records (made_at);

-- Who had approved a change that was then rejected, and when. An approved request that was
-- replaced keeps its row instead, with a newline and its id after its request_id.
ALTER TABLE agentkit_changes ADD COLUMN overruled_by {name} NOT NULL DEFAULT '';
ALTER TABLE agentkit_changes ADD COLUMN overruled_at BIGINT NOT NULL DEFAULT 0;
-- The id of the change that took this one back.
ALTER TABLE agentkit_changes ADD COLUMN undone_by {word} NOT NULL DEFAULT '';
-- The size of detail. It is 0 in a row of the first release, whose detail has its records
-- even once it is applied.
ALTER TABLE agentkit_changes ADD COLUMN detail_bytes BIGINT NOT NULL DEFAULT 0;

-- migration 3

-- The caller's claim "account", if it had one. It tells the holders of one subject apart.
ALTER TABLE agentkit_changes ADD COLUMN account {name} NOT NULL DEFAULT '';
