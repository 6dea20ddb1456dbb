/** What each side costs, by one price table and whatever its dates. It fails only past a tolerance that the user sets. */
import { costText, dollarsText, isComplete, type Pricing, priceUsage } from "../behaviour/cost/index.ts";
import { type CostTotal, sumCosts } from "../behaviour/cost/total.ts";
import { type CaseRecord, sessionsSeen } from "./case-record.ts";
import { percent } from "./describe.ts";
import { type Finding, notJudged } from "./finding.ts";
import type { Pair } from "./gate/table.ts";
import type { Sides } from "./sides.ts";

/** What rounding to nano-dollars may add in one case. */
const ROUNDING = 1e-8;

const sessionsOfRun = (record: CaseRecord): number => sessionsSeen(record) / record.runs;

function scaled(total: CostTotal, factor: number, calls: (count: number) => number): CostTotal {
  return {
    dollars: total.dollars === null ? null : total.dollars * factor,
    recordedCalls: calls(total.recordedCalls * factor),
    pricedCalls: calls(total.pricedCalls * factor),
    leftOut: total.leftOut.map((each) => ({ ...each, calls: calls(each.calls * factor) })),
  };
}

/** Of so many sessions of each case. Undefined where a case has no usage. */
function costOf(cases: [record: CaseRecord, sessions: number][], pricing: Pricing): CostTotal | undefined {
  const totals = cases.flatMap(([{ usage }, sessions]) =>
    usage ? scaled(priceUsage(usage.models, pricing), sessions / usage.sessions, Number) : [],
  );
  // A call that only one of several runs leaves out must not round to none.
  const whole = (count: number): number => (count > 0 ? Math.max(1, Math.round(count)) : 0);
  return totals.length === cases.length ? scaled(sumCosts(totals), 1, whole) : undefined;
}

/** For several runs, of an average one. */
export function costOfRun(records: CaseRecord[], pricing: Pricing): CostTotal | undefined {
  return costOf(
    records.map((record) => [record, sessionsOfRun(record)]),
    pricing,
  );
}

/** Each case counts by its candidate's sessions, on both sides, so that more trials are no growth. */
export function costFindings(pairs: Pair[], { settings, pricing }: Sides): Finding[] {
  const { costTolerance: tolerance } = settings;
  if (tolerance === undefined || pairs.length === 0) return [];
  const dollars = { reference: 0, candidate: 0 };
  for (const side of ["reference", "candidate"] as const) {
    const total = costOf(
      pairs.map((pair) => [pair[side].record, sessionsOfRun(pair.candidate.record)]),
      pricing,
    );
    if (!total) return [notJudged("cost", `the ${side} holds no tokens by model; save the baseline again`)];
    if (total.dollars === null || !isComplete(total))
      return [notJudged("cost", `the cost of the ${side} is ${costText(total)}`)];
    dollars[side] = total.dollars;
  }
  const { reference: before, candidate: now } = dollars;
  const fails = now > before * (1 + tolerance) + ROUNDING * pairs.length;
  const growth = fails && before > 0 ? ` (+${percent(now / before - 1)})` : "";
  const text = `${dollarsText(before)} before, ${dollarsText(now)} now${growth}`;
  return [
    {
      check: "cost",
      status: fails ? "changed" : "note",
      subject: "cost",
      text,
      details: { ...dollars, tolerance },
      measure: () => ({ name: "cost of a run", unit: "dollars", figures: [before, now], cases: [] }),
    },
  ];
}
