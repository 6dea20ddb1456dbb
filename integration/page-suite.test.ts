import { resolve } from "node:path";
import { expect, test } from "vitest";
import { cli, file, folder, jsonl } from "../test/support/files.ts";
import { scripted, suiteRows } from "../test/support/scripts.ts";
import { visit as open, report } from "./report-page.ts";

const KEY = ["--case-key", "test.case"];
const PHONE = { viewport: { width: 390, height: 800 } };

const written = (...args) => report(args);

const run = (...sessions) => file(jsonl(suiteRows(...sessions)));
const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const card = (page, subject) => page.locator(".cause", { has: page.locator("h4", { hasText: subject }) });
const overflows = (page) => page.evaluate("document.documentElement.scrollWidth > innerWidth");

/** The value at the middle of each mark of a row, read off the plot's own axis. */
const readOff = (plot, side) =>
  plot.evaluate((figure, side) => {
    const middle = (element) => {
      const { left, right } = element.getBoundingClientRect();
      return (left + right) / 2;
    };
    const ticks = [...figure.querySelectorAll(".tick")].map((tick) => [
      middle(tick),
      Number(tick.textContent.replaceAll(",", "")),
    ]);
    const [[x0, v0], [x1, v1]] = [ticks[0], ticks.at(-1)];
    return [...figure.querySelectorAll(`.${side} .mark`)].map(
      (mark) => v0 + ((middle(mark) - x0) / (x1 - x0)) * (v1 - v0),
    );
  }, side);
const near = (values, within) => values.map((value) => expect.toSatisfy((read) => Math.abs(read - value) <= within));

const MARKUP = '<img src=x onerror="alert(1)">';
const small = written(
  run(["calm", ["find"]], [MARKUP, ["find", "pay"]], ["worst", ["pay", "find!"]], ["fresh", ["find"]]),
  "--against",
  run(["calm", ["find"]], [MARKUP, ["find"]], ["worst", ["find"]]),
  ...KEY,
);

/** Thirty cases, whose prompts have `base + 10 × case` tokens. */
const sized = (base, stagesOf = () => ["find"]) =>
  file(
    jsonl(
      Array.from({ length: 30 }, (_, at) =>
        scripted(stagesOf(at), {
          trace: `t${at}`,
          from: 1000 * at,
          tokens: [base + 10 * at, 5],
          attributes: { "test.case": `c${at}` },
        }),
      ).flat(),
    ),
  );

test("shows the verdict and cases against causes, and a mark opens its call", async () => {
  const page = await open(small);
  await shows(page, "#suite .verdict", "FAILED: 2 changes");
  const rows = await page
    .locator(".matrix tbody tr")
    .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
  expect(rows).toEqual([
    ["✕worst", "✕", "✕", ""],
    [`✕${MARKUP}`, "✕", "", ""],
    ["–fresh", "", "", "–"],
  ]);
  expect(await page.locator(".unchanged a").isVisible()).toBe(false);
  await page.getByText("1 unchanged case").click();
  expect(await page.locator(".unchanged a").innerText()).toBe("calm");
  await page.getByRole("link", { name: /^worst, changed: find/ }).click();
  await shows(page, "#call", /tool find.*failed/s);
  await shows(page, "#timeline", "t2");
});

test("the matrix is one stop for Tab, and the arrow keys skip empty cells", async () => {
  const page = await open(small);
  await page.locator('.matrix [tabindex="0"]').focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowDown"]) await page.keyboard.press(key);
  expect(await page.locator('.matrix [tabindex="0"]').getAttribute("aria-label")).toMatch(/^fresh, not judged/);
  await page.keyboard.press("Tab");
  expect(await page.locator(".matrix :focus").count()).toBe(0);
});

test("plots a measure for the suite and for one case, where the axis says and in words", async () => {
  const baseline = `${folder}/sized.json`;
  cli(["baseline", ...[1000, 1100, 1200].map((base) => sized(base)), "-o", baseline, ...KEY]);
  const page = await open(written(sized(2000), "--against", baseline));
  const plots = card(page, "input tokens").locator(".plot");
  expect(await plots.locator("figcaption").innerText()).toBe(
    "References: 1,000 to 1,490 in 90 sessions, median 1,245.\nCandidate: 2,000 to 2,290 in 30 sessions, median 2,145.",
  );
  expect(await readOff(plots, "candidate")).toEqual(near([2000, 2200], 15));
  await page.getByRole("img", { name: "All 30 cases: input tokens of the first prompt" }).waitFor();
  await page.getByRole("button", { name: /^c7, changed/ }).click();
  await shows(page, ".plot figcaption", "References: 1,070; 1,170; 1,270.Candidate: 2,070.");
  expect(await readOff(plots.first(), "reference")).toEqual(near([1070, 1170, 1270], 15));
  expect(await readOff(plots.first(), "candidate")).toEqual(near([2070], 15));
  await card(page, "input tokens").getByRole("link", { name: "Open the call" }).click();
  await shows(page, "#timeline", "t7");
});

test("tells an unconfirmed cause by its sign and its words", async () => {
  const oneCase = (input, stages) =>
    file(jsonl(scripted(stages, { tokens: [input, 5], attributes: { "test.case": "refund" } })));
  const references = [100, 104, 108, 112, 116].map((input) => oneCase(input, ["find", "pay"]));
  const page = await open(written(oneCase(108, ["find"]), "--against", ...references, ...KEY));
  await shows(page, "#suite .verdict", "PASSED: no confirmed change");
  expect(await page.getByRole("link", { name: /^refund, unconfirmed: pay/ }).innerText()).toBe("?");
  await shows(page, ".plot figcaption", "References: 5 of 5 sessions.Candidate: 0 of 1 session.");
});

test("plots traffic without a matrix, and the range of a baseline of version 1", async () => {
  const traffic = await open(written(sized(2000), "--against", sized(1000), "--mode", "traffic"));
  await shows(traffic, ".plot", /All sessions.*1,000 to 1,290 in 30 sessions/s);
  expect(await traffic.locator(".matrix").count()).toBe(0);
  const baseline = resolve("fixtures/format-1.cases.baseline.json");
  const old = await open(written(run(["refund", ["find", "pay", "mail", "mail", "mail"]]), "--against", baseline));
  const plot = card(old, "mail").locator(".plot");
  expect(await plot.locator("figcaption").innerText()).toBe("References: 1. What passes is shaded: 1.\nCandidate: 3.");
  expect([await readOff(plot, "reference"), await readOff(plot, "candidate")]).toEqual([
    near([1], 0.05),
    near([3], 0.05),
  ]);
});

test("stays usable on a phone with 500 cases and 70 causes", async () => {
  const cases = (stagesOf) =>
    run(...Array.from({ length: 500 }, (_, at) => [`a long name of case ${at}`, stagesOf(at)]));
  const candidate = cases((at) => (at < 490 ? [`tool_${at % 70}_with_a_long_name`] : []));
  const page = await open(
    written(
      candidate,
      "--against",
      cases(() => []),
      ...KEY,
    ),
    PHONE,
  );
  const rows = page.locator(".matrix tbody tr");
  expect([await rows.count(), await overflows(page)]).toEqual([100, false]);
  await page.getByRole("button", { name: "Show 100 of 390 more cases" }).click();
  expect(await rows.count()).toBe(200);

  await page.locator(".matrix").evaluate((frame) => frame.scrollTo(900, 900));
  const frame = await page.locator(".matrix").boundingBox();
  const [name, title] = await Promise.all(
    [rows.nth(30).locator("th"), page.locator(".matrix thead th").nth(30)].map((each) => each.boundingBox()),
  );
  expect([name.x - frame.x, title.y - frame.y]).toEqual(near([0, 0], 2));
  expect(name.width).toBeLessThan(frame.width / 2);

  await rows.getByRole("button", { name: "a long name of case 69: 1 other cause" }).click();
  await shows(page, ".cause", /tool_69_with_a_long_name.*Case a long name of case 69/s);

  await page.getByRole("searchbox", { name: "Find a case or cause" }).fill("489");
  expect(await rows.locator("td").count()).toBe(1);
  await rows.getByRole("link").click();
  await shows(page, "#call", "tool_69_with_a_long_name");
});
