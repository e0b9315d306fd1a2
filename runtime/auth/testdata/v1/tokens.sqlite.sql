-- Frozen: tables as schema version 1 stores them. Add a sample; never edit this one.
CREATE TABLE agentkit_schema (
  name TEXT NOT NULL,
  version INTEGER NOT NULL,
  PRIMARY KEY (name));
CREATE TABLE agentkit_tokens (
  id TEXT NOT NULL,
  secret_hash TEXT NOT NULL,
  subject TEXT NOT NULL,
  client TEXT NOT NULL,
  tier TEXT NOT NULL,
  scopes TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  revoked_at INTEGER NOT NULL,
  last_used_at INTEGER NOT NULL,
  PRIMARY KEY (id));
INSERT INTO agentkit_schema (name, version) VALUES
  ('tokens',1);
INSERT INTO agentkit_tokens (id, secret_hash, subject, client, tier, scopes, created_at, expires_at, revoked_at, last_used_at) VALUES
  ('sampleactive','75ceb0e5e8d5d0ca7887971bdb8e4baa9e8b82d193d3513e73b4e88dc5b7195d','alice','editor','trusted','billing mcp:connect',1796115600000000,0,0,1796119200000000),
  ('samplerevoke','02c4f2198f51f78a609e345d3990d0951e97ddb80bf01784c554b5948bb26b22','alice','laptop','','mcp:connect',1796115600000000,0,1796115660000000,0),
  ('sampleexpire','10d6d59c4205d8880ae0d66227ec021740fd7bf93c07ba5b759a2a755202275a','bob','cron','','mcp:connect',1577836800000000,1580515200000000,0,0);
