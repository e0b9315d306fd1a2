// Photographs the helpdesk's console: for the manual, or all of it into a folder.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { desktop, launch, phone, press, signIn, startHelpdesk } from "./support.js";

const looks = {
  light: { viewport: desktop, colorScheme: "light" },
  dark: { viewport: desktop, colorScheme: "dark" },
  phone: { viewport: phone, colorScheme: "light" },
};

// Scenes that make calls come last, so that the others show only the agents' week.
const scenes = {
  surface: { manual: "light", height: 1638, path: "?as=bob" },
  activity: { manual: "dark", height: 1010, path: "activity?period=7d" },
  call: {
    manual: "light", height: 535, path: "activity?period=7d&outcome=invalid",
    act: (page) => Promise.all([page.waitForEvent("load"), page.locator(".events .open").first().click()]),
  },
  records: { path: "records?record=customer:7" },
  readers: { path: "records" },
  changes: { manual: "light", height: 1400, path: "changes" },
  tokens: { manual: "light", height: 880, path: "tokens" },
  discovery: {
    manual: "light", height: 1010, path: "discovery",
    async act(page) {
      await page.getByLabel("Try a search").fill("drafts");
      await press(page, "Search");
    },
  },
  try: {
    manual: "light", height: 1562, path: "try?tool=list_tickets&as=alice&vs=bob",
    async act(page) {
      await page.getByLabel("status value", { exact: true }).fill("open");
      await page.locator("summary", { hasText: "Return only these" }).click();
      for (const field of ["id", "subject", "team"]) await page.locator(`[name="arg.fields"][value=${field}]`).check();
      await page.locator('[name="arg.limit"]').fill("6");
      await press(page, "Run");
    },
  },
  totals: {
    path: "try?tool=aggregate_tickets&as=alice&vs=bob",
    async act(page) {
      await page.locator('[name="arg.group_by"][value=status]').check();
      for (const section of ["tags", "or"]) await page.locator(".sections summary").getByText(section, { exact: true }).click();
      await page.locator('[name="arg.filter.tags"]').selectOption("some");
      await press(page, "Run");
    },
  },
  write: {
    path: "try?tool=update_ticket&as=alice&as.scopes=mcp:write",
    async act(page) {
      await page.locator('[name="arg.id"]').fill("45");
      await page.locator('[name="arg.set.status"]').selectOption("pending");
      await press(page, "Preview");
    },
  },
};

const everything = process.argv[2];
const folder = everything || fileURLToPath(new URL("../../docs/img", import.meta.url));
await mkdir(folder, { recursive: true });
const browser = await launch();
const desk = await startHelpdesk();
try {
  for (const [name, scene] of Object.entries(scenes)) {
    for (const look of everything ? Object.keys(looks) : [scene.manual].filter(Boolean)) {
      const page = await browser.newPage(looks[look]);
      await signIn(page, desk.url + scene.path, desk.admin);
      await scene.act?.(page);
      const { width } = page.viewportSize();
      const height = everything ? 2200 : scene.height;
      await page.screenshot({ path: join(folder, everything ? `${name}-${look}.png` : `console-${name}.png`), fullPage: true, clip: { x: 0, y: 0, width, height } });
      await page.close();
    }
  }
} finally {
  await Promise.all([browser.close(), desk.stop()]);
}
