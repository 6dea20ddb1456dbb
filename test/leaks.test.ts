import fc from "fast-check";
import { expect, test } from "vitest";
import { checkRules, compareKg, createBaseline, normalize, toMermaid, toTurtle, verifyKg } from "../src/index.ts";
import { NameCounts } from "../src/normalize/name-counts.ts";
import { holdsName, safeCallName, safeErrorType, safeSpanName } from "../src/normalize/safe-names.ts";
import { DIALECTS, hex, runIn } from "./support/dialects.ts";
import { cli, file, jsonl } from "./support/files.ts";
import { resultEvent, span } from "./support/spans.ts";

const MARK = /ZQX/i;
/** Attributes whose values are the documented identifiers, or that say what a span is. */
const IDENTIFIER =
  /(^|[._])(name|id|model|model_name|provider|system|kind|operationId|functionId|success|agent_label|framework|span_type)$|request\.type$|tokens|token_count|Tokens$/;

function markJson(value, mark, key = "") {
  if (typeof value === "string")
    return /^(role|type|name|id|model|call_id|tool_id|tool_name|toolName|toolCallId|tool_call_id)$/.test(key)
      ? value
      : `${value} ${mark}`;
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value)
    ? value.map((each) => markJson(each, mark))
    : Object.fromEntries(Object.entries(value).map(([name, each]) => [name, markJson(each, mark, name)]));
}

/** A run in which every attribute value, event and span name that is no identifier carries a mark. */
function markedRun(dialect, mark) {
  const event = {
    Events: [
      {
        Timestamp: "2026-01-01 00:00:00",
        Name: "exception",
        Attributes: { "exception.type": mark, "exception.message": mark },
      },
      { Timestamp: "2026-01-01 00:00:00", Name: mark, Attributes: { [mark]: mark } },
    ],
  };
  const extras = {
    [mark]: mark,
    "gen_ai.agent.description": mark,
    "gen_ai.tool.description": mark,
    "tool.description": mark,
    "test.prompt_text": mark,
    "user.id": mark,
  };
  const marked = (attributes) =>
    Object.fromEntries(
      Object.entries(attributes).map(([key, value]) => {
        if (IDENTIFIER.test(key) || /\.(role|type)$/.test(key)) return [key, value];
        return [key, /^(\{|\[[{"\]])/.test(value) ? JSON.stringify(markJson(JSON.parse(value), mark)) : `${mark}`];
      }),
    );
  const rows = runIn(dialect, { subAgent: true }).map((row) => {
    const events = (row.Events ?? []).map((each) => ({ ...each, Attributes: marked(each.Attributes) }));
    const fault = row.StatusCode === "Error" ? { "error.type": mark } : {};
    return {
      ...row,
      Events: [...events, ...event.Events],
      StatusMessage: mark,
      SpanAttributes: { ...marked(row.SpanAttributes), ...extras, ...fault },
    };
  });
  const inside = { trace: rows[0].TraceId, parent: rows[0].SpanId };
  const garbled = `book({"who":"${mark}"})`;
  return [
    ...rows,
    ...[mark, `GET /${mark}`, `${mark}.task`, `retrieval ${mark}`].map((name, at) =>
      span(
        name,
        hex(90 + at),
        [1, 2],
        name.startsWith("retrieval") ? { "gen_ai.operation.name": "retrieval" } : {},
        inside,
      ),
    ),
    span(
      `execute_tool ${garbled}`,
      hex(99),
      [3, 4],
      { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": garbled },
      { ...inside, StatusCode: "Error" },
    ),
    span(
      "search",
      hex(97),
      [1, 2],
      {
        "openinference.span.kind": "RETRIEVER",
        "retrieval.documents.0.document.id": `one who says ${mark} twice`,
        "retrieval.documents.0.document.content": mark,
        "retrieval.documents.0.document.metadata": { source: mark },
        "annotations.0.annotation.name": "relevance",
        "annotations.0.annotation.label": `it does not say ${mark}`,
      },
      { ...inside, Events: [resultEvent("tone", 1, { "gen_ai.evaluation.explanation": mark })] },
    ),
    span(
      garbled,
      hex(96),
      [1, 2],
      { "openinference.span.kind": "EVALUATOR", "output.value": { score: 1, explanation: mark } },
      inside,
    ),
    span(
      "chat m",
      hex(98),
      [1, 2],
      {
        "gen_ai.operation.name": "chat",
        "gen_ai.tool.definitions": [{ name: "book", description: mark }],
        "gen_ai.output.messages": [{ role: "assistant", parts: [{ type: "tool_call", name: garbled }] }],
      },
      inside,
    ),
  ];
}

test("no output that promises no recorded text holds a mark", async () => {
  const marks = fc.tuple(
    fc.constantFrom("", "get ", "Error ", "a."),
    fc.constantFrom("ZQX", "zqx", "Zqx7"),
    fc.constantFrom("", " says hi", "@example.com", "_id", ".run"),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.keys(DIALECTS)), marks, async (dialect, parts) => {
      const rows = markedRun(dialect, parts.join(""));
      const [bare, full] = ["none", "full"].map((content) => normalize(rows, { content, caseKey: "test.prompt_text" }));
      const other = normalize(
        runIn(dialect).map((row) => ({ ...row, ResourceAttributes: { "test.prompt_text": "other" } })),
        { caseKey: "test.prompt_text" },
      );
      const outputs = [
        bare,
        await toTurtle(bare),
        toMermaid(full),
        await verifyKg(full.nodes, full.edges),
        createBaseline([full]),
        compareKg(full, other),
        compareKg(full, bare, { strict: true }),
        checkRules(full, {
          tools: { forbidden: ["*"] },
          limits: { failures: 0 },
          stopReason: "end_turn",
          answer: { excludes: "x" },
        }),
      ];
      expect(JSON.stringify(full)).toMatch(MARK);
      expect(JSON.stringify(outputs).match(/.{0,60}ZQX.{0,20}/gi)).toBeNull();
    }),
    { numRuns: 70 },
  );
}, 60_000);

test.each([
  ["verify", "--format", "json"],
  ["verify", "--shapes", "SHAPES"],
  ["report", "-o", "-"],
  ["turns"],
  ["why", "s1", "--format", "json"],
  ["steps"],
  ["query", "--sparql", "SELECT * { ?s ?p ?o }"],
])("nor does the command %s %s", (command, ...flags) => {
  const shapes = file(
    "@prefix sh: <http://www.w3.org/ns/shacl#> . [] a sh:NodeShape ; sh:targetClass <https://ioc-project.github.io/scope-ontology/mas#Agent> ; sh:closed false .",
  );
  const { stdout, stderr } = cli([
    command,
    file(jsonl(markedRun("GenAI", "ZQX"))),
    ...flags.map((flag) => (flag === "SHAPES" ? shapes : flag)),
  ]);
  expect(stdout).toContain("s1");
  expect((stdout + stderr).match(/.{0,60}ZQX.{0,20}/gi)).toBeNull();
});

test("what is known to be safe stays readable", () => {
  expect(["GET /health", "GET /users/ann@example.com", "ChannelWrite", "Write to Ann.task"].map(safeSpanName)).toEqual([
    "GET /health",
    "GET /…",
    "ChannelWrite",
    "Write to ….task",
  ]);
  const types = ["openai.RateLimitError", "429", "rate_limit_exceeded", "ENOENT:/home/ann/tax.pdf", "ann_smith"];
  expect(types.map(safeErrorType)).toEqual([...types.slice(0, 3), "ENOENT", "_OTHER"]);
  expect(["Search the web", 'lookup({"ssn": 1})', "Ann lives at 1 Main Street"].map(safeCallName)).toEqual([
    "Search the web",
    "lookup…",
    "…",
  ]);
  expect(["test.case", "test.case.name", "scenarioId", "input.name", "test.user_message"].map(holdsName)).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});

test("skipped names are counted in bounded memory, whatever their order", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ maxLength: 3 }), { maxLength: 80 }), (names) => {
      const [forward, backward] = [names, names.toReversed()].map((all) => {
        const counts = new NameCounts(5);
        for (const name of all) counts.add(name);
        return counts.toRecord();
      });
      expect(forward).toEqual(backward);
      expect([Object.keys(forward).length <= 6, Object.values(forward).reduce((a, b) => a + b, 0)]).toEqual([
        true,
        names.length,
      ]);
    }),
  );
});
