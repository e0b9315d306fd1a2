import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { desktop, launch, phone, press, signIn, startFixture, startHelpdesk } from "./support.js";

const paths = ["", "try", "activity", "discovery", "tokens"];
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

const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

async function download(page) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Export CSV" }).click()]);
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
    await shows(page, "#ticket", /25 rows a call.*equality.*list_tickets [\d,]+ bytes/);
    await shows(page, "#v1__article", "Use v2__article instead");
    assert.doesNotMatch(await page.content(), /internal_notes|password_hash|iban/);
    await page.getByRole("searchbox").fill("annual_value");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    assert.equal(await page.locator(".resource").count(), 1);
    await press(page, "list_customers", "link");
    await shows(page, "#call h2", "list_customers");
  });

  test("Activity filters, pages, flags and exports", async (t) => {
    const page = await open(t, desk, "activity");
    await press(page, "Last 7 days", "link");
    assert.equal(await page.locator(".chart svg").count(), 3);
    await shows(page, "#deprecated", "docs-sync v1__list_articles");
    await press(page, "dave", "link", page.locator("#suspects"));
    assert.equal(await page.getByLabel("Client").inputValue(), "export-script");
    await press(page, "Older", "link");
    assert.equal(await page.locator(".events tbody tr").count(), 72 - 50);
    await page.getByLabel("Outcome").selectOption("throttled");
    await press(page, "Apply");
    const rows = (await download(page)).trim().split("\n").slice(1);
    assert.equal(rows.length, await page.locator(".events tbody tr").count());
    assert.match(rows[0], /,dave,export-script,.*,throttled,/);
    await press(page, "Clear", "link");
    await Promise.all([page.waitForEvent("load"), page.locator(".chart rect").nth(30).click()]);
    assert.notEqual(await page.getByLabel("From (UTC)").inputValue(), "");
  });

  test("Discovery shows traces and tries a search", async (t) => {
    const page = await open(t, desk, "discovery");
    await shows(page, "#traces", /QUERY.*RANKING.*PICK.*Found/);
    await shows(page, "#nothing", "refund payment");
    await page.getByLabel("Try a search").fill("list customers");
    await press(page, "Search");
    await shows(page, ".hits li:first-child", "list_customers");
  });

  test("Try compares two callers, and the audit trail names the operator", async (t) => {
    const page = await open(t, desk, "try");
    await press(page, "list_tickets", "link");
    await page.getByLabel("status value").fill("open");
    await page.getByLabel("Call as").fill("alice");
    await page.getByLabel("Compare with").fill("bob");
    await page.locator('[name="arg.limit"]').fill("6");
    await press(page, "Run");
    await shows(page, ".overlap", /[1-5] only for alice 0 only for bob/);
    await shows(page, ".sent", '{"filter":{"status":{"eq":"open"}},"limit":6}');
    const bob = page.locator(".side").last();
    await shows(page, ".side:last-child .pager", /6 rows denied: \d+/);
    await bob.getByLabel("JSON").check();
    assert.equal(await bob.locator("table").isVisible(), false);
    const first = JSON.parse(await bob.locator("pre.json").innerText()).rows;
    await press(page, "Next page", "button", bob);
    assert.ok(JSON.parse(await page.locator("pre.json").textContent()).rows[0].id > first.at(-1).id);

    await press(page, "list_customers", "link");
    await press(page, "Run");
    await shows(page, "th.alone", "annual_value");
    // Events are stored in batches.
    for (let tries = 0; tries < 50 && !(await page.getByText("by alice").count()); tries++) await page.goto(desk.url + "activity?subject=bob&client=console");
    await shows(page, ".events", "bob by alice");
  });

  test("a token is shown once, and revoked after a question", async (t) => {
    const page = await open(t, desk, "tokens");
    await page.getByLabel("Subject", { exact: true }).fill("tomas");
    await page.getByLabel("Client", { exact: true }).fill("zed");
    await press(page, "Create token");
    const secret = await page.locator("#secret").innerText();
    const connect = async () => (await page.request.post(new URL("/mcp", desk.url).href, {
      headers: { Authorization: "Bearer " + secret, Accept: "application/json, text/event-stream" },
      data: { jsonrpc: "2.0", id: 1, method: "tools/list" },
    })).status();
    assert.equal(await connect(), 200);
    await press(page, "Tokens", "link");
    assert.ok(!(await page.content()).includes(secret));
    await page.getByRole("button", { name: "Revoke the token of tomas on zed" }).click();
    await press(page, "Revoke token");
    await shows(page, "[role=status]", "tomas on zed is revoked");
    assert.equal(await connect(), 401);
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
    for (let tabs = 0; tabs < 60 && !(await page.locator('[name="arg.id"]:focus').count()); tabs++) await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
    await page.keyboard.type("1");
    await enter();
    await shows(page, ".record", "login alice");
  });

  for (const [colorScheme, viewport] of [["light", phone], ["dark", desktop]]) {
    test(`every page is legible, labelled and fits: ${colorScheme}, ${viewport.width} px`, async (t) => {
      const page = await open(t, desk, "", { colorScheme, viewport });
      for (const path of [...paths, "try?tool=aggregate_tickets", "try?tool=list_tickets"]) {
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

  test("a wrong token, and one without the scope, are refused", async (t) => {
    const page = await open(t, site);
    for (const [secret, reason] of [["agk_wrong", "unknown, expired or revoked"], [site.plain, "does not have the mcp:admin scope"]]) {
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
    for (const [tab, advice] of [["Surface", "Nothing is exposed"], ["Try", "Pick a tool"], ["Activity", "No audit table"], ["Discovery", "No catalog"]]) {
      await press(page, tab, "link");
      await shows(page, ".empty", advice);
    }
  });
}
