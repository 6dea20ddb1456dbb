/** What a baseline can see, found by holding its own runs against each other. */
import { ensure } from "../base/collections.ts";
import { seededRandom } from "../base/random.ts";
import type { SessionBaseline } from "./baseline-file.ts";
import { type CaseRecord, sessionsKept } from "./case-record.ts";
import { Gate } from "./gate/gate.ts";
import { permutationTestOf } from "./gate/shifts.ts";
import { emptyObservation } from "./observation.ts";
import type { Settings } from "./options.ts";
import { sidesOf } from "./sides.ts";
import type { Measures } from "./trial.ts";

export interface Sensitivity {
  /** Whether any change in behaviour fails. */
  steady: boolean;
  /** The runs that were each held against the others, and those of them that failed. */
  tried: number;
  failed: number;
  /** The sessions of one more run. */
  sessions: number;
  /** In how many of them a new tool must show for that run to fail. Absent where all would not do. */
  newToolIn?: number;
  /** The growth of input tokens, in all sessions, at which about half of such runs fail. */
  tokenGrowth?: number;
}

/** Each costs a comparison, and more say little more. */
const MAX_TRIED = 10;

/** Which part of a case each session is in: its run or, where one run holds the repeated trials, a trial of its own. */
function partsOf(record: CaseRecord): Map<Measures, number> {
  const sessions = record.behaviours.flatMap((group) => group.sessions);
  const [random, runs] = [seededRandom(sessions.length), new Map<number, number>()];
  if (record.runs > 1 || record.case === undefined) {
    for (const { run } of sessions.toSorted((a, b) => a.run - b.run)) ensure(runs, run, () => runs.size);
    return new Map(sessions.map((each) => [each, runs.get(each.run) as number]));
  }
  const shuffled = sessions.map((each) => ({ each, rank: random() })).sort((a, b) => a.rank - b.rank);
  return new Map(shuffled.map(({ each }, at) => [each, at]));
}

function narrowed(record: CaseRecord, runs: number, keeps: (measures: Measures) => boolean): CaseRecord {
  const behaviours = record.behaviours.map((group) => ({ ...group, sessions: group.sessions.filter(keeps) }));
  return { ...record, runs, behaviours: behaviours.filter(({ sessions }) => sessions.length > 0) };
}

export function sensitivityOf(baseline: SessionBaseline, settings: Settings): Sensitivity {
  const { maker, warnOnly } = sidesOf({ ...emptyObservation("the baseline"), ...baseline }, { baseline }, settings);
  const cases = baseline.cases.filter((record) => !warnOnly.has(record.case));
  const parts = cases.map(partsOf);
  const split = (part: number): [references: CaseRecord[], candidate: CaseRecord[]] => {
    const both = cases.map((record, at) => {
      const isHeldOut = (measures: Measures): boolean => parts[at]?.get(measures) === part;
      return [
        narrowed(record, Math.max(1, record.runs - 1), (each) => !isHeldOut(each)),
        narrowed(record, 1, isHeldOut),
      ] as const;
    });
    const usable = both.filter(([rest]) => sessionsKept(rest) > 0);
    return [usable.map(([rest]) => rest), usable.map(([, one]) => one).filter((one) => sessionsKept(one) > 0)];
  };
  const whole = new Gate(cases, maker, settings);
  const result: Sensitivity = {
    steady: whole.steady || cases[0]?.omitted?.census !== undefined,
    tried: 0,
    failed: 0,
    sessions: 0,
  };
  for (let part = 0; part < MAX_TRIED; part++) {
    const [references, candidate] = split(part);
    if (candidate.length === 0) break;
    const gate = new Gate(references, maker, settings);
    const pairs = gate.pairsOf(candidate);
    const models = (record: CaseRecord): Set<string> =>
      new Set(record.behaviours.flatMap(({ agents }) => agents.flatMap(({ calls = {} }) => Object.keys(calls))));
    const known = new Set(references.flatMap((record) => [...models(record)]));
    const hasOtherModel = candidate.some((record) =>
      [...models(record)].some((label) => label.startsWith("model ") && !known.has(label)),
    );
    result.tried++;
    if (hasOtherModel || gate.judge(pairs).departures.some(({ status }) => status === "changed")) result.failed++;
  }
  return result.steady || result.tried === 0 ? result : { ...result, ...detectable(whole, split(0)[1]) };
}

/** `run` stands for one more run. That its sessions are among the references too makes the figures a little optimistic. */
function detectable(gate: Gate, run: CaseRecord[]): Pick<Sensitivity, "sessions" | "newToolIn" | "tokenGrowth"> {
  const pairs = gate.pairsOf(run);
  const rates = gate.ratesFor(pairs);
  const [before = 0, sessions = 0] = (["reference", "candidate"] as const).map((side) =>
    pairs.reduce((total, pair) => total + pair[side].size, 0),
  );
  const single = { before: Math.round(before / pairs.length), after: 1, hits: 1 };
  const { granted } = gate.habits.grant(single, sessions === pairs.length ? rates.habits : 0);
  const limit = rates.shifts > 0 ? permutationTestOf(pairs, gate.options).sensitivity(rates.shifts) : undefined;
  const needed = limit && Math.ceil(limit.score / Math.log((before + sessions) / sessions));
  const growths = (["firstPrompt", "meanPrompt", "input"] as const)
    .map((name) => gate.maker.feature(name))
    .flatMap((feature) => {
      const spreads = pairs.map(({ reference }) => reference.values(feature).sort()).filter(({ length }) => length > 0);
      if (spreads.length === 0) return [];
      // A habit of the margin "far" is broken in one case where the references agree closely enough.
      const far = Math.min(
        ...spreads.map(
          (values) =>
            Math.log(((values.at(-1) as number) + 1) / ((values[0] as number) + 1)) *
            (0.5 + Math.max(1, 100 / values.length ** 2)),
        ),
      );
      return [
        ...(limit ? [limit.riseIn(feature) / sessions] : []),
        ...(feature.name === "firstPrompt" && granted.has("far larger prompt") ? [far] : []),
      ];
    });
  return {
    sessions,
    newToolIn: granted.has("call added") ? 1 : needed !== undefined && needed <= sessions ? needed : undefined,
    tokenGrowth:
      growths.length > 0 ? Math.max(gate.options.tokenTolerance, Math.expm1(Math.min(...growths))) : undefined,
  };
}
