-- Frozen: tables as migration 2 stores them. Add a sample; never edit this one.
CREATE TABLE IF NOT EXISTS agentkit_schema (
  name VARBINARY(32) NOT NULL,
  version BIGINT NOT NULL,
  PRIMARY KEY (name));
CREATE TABLE IF NOT EXISTS agentkit_tokens (
  id VARBINARY(255) NOT NULL,
  secret_hash VARBINARY(255) NOT NULL,
  subject VARBINARY(255) NOT NULL,
  client VARBINARY(255) NOT NULL,
  tier VARBINARY(255) NOT NULL,
  scopes VARBINARY(8000) NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  revoked_at BIGINT NOT NULL,
  last_used_at BIGINT NOT NULL,
  PRIMARY KEY (id));
CREATE TABLE IF NOT EXISTS agentkit_signin_clients (
  id VARBINARY(255) NOT NULL,
  secret_hash VARBINARY(255) NOT NULL,
  name VARBINARY(255) NOT NULL,
  redirect_uris VARBINARY(8000) NOT NULL,
  created_at BIGINT NOT NULL,
  allowed_at BIGINT NOT NULL,
  PRIMARY KEY (id));
CREATE INDEX agentkit_signin_clients_allowed_at_created_at ON agentkit_signin_clients (allowed_at, created_at);
CREATE TABLE IF NOT EXISTS agentkit_signin_codes (
  hash VARBINARY(255) NOT NULL,
  client_id VARBINARY(255) NOT NULL,
  challenge VARBINARY(255) NOT NULL,
  subject VARBINARY(255) NOT NULL,
  client VARBINARY(255) NOT NULL,
  tier VARBINARY(255) NOT NULL,
  scopes VARBINARY(8000) NOT NULL,
  redirect_uri VARBINARY(8000) NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (hash));
CREATE INDEX agentkit_signin_codes_expires_at ON agentkit_signin_codes (expires_at);
CREATE TABLE IF NOT EXISTS agentkit_signin_connections (
  token_id VARBINARY(255) NOT NULL,
  client_id VARBINARY(255) NOT NULL,
  subject VARBINARY(255) NOT NULL,
  family_hash VARBINARY(255) NOT NULL,
  refresh_hash VARBINARY(255) NOT NULL,
  salt VARBINARY(255) NOT NULL,
  created_at BIGINT NOT NULL,
  rotated_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (token_id));
CREATE INDEX agentkit_signin_connections_expires_at ON agentkit_signin_connections (expires_at);
CREATE INDEX agentkit_signin_connections_subject ON agentkit_signin_connections (subject);
CREATE TABLE IF NOT EXISTS agentkit_signin_access (
  hash VARBINARY(255) NOT NULL,
  scopes VARBINARY(8000) NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (hash));
CREATE INDEX agentkit_signin_access_expires_at ON agentkit_signin_access (expires_at);
ALTER TABLE agentkit_signin_codes ADD COLUMN account VARBINARY(255) NOT NULL DEFAULT '';
ALTER TABLE agentkit_signin_connections ADD COLUMN account VARBINARY(255) NOT NULL DEFAULT '';
CREATE INDEX agentkit_signin_connections_client_id ON agentkit_signin_connections (client_id);
CREATE TABLE IF NOT EXISTS agentkit_signin_spent (
  hash VARBINARY(255) NOT NULL,
  salt VARBINARY(255) NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (hash));
CREATE INDEX agentkit_signin_spent_expires_at ON agentkit_signin_spent (expires_at);
INSERT INTO agentkit_schema (name, version) VALUES
  ('signin',1),
  ('signin.2',1),
  ('tokens',1);
INSERT INTO agentkit_tokens (id, secret_hash, subject, client, tier, scopes, created_at, expires_at, revoked_at, last_used_at) VALUES
  ('zxh3mdqrfxqh','08409b3b993796ba6da37ea3e5751f260f7a4cb1b7e47f6e1d58e599872a082e','alice','Editor (client.example)','staff','billing mcp:connect',1798710935433503,4102444800000000,0,0);
INSERT INTO agentkit_signin_clients (id, secret_hash, name, redirect_uris, created_at, allowed_at) VALUES
  ('i5i5ptbtbe5wgaah4wdixmqyem','','Editor','https://client.example/back?tab=1 http://127.0.0.1/back http://localhost:3000/back',1798710935424414,1798710935481841);
INSERT INTO agentkit_signin_codes (hash, client_id, challenge, subject, client, tier, scopes, redirect_uri, expires_at, account) VALUES
  ('345bee01cfda6ba20f2a57f30473743cbf07fd9b25da7dcda2e9d847a5adc95e','i5i5ptbtbe5wgaah4wdixmqyem','E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM','alice','Editor (client.example)','staff','mcp:connect billing','https://client.example/back?tab=1',4102444800000000,'7'),
  ('ce0219456bc97591f0c697b2e6930637e32d12f794265405034b1e483710a765','i5i5ptbtbe5wgaah4wdixmqyem','E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM','alice','Editor (client.example)','staff','mcp:connect','https://client.example/back?tab=1',4102444800000000,'7');
INSERT INTO agentkit_signin_connections (token_id, client_id, subject, family_hash, refresh_hash, salt, created_at, rotated_at, expires_at, account) VALUES
  ('zxh3mdqrfxqh','i5i5ptbtbe5wgaah4wdixmqyem','alice','eedc533c938efd17bbd43f5f7a0aa851385f7e5fa55126d13c4a2747bebf68dd','75ac6db6f986c47c3f75ca112ac6565ad204e44538784476dec5b76078eb55b8','',1798710935433503,0,4102444800000000,'7');
INSERT INTO agentkit_signin_access (hash, scopes, expires_at) VALUES
  ('3059fdf16e45db4e23055beb486a757f11f79c69387e723452b3f603daadc9c0','billing mcp:connect',4102444800000000),
  ('cbc21b6544a5d3172f444956d2ccab927e5c45b70ce0a181dcc840b31c99607b','billing mcp:connect',4102444800000000);
INSERT INTO agentkit_signin_spent (hash, salt, expires_at) VALUES
  ('8351f7bf930700c4a91150de4418a2a6bdb6251b774f347c4a5747c585ab3f6f','mgnjzusfbzk4vrx23wjonvdawj',4102444800000000);
