// Signs in through the helpdesk's own login. Start it with ./run.
import assert from "node:assert/strict";
import { test } from "node:test";

import { back, phone, signIn as signInToConsole } from "../browser/support.js";
import { admin, answerOn, change, Desktop, logIn, newPage, origin, press, sdks, server, site, statusOf } from "./support.mjs";

const text = (page) => page.locator("body").innerText();
const staffSeenBy = async (client) => (await client.callTool({ name: "list_users", arguments: { fields: ["login"] } })).structuredContent.rows.map((user) => user.login);

// Returns a client and a page that shows its request to a user.
async function atConsent(t, { login = "bob", name = "Editor", changes, options } = {}) {
  const [desktop, page] = [new Desktop(sdks.v2, name), await newPage(t, options)];
  const address = await desktop.begin(t, changes);
  await page.goto(address);
  await logIn(page, login);
  return { desktop, page, address };
}

for (const [version, login, stranger] of [["v1", "alice", "carol"], ["v2", "carol", "alice"]]) {
  test(`a ${version} client that knows only the URL signs in, calls, refreshes, and is cut off from the console`, async (t) => {
    const [desktop, page] = [new Desktop(sdks[version], `Editor ${version}`), await newPage(t)];
    const complaints = [];
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
    await page.goto(await desktop.begin(t));
    await logIn(page, login);
    assert.match(await text(page), new RegExp(`Editor ${version} asks to use helpdesk as you, ${login}[^]*localhost[^]*customers.*tickets`));
    await press(page, "Allow");
    assert.deepEqual([answerOn(page).get("iss"), answerOn(page).get("state"), complaints], [origin, "a state", []]);
    await desktop.finish(page);

    // Each window has a transport of its own, since the v1 SDK fails a call whose 401
    // arrives after another call on the same transport has refreshed.
    const windows = [desktop, desktop.copy(), desktop.copy()];
    const clients = await Promise.all(windows.map((window) => window.connect(t)));
    const [client] = clients;
    const staff = await staffSeenBy(client);
    assert.ok(staff.includes(login) && !staff.includes(stranger), staff.join());

    // When their access token is no good, they all refresh at once, and get one successor.
    const first = desktop.saved.tokens;
    for (const { saved } of windows) saved.tokens = { ...first, access_token: first.access_token.slice(0, -20) + "a".repeat(20) };
    assert.deepEqual(await Promise.all(clients.map(staffSeenBy)), [staff, staff, staff]);
    const last = desktop.saved.tokens;
    assert.notEqual(last.refresh_token, first.refresh_token);
    assert.deepEqual(windows.map(({ saved }) => saved.tokens.refresh_token), Array(3).fill(last.refresh_token));

    const operator = await newPage(t);
    await signInToConsole(operator, `${origin}/console/tokens`, admin);
    await operator.getByRole("button", { name: `Revoke the token of ${login} on Editor ${version} (localhost)` }).click();
    await press(operator, "Revoke token");

    delete desktop.saved.address;
    await assert.rejects(staffSeenBy(client), sdks[version].UnauthorizedError);
    assert.ok(desktop.saved.address, "the client should have gone back to the consent page");
    assert.equal(await statusOf(last.access_token), 401);
    assert.equal((await desktop.refresh(last.refresh_token)).error, "invalid_grant");
  });
}

test("a client writes only once its user has ticked that, and the same login approves a write", async (t) => {
  const { desktop, page } = await atConsent(t, { login: "alice" });
  assert.match(await text(page), /Make changes in your name\s+.*solve ticket/);
  await press(page, "Allow");
  await desktop.finish(page);
  await assert.rejects((await desktop.connect(t)).callTool({ name: "solve_ticket" }), { code: -32602 });

  delete desktop.saved.tokens;
  await page.goto(await desktop.begin(t));
  await page.getByLabel("Make changes in your name").check();
  await press(page, "Allow");
  await desktop.finish(page);
  const client = await desktop.connect(t);
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
  const solve = { id: (await call("list_tickets", { filter: { status: { eq: "open" } }, limit: 1 })).rows[0].id, resolution: "fixed" };
  const asked = await call("solve_ticket", solve);
  await page.goto(asked.approval_url);
  await press(page, "Approve");
  assert.equal((await call("solve_ticket", { ...solve, request_id: asked.request_id })).status, "applied");
});

test("on a phone, a user approves ten tickets, undoes a change and disconnects the client, whose next call is refused", async (t) => {
  const { desktop, page } = await atConsent(t, { login: "alice", name: "Pocket", options: { viewport: phone } });
  const agents = await page.getByRole("link", { name: "Your agents" }).first().getAttribute("href");
  await page.getByLabel("Make changes in your name").check();
  await press(page, "Allow");
  await desktop.finish(page);
  const client = await desktop.connect(t);
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
  const follow = (name) => Promise.all([page.waitForEvent("load"), page.getByRole("link", { name }).first().click()]);
  const fits = async () => assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  const [{ id, priority }, ...ten] = (await call("list_tickets", { filter: { status: { eq: "open" }, priority: { ne: "low" } }, limit: 11 })).rows;
  await call("update_ticket", { id, set: { priority: "low" } });
  const solve = { id: ten.map((ticket) => ticket.id), resolution: "fixed", note: "We have mended this for you. ".repeat(8) + "W".repeat(60) };
  const asked = await call("solve_ticket", solve);

  const stranger = await newPage(t);
  await stranger.goto(asked.approval_url);
  await logIn(stranger, "bob");
  assert.match(await text(stranger), /no such change for this account[^]*Signed in as bob/);
  await stranger.getByRole("link", { name: "Use another account" }).click();
  await logIn(stranger, "alice");
  assert.equal(stranger.url(), asked.approval_url);

  await page.goto(origin + agents);
  await follow("Review: run “solve” on 10 tickets");
  assert.equal(await page.locator("h1").innerText(), "If you approve, the agent will run “solve” on 10 tickets.");
  assert.ok((await text(page)).includes(ten[9].subject));
  const approve = page.getByRole("button", { name: "Approve" });
  const [button, label] = [await approve.boundingBox(), await page.getByText("resolution", { exact: true }).boundingBox()];
  assert.ok(button.y + button.height <= phone.height && label.width > 50, JSON.stringify({ button, label }));
  assert.ok(await page.evaluate(() => document.documentElement.scrollHeight < 2 * innerHeight));
  await fits();
  await Promise.all([page.waitForEvent("load"), approve.dblclick()]);
  assert.match(await text(page), /Approved, and not yet applied/);
  assert.equal((await call("solve_ticket", { ...solve, request_id: asked.request_id })).status, "applied");
  await back(page);
  assert.doesNotMatch(await text(page), /If you approve/);

  await page.goto(asked.approval_url);
  await follow("Your agents");
  await fits();
  await follow(/^Undo/);
  await press(page, "Undo it");
  assert.equal((await call("get_ticket", { id })).row.priority, priority);

  await follow("Your agents");
  assert.match(await text(page), /Pocket \(localhost\)\s+Last used[^]*solve ticket/);
  await page.getByRole("button", { name: "Disconnect Pocket (localhost)" }).click();
  await press(page, "Disconnect");
  assert.match(await text(page), /Pocket \(localhost\) is disconnected/);
  assert.equal(await statusOf(desktop.saved.tokens.access_token), 401);
  await assert.rejects(call("get_ticket", { id }), sdks.v2.UnauthorizedError);

  await signInToConsole(page, `${origin}/console/changes?record=ticket:${id}`, admin);
  assert.match(await text(page), /Undo a change to 1 ticket applied[^]*undone/);
  await fits();
});

test("the login turns away a wrong password and a user who has left, and leads to no other site", async (t) => {
  const page = await newPage(t);
  await page.goto(`${origin}/login?next=${encodeURIComponent(site.url.replace("http:", ""))}`);
  for (const attempt of [["alice", "a guess"], ["frank"]]) {
    await logIn(page, ...attempt);
    assert.match(await text(page), /login or password is wrong/);
  }
  await logIn(page, "alice");
  assert.equal(page.url(), `${origin}/login`);
});

test("a client's name stays text, on a phone too, and the user can say no", async (t) => {
  const name = `<img src=x onerror=alert(1)>${"W".repeat(50)}`;
  const { page } = await atConsent(t, { name, options: { viewport: { width: 340, height: 700 } } });
  assert.equal(await page.locator("#client").textContent(), name);
  assert.ok(await page.evaluate(() => document.images.length === 0 && document.documentElement.scrollWidth <= innerWidth));
  await press(page, "Cancel");
  assert.deepEqual([answerOn(page).get("error"), answerOn(page).has("code")], ["access_denied", false]);
});

test("a request with a mistake is refused, and returns only to the client's own address", async (t) => {
  const { desktop, page } = await atConsent(t);
  for (const [changes, error] of [
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ code_challenge: "" }, "invalid_request"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ resource: `${origin}/other` }, "invalid_target"],
  ]) {
    await page.goto(await desktop.begin(t, changes));
    assert.deepEqual([answerOn(page).get("error"), answerOn(page).get("iss")], [error, origin]);
  }
  const connections = site.connections;
  for (const [changes, reason] of [
    [{ redirect_uri: `${site.url}/elsewhere` }, /not one that the client registered/],
    [{ client_id: "stranger" }, /not registered here/],
    [{ client_id: `https://127.0.0.1:${new URL(site.url).port}/client.json` }, /must be at a public address/],
  ]) {
    await page.goto(await desktop.begin(t, changes));
    assert.match(await text(page), reason);
  }
  assert.equal(site.connections, connections);
});

test("another site can neither frame the consent page nor send its form", async (t) => {
  const { page, address } = await atConsent(t);
  const token = await page.locator("[name=form_token]").inputValue();
  site.pages["/frame"] = `<iframe src="${address}"></iframe>`;
  site.pages["/form"] = `<form method=post action="${address}"><input name=form_token value=${token}><button name=decision value=allow>Win</button></form>`;
  // Another port of the same host is the same site, so the browser sends the cookies.
  const neighbour = site.url.replace("localhost", "127.0.0.1");
  await page.goto(`${neighbour}/frame`);
  assert.match(page.frames()[1].url(), /^chrome-error:/);
  await page.goto(`${neighbour}/form`);
  await press(page, "Win");
  assert.match(await text(page), /did not come from the page that you were shown/);
});

test("mcp:admin is never given, a spent code ends its connection, and a second terminal does not", async (t) => {
  const { desktop, page, address } = await atConsent(t, { login: "alice", changes: { scope: "mcp:connect mcp:admin" } });
  async function allow() {
    await page.goto(address);
    await press(page, "Allow");
    const code = answerOn(page).get("code");
    return (verifier = desktop.saved.verifier) => desktop.post("token", { grant_type: "authorization_code", code, code_verifier: verifier });
  }
  const redeem = await allow();
  assert.equal((await redeem("a".repeat(43))).error, "invalid_grant");
  const tokens = await redeem();
  assert.deepEqual([tokens.scope, await statusOf(tokens.access_token)], ["mcp:connect", 200]);
  assert.equal((await redeem()).error, "invalid_grant");
  assert.equal(await statusOf(tokens.access_token), 401);

  const first = await (await allow())();
  const third = await desktop.refresh((await desktop.refresh(first.refresh_token)).refresh_token);
  assert.equal(await statusOf(third.access_token), 200);
  assert.equal((await desktop.refresh(first.refresh_token)).refresh_token, third.refresh_token);
  assert.equal(await statusOf(third.access_token), 200);

  const revoked = await (await allow())();
  await desktop.post("revoke", { token: revoked.refresh_token });
  assert.equal(await statusOf(revoked.access_token), 401);
});

test("a connection ends when its user is demoted, or the login passes to someone else", { skip: !!server }, async (t) => {
  const { desktop, page, address } = await atConsent(t, { login: "wendy" });
  async function connect() {
    await page.goto(address);
    await page.locator("input[value='mcp:write']").check();
    await press(page, "Allow");
    const code = answerOn(page).get("code");
    return desktop.post("token", { grant_type: "authorization_code", code, code_verifier: desktop.saved.verifier });
  }
  change("UPDATE users SET role = 'agent' WHERE login = 'wendy'");
  const [first, second, third] = [await connect(), await connect(), await connect()];
  assert.equal(await statusOf(first.access_token), 200);

  change("UPDATE users SET role = 'writer' WHERE login = 'wendy'");
  assert.equal(await statusOf(second.access_token), 401);
  assert.equal((await desktop.refresh(first.refresh_token)).error, "invalid_grant");

  change("UPDATE users SET login = 'former' WHERE login = 'wendy'; UPDATE users SET login = 'wendy' WHERE login = 'bob'");
  assert.equal(await statusOf(third.access_token), 401);
});
