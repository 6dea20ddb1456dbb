/** Every command and public function, on an input and on ten times as much, in the three ways that an input grows. */
import type { SpanRow } from "../src/index.ts";
import { NAMED_QUERIES } from "../src/query/named.ts";
import { commandsOn, diagnosisTask, RULES } from "./commands.ts";
import { conversations } from "./conversations.ts";
import { CLI, failedRow, growthRow, isWanted, library, node, type Row, scaled, time, withFile } from "./measure.ts";
import { jsonl } from "./write-containers.ts";

const SPANS = 1000;

/** About so many spans. */
const WAYS: Record<string, (spans: number) => Iterable<SpanRow>> = {
  "more sessions": (spans) => conversations({ sessions: Math.ceil(spans / 19), text: "newest" }),
  "one long session": (spans) => conversations({ sessions: 1, turns: Math.ceil(spans / 1.5), text: "newest" }),
  "one wide fan-out": (spans) => conversations({ sessions: 1, turns: 2, fanOut: spans, text: "newest" }),
};

type Work = Record<string, () => unknown>;

const tasksIn = (rows: SpanRow[]): string[] =>
  [...new Set(rows.map(({ TraceId }) => TraceId))].map((_, at) => `run-${at + 1}`);

async function commands(file: string, rows: SpanRow[]): Promise<Work> {
  const all = Object.entries(commandsOn(file, tasksIn(rows)));
  return Object.fromEntries(all.map(([name, args]) => [name, () => node(CLI, ...args)]));
}

async function functions(file: string, rows: SpanRow[]): Promise<Work> {
  const graph = library.normalize(rows);
  const [baseline, traces] = [library.createBaseline([graph]), library.toSteps(graph)];
  const table = { columns: ["total"], rows: [[42]] };
  const gold = new Map(traces.map(({ task_id }) => [task_id, table]));
  const tasks = [...gold.keys()].map(diagnosisTask);
  const [evaluation, episodes] = [await library.evaluateRun(traces, gold), library.toEpisodes(traces, tasks)];
  const store = new library.TraceStore(`${file}.run`);
  return {
    loadOtelExport: () => library.loadOtelExport(file),
    inferRunId: () => library.inferRunId(rows),
    async streamSessions() {
      for await (const _ of library.streamSessions(file));
    },
    normalize: () => library.normalize(rows),
    "normalize with lineage": () => library.normalize(rows, { lineage: true }),
    explainKg: () => library.explainKg(graph),
    "explainKg of the last call": () => library.explainKg(graph, { span: rows.at(-1)?.SpanId }),
    costOfKg: () => library.costOfKg(graph),
    costOfRun: () => library.costOfRun(traces),
    verifyKg: () => library.verifyKg(graph.nodes, graph.edges),
    mergeKg: () => library.mergeKg([graph]),
    writeKgJson: () => library.writeKgJson(graph, `${file}.kg`),
    readKgJson: () => library.readKgJson(`${file}.kg`),
    toJsonLd: () => library.toJsonLd(graph),
    toTurtle: () => library.toTurtle(graph),
    toNQuads: () => library.toNQuads(graph),
    toMermaid: () => library.toMermaid(graph),
    ...Object.fromEntries(
      Object.keys(NAMED_QUERIES).map((name) => [`queryKg ${name}`, () => library.queryKg(graph, name)]),
    ),
    compareKg: () => library.compareKg(graph, graph),
    createBaseline: () => library.createBaseline([graph]),
    updateBaseline: () => library.updateBaseline(baseline, [graph]),
    writeBaseline: () => library.writeBaseline(baseline, `${file}.baseline`),
    readBaseline: () => library.readBaseline(`${file}.baseline`),
    "compareKg with a baseline": () => library.compareKg(graph, baseline),
    checkRules: () => library.checkRules(graph, RULES),
    toTurns: () => library.turnTotals(library.toTurns(graph)),
    toSteps: () => library.toSteps(graph),
    loadRun: () => library.loadRun(file),
    stepsToSpans: () => traces.map((trace) => library.stepsToSpans(trace)),
    validateTrace: () => traces.map(library.validateTrace),
    traceMetrics: () => traces.map(library.traceMetrics),
    trajectoryShapes: () => traces.map(library.trajectoryShapes),
    "TraceStore.save": () => store.save(traces),
    "TraceStore.loadAll": () => store.loadAll(),
    scoreAnswer: () => {
      const large = { columns: ["span", "time"], rows: rows.map(({ SpanId, Timestamp }) => [SpanId, Timestamp]) };
      return library.scoreAnswer(large, large);
    },
    tagFailures: () => traces.map((trace) => library.tagFailures({ trace, gold: table })),
    evaluateRun: () => library.evaluateRun(traces, gold),
    compareRuns: () => library.compareRuns(evaluation, evaluation),
    toEpisodes: () => library.toEpisodes(traces, tasks),
    scoreGrounding: () => library.scoreGrounding(episodes),
  };
}

async function* growth(prefix: string, workOn: typeof commands, runs: number): AsyncGenerator<Row> {
  for (const [way, generate] of Object.entries(WAYS)) {
    const timesAt = (spans: number): Promise<Map<string, unknown>> => {
      const rows = [...generate(spans)];
      return withFile(jsonl(rows), async (file) => {
        const taken = new Map<string, unknown>();
        for (const [name, work] of Object.entries(await workOn(file, rows)))
          if (isWanted(name)) taken.set(name, await time(runs, work).catch((error) => error));
        return taken;
      });
    };
    const [small, large] = [await timesAt(scaled(SPANS)), await timesAt(10 * scaled(SPANS))];
    for (const [name, before] of small) {
      const [what, after] = [`${prefix}${name} on ten times the input, as ${way}`, large.get(name)];
      if (typeof before === "number" && typeof after === "number") yield growthRow(what, before, after);
      else yield failedRow(what, typeof before === "number" ? after : before);
    }
  }
}

export const commandGrowth = (): AsyncGenerator<Row> => growth("otel-kg ", commands, 1);
export const libraryGrowth = (): AsyncGenerator<Row> => growth("", functions, 3);
