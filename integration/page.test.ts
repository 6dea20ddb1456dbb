import { resolve } from "node:path";
import { expect, test } from "vitest";
import { loadOtelExport, normalize, toMermaid } from "../src/index.ts";
import { file, jsonl } from "../test/support/files.ts";
import { scripted } from "../test/support/scripts.ts";
import { agent, chat, failed, tool } from "../test/support/spans.ts";
import { browser, fixture, open, shows } from "./report-page.ts";

const three = [
  fixture("support-desk"),
  fixture("vercel-ai"),
  file(jsonl([tool("stray", "lost", [0, 1], { trace: "ownerless" })])),
];
const linkAfter = (page, words) => page.locator(`#call dt:text-is("${words}") + dd a`).first();

test("selects a session, opens a call and reads its conversation", async () => {
  const page = await open([...three, "--content", "full"]);
  await page.getByRole("searchbox").fill("book_table failed");
  await shows(page, "nav [role=status]", "1 of 3 sessions");
  await page.locator("nav a").click();
  await shows(page, ".call.grouped", "3 parallel");
  await page.locator(".call.tool", { hasText: "book_table" }).click();
  await shows(page, "#call", /failed.*RangeError/s);
  await linkAfter(page, "asked for by").click();
  await shows(page, "#call .message.assistant", "asks for book_table");
  await page.goBack();
  await shows(page, "#call h3", "tool book_table");
});

test("follows a finding to its call, and says that the text is withheld", async () => {
  const page = await open(three);
  await page.locator("#findings a").click();
  await shows(page, "#call", /tool stray.*lost.*--content full/s);
  await shows(page, ".call[aria-current]", "stray");
});

test("reads a diff, and goes to the first divergence", async () => {
  const page = await open([fixture("support-desk-changed"), "--against", resolve("fixtures/format-1.baseline.json")]);
  await shows(page, "#changes", /Added.*agent "orders".*Dropped.*agent "billing"/s);
  await shows(page, ".node.removed", "issue_refund");
  await page.locator(".divergence a").click();
  await shows(page, "#call h3", "agent orders");
  await shows(page, ".call[aria-current]", "from router");
});

test("follows a failure to its origin and an argument to its source, and shows cost, documents and evaluations", async () => {
  const page = await open([fixture("travel-desk")]);
  const choose = async (session, call) => {
    await page.locator("nav a", { hasText: session }).click();
    await shows(page, "#timeline h3", session);
    await page.locator("a.call", { hasText: call }).click();
  };
  const follow = async (words, title) => {
    await linkAfter(page, words).click();
    await shows(page, "#call h3", title);
  };
  await shows(page, ".totals div", /cost\$0\.0\d+/);
  await shows(page, "#topology text", "(inferred)");
  await choose("trip-104", "ask_planner");
  await shows(page, "#call", "passed up from a call inside it");
  await follow("ran agent", "agent planner");
  await follow("caused by", "agent fares");
  await follow("caused by", "tool fetch_fares");
  await shows(page, "#call", "origin");
  await follow("asked for by", "model claude");
  await shows(page, "#call", /cost\$0\.00\d+/);
  await page.keyboard.press("Escape");
  await choose("trip-103", "change_flight");
  await shows(page, "#call", "from nowherepayment_id");
  await follow("arguments from", "tool get_customer");
  await follow("result used by", "tool get_booking");
  await follow("made by", "agent concierge");
  await shows(page, "#call", /triage \(inferred\).*resolved, fail, score 0/s);
  await page.keyboard.press("Escape");
  await choose("trip-101", "retrieval");
  await shows(page, "#call", "policy/baggage, score 0.91");
  await shows(page, "#timeline", /cost \$0\.0/);
  expect(await page.content()).not.toMatch(/card_4829105|8 kg|valid card/);
});

test("works by keyboard", async () => {
  const page = await open([fixture("support-desk")]);
  for (const key of ["Tab", "Tab", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await shows(page, "#call:focus h3", "agent billing");
  await page.keyboard.press("Escape");
  await shows(page, ".call:focus", "billing");
  expect(await page.locator("#call").isHidden()).toBe(true);
});

test("fits a phone, and follows the dark setting", async () => {
  const page = await open(three.slice(0, 2), { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  await page.locator(".call.model").first().click();
  await shows(page, "#call", "input tokens");
  const seen = await page.evaluate(() => [
    document.documentElement.scrollWidth,
    getComputedStyle(document.body).backgroundColor,
  ]);
  expect(seen).toEqual([360, "rgb(17, 21, 27)"]);
});

const MARKUP = '</script><!--<img src=x onerror="alert(1)"><b>"]`';

test("markup in a prompt, a name or an error stays text", async () => {
  const rows = [
    agent(MARKUP, "a", [0, 9], { attributes: { "session.id": MARKUP } }),
    chat("m", [1, 2], { parent: "a", model: MARKUP, input: MARKUP, tokens: [] }),
    tool(MARKUP, "t", [3, 4], { parent: "a", ...failed(MARKUP) }),
  ];
  const page = await open([
    file(jsonl(rows), "<i>.jsonl"),
    "--content",
    "full",
    "--against",
    file(jsonl(scripted([]))),
  ]);
  for (const kind of ["model", "tool"]) {
    await page.locator(`.call.${kind}`).click();
    await shows(page, "#call h3", `${kind} ${MARKUP}`);
    await shows(page, kind === "model" ? "#call .message" : "#call pre", MARKUP);
  }
  expect([await page.locator("img, b, i").count(), await page.title()]).toEqual([0, "<i>.jsonl · otel-kg"]);
});

test("Mermaid itself draws our flowchart, with its names as text", async () => {
  const page = await browser.newPage();
  await page.addScriptTag({ path: "integration/node_modules/mermaid/dist/mermaid.min.js" });
  const chart = toMermaid(
    normalize([
      ...(await loadOtelExport(fixture("vercel-ai"))),
      ...["*a* _b_ end", MARKUP].map((name, at) => tool(name, `${at}`, [at, at + 1])),
    ]),
  );
  const labels = await page.evaluate(async (text) => {
    document.body.innerHTML = (await mermaid.render("chart", text)).svg;
    // Mermaid drops the space where it breaks a line.
    return [...document.querySelectorAll(".node")].map((node) => node.textContent.replaceAll(" ", ""));
  }, chart);
  expect(labels).toEqual(expect.arrayContaining(["book_table", "*a*_b_end", MARKUP.replaceAll(" ", "")]));
});
