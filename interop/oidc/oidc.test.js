// Signs in to the fixture through a real provider. Start it with ./run.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { newKey, signIn, startProvider } from "./provider.js";

const sdk = createRequire(new URL("../mcp/", import.meta.url));
const { Client } = sdk("@modelcontextprotocol/sdk/client/index.js");
const { UnauthorizedError } = sdk("@modelcontextprotocol/sdk/client/auth.js");
const { StreamableHTTPClientTransport } = sdk("@modelcontextprotocol/sdk/client/streamableHttp.js");

const first = newKey("first", "RS256");
const provider = await startProvider(first);
after(() => provider.stop());

// The fixture must know its own URL before it listens.
const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const address = `127.0.0.1:${probe.address().port}`;
await once(probe.close(), "close");

const resource = `http://${address}/mcp`;
const metadata = `http://${address}/.well-known/oauth-protected-resource/mcp`;
const env = { ...process.env, ISSUER: provider.issuer, RESOURCE: resource };
const server = spawn(process.env.FIXTURE, ["serve", "--http", address, "--no-rate-limit"], { env, stdio: ["ignore", "inherit", "pipe"] });
after(() => server.kill());
const log = createInterface(server.stderr);
assert.match((await once(log, "line"))[0], /agentkit: serving/);

function post(token) {
  return fetch(resource, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "whoami" } }),
  });
}

async function expect(token, status, error) {
  const response = await post(token);
  assert.equal(response.status, status);
  if (status === 401 || status === 403) {
    const code = error ? `error="${error}", ` : "";
    assert.equal(response.headers.get("WWW-Authenticate"), `Bearer ${code}scope="mcp:connect billing", resource_metadata="${metadata}"`);
  }
}

async function connect(t, options) {
  const client = new Client({ name: "test", version: "1" });
  t.after(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(resource), options));
  return client;
}

const names = async (client) => (await client.listTools()).tools.map((tool) => tool.name).sort();

test("a client that knows only the URL finds the provider, registers and signs in", async (t) => {
  const saved = {};
  const authProvider = {
    redirectUrl: "http://127.0.0.1/callback",
    clientMetadata: { redirect_uris: ["http://127.0.0.1/callback"], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => (saved.verifier = verifier),
    redirectToAuthorization: (url) => (saved.url = url),
  };
  await assert.rejects(connect(t, { authProvider }), UnauthorizedError);
  assert.equal(saved.url.searchParams.get("resource"), resource);

  const back = await signIn(saved.url, "alice");
  assert.ok(back.searchParams.has("code"), back.href);
  await new StreamableHTTPClientTransport(new URL(resource), { authProvider }).finishAuth(back.searchParams.get("code"));

  const client = await connect(t, { authProvider });
  assert.deepEqual((await client.callTool({ name: "whoami" })).structuredContent, { subject: "alice", client: saved.client.client_id });
  assert.deepEqual(await names(client), ["billing_only", "whoami"]);
});

test("a token's scopes decide which tools exist", async (t) => {
  const client = await connect(t, { requestInit: { headers: { Authorization: `Bearer ${await provider.token(resource)}` } } });
  assert.deepEqual(await names(client), ["whoami"]);
  await assert.rejects(client.callTool({ name: "billing_only" }), { code: -32602 });
});

test("stored tokens work beside the provider's", async () => {
  const secret = execFileSync(process.env.FIXTURE, ["token", "create", "--subject", "bob", "--client", "editor"], { encoding: "utf8", stdio: "pipe" });
  assert.deepEqual((await (await post(secret.trim())).json()).result.structuredContent, { subject: "bob", client: "editor" });
});

test("each refusal tells the client what to do", async (t) => {
  await expect(undefined, 401);
  await expect(await provider.token(resource, { scope: "billing" }), 403, "insufficient_scope");
  await expect(await provider.token(`http://${address}/another`), 401, "invalid_token");

  const sameKey = await startProvider(first);
  t.after(() => sameKey.stop());
  await expect(await sameKey.token(resource), 401, "invalid_token");

  const brief = await provider.token(resource, { client: "brief" });
  await sleep(2100);
  await expect(brief, 401, "invalid_token");
});

test("keys rotate without a restart", async () => {
  const [second, third] = [newKey("second", "ES256"), newKey("third", "RS256")];
  const ofFirst = await provider.token(resource);
  await expect(ofFirst, 200);

  provider.use(second, first);
  const ofSecond = await provider.token(resource);
  await expect(ofSecond, 200);
  await expect(ofFirst, 200);

  provider.use(third, second);
  await expect(await provider.token(resource), 200);
  await expect(ofSecond, 200);
  await expect(ofFirst, 401, "invalid_token");
});

test("while the provider is down, known keys work and a new one is a 503", async () => {
  const known = await provider.token(resource);
  await expect(known, 200);
  provider.use(newKey("fourth", "ES256"));
  const unknown = await provider.token(resource);
  provider.stop();
  await expect(unknown, 503);
  await expect(known, 200);
});
