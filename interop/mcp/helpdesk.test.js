// Points the official clients at the helpdesk example: generated tools, real
// policies, a database and stored tokens.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import { connectors, eras, inspector, overHTTP, run, start, urlOf, work } from "./clients.js";

const helpdesk = [join(work, "helpdesk"), "--db", join(work, "helpdesk.db"), "mcp"];

const createToken = async (subject) =>
  JSON.parse((await run(...helpdesk, "token", "create", "--subject", subject, "--client", "interop", "--tier", "trusted", "--json")).stdout).secret;
// Alice is a manager, and Bob an agent who sees only some tickets.
const alice = await createToken("alice");
const bob = await createToken("bob");

const server = start(...helpdesk, "serve", "--http", "127.0.0.1:0");
after(() => server.kill());
const url = `${await urlOf(server)}/mcp`;

describe("TypeScript client on the helpdesk", () => {
  for (const [name, connect] of Object.entries(connectors)) {
    test(name, async (t) => {
      await assert.rejects(connect(url, `${bob}x`), /401|Unauthorized/);
      const callerWith = async (token) => {
        const client = await connect(url, token);
        t.after(() => client.close());
        // Once it has the list, the client checks each result against its output schema.
        await client.listTools();
        return (name, args) => client.callTool({ name, arguments: args });
      };
      const [asAlice, asBob] = [await callerWith(alice), await callerWith(bob)];

      const urgent = { filter: { priority: "urgent" } };
      const hers = (await asAlice("list_tickets", urgent)).structuredContent;
      const his = (await asBob("list_tickets", urgent)).structuredContent;
      assert.ok(his.denied > 0);
      const [{ count }] = (await asAlice("aggregate_tickets", urgent)).structuredContent.rows;
      assert.equal(his.rows.length + his.denied, count);

      const { id } = hers.rows.find((row) => !his.rows.some((seen) => seen.id === row.id));
      const got = await asAlice("get_ticket", { id, include: ["customer", "comments"] });
      assert.equal(got.structuredContent.row.id, id);
      assert.deepEqual(JSON.parse(got.content[0].text), got.structuredContent);
      assert.deepEqual(await asBob("get_ticket", { id }), await asBob("get_ticket", { id: 999999 }));

      const totals = await asAlice("aggregate_tickets", { ...urgent, group_by: ["priority"] });
      assert.deepEqual(totals.structuredContent.rows, [{ priority: "urgent", count }]);
      assert.match((await asAlice("describe_tables", {})).structuredContent.schema, /CREATE TABLE "?tickets/);
      const sql = "SELECT count(*) AS count FROM tickets WHERE priority = 'urgent'";
      assert.deepEqual((await asAlice("query_sql", { sql })).structuredContent.rows, [{ count }]);
      assert.equal((await asAlice("list_users", { filter: { password_hash: "x" } })).isError, true);
    });
  }
});

describe("Inspector on the helpdesk", { concurrency: 2 }, () => {
  // What comes before "--" is the server's command, flags included.
  const targets = { stdio: [...helpdesk, "serve", "--as", "bob", "--"], http: overHTTP(url, bob) };
  for (const [transport, target] of Object.entries(targets)) {
    for (const era of eras) {
      test(`${transport} ${era}`, async () => {
        const { list, call } = inspector(target, era);
        const names = await list();
        assert.ok(["get_ticket", "list_tickets", "search_tickets", "aggregate_tickets"].every((name) => names.includes(name)), `${names}`);
        const page = (await call("list_tickets", 'filter={"status":"open"}', "limit=2")).structuredContent;
        assert.deepEqual([page.rows.map((row) => row.status), page.truncated], [["open", "open"], true]);
        const { row } = (await call("get_ticket", `id=${page.rows[1].id}`)).structuredContent;
        assert.equal(row.subject, page.rows[1].subject);
      });
    }
  }
});
