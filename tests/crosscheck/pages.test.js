// The report and the studio, in headless Chromium. MONOTABLE_SCREENSHOTS names a folder for pictures.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { issueTracker, onlineShop } from "../cli/models.js";
import { shop, testInFolder, testOnTable } from "../cli/support.js";

const browser = await chromium.launch({
  executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(() => browser.close());

const markup = `<img src=x onerror="document.title='run'"></script>`;

/** The page, and whatever it asked for or complained of. */
async function open(url, colorScheme = "light") {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, colorScheme });
  const seen = { requests: [], faults: [] };
  page.on("request", (asked) => seen.requests.push(asked.url()));
  page.on("pageerror", (fault) => seen.faults.push(fault.message));
  page.on("console", (line) => line.type() === "error" && seen.faults.push(line.text()));
  await page.goto(url);
  return { page, seen };
}

async function picture(page, name) {
  const folder = process.env.MONOTABLE_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}

const boxesOf = (page, selector) =>
  page.$$eval(selector, (all) => all.map((one) => one.getBoundingClientRect().toJSON()));
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

for (const [name, model, entities, links, patterns] of [
  ["shop", onlineShop, 10, 14, 16],
  ["tracker", issueTracker(), 30, 39, 41],
]) {
  testInFolder(`the report of the ${name} is whole, in light and dark`, async (project) => {
    project.write("monotable.yaml", model);
    project.ok("design", "--output", "monotable.yaml");
    project.ok("report", "report.html");
    const backgrounds = new Set();
    for (const scheme of ["light", "dark"]) {
      const { page, seen } = await open(`file://${project.folder}/report.html`, scheme);
      await picture(page, `${name}-${scheme}`);
      assert.deepEqual(seen, { requests: [page.url()], faults: [] });
      const boxes = await boxesOf(page, ".box rect");
      assert.equal(boxes.length, entities);
      for (const parts of [boxes, await boxesOf(page, ".box text")])
        assert.ok(parts.every((a) => parts.every((b) => a === b || !overlap(a, b))));
      assert.equal(await page.locator(".link").count(), links);
      assert.equal(await page.locator("#patterns tbody tr").count(), patterns);
      assert.equal(new Set(await page.locator(".collection th").allTextContents()).size, entities);
      backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"));
      await page.setViewportSize({ width: 400, height: 800 });
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 400);
    }
    assert.equal(backgrounds.size, 2);
  });
}

testInFolder("a schema's text stays text in the report", async (project) => {
  const quoted = JSON.stringify(markup);
  const named = shop
    .replace(/\bOrder\b/g, quoted)
    .replace("account:", `${JSON.stringify(`p${markup}`)}:`);
  project.write("monotable.yaml", named.replace("PROFILE", quoted).replace(/ {2}big:.*\n/, ""));
  project.ok("report", "report.html");
  const { page } = await open(`file://${project.folder}/report.html`);
  await picture(page, "findings");
  assert.equal(await page.locator("img, script").count(), 0);
  assert.ok((await page.locator(".finding").textContent()).includes(markup));
  assert.ok((await page.locator(".chip").allTextContents()).includes(markup));
});

async function withStudio(project, body) {
  const studio = project.start("studio");
  try {
    await body(new URL(String(await once(studio.stdout, "data")).trim()));
  } finally {
    studio.kill("SIGINT");
  }
  assert.deepEqual(await once(studio, "exit"), [0, null]);
}

testOnTable("the studio runs a pattern, pages, inspects and reloads", (project) =>
  withStudio(project, async (url) => {
    project.create("Customer", { customer_id: "c1", name: markup });
    const totals = [5, 10, 20, 30, 40];
    for (const total of totals) project.create("Order", { customer_id: "c1", total });
    const { page, seen } = await open(url.href);
    const status = (text) => page.locator("#status", { hasText: text }).waitFor();
    const shownTotals = () => page.locator("#items td:nth-child(5)").allTextContents();

    await page.fill("[name='by.status']", "open");
    await page.fill("[name=from]:enabled", "10");
    await page.fill("[name=limit]", "3");
    await page.click("text=Run");
    await status("Page 1 · 3 items · 1 request · 0.5 read units");
    assert.deepEqual(await shownTotals(), ["10", "20", "30"]);
    assert.equal(JSON.parse(await page.textContent("#request")).IndexName, "gsi1");
    await page.click("#next");
    await status("Page 2");
    assert.deepEqual(await shownTotals(), ["40"]);
    assert.ok(await page.isDisabled("#next"));
    await page.click("#previous");
    await status("Page 1");
    await page.fill("[name=from]:enabled", "ten");
    await page.click("text=Run");
    await status(/total.*ten/);

    await page.selectOption("#pattern", "account");
    await page.fill("[name='by.customer_id']", "c1");
    await page.fill("[name=limit]", "25");
    await page.click("text=Run");
    await page.click("#items tr:has-text('Customer') .chip");
    assert.ok((await page.textContent("#fields")).includes(`name: ${markup}`));
    assert.deepEqual(JSON.parse(await page.textContent("#stored")).pk, { S: "CUSTOMER#c1" });
    assert.equal(await page.locator("img").count(), 0);
    await picture(page, "studio");

    project.write("monotable.yaml", shop.replace("range: total}", "rnage: total}"));
    await page.locator(".finding.error", { hasText: "rnage" }).waitFor();
    project.write("monotable.yaml", `${shop}  one: {entities: [Customer], by: [customer_id]}\n`);
    await page.locator("#patterns td", { hasText: "GetItem" }).waitFor();
    assert.equal(await page.inputValue("[name='by.customer_id']:enabled"), "c1");
    assert.deepEqual(seen.faults, []);
    assert.ok(seen.requests.every((asked) => asked.startsWith(url.origin)));
  }),
);

testOnTable("the studio needs its token, its own host and origin, and only reads", (project) =>
  withStudio(project, async (url) => {
    const statusOf = async (path, headers = {}, method = "GET") => {
      const [reply] = await once(request(url.origin + path, { headers, method }).end(), "response");
      return reply.resume().statusCode;
    };
    const token = { Authorization: `Bearer ${url.searchParams.get("token")}` };
    assert.equal(url.hostname, "127.0.0.1");
    assert.equal(await statusOf(`/${url.search}`), 200);
    assert.equal(await statusOf("/read?limit=1", token), 200);
    for (const path of ["/", "/?token=0", "/read?limit=1", "/version"])
      assert.equal(await statusOf(path), 401);
    assert.equal(await statusOf(`/${url.search}`, { Host: `example.test:${url.port}` }), 403);
    assert.equal(await statusOf("/read?limit=1", { ...token, Origin: "http://example.test" }), 403);
    assert.equal(await statusOf("/read", token, "POST"), 405);
    project.fails(/cannot listen on port/, "studio", "--port", url.port);
  }),
);
