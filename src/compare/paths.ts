/** Finds where an agent's calls leave the paths that it took in the references. */
import { append, increment, maxBy } from "../base/collections.ts";
import type { TrialGroup } from "./case-record.ts";
import type { RowMaker } from "./gate/features.ts";
import { inWords, withoutArguments } from "./labels.ts";
import type { Divergence, TrajectoryMode } from "./result.ts";
import type { Action, AgentWork, Example, Scope } from "./trial.ts";

export type PathMode = Exclude<TrajectoryMode, "learned" | "traffic">;

/** By agent: its distinct paths, stage by stage, under their JSON. */
export type KnownPaths = Map<Scope, Map<string, string[][]>>;

interface Deviation {
  expected: string;
  /** What happened instead. Absent where the agent ended. */
  action?: Action;
}

const MAX_NAMED = 3;

export function anyOf(labels: Iterable<string>, word: "or" | "and"): string {
  const all = [...labels];
  const named = all.slice(0, MAX_NAMED).map(inWords);
  return (
    [...named, ...(all.length > MAX_NAMED ? [`${all.length - MAX_NAMED} more`] : [])].join(` ${word} `) ||
    "no further call"
  );
}

/** Takes from `wanted` what the actions supply, and gives the actions that are left over. */
function cancel(wanted: Map<string, number>, actions: Action[]): Action[] {
  return actions.filter(({ label }) => {
    const count = wanted.get(label) ?? 0;
    if (count > 1) wanted.set(label, count - 1);
    else wanted.delete(label);
    return count === 0;
  });
}

function countsOf(labels: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const label of labels) increment(counts, label);
  return counts;
}

/** Looks for one sequence that both sides' stages allow: a stage on one side may be a series on the other. */
function deviateInOrder(stages: Action[][], path: string[][], allowExtra: boolean): Deviation | undefined {
  let [at, wanted] = [0, countsOf(path[0] ?? [])];
  for (const stage of stages) {
    let rest = cancel(wanted, stage);
    while (wanted.size === 0 && at < path.length) {
      wanted = countsOf(path[++at] ?? []);
      rest = cancel(wanted, rest);
    }
    if (rest.length > 0 && !allowExtra) return { expected: anyOf(wanted.keys(), "or"), action: rest[0] };
  }
  return wanted.size > 0 ? { expected: anyOf(wanted.keys(), "and") } : undefined;
}

function deviate(stages: Action[][], path: string[][], mode: PathMode): Deviation | undefined {
  if (mode === "strict" || mode === "in-order") return deviateInOrder(stages, path, mode === "in-order");
  const wanted = countsOf(path.flat());
  const [extra] = cancel(wanted, stages.flat());
  if (extra && mode !== "superset") return { expected: anyOf(wanted.keys(), "or"), action: extra };
  return wanted.size > 0 && mode !== "subset" ? { expected: anyOf(wanted.keys(), "and") } : undefined;
}

export function knownPaths(works: Pick<AgentWork, "agent" | "path">[], maker: RowMaker): KnownPaths {
  const byAgent = new Map<Scope, string[][][]>();
  for (const work of works) append(byAgent, work.agent, maker.stagesOf(work));
  return new Map(
    [...byAgent].map(([agent, paths]) => [agent, new Map(paths.map((path) => [JSON.stringify(path), path]))]),
  );
}

/** The first place. An agent that the references lack has no path to keep: its caller's path is where it shows. */
export function divergenceOf(
  group: TrialGroup,
  example: Example | undefined,
  known: KnownPaths,
  mode: PathMode,
  maker: RowMaker,
): Divergence | undefined {
  const all = group.agents.flatMap((work) => {
    const [paths, own, route] = [known.get(work.agent), maker.stagesOf(work), example?.routes.get(work.agent)];
    if (!paths || paths.has(JSON.stringify(own))) return [];
    const stages = route
      ? route.stages.map((stage) => stage.filter(({ label }) => !maker.options.optional.has(withoutArguments(label))))
      : own.map((stage, start) => stage.map((label) => ({ label, start, spanId: undefined })));
    const deviations: Deviation[] = [];
    for (const path of paths.values()) {
      const deviation = deviate(stages, path, mode);
      if (!deviation) return [];
      deviations.push(deviation);
    }
    // The path that the agent follows longest is the one that it was meant to take.
    const { expected, action } = maxBy(
      deviations,
      (each) => each.action?.start ?? Number.POSITIVE_INFINITY,
    ) as Deviation;
    return { agent: work.agent, expected, action, place: action ?? route?.end };
  });
  const first = maxBy(all, ({ place }) => -(place?.start ?? Number.MAX_VALUE));
  if (!first) return undefined;
  const { agent, expected, action, place } = first;
  const actual = action ? inWords(action.label) : `the end of the ${agent === null ? "session" : "agent"}`;
  return { agent, expected, actual, session: example?.session, span_id: place?.spanId };
}
