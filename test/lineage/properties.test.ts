import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { documentText } from "../../src/graph/document.ts";
import { withoutRecordedText } from "../../src/graph/ontology.ts";
import { loadOtelExport, normalize, verifyKg } from "../../src/index.ts";
import { Normalizer } from "../../src/normalize/normalizer.ts";
import { openInput, partsOf } from "../../src/pipeline/input.ts";
import { joinDocument, writeParts } from "../../src/pipeline/reducers/document.ts";
import { BUCKETS, newSessionMap, readBucket, TraceSpill } from "../../src/pipeline/spill.ts";
import { Span } from "../../src/spans/span.ts";
import { healthyRun, messyRows } from "../support/arbitraries.ts";
import { DIALECTS, runIn } from "../support/dialects.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { EMITTERS, moveToLogs, otlpLogRequest } from "../support/logs.ts";
import { span } from "../support/spans.ts";
import { conversation, lineageOf, storedLineageOf, toolsOf } from "./conversation.ts";

const id = fc.integer({ min: 1, max: 6 }).map((number) => `SECRET-${number}`);
const call = fc.record({
  tool: fc.constantFrom("find", "list", "act"),
  args: fc.record({ id }),
  result: fc.array(id, { maxLength: 2 }).map((found) => ({ found })),
});
const step = fc.oneof(
  id.map((each) => `It is ${each}.`),
  id.map((each) => ({ answer: `Is it ${each}?` })),
  fc.array(call, { minLength: 1, maxLength: 3 }),
);
const steps = fc.array(step, { minLength: 1, maxLength: 6 }).map((list) => ["Go.", ...list]);

/** Conversations that begin alike, in sessions of one trace and of several. */
const talks = fc
  .tuple(steps, fc.array(fc.tuple(steps, fc.boolean(), fc.nat(1)), { minLength: 1, maxLength: 3 }))
  .map(([opening, all]) =>
    all.flatMap(([own, ids, session], at) =>
      conversation([...opening, ...own], { trace: `t${at}`, from: 1000 * at, session: `s${session}`, ids }),
    ),
  );
const anyRows = fc.oneof(
  { arbitrary: talks, weight: 3 },
  healthyRun.map(({ rows }) => rows),
);
const RUNS = { numRuns: 40 };
const NO_TEXT = { lineage: true, content: "none" };

function inputOf(rows, budget) {
  const read = async (take) => {
    for (const row of rows) take(new Span(row));
  };
  return openInput({ name: "rows", read }, NO_TEXT, budget);
}

test("an id is unsourced exactly where neither the user nor an earlier response's results gave it", () => {
  fc.assert(
    fc.property(steps, fc.boolean(), (list, ids) => {
      const [given, held, expected] = [new Set(), new Map(), []];
      for (const each of list) {
        if (typeof each === "string") given.add(each.slice(6, -1));
        if (!Array.isArray(each)) continue;
        const first = expected.length;
        for (const { args } of each) {
          const sources = [...(held.get(args.id)?.values() ?? [])];
          expected.push({
            from: sources.length > 0 ? Object.fromEntries(sources.map((source) => [source, ["id"]])) : undefined,
            user: given.has(args.id) ? ["id"] : undefined,
            unsourced: sources.length > 0 || given.has(args.id) ? undefined : ["id"],
          });
        }
        each.forEach(({ tool, result }, at) => {
          for (const found of result.found)
            held.set(found, new Map(held.get(found)).set(tool, `${tool}#${first + at}`));
        });
      }
      expect(toolsOf(conversation(list, { ids }))).toEqual(expected);
    }),
  );
});

test("the bytes are the same in any order of the spans, and through the disk", async () => {
  const shuffled = fc
    .oneof(anyRows, messyRows)
    .chain((rows) =>
      fc.tuple(fc.constant(rows), fc.shuffledSubarray([...rows, ...rows], { minLength: 2 * rows.length })),
    );
  await fc.assert(
    fc.asyncProperty(shuffled, fc.constantFrom(0, 5000, Number.POSITIVE_INFINITY), async ([rows, other], budget) => {
      const { text } = joinDocument([writeParts(partsOf(await inputOf(other, budget)), { held: budget })]);
      expect([...text].join("")).toBe([...documentText(normalize(rows, NO_TEXT))].join(""));
    }),
    RUNS,
  );
});

test("the bytes are the same on threads", () => {
  const rows = fc
    .sample(talks, { numRuns: 30, seed: 1 })
    .flatMap((own, at) => own.map((row) => ({ ...row, TraceId: `${at}${row.TraceId}` })));
  const spans = file(jsonl(rows));
  const [alone, shared] = ["1", "3"].map(
    (threads) => cli(["normalize", spans, "--lineage", "--content", "none", "--threads", threads]).stdout,
  );
  expect(alone).toContain("derivedFrom");
  expect(shared).toBe(alone);
}, 60_000);

test("a stored graph with content gives the lineage of its spans", () => {
  fc.assert(
    fc.property(anyRows, (rows) => void expect(storedLineageOf(rows)).toEqual(lineageOf(rows))),
    RUNS,
  );
});

test("content: none leaves out the text and nothing else, and lineage adds only its own terms", () => {
  const TERMS = /^(argumentsFromUser|(unsourced|untraced)Arguments|resultUntraced|lineageTraced)$/;
  fc.assert(
    fc.property(anyRows, (rows) => {
      const [full, none, plain] = [{ lineage: true }, NO_TEXT, { content: "none" }].map((each) =>
        normalize(rows, each),
      );
      expect(none.nodes).toEqual(full.nodes.map((node) => withoutRecordedText(node)));
      expect(none.edges).toEqual(full.edges);
      const others = (node) => Object.fromEntries(Object.entries(node).filter(([key]) => !TERMS.test(key)));
      expect(none.nodes.map(others)).toEqual(plain.nodes);
      expect(none.edges.filter(({ edge_type }) => !/derivedFrom|sawResultOf/.test(edge_type))).toEqual(plain.edges);
    }),
    RUNS,
  );
});

test("without content, nothing that a reducer can reach holds text", async () => {
  const calls = [
    { tool: "find", args: { "SECRET-1": "SECRET-2" }, result: "SECRET-3" },
    { tool: "act", error: "SECRET-4" },
  ];
  const model = { "gen_ai.tool.definitions": [{ name: "find", description: "SECRET-5" }] };
  const documents = { "openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": "SECRET-6" };
  const rows = [
    ...conversation(["SECRET-7", ...calls, { answer: "SECRET-8" }], { system: "SECRET-9", model }),
    span("retrieval", "r", [1, 4], documents, { parent: "desk" }),
  ];
  for (const budget of [0, Number.POSITIVE_INFINITY]) {
    const input = await inputOf(rows, budget);
    const parts = [...partsOf(input)].map((part) => [part.sessions, part.graph()]);
    const all = inspect([parts, input.normalizer.coverage], { depth: 12, maxArrayLength: null });
    expect(all).toContain("unsourcedArguments");
    expect(all).not.toMatch(/secret/i);
  }
  const { nodes, edges } = normalize(rows, NO_TEXT);
  expect((await verifyKg(nodes, edges, "run")).shacl.violations).toEqual([]);
});

test.each(Object.keys(DIALECTS))("%s: a stored graph gives the lineage of the spans", (dialect) => {
  const rows = runIn(dialect, { subAgent: true });
  expect(storedLineageOf(rows)).toEqual(lineageOf(rows));
});

test.each(Object.keys(EMITTERS))(
  "messages in log records (%s) give the lineage that attributes give",
  async (emitter) => {
    const rows = conversation([
      "Use A-1001.",
      { tool: "find", args: { id: "A-1001" }, result: "B-1002" },
      { tool: "act", args: { id: "B-1002", other_id: "C-1003" } },
    ]);
    const { spans, logs } = moveToLogs(rows, emitter);
    const read = await loadOtelExport(file(jsonl([...spans, otlpLogRequest(logs)])));
    expect(toolsOf(read)).toEqual(toolsOf(rows));
  },
);

const numbered = (count, make) => Array.from({ length: count }, (_, at) => make(at));

test.each([
  ["in order", (rows) => rows],
  ["in reverse", (rows) => rows.toReversed()],
])("a history that every call repeats goes to the disk once, %s", (_, order) => {
  const rows = conversation(["ONLY-ONCE", ...numbered(30, (at) => ({ tool: "find", result: `R-${at}` }))]);
  const [normalizer, spill] = [new Normalizer(NO_TEXT), new TraceSpill(newSessionMap())];
  for (const row of order(rows)) spill.add(normalizer.entryOf(new Span(row)));
  const spilled = [spill.finish()];
  const written = JSON.stringify(numbered(BUCKETS, (bucket) => [...readBucket(spilled, bucket)]));
  expect(written.match(/ONLY-ONCE/g)).toHaveLength(1);
});

test("links stay linear where many calls share a value", () => {
  const group = (tool, rest) => numbered(200, () => ({ tool, ...rest }));
  const rows = conversation(["Go.", group("find", { result: "ORD-2041" }), group("act", { args: { id: "ORD-2041" } })]);
  const count = (type) => normalize(rows, NO_TEXT).edges.filter(({ edge_type }) => edge_type === type).length;
  expect([count("derivedFrom"), count("sawResultOf")]).toEqual([200, 200]);
});
