import { expect, test } from "vitest";
import { file, jsonl } from "../test/support/files.ts";
import { agent, chat, tool } from "../test/support/spans.ts";
import { fixture, isInView, report, shows, visit } from "./report-page.ts";

const PREFIX = "mcp__company_internal_knowledge_base__search_documents_by_";
const NAMES = [`${PREFIX}title`, `${PREFIX}author`, "ls", `${"x".repeat(120)}a`, `${"x".repeat(120)}b`];
const rows = [
  agent("lead", "a", [0, 900]),
  agent("an_agent_with_a_long_name_for_research", "b", [100, 500], { parent: "a" }),
  agent("lead", "c", [200, 300], { parent: "b" }),
  agent("lead", "d", [600, 700], { parent: "a" }),
  chat("m", [1, 2], { parent: "a", input: "A long prompt.\n".repeat(300) }),
  ...NAMES.map((name, at) => tool(name, `t${at}`, [10 + 10 * at, 15 + 10 * at], { parent: "a" })),
  ...NAMES.slice(1, 3).map((name, at) => tool(name, `u${at}`, [110 + 10 * at, 115 + 10 * at], { parent: "b" })),
];
const longNames = report([file(jsonl(rows)), "--content", "full"]);
const travel = report([fixture("travel-desk")]);
const sized = (width, height = 800) => ({ viewport: { width, height } });

test.each([1920, 1440, 1100, 820, 390])("at %i px, opening and closing a call moves no row", async (width) => {
  const page = await visit(travel, sized(width));
  const row = page.locator("a.call").nth(5);
  // At the very edge of the window, where a scroll to the row would show.
  await row.evaluate((element) => element.scrollIntoView({ block: "end" }));
  const places = () =>
    page.locator("a.call").evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const [before, { x, y }] = [await places(), await row.boundingBox()];
  await page.mouse.click(x + 60, y + 10);
  await page.locator("#call").waitFor();
  expect([await places(), await isInView(row)]).toEqual([before, width > 390]);
  await page.getByRole("link", { name: "Close" }).click();
  await page.locator("#call").waitFor({ state: "hidden" });
  expect([await places(), await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([before, width]);
});

test("at 820 px with a call open, names are whole and on one line", async () => {
  const page = await visit(travel, sized(820));
  await page.locator("nav a", { hasText: "trip-104" }).click();
  await page.locator("a.call", { hasText: "fetch_fares" }).first().click();
  await shows(page, "#call h3", "fetch_fares");
  const panel = await page.locator("#call").boundingBox();
  const names = await page.locator(".call .name").evaluateAll((all) =>
    all.map((name) => ({
      text: name.textContent,
      isCut: name.scrollWidth > name.clientWidth,
      ...name.getBoundingClientRect().toJSON(),
    })),
  );
  expect(names).toHaveLength(10);
  expect(names.filter(({ isCut, right, height }) => isCut || right > panel.x || height > 22)).toEqual([]);
});

test("on a phone, Close stays in view, and focus stays in the panel and then returns to the row", async () => {
  const page = await visit(longNames, sized(390, 700));
  await page.locator(".call.model").click();
  const dialog = page.getByRole("dialog", { name: "model gpt-4o" });
  const scrolled = await dialog.evaluate((panel) => {
    panel.scrollTop = panel.scrollHeight;
    return panel.scrollTop;
  });
  expect([scrolled > 0, await isInView(page.locator(".close"))]).toEqual([true, true]);
  const visited = new Set();
  for (const key of [...Array(8).fill("Shift+Tab"), ...Array(8).fill("Tab")]) {
    await page.keyboard.press(key);
    visited.add(await page.locator("#call :focus").textContent());
  }
  expect([...visited]).toEqual(expect.arrayContaining(["Close", "lead"]));
  await page.locator(".close").click();
  await shows(page, ".call:focus", "gpt-4o");
});

test("the page behind the panel is usable again when the window grows", async () => {
  const page = await visit(longNames, sized(390));
  await page.locator(".call.model").click();
  await page.locator(".page[inert]").waitFor();
  await page.setViewportSize({ width: 844, height: 390 });
  await page.locator(".call.tool", { hasText: /ls/ }).first().click();
  await shows(page, "#call h3", "tool ls");
});

test("with long names, no link runs behind a box or out of the picture, and each name fits its box and differs", async () => {
  const page = await visit(longNames, sized(1440));
  const seen = await page.locator("#topology svg").evaluate((picture) => {
    const holds = (box, { x, y }) => x > box.x + 2 && x < box.x + box.width - 2 && y > box.y && y < box.y + box.height;
    const nodes = [...picture.querySelectorAll(".node")].map((node) => ({
      box: node.querySelector("rect").getBBox(),
      lines: [...node.querySelectorAll("text:not(.note)")],
    }));
    const isHidden = (point) => nodes.some(({ box }) => holds(box, point)) || !holds(picture.viewBox.baseVal, point);
    const pointsOf = (path) =>
      Array.from({ length: 300 }, (_, at) => path.getPointAtLength((path.getTotalLength() * at) / 300));
    return {
      links: picture.querySelectorAll(".edge").length,
      hidden: [...picture.querySelectorAll(".edge")]
        .filter((path) => pointsOf(path).some(isHidden))
        .map((path) => path.textContent),
      overflowing: nodes.filter(({ box, lines }) => lines.some((line) => line.getBBox().width > box.width)).length,
      names: nodes.map(({ lines }) => lines.map((line) => line.textContent).join("")),
    };
  });
  expect(seen).toMatchObject({
    links: 11,
    hidden: [],
    overflowing: 0,
    names: expect.arrayContaining(NAMES.slice(0, 3)),
  });
  expect(new Set(seen.names).size).toBe(8);
});
