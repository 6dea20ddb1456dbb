import { doneTimes, type Interval } from "./clock.ts";
import { byStart, numberIn, parallelGroups, type RunCall } from "./run.ts";
import { sequence } from "./sequence.ts";

/** Calls that have no order among themselves. */
export type Stage = RunCall[];

const micros = (seconds: unknown): number => Math.round((numberIn(seconds) ?? 0) * 1e6);

export function intervalOf({ node }: Pick<RunCall, "node">): Interval {
  return { start: micros(node.startTime), end: micros(node.endTime) };
}

/**
 * Orders calls, given by start. Those that one response asked for share a stage, however they were run, and so do
 * those that overlap in time.
 */
export function stagesOf(calls: RunCall[]): Stage[] {
  const doneAt = doneTimes(calls.map(intervalOf));
  const groups = parallelGroups(calls).map((members) => {
    const { start } = intervalOf(members[0] as RunCall);
    // Calls that take no time and start together have no order either.
    const end = members.map(intervalOf).reduce((latest, each) => Math.max(latest, each.start + 1, doneAt(each)), start);
    return { members, start, end, after: [] };
  });
  const stages: Stage[] = [];
  for (const { to, joinsAll } of sequence(groups, ({ end }) => end)) {
    if (joinsAll && to.length > 0) stages.push([]);
    for (const { members } of to) for (const call of members) stages.at(-1)?.push(call);
  }
  for (const stage of stages) if (stage.length > 1) stage.sort(byStart);
  return stages;
}

/** What an agent chooses to do. Its model calls are how it chooses. */
export function isAction({ kind }: RunCall): boolean {
  return kind === "tool" || kind === "agent";
}
