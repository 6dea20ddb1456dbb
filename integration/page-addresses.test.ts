import { expect, test } from "vitest";
import { file, jsonl } from "../test/support/files.ts";
import { agent, failed, span, tool } from "../test/support/spans.ts";
import { fixture, isInView, open, report, shows, visit } from "./report-page.ts";

const hex = (number, length = 16) => number.toString(16).padStart(length, "0");

/** Session `at` has the trace id `at` and span ids from `10 * at`, and calls the tool `tool_<at>`. */
function session(at, { application = "shop", id = `s${at}`, fails = false } = {}) {
  const [own, start] = [{ trace: hex(at, 32), ServiceName: application }, 1000 * at];
  const attributes = { "session.id": `${application}_${id}` };
  return [
    span("POST /chat", hex(10 * at), [start, start + 99], attributes, own),
    agent("bot", hex(10 * at + 1), [start, start + 50 + at], { ...own, attributes, parent: hex(10 * at) }),
    tool(`tool_${at}`, hex(10 * at + 2), [start + 5, start + 20], {
      ...own,
      parent: hex(10 * at + 1),
      ...(fails && failed()),
    }),
    span("SELECT", hex(10 * at + 3), [start + 6, start + 9], {}, { ...own, parent: hex(10 * at + 2) }),
  ];
}

const sessions = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => session(from + at)).flat();
const spans = (...rows) => [file(jsonl(rows.flat()))];
const many = report(spans(sessions(1, 80), session(81, { fails: true }), session(82, { fails: true })));
const hashOf = (page) => new URL(page.url()).hash;
const current = (page) => page.locator(".call[aria-current]");

test("a page made again from more sessions opens the same call, and shows its row and its session", async () => {
  const small = await open(spans(session(70)));
  await small.locator(".call.tool").click();
  await shows(small, "#call h3", "tool_70");
  const page = await visit(many + hashOf(small));
  await shows(page, "#call h3", "tool tool_70");
  expect([await isInView(current(page)), await isInView(page.locator("nav [aria-current]"))]).toEqual([true, true]);
});

test("brings a call deep in a long session into view, on first load and on a reload of a changed page", async () => {
  const long = (first) => [
    agent("bot", "a", [0, 1e5]),
    ...Array.from({ length: 1500 - first }, (_, at) => first + at).map((at) =>
      tool(`step_${at}_${"with_a_long_name_".repeat(at % 5)}`, `t${at}`, [10 * at, 10 * at + 5], { parent: "a" }),
    ),
  ];
  const page = await visit(`${report(spans(long(600)), "long.html")}#t1204`, { viewport: { width: 820, height: 700 } });
  await shows(page, "#call h3", "step_1204");
  expect(await isInView(current(page))).toBe(true);
  report(spans(long(0)), "long.html");
  await page.reload();
  await shows(page, "#timeline", "1,501 calls");
  await shows(page, ".call[aria-current]", "step_1204");
  expect(await isInView(current(page))).toBe(true);
});

test("says when the address names a session or a call that is not on the page", async () => {
  const page = await visit(many);
  const own = await page.locator("nav a").nth(4).getAttribute("href");
  for (const [address, words] of [
    ["#session-3-call-2", "The session or call in the address is not on this page"],
    [`${own}/toolcall-${hex(1, 24)}`, "The call in the address is not on this page"],
    ["#%E0%A4%A/%", "The session or call in the address is not on this page"],
  ]) {
    await page.goto(many + address);
    await shows(page, "[role=alert]", words);
    expect([await isInView(page.getByRole("alert")), await page.locator("#call").isHidden()]).toEqual([true, true]);
  }
  await shows(page, "#timeline h3", "s5");
  await page.locator(".call.tool").click();
  await page.getByRole("alert").waitFor({ state: "hidden" });
});

test("tells apart two applications with one session id", async () => {
  const page = await open(spans(session(1, { id: "same" }), session(2, { id: "same", application: "bank" })));
  expect(await page.locator("nav strong").allTextContents()).toEqual(["shop_same", "bank_same"]);
  await page.locator("nav a", { hasText: "bank_same" }).click();
  await page.reload();
  await shows(page, ".call.tool", "tool_2");
});

test("search finds a trace id, the recorded session id, and any span id with its call", async () => {
  const page = await visit(many);
  for (const [text, name, call] of [
    [hex(43, 32), "s43"],
    ["shop_s44", "s44"],
    [hex(450), "s45"],
    [hex(12), "s1", "tool tool_1"],
    [`0x${hex(463).toUpperCase()}`, "s46", "tool tool_46"],
  ]) {
    await page.getByRole("searchbox").fill(text);
    expect(await page.locator("nav strong").allTextContents()).toEqual([name]);
    await page.keyboard.press("Enter");
    await shows(page, "#timeline", `recorded as shop_${name}`);
    if (call) await shows(page, "#call h3", call);
  }
});

test("sorting or searching scrolls the list to its top", async () => {
  const page = await visit(many);
  for (const act of [
    () => page.getByRole("combobox").selectOption("by duration"),
    () => page.getByRole("searchbox").fill("s"),
  ]) {
    await page.locator(".scroller").evaluate((list) => list.scrollTo(0, 2000));
    await act();
    expect(await page.locator(".scroller").evaluate((list) => list.scrollTop)).toBe(0);
  }
});

test("every count of failed calls leads to a failed call, and the panel steps through them", async () => {
  const page = await visit(many);
  const leads = async (locator, name) => {
    await locator.click();
    await shows(page, "#call h3", name);
    expect(await isInView(current(page))).toBe(true);
  };
  await leads(page.locator(".totals div", { hasText: "failed calls" }).getByRole("link"), "tool_81");
  await leads(page.locator("#call").getByRole("link", { name: "Next" }), "tool_82");
  await leads(page.locator("nav .failed").first(), "tool_81");
  await page.keyboard.press("Escape");
  await leads(page.locator("#timeline").getByRole("link", { name: "1 failed", exact: true }), "tool_81");
  await page.keyboard.press("Escape");
  await leads(page.locator("#topology .node", { hasText: "tool_82" }), "tool_82");
});

test("every change in a diff leads to a call", async () => {
  const page = await open([fixture("support-desk-changed"), "--against", fixture("support-desk")]);
  const opened = {};
  for (const item of await page.locator("#changes li").all()) {
    await item.getByRole("link").click();
    await page.locator("#call").waitFor();
    opened[await item.textContent()] = await page.locator("#call h3").textContent();
    expect(await isInView(current(page))).toBe(true);
    await page.keyboard.press("Escape");
    await page.locator("#call").waitFor({ state: "hidden" });
  }
  expect(opened).toMatchObject({
    'tool "track_parcel"': "tool track_parcel",
    '"orders" hands off to "router"': "agent router",
    'tool "issue_refund"': "agent orders",
    '"router" hands off to "billing"': "agent orders",
  });
});
