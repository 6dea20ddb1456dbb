import * as z from "zod";
import { compareText, ensure, sortedValues } from "../base/collections.ts";
import { labelOf } from "../base/text.ts";
import type { Pricing } from "./cost/pricing.ts";
import { CostSum, type CostTotal, costTotalSchema, totalCost } from "./cost/total.ts";
import { type CallKind, numberIn, parallelGroups, type RunSession, textIn } from "./run.ts";
import { addLink, type CountedLink, LINK_KINDS, type Link, topology } from "./topology.ts";
import { type TokenTotals, tokenTotals } from "./totals.ts";

const MAX_FAILURES = 9;

const [count, text] = [z.number().nonnegative(), z.string()];
const callee = { kind: z.enum(["agent", "model", "tool", "processing"]), name: text };
const schema = z.lazy(() =>
  z.object({
    sessions: count,
    /** Of any one session. */
    sessionId: text.optional(),
    applications: z.array(text),
    parallelGroups: count,
    tokens: z.object({ input: count, output: count, total: count, measuredCalls: count, unmeasuredCalls: count }),
    tallies: z.array(z.object({ ...callee, calls: count, failed: count, interrupted: count })),
    failures: z.array(
      z.object({ ...callee, errorType: text.optional(), role: text.optional(), spanId: text, start: count }),
    ),
    links: z.array(z.object({ kind: z.enum(LINK_KINDS), from: text, to: text, count, inferred: count.optional() })),
    cost: z.lazy(costTotalSchema).optional(),
  }),
);

/** A summary as JSON. It holds no recorded text. */
export type SummaryData = z.infer<typeof schema>;
export type Tally = SummaryData["tallies"][number];
export type Failure = SummaryData["failures"][number];

export const summarySchema = (): z.ZodType<SummaryData> => schema;

/** What ran, added up over the parts of a graph in any order. It grows with the number of names, not of calls. */
export class Summary {
  sessions = 0;
  calls = 0;
  failedCalls = 0;
  parallelGroups = 0;
  /** The earliest of the failed calls. */
  failures: Failure[] = [];
  sessionId: string | undefined;
  readonly applications = new Set<string>();
  readonly tokens: TokenTotals = tokenTotals([]);
  private readonly byCallee = new Map<string, Tally>();
  private readonly linksByKey = new Map<string, CountedLink>();
  private readonly pricing: Pricing | undefined;
  private costSum: CostSum | undefined;

  /** Without `pricing`, `add` leaves cost aside. */
  constructor(pricing?: Pricing) {
    this.pricing = pricing;
  }

  add(all: RunSession[]): void {
    const [sessions, calls] = [all.filter(({ node }) => node.id !== ""), all.flatMap((session) => session.calls)];
    const failed = calls.filter(({ node }) => node.success === false);
    this.addData({
      sessions: sessions.length,
      sessionId: sessions[0] && labelOf(sessions[0].node.sessionId),
      applications: sessions.flatMap(({ node }) => (node.application === undefined ? [] : labelOf(node.application))),
      parallelGroups: parallelGroups(calls).filter((group) => group.length > 1).length,
      tokens: tokenTotals(calls),
      tallies: calls.map(({ kind, name, node }) => ({
        kind,
        name,
        calls: 1,
        failed: Number(node.success === false),
        interrupted: Number(node.interrupted === true),
      })),
      failures: failed.map(({ kind, name, node }) => ({
        kind,
        name,
        errorType: textIn(node.errorType),
        role: textIn(node.failureRole),
        spanId: labelOf(node.spanId),
        start: numberIn(node.startTime) ?? 0,
      })),
      links: topology(calls),
      cost: this.pricing && totalCost(calls, this.pricing),
    });
  }

  addData(data: SummaryData): void {
    this.sessions += data.sessions;
    this.sessionId ??= data.sessionId;
    this.parallelGroups += data.parallelGroups;
    for (const application of data.applications) this.applications.add(application);
    for (const key of Object.keys(this.tokens) as (keyof TokenTotals)[]) this.tokens[key] += data.tokens[key];
    for (const { kind, name, calls, failed, interrupted } of data.tallies) {
      const none = (): Tally => ({ kind, name, calls: 0, failed: 0, interrupted: 0 });
      const tally = ensure(this.byCallee, `${kind} ${name}`, none);
      tally.calls += calls;
      tally.failed += failed;
      tally.interrupted += interrupted;
      this.calls += calls;
      this.failedCalls += failed;
    }
    const failures = this.failures.concat(data.failures);
    this.failures = failures
      .sort((a, b) => a.start - b.start || compareText(a.spanId, b.spanId))
      .slice(0, MAX_FAILURES);
    for (const link of data.links) addLink(this.linksByKey, link, link.count, link.inferred);
    if (!data.cost) return;
    this.costSum ??= new CostSum();
    this.costSum.add(data.cost);
  }

  toData(): SummaryData {
    const { sessions, sessionId, parallelGroups, tokens, failures } = this;
    const [applications, tallies, links] = [[...this.applications], this.tallies(), this.links()];
    return { sessions, sessionId, applications, parallelGroups, tokens, tallies, failures, links, cost: this.cost() };
  }

  /** Undefined where nothing was priced. */
  cost(): CostTotal | undefined {
    return this.costSum?.total();
  }

  /** The most called first. */
  tallies(kind?: CallKind): Tally[] {
    return [...this.byCallee.values()]
      .filter((tally) => tally.kind === (kind ?? tally.kind))
      .sort((a, b) => b.calls - a.calls || compareText(a.name, b.name) || compareText(a.kind, b.kind));
  }

  links(kind?: Link["kind"]): CountedLink[] {
    return sortedValues(this.linksByKey).filter((link) => link.kind === (kind ?? link.kind));
  }
}
