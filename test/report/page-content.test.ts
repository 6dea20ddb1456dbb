import { expect, test } from "vitest";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { compareKg, loadOtelExport, normalize } from "../../src/index.ts";
import { textWithoutMedia, withoutMedia } from "../../src/report/html/media.ts";
import { PAGE_LIMITS, SessionPool } from "../../src/report/html/session-pool.ts";
import { genAi } from "../support/spans.ts";

const bytes = Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), Buffer.alloc(2992, "ÿ7qÿþ", "latin1")]);
const png = bytes.toString("base64");

test.each([
  ["in what Python prints", `Image(data='${png}', ok=True)`, "Image(data='[image/png, 3 KB]', ok=True)"],
  ["in cut JSON", `{"a":"${png.slice(0, 400)}`, '{"a":"[image/png, 300 bytes]'],
  ["with escaped slashes", `"data:image\\/png;base64,${png.replaceAll("/", "\\/")}"`, '"[image/png, 3 KB]"'],
  ["in lines", `${png.replace(/.{76}/g, "$&\n")}\nThe end.`, "[image/png, 3 KB]\nThe end."],
  ["of an unknown format", `x ${png.slice(12)} y`, "x [binary data, 3 KB] y"],
  ["of many megabytes", `data:video/mp4;base64,${png.repeat(6000)}`, "[video/mp4, 18.0 MB]"],
])("base64 %s becomes a placeholder", (_, text, expected) => {
  expect(textWithoutMedia(text)).toBe(expected);
});

test("bytes that are listed or printed become a placeholder", () => {
  const forms = JSON.parse(JSON.stringify([bytes, new Uint8Array(bytes)]));
  expect(withoutMedia([...forms, String.raw`b'\x89PNG\r\n'`])).toEqual([
    "[image/png, 3 KB]",
    "[image/png, 3 KB]",
    "[binary data, 6 bytes]",
  ]);
});

test("what only resembles base64 stays", () => {
  const value = [
    "3fa9".repeat(500),
    "ACGT".repeat(500),
    "-".repeat(2000),
    `token ${png.slice(12, 200)}`,
    { format: "pdf", source: "Reports/Q3-Final-2024" },
  ];
  expect(withoutMedia(value)).toEqual(value);
});

test("a graph from before graph states were kept still passes a strict diff", async () => {
  const graph = normalize(await loadOtelExport("fixtures/langgraph.jsonl"));
  const nodes = graph.nodes.map(({ graphInput, graphOutput, ...node }) => node);
  expect(graph.nodes.filter((node) => node.graphInput && node.graphOutput)).toHaveLength(5);
  expect(compareKg(graph, { nodes, edges: graph.edges }, { strict: true }).passed).toBe(true);
});

test("a Pydantic AI agent's input is the messages before its first response, if they have text", () => {
  const inputOf = (texts) => {
    const all = texts.map((content, at) => ({
      role: at % 2 ? "assistant" : "user",
      parts: [{ type: "text", content }],
    }));
    const attributes = { "pydantic_ai.all_messages": all, "pydantic_ai.new_message_index": 2 };
    return readSessions(normalize([genAi("invoke_agent", "desk", "a", [0, 1], attributes)]))[0].calls[0].input;
  };
  const prompt = JSON.parse(inputOf(["Hi", "Hello", "Weather?", "Rain."]));
  expect(prompt.map(({ parts }) => parts[0].content)).toEqual(["Hi", "Hello", "Weather?"]);
  expect(inputOf([undefined, undefined, undefined, undefined])).toBeUndefined();
});

const session = (id, calls, rest) => ({ id, name: id, failures: 0, callCount: calls.length, calls, ...rest });
const calls = (count) => Array.from({ length: count }, (_, at) => ({ id: `${at}`, duration: 1, spanIds: [] }));
const taken = (sessions) => {
  const pool = new SessionPool();
  for (const each of sessions) pool.add(each, 0);
  return pool.take(new Set(), new Set()).sessions;
};

test("a full page takes the slowest sessions and those with the most tokens in turn", () => {
  const half = PAGE_LIMITS.sessions / 2;
  const all = Array.from({ length: 3 * half }, (_, at) => session(`${at}`, [], { tokens: at + 1, seconds: 9999 - at }));
  const kept = taken(all).map(({ id }) => Number(id));
  expect(kept).toHaveLength(2 * half);
  expect(kept.filter((at) => at >= half && at < 2 * half)).toEqual([]);
});

test("long failed sessions leave room for the slowest, and a cut session keeps its slowest and last calls", () => {
  const long = calls(15_000);
  long[12_000].duration = 500;
  const failing = ["a", "b", "c"].map((id) => session(id, long, { failed: true }));
  const kept = taken([...failing, session("slow", calls(150), { seconds: 60 })]);
  expect(kept.map(({ id, calls }) => [id, calls.length])).toEqual([
    ["a", 10_000],
    ["b", 9850],
    ["slow", 150],
  ]);
  expect(kept[0].calls.map(({ id }) => id)).toEqual(expect.arrayContaining(["0", "12000", "14999"]));
});
