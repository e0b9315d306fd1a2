import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { back, desktop, launch, phone, press, signIn, startFixture, startHelpdesk } from "./support.js";

const paths = ["", "try", "activity", "records", "changes", "discovery", "tokens"];
let browser;

describe("the console", () => {
  before(async () => (browser = await launch()));
  after(() => browser.close());
  describe("over the helpdesk, in development", helpdesk);
  describe("over hostile text, in production", hostile);
});

// open returns a signed-in page. The test fails if the page breaks its content
// security policy, misses a file, or asks another host for anything.
async function open(t, site, path, options = {}) {
  const page = await browser.newPage({ viewport: desktop, ...options });
  const faults = [];
  page.on("console", (m) => m.type() === "error" && !/status of 4(01|03|22)/.test(m.text()) && faults.push(m.text()));
  page.on("request", (r) => new URL(r.url()).hostname !== "127.0.0.1" && faults.push(r.url()));
  t.after(async () => (await page.close(), assert.deepEqual(faults, [])));
  if (path !== undefined) await signIn(page, site.url + path, site.admin);
  return page;
}

async function shows(page, selector, want) {
  const text = (await page.locator(selector).allInnerTexts()).join(" ").replace(/\s+/g, " ");
  assert.ok(typeof want === "string" ? text.includes(want) : want.test(text), `${selector} lacks ${want}: ${text}`);
}

// doubleClick sends a form again while the answer to the first click is on its way.
async function doubleClick(page, name) {
  const button = page.getByRole("button", { name, exact: true });
  const [address, fields] = await button.evaluate((b) => [b.form.action, new URLSearchParams(new FormData(b.form, b)).toString()]);
  const first = page.request.post(address, { data: fields, headers: { "Content-Type": "application/x-www-form-urlencoded" }, maxRedirects: 0 });
  await Promise.all([first, page.waitForEvent("load"), button.click()]);
}

async function tabTo(page, selector) {
  for (let tabs = 0; tabs < 80 && !(await page.locator(selector + ":focus").count()); tabs++) await page.keyboard.press("Tab");
}

const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

async function download(page) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Export CSV" }).click()]);
  return readFile(await file.path(), "utf8");
}

// leastContrast returns the worst WCAG ratio of any visible text on its background.
const leastContrast = (page) =>
  page.evaluate(() => {
    const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
    const luminance = (colour) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
        const c = channels(colour)[i] / 255;
        return sum + weight * (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
      }, 0.05);
    const background = (e) => (channels(getComputedStyle(e).backgroundColor).length === 3 ? getComputedStyle(e).backgroundColor : background(e.parentElement));
    return [...document.querySelectorAll("body *")]
      .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim()))
      .map((e) => [luminance(getComputedStyle(e).color) / luminance(background(e)), e.outerHTML.slice(0, 120)])
      .map(([ratio, element]) => ({ ratio: Math.max(ratio, 1 / ratio), element }))
      .sort((a, b) => a.ratio - b.ratio)[0];
  });

function helpdesk() {
  let desk;
  before(async () => (desk = await startHelpdesk()));
  after(() => desk.stop());

  test("Surface shows what is exposed, and finds a field", async (t) => {
    const page = await open(t, desk, "");
    await shows(page, "#ticket", /25 rows a call.*coarse.*list_tickets [\d,]+ bytes/);
    await shows(page, "#v1__article", "Use v2__article instead");
    await shows(page, "#ticket", /Policy tools.Rules.Ticket helpdesk.tools.policies.go:\d+.*Hidden columns .*internal_notes.*Writes .*update_ticket/);
    await page.getByRole("searchbox").fill("annual_value");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    assert.equal(await page.locator(".resource").count(), 1);
    await press(page, "list_customers", "link");
    await shows(page, "#call h2", "list_customers");
  });

  test("Activity filters, pages, flags and exports", async (t) => {
    const page = await open(t, desk, "activity");
    await press(page, "Last 7 days", "link");
    assert.equal(await page.locator(".plot svg").count(), 3);
    await shows(page, "#deprecated", "docs-sync v1__list_articles");
    await press(page, "dave", "link", page.locator("#suspects"));
    assert.equal(await page.getByLabel("Client").inputValue(), "export-script");
    await press(page, "Older", "link");
    await shows(page, ".events", "dave export-script get_ticket ok");
    await page.getByLabel("Outcome").selectOption("Any refusal");
    const rows = (await download(page)).trim().split("\n").slice(1);
    await press(page, "Apply");
    assert.equal(rows.length, await page.locator(".events tbody tr").count());
    assert.match(rows[0], /,dave,export-script,.*,throttled,/);
    await press(page, "Clear", "link");
    await Promise.all([page.waitForEvent("load"), page.locator(".fine rect").nth(30).click()]);
    assert.notEqual(await page.getByLabel("From (UTC)").inputValue(), "");
  });

  for (const [width, viewport] of Object.entries({ desktop, phone })) {
    test(`Records says what a caller read and who read a record, on a ${width}`, async (t) => {
      const page = await open(t, desk, "records", { viewport });
      await press(page, "alice", "link", page.locator("#readers li", { hasText: "alice" }).first());
      const record = await page.locator("#reads li a").first().textContent();
      await press(page, "Clear", "link");
      await page.getByLabel("Record", { exact: true }).fill(record);
      await press(page, "Apply");
      await shows(page, "#read h2", "Read " + record);
      await shows(page, "#read .events", "alice");
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    });
  }

  test("a pasted secret finds its token, and reaches no address", async (t) => {
    const page = await open(t, desk, "tokens");
    page.on("request", (request) => assert.ok(!request.url().includes(desk.admin)));
    await page.getByRole("searchbox").fill(desk.admin);
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    assert.equal(new URL(page.url()).searchParams.get("q"), desk.admin.split("_")[1]);
    assert.equal(await page.locator(".tokens tbody tr").count(), 1);
  });

  test("Discovery shows traces and tries a search", async (t) => {
    const page = await open(t, desk, "discovery");
    await shows(page, "#traces", /QUERY.*RANKING.*STEPS.*describe list_users describe get_user call list_users/);
    await press(page, "refund payment");
    await shows(page, "#search", "0 results");
    await page.getByLabel("Try a search").fill("list customers");
    await press(page, "Search");
    await shows(page, ".hits li:first-child", "list_customers");
  });

  test("Try compares two callers page by page, and Back works", async (t) => {
    const page = await open(t, desk, "try");
    await press(page, "list_tickets", "link");
    await page.getByLabel("status value", { exact: true }).fill(" open ");
    await page.getByLabel("Call as").fill("alice");
    await page.getByLabel("Compare with").fill("bob");
    await page.locator('[name="arg.limit"]').fill("6");
    await press(page, "Run");
    await shows(page, ".overlap", /Only alice gets \d rows?, withheld from bob by the check of tools.Rules.Ticket/);
    await shows(page, ".sent", '{"filter":{"status":{"eq":"open"}},"limit":6}');
    const bob = page.locator(".side").last();
    await shows(page, ".side:last-child .pager", /6 rows/);
    await bob.getByLabel("JSON").check();
    assert.equal(await bob.locator("table").isVisible(), false);
    const ids = async () => JSON.parse(await bob.locator("pre.json").textContent()).rows.map((row) => row.id);
    const first = await ids();
    await press(page, "Next page", "link");
    assert.ok((await ids())[0] > first.at(-1));
    await shows(page, ".overlap", "pages 1 to 2");
    await back(page);
    await page.getByText("Page 1", { exact: true }).waitFor();
    assert.deepEqual(await ids(), first);
    await press(page, "Next page", "link");
    await press(page, "Previous page", "link");
    assert.deepEqual(await ids(), first);

    await press(page, "list_customers", "link");
    await press(page, "Run");
    await shows(page, ".overlap", "Only alice gets the field annual_value");
    await press(page, "aggregate_tickets", "link");
    await page.locator('[name="arg.group_by"][value=status]').check();
    await press(page, "Run");
    await shows(page, ".figures", /status open count \d+ \d+/);
    // Events are stored in batches.
    for (let tries = 0; tries < 50 && !(await page.getByText("by alice").count()); tries++) await page.goto(desk.url + "activity?subject=bob&client=console");
    await shows(page, ".events", "bob by alice");
  });

  test("Try asks through a relation and with or, and marks every bad input", async (t) => {
    const page = await open(t, desk, "try?tool=list_tickets");
    await page.getByLabel("id value", { exact: true }).fill("x");
    await page.getByLabel("status value", { exact: true }).fill("opn");
    await press(page, "Run");
    assert.equal(await page.locator("[aria-invalid]").count(), 2);

    await press(page, "list_tickets", "link");
    for (const section of ["customer", "or"]) await page.locator(".sections summary").getByText(section, { exact: true }).click();
    await page.getByLabel("customer.plan value").fill("enterprise");
    for (const [n, field, value] of [[1, "priority", "urgent"], [2, "priority", "high"], [3, "status", "solved"]]) {
      await page.getByLabel(`line ${n} field`).selectOption(field);
      await page.getByLabel(`line ${n} value`).fill(value);
    }
    await page.getByLabel("line 3 starts with").selectOption("and");
    await page.locator('[name="arg.include"][value=customer]').check();
    await press(page, "Run");
    const { rows } = JSON.parse(await page.locator("pre.json").textContent());
    assert.deepEqual([...new Set(rows.map((row) => row.priority + " " + row.customer.plan))].sort(), ["high enterprise", "urgent enterprise"]);
    await shows(page, ".sent", '{"priority":{"eq":"high"},"status":{"eq":"solved"}}]');
  });

  test("a write shows its preview first, and is then in Changes once", async (t) => {
    const page = await open(t, desk, "try?tool=update_ticket&as=alice&as.scopes=mcp:write");
    await page.locator('[name="arg.id"]').fill("45");
    await page.locator('[name="arg.set.status"]').selectOption("pending");
    await press(page, "Preview");
    await shows(page, "#write", /nothing has changed yet.*status “open” → “pending”/);
    await doubleClick(page, "Apply as alice");
    await page.reload();
    await shows(page, "#write", /Applied.*status “open” → “pending”/);
    await page.goto(desk.url + "changes?subject=alice&tool=update_ticket");
    assert.equal(await page.locator(".change").count(), 1);
    await press(page, "Clear", "link");
    await press(page, "Approve");
    await shows(page, "[role=status]", "is approved");
  });

  test("Surface says what a caller gets, and why not a record", async (t) => {
    const page = await open(t, desk, "");
    await page.getByLabel("Show what this caller gets").fill("bob");
    await press(page, "Show");
    await shows(page, "#customer .gets", "Does not get annual_value");
    await page.getByLabel("id of one ticket").fill("100");
    await press(page, "Ask about this record", "button", page.locator("#ticket"));
    await shows(page, "#ticket [role=status]", "withheld from bob by the check of tools.Rules.Ticket");
  });

  test("a double click makes one token; its refused call leads to revoking it, on a phone", async (t) => {
    const page = await open(t, desk, "tokens", { viewport: phone });
    await page.getByLabel("Subject", { exact: true }).fill("tomas");
    await page.getByLabel("Client", { exact: true }).fill("zed");
    await page.getByLabel("Rate tier").fill("Trusted");
    await doubleClick(page, "Create token");
    await shows(page, ".notice.warn", 'Did you mean "trusted"?');
    const secret = await page.locator("#secret").innerText();
    await page.reload();
    assert.ok(!(await page.content()).includes(secret));
    assert.equal(await page.locator(".tokens tr", { hasText: "tomas on zed" }).count(), 1);

    const call = async () => (await page.request.post(new URL("/mcp", desk.url).href, {
      headers: { Authorization: "Bearer " + secret, Accept: "application/json, text/event-stream" },
      data: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_tickets", arguments: { limit: "many" } } },
    })).status();
    assert.equal(await call(), 200);
    for (let tries = 0; tries < 50 && !(await page.locator(".events").count()); tries++) await page.goto(desk.url + "activity?client=zed&outcome=refused");
    await Promise.all([page.waitForEvent("load"), page.locator(".events tbody tr").click({ position: { x: 5, y: 5 } })]);
    await shows(page, "#event", /invalid Reason .+ Arguments limit/);
    assert.equal(await overflow(page), 0);
    await page.getByRole("button", { name: "Revoke the token of tomas on zed" }).click();
    await shows(page, "[popover]", secret.split("_")[1]);
    await press(page, "Revoke token");
    await shows(page, "[role=status]", "tomas on zed is revoked");
    assert.equal(await call(), 401);
  });

  test("the keyboard alone revokes a suspect's token, and not its holder's other one", async (t) => {
    const page = await open(t, desk, "activity?period=7d");
    await tabTo(page, "#suspects [popovertarget]");
    await page.keyboard.press("Enter");
    await tabTo(page, "[name=revoke]");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    await shows(page, "[role=status]", "dave on export-script is revoked");
    await shows(page, '.tokens tr:has-text("dave on cursor")', "active");
  });

  test("on a phone, results are near the tap and bars can be tapped", async (t) => {
    const page = await open(t, desk, "activity?period=7d", { viewport: phone });
    const inView = async (selector) => assert.ok((await page.locator(selector).first().boundingBox()).y < phone.height, selector);
    assert.ok((await page.locator(".coarse rect").first().boundingBox()).width >= 36);
    await page.getByLabel("Subject").fill("bob");
    assert.equal(await page.getByLabel("Subject").evaluate((input) => input.autocapitalize), "none");
    await press(page, "Apply");
    await inView(".events tbody tr");
    await page.goto(desk.url + "try?tool=list_tickets");
    await press(page, "Run");
    await inView(".rows tbody tr");
  });

  test("a form outlives its session", async (t) => {
    const page = await open(t, desk, "try?tool=get_user");
    await page.locator('[name="arg.id"]').fill("2");
    await page.context().clearCookies();
    await press(page, "Run");
    await page.getByLabel("Admin token").fill(desk.admin);
    await press(page, "Sign in");
    assert.equal(await page.locator('[name="arg.id"]').inputValue(), "2");
  });

  test("the keyboard alone signs in and runs a tool", async (t) => {
    const page = await open(t, desk);
    const enter = () => Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    await page.goto(desk.url + "try?tool=get_user");
    await page.locator("[name=token]:focus").waitFor();
    await page.keyboard.type(desk.admin);
    await enter();
    await page.keyboard.press("Tab");
    await shows(page, ":focus", "Skip to content");
    await tabTo(page, '[name="arg.id"]');
    assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
    await page.keyboard.type("1");
    await enter();
    await shows(page, ".record", "login alice");
  });

  for (const [colorScheme, viewport] of [["light", phone], ["dark", desktop]]) {
    test(`every page is legible, labelled and fits: ${colorScheme}, ${viewport.width} px`, async (t) => {
      const page = await open(t, desk, "", { colorScheme, viewport });
      for (const path of [...paths, "?as=bob", "call?id=1", "try?tool=aggregate_tickets&vs=bob", "try?tool=list_tickets&vs=bob"]) {
        await page.goto(desk.url + path);
        if (path.includes("tool=")) await press(page, "Run");
        assert.equal(await overflow(page), 0, path);
        const { ratio, element } = await leastContrast(page);
        assert.ok(ratio >= 4.5, `${path}: contrast ${ratio} in ${element}`);
        const unlabelled = await page.$$eval("input:not([type=hidden]), select, textarea", (all) => all.filter((e) => !e.labels.length && !e.ariaLabel).map((e) => e.name));
        assert.deepEqual(unlabelled, [], path);
      }
      const red = await page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
      assert.equal(red < 128, colorScheme === "dark");
    });
  }
}

function hostile() {
  let site;
  before(async () => (site = await startFixture()));
  after(() => site.stop());

  async function staysText(page, selector) {
    await shows(page, selector, site.markup);
    assert.equal(await page.locator("#injected, .zz, script").count(), 0);
    assert.ok((await page.title()).includes(site.markup));
    assert.equal(await overflow(page), 0);
  }

  test("a wrong token, and one without the permission, are refused", async (t) => {
    const page = await open(t, site);
    for (const [secret, reason] of [["agk_wrong", "unknown, expired or revoked"], [site.plain, "does not have the mcp:admin permission"]]) {
      await signIn(page, site.url, secret);
      await shows(page, "[role=alert]", reason);
      assert.deepEqual(await page.context().cookies(), []);
    }
    for (const path of [...paths, "activity.csv"]) assert.equal((await page.goto(site.url + path)).status(), 401);
  });

  test("the cookie keeps to the prefix, and signing out ends it", async (t) => {
    const page = await open(t, site, "activity");
    const [cookie] = await page.context().cookies();
    assert.deepEqual([cookie.path, cookie.httpOnly], ["/admin/agents", true]);
    await press(page, "Sign out");
    assert.deepEqual(await page.context().cookies(), []);
    await page.goBack();
    await shows(page, "h1", "Sign in");
  });

  test("markup stays text on every page", async (t) => {
    const page = await open(t, site, "", { viewport: phone });
    await staysText(page, ".resource");
    for (const [path, selector] of [["activity", ".events"], ["activity", "#suspects"], ["discovery", "#traces"], ["tokens", ".tokens"]]) {
      await page.goto(site.url + path);
      await staysText(page, selector);
    }
    await page.goto(site.url + "discovery");
    await shows(page, "#nothing", '<qq class="zz">');
    await page.getByLabel("Try a search").fill("notes " + site.markup);
    await press(page, "Search");
    await staysText(page, ".hits");

    await page.goto(site.url + "try?tool=list_notes");
    assert.equal(await page.getByLabel("Call as").count(), 0);
    await page.locator("#call select").selectOption(site.markup);
    await press(page, "Run");
    await staysText(page, ".rows td");
    await shows(page, ".rows", /9007199254740993.*a\\u202etxt\.exe/);
    await page.goto(site.url + "try?tool=burn_notes");
    await page.getByLabel("may change data").check();
    await press(page, "Run");
    await staysText(page, "[role=alert]");
  });

  test("behind an HTTPS proxy, two replicas share a sign-in, and a proxied write runs once", async (t) => {
    const page = await open(t, { ...site, url: site.replicas }, "try?tool=till__pay", { ignoreHTTPSErrors: true });
    const [cookie] = await page.context().cookies();
    assert.deepEqual([cookie.path, cookie.secure], ["/ops", true]);
    await page.locator('[name="arg.cents"]').fill("5");
    await page.getByLabel("may change data").check();
    await press(page, "Run");
    for (let reloads = 0; reloads < 2; reloads++) await page.reload();
    await shows(page, ".record", "total 5");
    await press(page, "till__total", "link");
    await press(page, "Run");
    await shows(page, ".record", "total 5");

    await press(page, "Tokens", "link");
    await page.getByLabel("Subject", { exact: true }).fill("tomas");
    await page.getByLabel("Client", { exact: true }).fill("zed");
    await press(page, "Create token");
    await shows(page, "#secret", "agk_");
  });

  test("the export has no formula", async (t) => {
    const csv = await download(await open(t, site, "activity"));
    assert.match(csv, /,'=1\+1,/);
    assert.doesNotMatch(csv, /,"?=1/);
  });

  test("another origin can neither post a form nor frame a page", async (t) => {
    // Another port is the same site, so the browser sends the cookie along.
    const other = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(`<iframe src="${site.url}"></iframe>
      <form method="post" action="${site.url}tokens"><input name="revoke" value="${site.plain.split("_")[1]}"><button>Send</button></form>`));
    await once(other.listen(0, "127.0.0.1"), "listening");
    const page = await browser.newPage();
    t.after(async () => (await page.close(), other.close()));
    await signIn(page, site.url, site.admin);
    await page.goto(`http://127.0.0.1:${other.address().port}/`);
    assert.equal(await page.frames()[1].getByText("Surface").count(), 0);
    await press(page, "Send");
    await shows(page, "[role=alert]", "sent from another site");
    await page.goto(site.url + "tokens");
    assert.equal(await page.locator(".tokens .ended").count(), 0);
  });

  test("a console with nothing in it says what to do", async (t) => {
    const bare = { ...site, url: new URL("/bare/", site.url).href };
    const page = await open(t, bare, "");
    for (const [tab, advice] of [["Surface", "Nothing is exposed"], ["Try", "Pick a tool"], ["Activity", "No audit table"], ["Changes", "Nothing can be written"], ["Discovery", "No catalog"]]) {
      await press(page, tab, "link");
      await shows(page, ".empty", advice);
    }
  });
}
