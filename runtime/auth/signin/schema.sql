-- store.Schema describes this file. Append a migration, and never edit a released one.

CREATE TABLE IF NOT EXISTS agentkit_signin_clients (
  id {name} NOT NULL,
  secret_hash {name} NOT NULL,
  name {name} NOT NULL,
  redirect_uris {text} NOT NULL,
  created_at BIGINT NOT NULL,
  allowed_at BIGINT NOT NULL,
  PRIMARY KEY (id));
CREATE INDEX agentkit_signin_clients_allowed_at_created_at ON agentkit_signin_clients (allowed_at, created_at);

CREATE TABLE IF NOT EXISTS agentkit_signin_codes (
  hash {name} NOT NULL,
  client_id {name} NOT NULL,
  challenge {name} NOT NULL,
  subject {name} NOT NULL,
  client {name} NOT NULL,
  tier {name} NOT NULL,
  scopes {text} NOT NULL,
  redirect_uri {text} NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (hash));
CREATE INDEX agentkit_signin_codes_expires_at ON agentkit_signin_codes (expires_at);

CREATE TABLE IF NOT EXISTS agentkit_signin_connections (
  token_id {name} NOT NULL,
  client_id {name} NOT NULL,
  subject {name} NOT NULL,
  family_hash {name} NOT NULL,
  refresh_hash {name} NOT NULL,
  salt {name} NOT NULL,
  created_at BIGINT NOT NULL,
  rotated_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (token_id));
CREATE INDEX agentkit_signin_connections_expires_at ON agentkit_signin_connections (expires_at);
CREATE INDEX agentkit_signin_connections_subject ON agentkit_signin_connections (subject);

CREATE TABLE IF NOT EXISTS agentkit_signin_access (
  hash {name} NOT NULL,
  scopes {text} NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (hash));
CREATE INDEX agentkit_signin_access_expires_at ON agentkit_signin_access (expires_at);

-- migration 2

ALTER TABLE agentkit_signin_codes ADD COLUMN account {name} NOT NULL DEFAULT '';
ALTER TABLE agentkit_signin_connections ADD COLUMN account {name} NOT NULL DEFAULT '';
CREATE INDEX agentkit_signin_connections_client_id ON agentkit_signin_connections (client_id);

CREATE TABLE IF NOT EXISTS agentkit_signin_spent (
  hash {name} NOT NULL,
  salt {name} NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (hash));
CREATE INDEX agentkit_signin_spent_expires_at ON agentkit_signin_spent (expires_at);
