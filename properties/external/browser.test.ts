/** The HTML report as Chromium shows it, and the JUnit report as its XML parser reads it. */
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import type { Browser, Page } from "playwright-core";
import { ROOT, cli, project } from "../testing/cli";
import { SOUND, harmlessPatch } from "../testing/fleet";
import { program } from "../testing/programs";
import { adding, model } from "../testing/specs";

const HOSTILE = `</pre></title><img src=x onerror="document.title='run'"><script>document.title='run'</script>]]>&amp;'é`;
const UNPRINTABLE = "\\u0000\\u001b\\uffff\\ud800";
const literal = `${JSON.stringify(HOSTILE)} + "${UNPRINTABLE}"`;
const example = (name: string) => fs.readFileSync(path.join(ROOT, "examples", name), "utf8");

const cwd = project({
  ...SOUND,
  "models/settings.model.ts": example("settings.model.ts"),
  "models/settings.ts": example("settings.ts"),
  "models/race.model.mjs": model(`name: "race", survives: {}, processes: 2,
    ${adding("run: (file) => { const count = read(file); fs.writeFileSync(file + process.pid, `${count + 1}`); fs.renameSync(file + process.pid, file); }")}`),
  "models/vague.model.mjs": model('name: "vague", observe: undefined'),
  "models/x <b>&'.model.mjs": model(`name: ${literal}, commands: (command) => ({ [${literal}]: command({ ...add,
    run: (file) => { fs.writeFileSync(file + "<b>", ${literal}); console.log(${literal}); throw new Error(${literal}); } }) })`),
  "a.patch": harmlessPatch("models/settings.ts", 'import fs from "node:fs";'),
});

let browser: Browser;
let page: Page;
const trouble: string[] = [];
const section = (name: string) => page.locator("section", { has: page.locator("h2", { hasText: name }) });
const rowsOf = async (name: string, table: string) =>
  (await section(name).getByRole("table", { name: table }).first().locator("tbody tr").allInnerTexts()).map((row) =>
    row.replace(/\s+/g, " ").trim(),
  );

beforeAll(async () => {
  const common = ["--workers", "1", "--runs", "200"];
  for (const seed of ["2", "3"]) cli(["fuzz", "sound", "--seed", seed, ...common], { cwd });
  fs.appendFileSync(path.join(cwd, "reports/metrics.jsonl"), '{"format":1,"time":"20');
  expect(cli(["fuzz", "--seed", "1", "--patch", "a.patch", ...common], { cwd }).status).toBe(1);

  // Alone in a folder, as it is when somebody has downloaded it.
  const url = pathToFileURL(path.join(project(), "report.html"));
  fs.copyFileSync(path.join(cwd, "reports/fuzz.html"), url);
  browser = await chromium.launch({ executablePath: program("chromium") });
  page = await browser.newPage();
  page.on("request", (request) => request.url() !== url.href && trouble.push(request.url()));
  page.on("console", (message) => trouble.push(message.text()));
  await page.goto(url.href);
});
afterAll(() => browser?.close());

test("the page needs nothing else, and lists failures first", async () => {
  expect(trouble).toEqual([]);
  expect(await page.title()).toBe("1 passed, 3 failed, 1 inconclusive · powercut fuzz");
  expect(await page.locator("h2 .verdict").allTextContents()).toEqual(["fail", "fail", "fail", "inconclusive", "pass"]);
  await page.getByRole("link", { name: "vague" }).click();
  expect(await page.locator(":target .reason").innerText()).toMatch(/nothing was ever compared[^]*Add observe/);
});

test("a call opens to its own source, as the patch left it", async () => {
  const call = section("settings")
    .locator("td.call", { hasText: /^rename/ })
    .first();
  expect(await call.locator("summary").innerText()).toMatch(/^models\/settings.ts:12\s+fs.renameSync/);
  expect(await call.locator("mark").isVisible()).toBe(false);
  await call.locator("summary").click();
  expect(await call.locator("mark").innerText()).toMatch(/^ +12 +fs.renameSync/);
});

test("the disk is shown before and after the power loss", async () => {
  expect(await rowsOf("settings", "Timeline")).toContain("POWER LOST");
  expect(await rowsOf("settings", "The disk")).toContainEqual(
    expect.stringMatching(/^settings.json \d+ B \{"\w+":\d+\} absent$/),
  );
});

test("the calls of each process stand under its name", async () => {
  const timeline = section("race").locator(".timeline").first();
  expect(await timeline.locator("th").allInnerTexts()).toEqual(["process 0", "process 1"]);
  const leftsOf = async (selector: string) =>
    Promise.all(
      (await timeline.locator(selector).all()).map(async (cell) => Math.round((await cell.boundingBox())!.x)),
    );
  expect(new Set(await leftsOf("td.call"))).toEqual(new Set(await leftsOf("th")));
  expect(await timeline.locator("td.switch").count()).toBeGreaterThan(0);
});

test("a pass shows what it covered", async () => {
  expect(await rowsOf("sound", "Catch blocks that never ran")).toEqual([
    expect.stringMatching(/^catch store.mjs:7 throw new Error/),
  ]);
  expect(await rowsOf("sound", "Commands")).toEqual([expect.stringMatching(/^add [\d,]+ 0 [\d,]+ 0$/)]);
  expect(await section("sound").textContent()).toMatch(/Where faults struck[^]*rename[^]*store.mjs:10/);
});

test("the trend has a point for each campaign, the higher the more", async () => {
  const points = await page.getByRole("img", { name: "Failures" }).locator("circle").all();
  const labels = await Promise.all(points.map((point) => point.textContent()));
  expect(labels.map((label) => /^(\d) on .*seed (\d)/.exec(label!)!.slice(1).join())).toEqual(["0,2", "0,3", "3,1"]);
  const [first, second, third] = await Promise.all(points.map(async (point) => (await point.boundingBox())!));
  expect([first!.x < second!.x, second!.x < third!.x, first!.y === second!.y, third!.y < first!.y]).not.toContain(
    false,
  );
  expect(await page.locator("main").innerText()).toContain("leaves out 1 unreadable line");
});

test("users' text stays text", async () => {
  expect(await page.locator("img, script").count()).toBe(0);
  const hostile = section("onerror");
  for (const part of ["h2", "td.heading", "dd code", "dd pre", ".disk pre"])
    expect(await hostile.locator(part).allTextContents()).toContainEqual(expect.stringContaining(HOSTILE.slice(0, 40)));
  expect(await hostile.locator("h2").textContent()).toContain(HOSTILE + UNPRINTABLE);
});

test("on a phone, only the tables scroll sideways", async () => {
  await page.setViewportSize({ width: 375, height: 700 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
});

test("the JUnit report is well-formed, and tells the same", async () => {
  const xml = fs.readFileSync(path.join(cwd, "reports/fuzz.junit.xml"), "utf8");
  const parsed = await page.evaluate(`{
    const xml = new DOMParser().parseFromString(${JSON.stringify(xml)}, "application/xml");
    ({
      error: xml.querySelector("parsererror")?.textContent ?? null,
      totals: ["tests", "failures", "errors"].map((name) => xml.querySelector("testsuite").getAttribute(name)),
      cases: [...xml.querySelectorAll("testcase")].map((each) => [each.getAttribute("name"), each.firstElementChild.tagName]),
      story: xml.querySelector("[name=settings] failure").textContent,
    })
  }`);
  expect(parsed).toEqual({
    error: null,
    totals: ["5", "3", "1"],
    cases: [
      ["race", "failure"],
      ["settings", "failure"],
      ["sound", "system-out"],
      ["vague", "error"],
      [HOSTILE + UNPRINTABLE, "failure"],
    ],
    story: JSON.parse(fs.readFileSync(path.join(cwd, "reports/fuzz.json"), "utf8")).tests[1].failures[0].story,
  });
});
