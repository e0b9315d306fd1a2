// Drives the official clients, for the tests beside this file.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import * as v2 from "@modelcontextprotocol/client";
import * as v2stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const legacy = "2025-11-25";
export const modern = "2026-07-28";

// The folder where ./run has built the servers, and where every file goes.
export const work = process.env.INTEROP_WORK;
assert.ok(work, "start these tests with interop/mcp/run");

const env = { ...process.env, NO_COLOR: "1", MCP_CATALOG_PATH: join(work, "catalog.json"), MCP_STORAGE_DIR: work };

export const start = (command, ...args) => spawn(command, args, { cwd: work, env, stdio: ["ignore", "pipe", "pipe"], timeout: 600_000 });

export async function attempt(command, ...args) {
  const child = start(command, ...args);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { stdout, stderr, status };
}

// Returns the output of a command that must succeed.
export async function run(command, ...args) {
  const result = await attempt(command, ...args);
  assert.equal(result.status, 0, `${command} ${args.join(" ")}\n${result.stdout}\n${result.stderr}`);
  return result;
}

// Returns the first URL that a server prints. The rest of its output is dropped.
export function urlOf(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        const found = (output += chunk).match(/(http:\/\/127\.0\.0\.1:\d+)\D/);
        if (found) resolve(found[1]);
      });
    }
    server.on("error", reject).on("close", () => reject(new Error(`the server ended:\n${output}`)));
  });
}

const identity = { name: "interop", version: "1.0.0" };

const connector = (Client, Transport, options) => async (url, token) => {
  const client = new Client(identity, options);
  await client.connect(new Transport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }));
  return client;
};

// Each connects a release of the TypeScript SDK's client to a URL, with a token.
export const connectors = {
  [`1.x ${legacy}`]: connector(Client, StreamableHTTPClientTransport),
  [`2.x ${legacy}`]: connector(v2.Client, v2.StreamableHTTPClientTransport),
  [`2.x ${modern}`]: connector(v2.Client, v2.StreamableHTTPClientTransport, { versionNegotiation: { mode: { pin: modern } } }),
};

// Connects a 2.x client whose user answers each question with what answer returns.
// The target is a URL, or a program with its arguments.
export async function connectPerson(target, version, answer) {
  const pinned = version === modern ? { versionNegotiation: { mode: { pin: modern } } } : {};
  const client = new v2.Client(identity, { capabilities: { elicitation: { form: {} } }, ...pinned });
  client.setRequestHandler("elicitation/create", ({ params }) => answer(params.message));
  await client.connect(
    Array.isArray(target)
      ? new v2stdio.StdioClientTransport({ command: target[0], args: target.slice(1) })
      : new v2.StreamableHTTPClientTransport(new URL(target)),
  );
  return client;
}

export const eras = ["legacy", "modern"];

// Returns the Inspector's CLI, pointed at a target in a protocol era.
export function inspector(target, era) {
  const inspect = (...args) => run("mcp-inspector", "--cli", ...target, "--protocol-era", era, "--method", ...args);
  return {
    async list() {
      const { stdout, stderr } = await inspect("tools/list", "--strict");
      // --strict fails on errors only, and prints its warnings.
      assert.doesNotMatch(stderr, /warning/i);
      return JSON.parse(stdout).tools.map((tool) => tool.name);
    },
    call: async (name, ...pairs) => JSON.parse((await inspect("tools/call", "--tool-name", name, "--tool-arg", ...pairs)).stdout),
  };
}

export const overHTTP = (url, token) => [url, "--transport", "http", "--header", `Authorization: Bearer ${token}`];
