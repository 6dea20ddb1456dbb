import { expect, test } from "vitest";
import { loadOtelExport, mergeKg, normalize, readKgJson } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { bytesOf, findings, ofType } from "../support/graph.ts";
import { agent, chat, genAi, judgedRun, resultEvent, span } from "../support/spans.ts";

const documentsOf = (rows, options) =>
  ofType(normalize(rows, options), "RetrievedDocument").map(({ rank, documentId, score, content }) => [
    rank,
    documentId,
    score,
    content,
  ]);

/** Each result as the span of what it judges, its name, and its score or label. */
function resultsOf(graph) {
  const byId = new Map(graph.nodes.map((node) => [node.id, node]));
  return graph.edges
    .filter(({ edge_type }) => edge_type === "hasEvaluation")
    .map(({ from_id, to_id }) => [byId.get(from_id), byId.get(to_id)])
    .map(
      ([judged, { name, score, scoreLabel }]) => `${judged.spanId ?? judged.node_type} ${name} ${score ?? scoreLabel}`,
    )
    .sort();
}

const flat = (prefix) => ({
  [`${prefix}.0.document.id`]: "d1",
  [`${prefix}.0.document.score`]: 0.5,
  [`${prefix}.0.document.content`]: "Text",
});

test.each([
  { "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": [{ id: "d1", score: 0.5, content: "Text" }] },
  { "openinference.span.kind": "RETRIEVER", ...flat("retrieval.documents") },
  { "openinference.span.kind": "RERANKER", ...flat("reranker.output_documents") },
  {
    "mlflow.spanType": "RETRIEVER",
    "mlflow.spanOutputs": [{ id: "d1", page_content: "Text", metadata: { score: 0.5 } }],
  },
  {
    "langsmith.span.kind": "retriever",
    "gen_ai.completion": { documents: [{ kwargs: { id: "d1", page_content: "Text" }, score: 0.5 }] },
  },
  {
    "langfuse.observation.type": "retriever",
    "langfuse.observation.output": [{ node: { id_: "d1", text: "Text" }, score: 0.5 }],
  },
])("retrieved documents are read (%#)", (attributes) => {
  const rows = [span("search", "r", [0, 9], attributes)];
  expect(documentsOf(rows)).toEqual([[1, "d1", 0.5, "Text"]]);
  expect(documentsOf(rows, { content: "none" })).toEqual([[1, "d1", 0.5, undefined]]);
});

test("a cut list gives no documents, and a sentence is no id", () => {
  const retrieval = (documents) => [genAi("retrieval", "", "r", [0, 9], { "gen_ai.retrieval.documents": documents })];
  expect(documentsOf(retrieval('[{"id":"d1"},{"id'))).toEqual([]);
  expect(documentsOf(retrieval([{ id: "Ann lives at 4 Elm Street" }, "Text"]))).toEqual([
    [1, undefined, undefined, undefined],
    [2, undefined, undefined, "Text"],
  ]);
});

test("a user's handlers give documents and evaluations", () => {
  const handlers = [
    { match: { name: "lookup" }, kind: "tool", fields: { documents: "hits" } },
    { match: { prefix: "grade " }, kind: "skip", fields: { evaluations: "grade" } },
  ];
  const rows = [
    span("lookup", "t", [0, 9], { hits: [{ id: 7 }] }),
    span("grade tone", "e", [1, 2], { grade: 0.5 }, { parent: "t" }),
  ];
  expect(documentsOf(rows, { handlers })).toEqual([[1, "7", undefined, undefined]]);
  expect(resultsOf(normalize(rows, { handlers }))).toEqual(["t tone 0.5"]);
});

const annotation = (prefix, name, score) => ({ [`${prefix}.name`]: name, [`${prefix}.score`]: score });
const evaluator = { "openinference.span.kind": "EVALUATOR" };

test.each([
  ["an event on a call", { m: { Events: [resultEvent("tone", 1)] } }, ["m tone 1"]],
  [
    "an event that names a response",
    { e: { Events: [resultEvent("tone", 0, { "gen_ai.response.id": "r1" })] } },
    ["m tone 0"],
  ],
  ["an event on a plain span", { e: { Events: [resultEvent("tone", 1)] } }, ["a tone 1"]],
  ["an event outside all calls", { e: { parent: "", Events: [resultEvent("tone", 1)] } }, ["Session tone 1"]],
  [
    "an evaluator's output",
    { e: { attributes: { ...evaluator, "output.value": { label: "pass" } } } },
    ["a check pass"],
  ],
  ["an evaluator's prose", { e: { attributes: { ...evaluator, "output.value": "Fine" } } }, []],
  [
    "a linked evaluator",
    { e: { attributes: { ...evaluator, "output.value": true }, Links: [{ SpanId: "m" }] } },
    ["m check 1"],
  ],
  [
    "annotations, of which one stands twice",
    {
      m: {
        attributes: {
          "openinference.span.kind": "LLM",
          ...annotation("annotations.0.annotation", "tone", 1),
          ...annotation("evaluations.0.evaluation", "tone", 1),
          ...annotation("trace.evaluations.0.evaluation", "solved", 0),
        },
      },
    },
    ["Session solved 0", "m tone 1"],
  ],
])("%s", (_, { m = {}, e: { attributes, ...e } = {} }, expected) => {
  const rows = [
    agent("desk", "a", [0, 99]),
    chat("m", [1, 9], { parent: "a", ...m, attributes: { "gen_ai.response.id": "r1", ...m.attributes } }),
    span("check", "e", [10, 19], attributes, { parent: "a", ...e }),
  ];
  expect(resultsOf(normalize(rows))).toEqual(expected);
});

test("results come from log records too, and a repeated record counts once", async () => {
  const { Name: EventName, Attributes: LogAttributes } = resultEvent("tone", 1);
  const record = { Timestamp: "2026-09-21 14:13:20", TraceId: "t1", SpanId: "m", EventName, LogAttributes };
  const paths = [file(jsonl([chat("m", [0, 9])])), file(jsonl([record, record]))];
  const rows = (await Promise.all(paths.map((path) => loadOtelExport(path)))).flat();
  expect(resultsOf(normalize(rows))).toEqual(["m tone 1"]);
});

const [start, end] = ["2026-01-01T00:00:00Z", "2026-01-01T00:00:01Z"];

test.each([
  {
    id: "t",
    observations: [{ id: "m", type: "GENERATION", startTime: start, endTime: end, costDetails: { total: 2 } }],
    scores: [
      { name: "tone", value: 1, observationId: "m" },
      { name: "kind", dataType: "CATEGORICAL", value: 0, stringValue: "yes" },
    ],
  },
  {
    id: "m",
    run_type: "llm",
    start_time: start,
    end_time: end,
    total_cost: "2",
    feedback_stats: { tone: { n: 1, avg: 1 }, kind: { avg: "yes" } },
  },
  {
    info: {
      trace_id: "t",
      assessments: [
        { assessment_name: "tone", span_id: "m", feedback: { value: true } },
        { assessment_name: "kind", feedback: { value: "yes" } },
        { assessment_name: "old", feedback: { value: 0 }, valid: false },
        { assessment_name: "wanted", expectation: { value: 1 } },
      ],
    },
    data: {
      spans: [
        {
          trace_id: "t",
          span_id: "m",
          name: "chat",
          start_time: start,
          end_time: end,
          attributes: { "mlflow.spanType": '"LLM"', "mlflow.llm.cost": '{"total_cost":2}' },
        },
      ],
    },
  },
])("a platform's export gives its scores and costs (%#)", async (record) => {
  const graph = normalize(await loadOtelExport(file(JSON.stringify(record))));
  expect(resultsOf(graph)).toEqual(["m kind yes", "m tone 1"]);
  expect(ofType(graph, "LLMCall")[0].recordedCost).toBe(2);
});

test("the new nodes verify, have the same ids without text, and survive any order, a merge and streaming", async () => {
  const parts = ["t1", "t2"].map((trace) =>
    judgedRun().map((row) => ({
      ...row,
      TraceId: trace,
      SpanAttributes: { ...row.SpanAttributes, "session.id": trace },
    })),
  );
  const rows = parts.flat();
  const [graph, bare] = [normalize(rows), normalize(rows, { content: "none" })];
  expect(["RetrievedDocument", "EvaluationResult"].map((type) => ofType(graph, type).length)).toEqual([4, 2]);
  expect(await findings(graph)).toEqual([]);
  expect(bare.edges).toEqual(graph.edges);
  expect(bytesOf(bare)).not.toContain("SECRET");
  expect(bytesOf(normalize([...rows, ...rows].reverse()))).toBe(bytesOf(graph));
  expect(bytesOf(mergeKg(parts.map((part) => normalize(part))))).toBe(bytesOf(graph));
  const output = file("");
  expect(cli(["normalize", file(jsonl(rows)), "-o", output]).status).toBe(0);
  expect(bytesOf(await readKgJson(output))).toBe(bytesOf(graph));
});
