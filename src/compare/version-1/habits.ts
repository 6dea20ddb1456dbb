/** What each agent always calls, calls together, and calls in one order, in a baseline of version 1. */
import { ensure } from "../../base/collections.ts";
import type { CaseRecord, Examples } from "../case-record.ts";
import { findingOfDivergence } from "../departures.ts";
import type { Finding } from "../finding.ts";
import type { RowMaker } from "../gate/features.ts";
import { inWords } from "../labels.ts";
import { anyOf } from "../paths.ts";
import type { CaseRanges } from "./schema.ts";

interface Breach {
  expected: string;
  /** What was called instead. Absent where the agent ended. */
  label?: string;
}

function breachOf(habits: CaseRanges["agents"][number], stages: string[][]): Breach | undefined {
  const { always, sometimes, together = [], order } = habits;
  const places = new Map<string, { first: number; last: number }>();
  stages.forEach((stage, at) => {
    for (const label of stage) ensure(places, label, () => ({ first: at, last: at })).last = at;
  });
  const begun = together.filter((group) => group.some((label) => places.has(label)));
  const missing = new Set([...always, ...begun.flat()].filter((label) => !places.has(label)));
  const known = new Set([...always, ...sometimes]);
  const stray = [...places.keys()].find((label) => !known.has(label));
  if (stray !== undefined) return { expected: anyOf(missing, "or"), label: stray };
  if (missing.size > 0) return { expected: anyOf(missing, "and") };
  const reversed = order.find(
    ([before, after, end]) =>
      (places.get(before)?.[end ?? "first"] ?? -1) > (places.get(after)?.[end ?? "first"] ?? stages.length),
  );
  return reversed && { expected: inWords(reversed[0]), label: reversed[1] };
}

/** The earliest first. */
export function brokenHabits(ranges: CaseRanges, record: CaseRecord, examples: Examples, maker: RowMaker): Finding[] {
  const habits = new Map(ranges.agents.map((own) => [own.agent, own]));
  const found = new Map<string, { finding: Finding; start: number }>();
  for (const group of record.behaviours) {
    for (const work of group.agents) {
      const { agent } = work;
      const own = habits.get(agent);
      const breach = own && breachOf(own, maker.stagesOf(work));
      if (!breach) continue;
      const { expected, label } = breach;
      const example = examples.get(group);
      const route = example?.routes.get(agent);
      const place = route?.stages.flat().find((action) => action.label === label) ?? route?.end;
      const actual = label ? inWords(label) : `the end of the ${agent === null ? "session" : "agent"}`;
      const divergence = { agent, expected, actual, session: example?.session, span_id: place?.spanId };
      ensure(found, JSON.stringify([agent, expected, actual]), () => ({
        finding: findingOfDivergence(divergence, record.case),
        start: place?.start ?? Number.MAX_VALUE,
      }));
    }
  }
  return [...found.values()].sort((a, b) => a.start - b.start).map(({ finding }) => finding);
}
