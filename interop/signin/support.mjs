// The helpdesk, a browser, and a desktop client with its loopback listener.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { after } from "node:test";

import { launch } from "../browser/support.js";

const load = createRequire(new URL("../mcp/", import.meta.url));
export const sdks = {
  v1: {
    ...load("@modelcontextprotocol/sdk/client/index.js"),
    ...load("@modelcontextprotocol/sdk/client/auth.js"),
    ...load("@modelcontextprotocol/sdk/client/streamableHttp.js"),
    finish: (transport, answer) => transport.finishAuth(answer.get("code")),
  },
  // This one also checks the iss parameter.
  v2: { ...load("@modelcontextprotocol/client"), finish: (transport, answer) => transport.finishAuth(answer) },
};

const program = join(process.env.WORK, "helpdesk");
// An empty database on a server, if one is given, stands in for the file.
export const server = process.env.HELPDESK_DB;
const command = (line) => ["--db", server || join(process.env.WORK, "helpdesk.db"), "mcp", ...line.split(" ")];

// Changes the helpdesk's database, as the application's own pages would.
export function change(sql) {
  const db = new DatabaseSync(join(process.env.WORK, "helpdesk.db"), { timeout: 5000 });
  db.exec(sql);
  db.close();
}

export const admin = execFileSync(program, command("token create --subject operator --client console --scope mcp:admin"), { encoding: "utf8", stdio: "pipe" }).trim();

async function startHelpdesk() {
  const child = spawn(program, command("serve --http 127.0.0.1:0 --console --login"), { stdio: ["ignore", "pipe", "pipe"] });
  after(() => child.kill());
  let output = "", log = "";
  child.stderr.on("data", (text) => (log += text));
  for await (const line of createInterface(child.stdout)) {
    const found = /(?<url>http:\S+)[^]*password +(?<password>\S+)/.exec((output += line + "\n"));
    if (found) return found.groups;
  }
  throw new Error(`the helpdesk did not start:\n${output}${log}`);
}

export const { url, password } = await startHelpdesk();
export const origin = new URL(url).origin;

// The client's listener. It is also another site than the helpdesk, with the pages
// that a test puts in site.pages.
export const site = { pages: {}, connections: 0 };
const listener = createServer((request, response) => response.setHeader("Content-Type", "text/html").end(site.pages[request.url] ?? "Back at the client"));
listener.on("connection", () => site.connections++);
await once(listener.listen(0, "127.0.0.1"), "listening");
after(() => listener.close().closeAllConnections());
site.url = `http://localhost:${listener.address().port}`;

const browser = await launch();
after(() => browser.close());

// Returns a page in a browser of its own, where nobody is signed in.
export async function newPage(t, options) {
  const context = await browser.newContext(options);
  t.after(() => context.close());
  context.setDefaultTimeout(60_000);
  return context.newPage();
}

export async function press(page, name) {
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name, exact: true }).click()]);
}

export async function logIn(page, login, secret = password) {
  await page.getByLabel("Login").fill(login);
  await page.getByLabel("Password").fill(secret);
  await press(page, "Sign in");
}

// Returns what the browser has brought back to the client.
export function answerOn(page) {
  assert.ok(page.url().startsWith(`${site.url}/back?`), page.url());
  return new URL(page.url()).searchParams;
}

// A Desktop is a client that is given nothing but the helpdesk's URL.
export class Desktop {
  saved = {};

  constructor(sdk, name) {
    const saved = this.saved;
    this.sdk = sdk;
    this.authProvider = {
      redirectUrl: `${site.url}/back`,
      // It registers without the port, as a desktop client does.
      clientMetadata: { client_name: name, redirect_uris: ["http://localhost/back"], token_endpoint_auth_method: "none" },
      state: () => "a state",
      clientInformation: () => saved.client,
      saveClientInformation: (client) => (saved.client = client),
      tokens: () => saved.tokens,
      saveTokens: (tokens) => (saved.tokens = tokens),
      codeVerifier: () => saved.verifier,
      saveCodeVerifier: (verifier) => (saved.verifier = verifier),
      discoveryState: () => saved.discovery,
      saveDiscoveryState: (state) => (saved.discovery = state),
      redirectToAuthorization: (address) => (saved.address = address),
      invalidateCredentials: () => delete saved.tokens,
    };
  }

  // Returns another window of the application, which starts from what this one has saved.
  copy() {
    const copy = new Desktop(this.sdk, this.authProvider.clientMetadata.client_name);
    Object.assign(copy.saved, this.saved);
    return copy;
  }

  transport() {
    return new this.sdk.StreamableHTTPClientTransport(new URL(url), { authProvider: this.authProvider });
  }

  async connect(t) {
    const client = new this.sdk.Client({ name: "test", version: "1" });
    t.after(() => client.close());
    await client.connect(this.transport());
    return client;
  }

  // Returns the address that the client would open, with any changes to its query.
  async begin(t, changes = {}) {
    await assert.rejects(this.connect(t), this.sdk.UnauthorizedError);
    const address = new URL(this.saved.address);
    for (const [name, value] of Object.entries(changes)) address.searchParams.set(name, value);
    return address.href;
  }

  finish(page) {
    return this.sdk.finish(this.transport(), answerOn(page));
  }

  async post(endpoint, form) {
    const response = await fetch(`${url}/oauth/${endpoint}`, { method: "POST", body: new URLSearchParams({ client_id: this.saved.client.client_id, ...form }) });
    return response.json();
  }

  refresh(token) {
    return this.post("token", { grant_type: "refresh_token", refresh_token: token });
  }
}

// Returns the status of a call with an access token.
export async function statusOf(token) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream", Authorization: `Bearer ${token}` },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_users" } }),
  });
  return response.status;
}
