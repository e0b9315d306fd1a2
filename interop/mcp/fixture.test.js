// Points the official tools at the fixture server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import { attempt, connectPerson, connectors, eras, inspector, legacy, modern, overHTTP, start, urlOf, work } from "./clients.js";

const fixture = join(work, "fixture");
const server = start(fixture);
after(() => server.kill());
const base = await urlOf(server);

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
  "json-schema-2020-12",
  "dns-rebinding-protection",
];
const scenarios = {
  [legacy]: ["server-initialize", "ping", ...shared],
  [modern]: ["http-header-validation", "server-stateless", "caching", "server-sse-multiple-streams", ...shared],
};

// These scenarios have some checks for such features. Exactly those must fail.
const beyondTools = {
  "server-stateless": ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"],
  caching: ["prompts-list", "resources-list", "resources-templates-list"].map((list) => `sep-2549-${list}-caching-hints`),
};

describe("conformance", { concurrency: 2 }, () => {
  for (const [version, names] of Object.entries(scenarios)) {
    for (const name of names) {
      test(`${name} ${version}`, async () => {
        const { stdout, stderr } = await attempt("conformance", "server", "--url", `${base}/mcp`, "--scenario", name, "--spec-version", version);
        const expected = beyondTools[name] ?? [];
        const failed = [...stdout.matchAll(/\[([\w$-]+) *\] \S*FAILURE/g)].map((match) => match[1]);
        assert.deepEqual(failed, expected, stdout + stderr);
        // A scenario that does not apply fails nothing too.
        assert.match(stdout, new RegExp(`Passed: [1-9]\\d*/\\d+, ${expected.length} failed, 0 warnings`));
      });
    }
  }
});

describe("TypeScript client", () => {
  for (const [name, connect] of Object.entries(connectors)) {
    test(name, async (t) => {
      await assert.rejects(connect(`${base}/private`, "wrong"), /401|Unauthorized/);
      const client = await connect(`${base}/private`, "fixture");
      t.after(() => client.close());

      const { tools } = await client.listTools();
      assert.ok(tools.some((tool) => tool.name === "execute_tools"));
      const found = await client.callTool({ name: "search_tools", arguments: { query: "repeat" } });
      assert.equal(found.structuredContent.results[0].name, "echo");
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

describe("asking a person", () => {
  const ways = { [`stdio ${legacy}`]: [[fixture, "stdio"], legacy], [`stdio ${modern}`]: [[fixture, "stdio"], modern], [`http ${modern}`]: [`${base}/mcp`, modern] };
  for (const [name, [target, version]] of Object.entries(ways)) {
    test(name, async (t) => {
      const decide = (decision) => ({ action: "accept", content: { decision } });
      const answers = [decide("approve"), decide("reject"), { action: "decline" }];
      const client = await connectPerson(target, version, (message) => (message === "Save the note?" ? answers.shift() : { action: "cancel" }));
      t.after(() => client.close());
      for (const choice of ["yes", "no", "dismissed"]) {
        const result = await client.callTool({ name: "invoke_tool", arguments: { name: "save_note" } });
        assert.deepEqual(result.structuredContent, { choice });
      }
    });
  }
});

describe("Inspector", { concurrency: 2 }, () => {
  for (const [transport, target] of Object.entries({ stdio: [fixture, "stdio"], http: overHTTP(`${base}/private`, "fixture") })) {
    for (const era of eras) {
      test(`${transport} ${era}`, async () => {
        const { list, call } = inspector(target, era);
        assert.ok((await list()).includes("invoke_tool"));
        assert.equal((await call("describe_tool", "name=save_note")).structuredContent.read_only, false);
      });
    }
  }
});
