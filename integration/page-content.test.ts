import { resolve } from "node:path";
import { expect, test } from "vitest";
import { PAGE_LIMITS } from "../src/report/html/session-pool.ts";
import { cli, file, folder, jsonl } from "../test/support/files.ts";
import { agent, chat, failed, genAi, span, tool } from "../test/support/spans.ts";
import { open as openReport } from "./report-page.ts";

const open = (input, content = "full") =>
  openReport([Array.isArray(input) ? file(jsonl(input)) : input, "--content", content]);

/** Opens the call at a place among those of its kind, and gives the text of its panel. */
async function openCall(page, kind, at = 0) {
  const row = page.locator(`.call.${kind}`).nth(at);
  await row.click();
  await row.and(page.locator("[aria-current]")).waitFor();
  return page.locator("#call").innerText();
}

const turns = async (page, side) =>
  (await page.locator(`#call h4:text-is("${side}") + .conversation > li`).allInnerTexts()).map((text) =>
    text.replace(/\s+/g, " ").trim(),
  );

const LANGGRAPH = resolve("fixtures/langgraph.jsonl");
const said = (role, content) => ({ role, content });
const model = (input, output, id = "m", at = [1, 2]) =>
  genAi("chat", "gpt-4o", id, at, { "gen_ai.input.messages": input, "gen_ai.output.messages": output });
const encoded = (start, bytes) =>
  Buffer.concat([Buffer.from(start, "latin1"), Buffer.alloc(bytes - start.length, "ÿ7q", "latin1")]).toString("base64");
const PNG = encoded("\x89PNG\r\n\x1a\n", 48_000);

test("shows what a LangGraph node was given and what it asked for, also from a stored graph", async () => {
  const stored = `${folder}/langgraph.kg.json`;
  cli(["normalize", LANGGRAPH, "-o", stored]);
  for (const input of [LANGGRAPH, stored]) {
    const page = await open(input);
    expect(await openCall(page, "agent")).toContain("203e59fcef081fd3");
    expect(await turns(page, "Input")).toEqual(["user Plan a day in Oslo or Bergen."]);
    expect(await turns(page, "Output")).toEqual([
      expect.stringMatching(/^assistant asks for forecast .*Oslo.* asks for forecast .*Bergen.* asks for book_table/),
    ]);
  }
});

test("shows the requests of earlier assistant turns, and a plain answer as a turn", async () => {
  const page = await open(LANGGRAPH);
  expect(await openCall(page, "model", 4)).toContain("62e099f514a69fe3");
  expect((await turns(page, "Input")).filter((turn) => turn.startsWith("assistant"))).toEqual([
    expect.stringContaining("asks for book_table"),
    'assistant asks for ask_researcher { "query": "Museums in Oslo?" }',
  ]);
  expect(await turns(page, "Output")).toEqual(["assistant Go to Oslo and see the ship museum."]);
});

test("shows the state of a prebuilt agent, whose own span is a wrapper's", async () => {
  const chain = { "openinference.span.kind": "CHAIN" };
  const page = await open([
    span("concierge", "g", [0, 9], {
      ...chain,
      "input.value": { messages: [["user", "A table for two?"]], party: 2 },
      "output.value": { messages: [{ type: "ai", data: { content: "Booked." } }] },
    }),
    span("agent", "n", [1, 8], { ...chain, metadata: { langgraph_node: "agent" } }, { parent: "g" }),
    span("Chat", "m", [2, 7], { "openinference.span.kind": "LLM", "llm.model_name": "gpt-4o" }, { parent: "n" }),
  ]);
  await openCall(page, "agent");
  expect(await turns(page, "Input")).toEqual(["user A table for two?", 'other fields { "party": 2 }']);
  expect(await turns(page, "Output")).toEqual(["assistant Booked."]);
});

test("says plainly which text the spans lack, and holds no graph state unless asked to", async () => {
  const page = await open([chat("m", [0, 1]), tool("search", "t", [2, 3])]);
  expect(await openCall(page, "model")).toMatch(/These spans hold no prompt\..*These spans hold no answer\./s);
  expect(await openCall(page, "tool")).toMatch(/These spans hold no arguments\..*These spans hold no result\./s);
  expect(await openCall(await open(resolve("fixtures/travel-desk.jsonl")), "processing")).toContain(
    "documents are listed above",
  );
  const bare = await open(LANGGRAPH, "none");
  expect(await openCall(bare, "agent")).toContain("--content full");
  expect(await bare.content()).not.toContain("Oslo");
});

test("does not take a lone system prompt for the user's words", async () => {
  const page = await open([genAi("chat", "gpt-4o", "m", [0, 1], { "gen_ai.system_instructions": "Be brief." })]);
  await openCall(page, "model");
  expect(await turns(page, "Input")).toEqual(["system Be brief."]);
});

test("keeps the system prompt, the first and the latest question and the last messages, and counts the rest", async () => {
  const steps = (from) => Array.from({ length: 50 }, (_, at) => said("assistant", `step ${from + at}`));
  const opening = [said("system", "Be brief."), said("assistant", "Hello."), said("user", "Where is my parcel?")];
  const page = await open([model([...opening, ...steps(0), said("user", "And my refund?"), ...steps(50)])]);
  await openCall(page, "model");
  expect(await turns(page, "Input")).toEqual([
    "system Be brief.",
    "1 message left out",
    "user Where is my parcel?",
    "50 messages left out",
    "user And my refund?",
    "13 messages left out",
    ...Array.from({ length: 37 }, (_, at) => `assistant step ${63 + at}`),
  ]);
});

test("keeps the start and the end of a long text", async () => {
  const long = `START ${"word ".repeat(10_000)}END.`;
  const page = await open([model([said("user", long)]), tool("read", "t", [3, 4], { output: long, ...failed(long) })]);
  await openCall(page, "model");
  expect(await turns(page, "Input")).toEqual([
    expect.stringMatching(/^user START .* 30,010 characters left out .*END\.$/),
  ]);
  expect((await openCall(page, "tool")).match(/START|30,010 characters left out|END/g)).toHaveLength(6);
});

test("shows each provider's images, recordings and files as placeholders", async () => {
  const [wav, pdf] = [encoded("RIFF0000WAVE", 3000), encoded("%PDF-1.7", 1_500_000)];
  const parts = [
    { type: "image_url", image_url: { url: `data:image/png;base64,${PNG}` } },
    { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
    { inline_data: { mime_type: "image/png", data: PNG } },
    { type: "blob", modality: "image", mime_type: "image/png", content: PNG },
    { image: { format: "png", source: { bytes: PNG } } },
    { type: "input_audio", input_audio: { format: "wav", data: wav } },
    { type: "file", file: { filename: "bill.pdf", file_data: `data:application/pdf;base64,${pdf}` } },
    { type: "text", text: "What is this?" },
  ];
  const page = await open([
    model([said("user", parts)]),
    tool("screenshot", "t", [3, 4], {
      input: `see ![](data:image/png;base64,${PNG}) here`,
      output: { shot: PNG, ok: 1 },
    }),
  ]);
  expect(await openCall(page, "model")).toContain("What is this?");
  expect(await page.locator("#call .media").allInnerTexts()).toEqual([
    ...Array(4).fill("[image/png, 48 KB]"),
    "[png, 48 KB]",
    "[wav, 3 KB]",
    "[application/pdf, 1.5 MB] bill.pdf",
  ]);
  expect(await openCall(page, "tool")).toMatch(
    /\(\[image\/png, 48 KB\]\) here.*"shot": "\[image\/png, 48 KB\]",\s+"ok": 1/s,
  );
  expect((await page.locator("#data").textContent()).length).toBeLessThan(10_000);
});

test("shows a large integer as the number that it was, and a string of digits as a string", async () => {
  const args = '{"id":12345678901234567891,"id_str":"12345678901234567891","ids":[-9007199254740993]}';
  const asks = { role: "assistant", tool_calls: [{ id: "c", function: { name: "find", arguments: args } }] };
  const result = { role: "tool", tool_call_id: "c", content: '{"id":"12345678901234567891"}' };
  const page = await open([model([asks, result], [asks]), tool("find", "t", [3, 4], { input: args, output: args })]);
  const shown = '{ "id": 12345678901234567891, "id_str": "12345678901234567891", "ids": [ -9007199254740993 ] }';
  await openCall(page, "model");
  expect(await turns(page, "Input")).toEqual([
    `assistant asks for find ${shown}`,
    'tool result { "id": "12345678901234567891" }',
  ]);
  expect(await turns(page, "Output")).toEqual([`assistant asks for find ${shown}`]);
  expect((await openCall(page, "tool")).replace(/\s+/g, " ")).toContain(`Input ${shown} Output ${shown}`);
});

test("keeps the slowest session on a page that failed sessions would fill", async () => {
  const rows = Array.from({ length: PAGE_LIMITS.sessions + 20 }, (_, at) =>
    agent("quick", "a", [at, at + 1], { trace: `t${at}`, ...failed() }),
  );
  const page = await open([...rows, agent("dawdler", "a", [0, 90_000], { trace: "slow" })]);
  await page.getByText(/holds 2,000 of 2,021 sessions.*slowest/).waitFor();
  await page.getByRole("searchbox").fill("dawdler");
  await page.locator("nav a", { hasText: "slow" }).click();
  await page.locator(".call.agent", { hasText: "dawdler" }).waitFor();
});
