/** Makes reports and opens them from disk. Any console message, error, dialog or request fails the test. */
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, expect } from "vitest";
import { cli, folder } from "../test/support/files.ts";
import { launch } from "./browser.ts";

export const browser = await launch();
const trouble = [];
afterAll(() => browser.close());
afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  expect(trouble.splice(0)).toEqual([]);
});

let pages = 0;

/** Gives the page's URL. */
export function report(args, name = `page-${++pages}.html`) {
  cli(["report", ...args, "-o", `${folder}/${name}`]);
  return pathToFileURL(`${folder}/${name}`).href;
}

export async function visit(url, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(10_000);
  for (const event of ["console", "pageerror", "dialog"])
    page.on(event, (what) => trouble.push(`${event}: ${what.text?.() ?? what}`));
  page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || trouble.push(request.url()));
  await page.goto(url);
  return page;
}

export const open = (args, options = {}) => visit(report(args), options);

export const fixture = (name) => resolve(`fixtures/${name}.jsonl`);

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** Whether a user sees the element once the page has settled: it is in the window, and nothing lies over it. */
export function isInView(locator) {
  return locator.evaluate(async (element) => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [left + 4, right - 4].every((x) => element.contains(document.elementFromPoint(x, (top + bottom) / 2)));
  });
}
