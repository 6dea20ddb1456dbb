/** All that is known of one case on one side: its trials, grouped by behaviour, and the settings that they ran with. */
import { compareText, ensure, increment, sum } from "../base/collections.ts";
import { type ModelUsage, sumUsage, usageByModel } from "../behaviour/cost/usage.ts";
import { numberIn, type RunCall, type RunSession, textIn } from "../behaviour/run.ts";
import { keyOf } from "../graph/ids.ts";
import type { Behaviour, Example, Measures, Scope, Trial } from "./trial.ts";

export interface TrialGroup extends Behaviour {
  sessions: Measures[];
}

export const SETTINGS = [
  "model",
  "embedding model",
  "answering model",
  "provider",
  "temperature",
  "system prompt",
] as const;

export type Setting = [agent: Scope, setting: (typeof SETTINGS)[number], value: string];

/** Tokens and recorded costs, and never a price: both sides are priced when they are compared. */
export interface CaseUsage {
  /** How many sessions it adds up. */
  sessions: number;
  models: ModelUsage[];
}

export interface CaseRecord {
  /** Absent where there is no case key. */
  case?: string;
  runs: number;
  /** What a sample leaves out. `census` is that of all the sessions, where every run can have had the same. */
  omitted?: { sessions: number; behaviours: number; census?: string };
  /** Of all sessions, also those that a sample leaves out. */
  settings: Setting[];
  /** A model that answered or was asked for, and the name that was asked for. */
  askedFor: [string, string][];
  /** Also of the sessions that a sample leaves out. */
  usage?: CaseUsage;
  behaviours: TrialGroup[];
}

/** A system prompt that holds the time of day is new in each session, so only so many values of a setting are kept. */
export const MAX_VALUES = 10;
/** Examples hold a span id for each call, so only so many behaviours of a case get one: the earliest. */
const MAX_EXAMPLES = 2000;
/** Adding up sorts the rows, so it waits for at least so many. */
const UNSUMMED_ROWS = 100;

function settingsOf({ kind, name, node }: RunCall): [Setting[1], unknown][] {
  if (kind === "processing") return [["embedding model", node.requestModel]];
  if (kind !== "model") return [];
  return [
    ["model", name],
    ["answering model", node.responseModel],
    ["provider", node.servedBy],
    ["temperature", node.temperature],
    ["system prompt", node.systemPromptDigest],
  ];
}

const byJson = <T>(items: Iterable<T>): T[] =>
  Array.from(items, (item) => ({ item, text: JSON.stringify(item) }))
    .sort((a, b) => compareText(a.text, b.text))
    .map(({ item }) => item);

interface Entry {
  group: TrialGroup;
  example?: Example;
}

type Place = Pick<Example, "start" | "session">;

const byPlace = (a: Place, b: Place): number => a.start - b.start || compareText(a.session, b.session);

/** Collects a case. The order in which trials are added does not show in its record. */
export class CaseCollector {
  private readonly groups = new Map<string, Entry>();
  private readonly exemplified = new Set<Entry>();
  /** The first of the examples that were given up. */
  private latest: Place | undefined;
  private readonly settings = new Map<Scope, Map<Setting[1], Set<string>>>();
  private readonly askedFor = new Map<string, Set<string>>();
  private readonly usage: CaseUsage = { sessions: 0, models: [] };
  private summedRows = 0;

  addTrial({ behaviour, measures, example }: Trial, { node, calls }: RunSession): void {
    const entry = this.entryFor(behaviour);
    entry.group.sessions.push(measures);
    this.offer(entry, { start: numberIn(node.startTime) ?? 0, session: textIn(node.sessionId) }, example);
    this.addUsage({ sessions: 1, models: usageByModel(calls) });
    for (const call of calls) {
      for (const [setting, value] of settingsOf(call))
        if (typeof value === "string" || typeof value === "number")
          this.addSetting([call.owner?.name ?? null, setting, String(value)]);
      if (call.kind !== "model" || !call.node.requestModel) continue;
      for (const model of [call.name, textIn(call.node.responseModel) ?? call.name]) this.addAlias([model, call.name]);
    }
  }

  /** `runOf` gives each of the record's sessions its run here. */
  addRecord(
    { behaviours, settings, askedFor, usage }: CaseRecord,
    runOf: (run: number) => number,
    examples?: Examples,
  ): void {
    for (const group of behaviours) {
      const { sessions, ...behaviour } = group;
      const entry = this.entryFor(behaviour);
      const example = examples?.get(group);
      if (example) this.offer(entry, example, () => example);
      for (const measures of sessions) entry.group.sessions.push({ ...measures, run: runOf(measures.run) });
    }
    for (const setting of settings) this.addSetting(setting);
    for (const alias of askedFor) this.addAlias(alias);
    if (usage) this.addUsage(usage);
  }

  finish(name: string | undefined, examples?: Examples): CaseRecord {
    this.trimExamples();
    const entries = [...this.groups].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
    const runs = new Set<number>();
    for (const { group, example } of entries) {
      group.sessions.sort(compareMeasures);
      for (const { run } of group.sessions) runs.add(run);
      if (example) examples?.set(group, example);
    }
    const settings = [...this.settings].flatMap(([agent, own]) =>
      [...own].flatMap(([setting, values]) => [...values].map((value): Setting => [agent, setting, value])),
    );
    return {
      case: name,
      runs: runs.size,
      settings: byJson(settings),
      askedFor: byJson(
        [...this.askedFor].flatMap(([model, names]) => [...names].map((asked): [string, string] => [model, asked])),
      ),
      usage: this.usage.sessions > 0 ? { ...this.usage, models: sumUsage(this.usage.models) } : undefined,
      behaviours: entries.map(({ group }) => group),
    };
  }

  /** The earliest session of a behaviour is its example. */
  private offer(entry: Entry, place: Place, example: () => Example): void {
    if ([entry.example, this.latest].some((limit) => limit && byPlace(place, limit) >= 0)) return;
    entry.example = example();
    if (this.exemplified.add(entry).size > 2 * MAX_EXAMPLES) this.trimExamples();
  }

  private trimExamples(): void {
    const late = [...this.exemplified]
      .sort((a, b) => byPlace(a.example as Place, b.example as Place))
      .slice(MAX_EXAMPLES);
    this.latest = late[0]?.example ?? this.latest;
    for (const entry of late) {
      entry.example = undefined;
      this.exemplified.delete(entry);
    }
  }

  private entryFor(behaviour: Behaviour): Entry {
    return ensure(this.groups, JSON.stringify(behaviour), () => ({ group: { ...behaviour, sessions: [] } }));
  }

  private addUsage({ sessions, models }: CaseUsage): void {
    const { usage } = this;
    usage.sessions += sessions;
    for (const row of models) usage.models.push(row);
    if (usage.models.length <= 2 * this.summedRows + UNSUMMED_ROWS) return;
    usage.models = sumUsage(usage.models);
    this.summedRows = usage.models.length;
  }

  private addAlias([model, asked]: [string, string]): void {
    ensure(this.askedFor, model, () => new Set<string>()).add(asked);
  }

  private addSetting([agent, setting, value]: Setting): void {
    const values = ensure(
      ensure(this.settings, agent, () => new Map()),
      setting,
      () => new Set<string>(),
    ).add(value);
    if (values.size > MAX_VALUES && setting !== "model") values.delete([...values].sort().pop() as string);
  }
}

export type Examples = Map<TrialGroup, Example>;

const MEASURE_ORDER = ["run", "score", "input", "output", "total", "cached", "first", "retried", "ms"] as const;

function compareMeasures(a: Measures, b: Measures): number {
  const key = MEASURE_ORDER.find((each) => a[each] !== b[each]);
  return key ? (a[key] ?? Number.NEGATIVE_INFINITY) - (b[key] ?? Number.NEGATIVE_INFINITY) : 0;
}

export function sessionsKept({ behaviours }: CaseRecord): number {
  return sum(behaviours.map(({ sessions }) => sessions.length));
}

export function sessionsSeen(record: CaseRecord): number {
  return sessionsKept(record) + (record.omitted?.sessions ?? 0);
}

/**
 * A digest of how often one run shows each behaviour, without what depends on how a run was recorded or read.
 * `undefined` where the runs must differ in that.
 */
export function censusOf({ behaviours, runs, omitted }: CaseRecord): string | undefined {
  if (omitted) return omitted.census;
  const counts = new Map<string, number>();
  for (const { sessions, handoffs = [], unsourced: _, untraced: __, ...rest } of behaviours) {
    const links = [...new Set(handoffs.map(([from, to]) => JSON.stringify([from, to])))];
    increment(counts, JSON.stringify([rest, links]), sessions.length);
  }
  if ([...counts.values()].some((count) => count % runs !== 0)) return undefined;
  return keyOf(JSON.stringify(byJson([...counts].map(([behaviour, count]) => [behaviour, count / runs]))));
}

/** At most `most` sessions, at even steps through the sorted ones, so that each behaviour keeps its share. */
export function sampleOf(record: CaseRecord, most: number): CaseRecord {
  const kept = sessionsKept(record);
  if (kept <= most) return record;
  let position = 0;
  const isPicked = (): boolean =>
    Math.floor((position * most) / kept + 0.5) < Math.floor((++position * most) / kept + 0.5);
  const behaviours = record.behaviours
    .map((group) => ({ ...group, sessions: group.sessions.filter(isPicked) }))
    .filter(({ sessions }) => sessions.length > 0);
  const { case: name, runs, settings, askedFor, usage } = record;
  const omitted = {
    sessions: sessionsSeen(record) - most,
    behaviours: (record.omitted?.behaviours ?? 0) + record.behaviours.length - behaviours.length,
    census: name === undefined ? censusOf(record) : undefined,
  };
  return { case: name, runs, omitted, settings, askedFor, usage, behaviours };
}

export interface RecordPart {
  record: CaseRecord;
  /** Gives each of its sessions its run in the joined record. */
  runOf(run: number): number;
}

/** Several records as one. Where some are samples, all are thinned alike, so that each keeps its share. */
export function joinRecords(name: string | undefined, parts: RecordPart[], examples?: Examples): CaseRecord {
  const share = parts.reduce((least, { record }) => Math.min(least, sessionsKept(record) / sessionsSeen(record)), 1);
  const collector = new CaseCollector();
  const omitted = { sessions: 0, behaviours: 0 };
  const runs = new Set<number>();
  for (const { record, runOf } of parts) {
    const sample = sampleOf(record, Math.max(1, Math.round(sessionsSeen(record) * share)));
    collector.addRecord(sample, runOf, examples);
    omitted.sessions += sample.omitted?.sessions ?? 0;
    omitted.behaviours += sample.omitted?.behaviours ?? 0;
    for (const { sessions } of record.behaviours) for (const { run } of sessions) runs.add(runOf(run));
  }
  const { settings, askedFor, usage, behaviours } = collector.finish(name, examples);
  return {
    case: name,
    runs: runs.size,
    omitted: omitted.sessions > 0 ? omitted : undefined,
    settings,
    askedFor,
    usage,
    behaviours,
  };
}

/** All cases as one population. */
export function pooled(records: CaseRecord[], examples?: Examples): CaseRecord {
  return joinRecords(
    undefined,
    records.map((record) => ({ record, runOf: Number })),
    examples,
  );
}
