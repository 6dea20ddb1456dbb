import { increment, sortedRecord, sum } from "../base/collections.ts";
import type { Pricing } from "../behaviour/cost/pricing.ts";
import type { CallKind } from "../behaviour/run.ts";
import type { CaseRecord } from "./case-record.ts";
import { costOfRun } from "./cost.ts";
import { partsOf } from "./labels.ts";
import type { RunStats } from "./result.ts";
import { totalsOf } from "./totals.ts";
import { BRIDGE_MARK, type TypeCount, type TypeCounts } from "./type-counts.ts";
import type { CaseRanges, Range } from "./version-1/schema.ts";

const rounded = (value: number): number => Math.round(value * 100) / 100;

function byName(calls: Iterable<[string, number]>): Pick<RunStats, "agents" | "models" | "tools"> {
  const all = [...calls];
  const ofKind = (kind: CallKind): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const [label, count] of all)
      if (partsOf(label).kind === kind && count > 0) increment(counts, partsOf(label).name, count);
    return sortedRecord(new Map([...counts].map(([name, count]) => [name, rounded(count)])));
  };
  return { agents: ofKind("agent"), models: ofKind("model"), tools: ofKind("tool") };
}

function byType(rows: Map<string, TypeCount>): Record<string, number> {
  const counts = new Map<string, number>();
  for (const [type, { count }] of rows) increment(counts, type.replace(BRIDGE_MARK, ""), count);
  return sortedRecord(counts);
}

/** `types` are those of a single graph. */
export function statsOf(records: CaseRecord[], runs: number, pricing: Pricing, types?: TypeCounts): RunStats {
  const [totals, cost] = [totalsOf(records), costOfRun(records, pricing)];
  const [node_types, edge_types] = types ? [byType(types.nodes), byType(types.edges)] : [];
  return {
    runs,
    ...(node_types &&
      edge_types && {
        nodes: sum(Object.values(node_types)),
        edges: sum(Object.values(edge_types)),
        node_types,
        edge_types,
      }),
    sessions: rounded(totals.sessions),
    ...byName(totals.calls),
    failed_calls: rounded(sum([...totals.failed.values()]) + totals.retried),
    max_depth: totals.depth,
    input_tokens: Math.round(totals.input),
    output_tokens: Math.round(totals.output),
    total_tokens: Math.round(totals.tokens),
    ...(cost && { cost }),
  };
}

/** Of a baseline of version 1: the median of what at least half the runs do, added up over the cases. */
export function statsOfRanges(cases: CaseRanges[], runs: number): RunStats {
  const typical = (table: "calls" | "failed"): [string, number][] =>
    cases.flatMap((ranges) =>
      Object.entries<Range>(ranges[table]).map(([label, range]): [string, number] => [
        label,
        2 * range.runs >= ranges.runs ? range.median : 0,
      ]),
    );
  return {
    runs,
    sessions: sum(cases.map(({ sessions }) => (sessions.min === sessions.max ? sessions.min : 1))),
    ...byName(typical("calls")),
    failed_calls: sum(typical("failed").map(([, count]) => count)),
    max_depth: cases.reduce((deepest, { depth }) => Math.max(deepest, depth.max), 0),
    total_tokens: sum(cases.map(({ tokens }) => tokens?.median ?? 0)),
  };
}
