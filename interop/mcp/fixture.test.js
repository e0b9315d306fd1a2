// Points the official tools at the fixture server. Start it with ./run.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";

import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const legacy = "2025-11-25";
const modern = "2026-07-28";

const fixture = process.env.FIXTURE;
const server = spawn(fixture, { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
const [base] = await once(createInterface(server.stdout), "line");

// Returns a command's standard output. Its files go beside the fixture.
async function run(command, ...args) {
  const cwd = dirname(fixture);
  const env = { ...process.env, NO_COLOR: "1", MCP_CATALOG_PATH: join(cwd, "catalog.json"), MCP_STORAGE_DIR: cwd };
  try {
    return (await promisify(execFile)(command, args, { cwd, env, timeout: 120_000 })).stdout;
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

// The suite's other scenarios are for features that a tools-only, stateless server
// does not declare: prompts, resources, logging, sampling, elicitation and tasks.
const shared = [
  "tools-list",
  "tools-call-simple-text",
  "tools-call-image",
  "tools-call-audio",
  "tools-call-embedded-resource",
  "tools-call-mixed-content",
  "tools-call-error",
  "dns-rebinding-protection",
];
const scenarios = {
  [legacy]: ["server-initialize", "ping", ...shared],
  [modern]: ["http-header-validation", ...shared],
};

describe("conformance", { concurrency: 2 }, () => {
  for (const [version, names] of Object.entries(scenarios)) {
    for (const name of names) {
      test(`${name} ${version}`, async () => {
        const report = await run("conformance", "server", "--url", `${base}/mcp`, "--scenario", name, "--spec-version", version);
        // A scenario that does not apply exits with 0 too.
        assert.match(report, /Passed: ([1-9]\d*)\/\1, 0 failed/);
      });
    }
  }
});

describe("TypeScript client", () => {
  const url = new URL(`${base}/private`);
  const identity = { name: "interop", version: "1.0.0" };
  const clients = {
    [`1.x ${legacy}`]: () => [new Client(identity), StreamableHTTPClientTransport],
    [`2.x ${legacy}`]: () => [new v2.Client(identity), v2.StreamableHTTPClientTransport],
    [`2.x ${modern}`]: () => [new v2.Client(identity, { versionNegotiation: { mode: { pin: modern } } }), v2.StreamableHTTPClientTransport],
  };
  for (const [name, make] of Object.entries(clients)) {
    const connect = async (token) => {
      const [client, Transport] = make();
      await client.connect(new Transport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } }));
      return client;
    };
    test(name, async (t) => {
      await assert.rejects(connect("wrong"), /401|Unauthorized/);
      const client = await connect("fixture");
      t.after(() => client.close());

      const { tools } = await client.listTools();
      assert.ok(tools.some((tool) => tool.name === "execute_tools"));
      const calls = [
        { id: "a", name: "echo", arguments: { n: 7 } },
        { id: "b", name: "echo", arguments: { m: { $ref: "a.n" } } },
      ];
      const batch = await client.callTool({ name: "execute_tools", arguments: { calls } });
      assert.deepEqual(batch.structuredContent.results[1].result, { m: 7 });
      assert.deepEqual(JSON.parse(batch.content[0].text), batch.structuredContent);
      assert.equal((await client.callTool({ name: "describe_tool", arguments: {} })).isError, true);
      await assert.rejects(client.callTool({ name: "absent" }), { code: -32602 });
    });
  }
});

describe("Inspector", { concurrency: 2 }, () => {
  const targets = {
    stdio: [fixture, "stdio"],
    http: [`${base}/private`, "--transport", "http", "--header", "Authorization: Bearer fixture"],
  };
  for (const [transport, target] of Object.entries(targets)) {
    for (const era of ["legacy", "modern"]) {
      test(`${transport} ${era}`, async () => {
        const inspect = async (...args) => JSON.parse(await run("mcp-inspector", "--cli", ...target, "--protocol-era", era, ...args));
        const { tools } = await inspect("--method", "tools/list", "--strict");
        assert.ok(tools.some((tool) => tool.name === "invoke_tool"));
        const described = await inspect("--method", "tools/call", "--tool-name", "describe_tool", "--tool-arg", "name=save_note");
        assert.equal(described.structuredContent.read_only, false);
      });
    }
  }
});
