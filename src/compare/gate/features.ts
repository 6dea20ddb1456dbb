/** A session as one row of features. */
import { ensure, increment, sum, TupleMap } from "../../base/collections.ts";
import { pairKey } from "../handoffs.ts";
import { labelFor, partsOf, withoutArguments } from "../labels.ts";
import type { TrajectoryMode } from "../result.ts";
import { type AgentWork, type Behaviour, type Measures, type Scope, totalTokens } from "../trial.ts";
import { KINDS, type Kind, type KindName } from "./kinds.ts";

export interface Feature {
  name: KindName;
  kind: Kind;
  key: string;
  /** The agent within which it is seen. */
  agent?: Scope;
  /** What it is about, and a second label, an argument's path or a stop reason. */
  label?: string;
  other?: string;
  /** It has a value only in rows where this feature is not 0. */
  given?: Feature;
}

/** NaN is no value. */
export type Row = Map<Feature, number>;

export function valueIn(row: Row, feature: Feature): number {
  return (
    row.get(feature) ?? (feature.kind.scale === "count" && (!feature.given || row.has(feature.given)) ? 0 : Number.NaN)
  );
}

/** What both sides' rows must be made with. */
export interface RowOptions {
  mode: TrajectoryMode;
  /** By a model that answered: the name that it was asked for by. */
  aliases: Map<string, string>;
  /** The labels of tools that may come and go. */
  optional: Set<string>;
  /** What some side does not record. */
  unrecorded: Set<string>;
  /** The clock could not order the agents of some session. */
  unordered: boolean;
  /** By `pairKey`: the agents whose handoffs are not compared, since one side has them only from that clock. */
  doubtful: Set<string>;
}

/** The ends of a path, as the label that comes before its first call or after its last. */
export const PATH_END = "";
/** How many of the labels after it each label is held against. It keeps a row linear in the length of its session. */
const NEIGHBOURS = 16;
/** The most steps in one round of a loop. */
const LONGEST_CYCLE = 3;

/** Makes rows. Equal features of different rows are one object. */
export class RowMaker {
  readonly options: RowOptions;
  private readonly features = new TupleMap<Feature>();
  private readonly skipped: Set<string>;

  constructor(options: RowOptions) {
    const { mode, unrecorded } = options;
    const matchesPaths = mode !== "learned" && mode !== "traffic";
    const isSkipped = ([name, { needs, ordered }]: [string, Kind]): boolean =>
      unrecorded.has(needs ?? "") || (matchesPaths && (ordered === true || (name === "handoff" && mode !== "strict")));
    this.options = options;
    this.skipped = new Set(
      Object.entries<Kind>(KINDS)
        .filter(isSkipped)
        .map(([name]) => name),
    );
  }

  feature(name: KindName, label?: string, agent?: Scope, other?: string, detail = ""): Feature {
    return this.features.ensure([name, detail, agent, label, other], () => {
      const key = `${name}\0${label}\0${agent === null ? "" : `${agent}.`}\0${other}\0${detail}`;
      const owner = name === "link" || name === "handoff" || name === "follows" ? agent : undefined;
      const given = ["calls", "attempts", "streak", "argument"].includes(name)
        ? label
        : owner && labelFor("agent", owner);
      const isSource = name === "unsourced" || name === "anyUnsourced";
      return {
        name,
        kind: KINDS[name],
        key,
        agent,
        label,
        other,
        given: isSource ? this.feature("traced", label) : given ? this.feature("use", given) : undefined,
      };
    });
  }

  /** A model's label under the name that was asked for. Any other as it is, without its arguments. */
  labelOf(label: string): string {
    if (!label.startsWith("model ")) return withoutArguments(label);
    const { name } = partsOf(label);
    return labelFor("model", this.options.aliases.get(name) ?? name);
  }

  /** An agent's path, stage by stage, without the optional tools. */
  stagesOf({ path }: Pick<AgentWork, "path">): string[][] {
    return path
      .map((stage) => [stage].flat().filter((label) => !this.options.optional.has(withoutArguments(label))))
      .filter((stage) => stage.length > 0);
  }

  /** What a session did. */
  behaviourRow(behaviour: Behaviour): Row {
    const row: Row = new Map();
    const set = (name: KindName, value: number | undefined, ...parts: [string?, Scope?, string?, string?]): unknown =>
      value !== undefined && row.set(this.feature(name, ...parts), value);
    for (const work of behaviour.agents) this.addWork(row, work);
    const unordered = this.options.unordered;
    for (const { name, label = "" } of [...row.keys()]) {
      if (name === "use" && /^(tool|agent) /.test(label) && !unordered)
        set("exchange", behaviour.exchanges?.[label] ?? 1, label);
      // An optional tool takes a model call of its own.
      if (name === "calls" && label.startsWith("model ") && this.usesOptional(behaviour))
        set("calls", Number.NaN, label);
    }
    if (this.usesOptional(behaviour)) set("turns", this.requiredTurns(behaviour));
    for (const [from, to] of behaviour.handoffs ?? [])
      if (!this.options.doubtful.has(pairKey(from, to))) set("handoff", 1, labelFor("agent", to), from);
    for (const [label, path, digest] of behaviour.arguments ?? [])
      if (!this.options.optional.has(label)) set("argument", 1, label, undefined, path, digest);
    for (const [reason, count] of Object.entries(behaviour.stops ?? {}))
      set("stop", count, undefined, undefined, reason);
    for (const name of ["interrupted", "unanswered"] as const)
      for (const [label, count] of Object.entries(behaviour[name] ?? {})) set(name, count, label);
    for (const label of behaviour.otherNames ?? [])
      if (!row.has(this.feature("use", label))) set("otherName", 1, label);
    this.addSources(row, behaviour);
    set("depth", behaviour.depth);
    set("unmeasured", behaviour.unmeasured);
    set("crash", behaviour.crashed && 1);
    return this.withoutSkipped(row);
  }

  /** What a session took. */
  measureRow(behaviour: Behaviour, measures: Measures): Row {
    const { input, output, cached = 0, first, score } = measures;
    const row: Row = new Map();
    const set = (name: KindName, value: number | undefined): unknown =>
      value !== undefined && row.set(this.feature(name), value);
    const turns = turnsIn(behaviour);
    const required = turns > 0 ? this.requiredTurns(behaviour) / turns : 1;
    if (input !== undefined) {
      set("input", input * required);
      set("output", (output ?? 0) * required);
      set("total", totalTokens(measures) * required);
    }
    set("meanPrompt", input && turns > 0 ? input / turns : undefined);
    set("cache", input ? cached / input : undefined);
    set("firstPrompt", first);
    set("score", score);
    return this.withoutSkipped(row);
  }

  usesOptional({ agents }: Behaviour): boolean {
    const { optional } = this.options;
    return (
      optional.size > 0 && agents.some(({ path }) => path.flat().some((label) => optional.has(withoutArguments(label))))
    );
  }

  /** The model calls, less one for each step that has only optional tools. */
  private requiredTurns(behaviour: Behaviour): number {
    const turns = turnsIn(behaviour);
    if (this.options.optional.size === 0) return turns;
    const optional = sum(behaviour.agents.map((work) => work.path.length - this.stagesOf(work).length));
    return Math.max(Math.min(turns, 1), turns - optional);
  }

  private withoutSkipped(row: Row): Row {
    if (this.skipped.size > 0)
      for (const feature of row.keys()) if (this.skipped.has(feature.name)) row.delete(feature);
    return row;
  }

  /** A tool with an untraced call gets no value: what was found there is only a part. */
  private addSources(row: Row, behaviour: Behaviour): void {
    const { unsourced, untraced = [] } = behaviour;
    if (!unsourced) return;
    const unknown = new Set(untraced);
    for (const label of toolsIn(behaviour)) if (!unknown.has(label)) row.set(this.feature("traced", label), 1);
    for (const [label, path, calls] of unsourced)
      if (!unknown.has(label)) row.set(this.feature("unsourced", label, undefined, path), calls);
    if (unknown.size > 0) return;
    row.set(this.feature("traced"), 1);
    row.set(this.feature("anyUnsourced"), sum(unsourced.map(([, , calls]) => calls)));
  }

  private addWork(row: Row, work: AgentWork): void {
    const { agent, failed = {}, unrecovered = [] } = work;
    const stages = this.stagesOf(work).map((stage) => stage.map(withoutArguments));
    const calls = new Map<string, number>();
    for (const label of stages.flat()) increment(calls, label);
    for (const [label, count] of Object.entries(work.calls ?? {})) increment(calls, this.labelOf(label), count);
    for (const [label, count] of calls) {
      const { kind } = partsOf(label);
      row.set(this.feature("use", label), 1);
      increment(row, this.feature("calls", label), count);
      if (agent !== null && kind !== "processing") row.set(this.feature("link", label, agent), 1);
      if (kind !== "processing") increment(row, this.feature(kind === "model" ? "turns" : "actions"), count);
      const retries = (failed[label] ?? 0) - Number(unrecovered.includes(label));
      if (kind !== "model") increment(row, this.feature("attempts", label), count - retries);
    }
    for (const [label, count] of Object.entries(failed))
      increment(row, this.feature("failed", this.labelOf(label)), count);
    for (const label of unrecovered) row.set(this.feature("unrecovered", this.labelOf(label)), 1);
    this.addSequence(row, agent, stages);
    if (agent !== null || !this.options.unordered) this.addOrder(row, agent, stages);
  }

  private addSequence(row: Row, agent: Scope, stages: string[][]): void {
    const steps = stages.map((stage) => [...new Set(stage)].slice(0, NEIGHBOURS));
    [...steps, [PATH_END]].forEach((labels, at) => {
      for (const earlier of steps[at - 1] ?? [PATH_END])
        for (const label of labels) row.set(this.feature("follows", label, agent, earlier), 1);
    });
    const spelt = steps.map((labels) => labels.join("\0"));
    for (let period = 1; period <= LONGEST_CYCLE; period++) {
      let streak = 0;
      spelt.forEach((step, at) => {
        streak = step === spelt[at - period] ? streak + 1 : 0;
        for (const feature of streak > 0 ? [this.feature("repeat"), this.feature("streak", steps[at]?.[0])] : [])
          row.set(feature, Math.max(streak, row.get(feature) ?? 0));
      });
    }
  }

  /** For each two labels: 1 if the one that sorts first is called first, 0 if the other, and no value for a tie. */
  private addOrder(row: Row, agent: Scope, stages: string[][]): void {
    const places = new Map<string, { order: number; lastOrder: number }>();
    stages.forEach((stage, at) => {
      for (const label of stage) ensure(places, label, () => ({ order: at, lastOrder: at })).lastOrder = at;
    });
    const all = [...places];
    all.forEach((one, at) => {
      for (const another of all.slice(at + 1, at + 1 + NEIGHBOURS)) {
        const [[a, first], [b, second]] = one[0] < another[0] ? [one, another] : [another, one];
        for (const name of ["order", "lastOrder"] as const)
          if (first[name] !== second[name])
            row.set(this.feature(name, a, agent, b), Number(first[name] < second[name]));
      }
    });
  }
}

/** The labels of the tools that a session calls. */
export function toolsIn({ agents }: Behaviour): Set<string> {
  const labels = agents.flatMap(({ path }) => path.flat());
  return new Set(labels.filter((label) => label.startsWith("tool ")).map(withoutArguments));
}

/** The model calls of a session. */
export function turnsIn({ agents }: Behaviour): number {
  let turns = 0;
  for (const { calls } of agents)
    for (const label in calls) if (label.startsWith("model ")) turns += calls[label] as number;
  return turns;
}
