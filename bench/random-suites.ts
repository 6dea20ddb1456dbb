/** Suites of simulated agents whose shape is itself drawn at random. */
import type { SpanRow } from "../src/index.ts";
import { type AgentPlan, type Plan, pick, type Random, shuffled, simulate, type ToolPlan } from "./agents.ts";

const between = (random: Random, least: number, most: number): number => least + random() * (most - least);
const wholeBetween = (random: Random, least: number, most: number): number =>
  Math.floor(between(random, least, most + 1));

/**
 * One agent with 8 to 16 tools, of which each case takes 2 to 6 in the same order. How unruly it is differs from agent to
 * agent: tools fail and recover, repeat without a bound, are optional, or turn up in 0.5% to 10% of any case's sessions.
 */
export function randomSuite(random: Random, cases: number): Plan[] {
  const unruliness = random();
  const has = (chance: number): boolean => random() < chance * unruliness;
  const tools = Array.from(
    { length: wholeBetween(random, 8, 16) },
    (_, at): ToolPlan => ({
      tool: `tool_${at}`,
      flaky: has(0.4) ? between(random, 0.02, 0.3) : undefined,
      again: has(0.3) ? between(random, 0.1, 0.7) : undefined,
      upTo: has(0.2) ? 3 : undefined,
    }),
  );
  const rare = [0, 1, 2]
    .filter(() => has(0.7))
    .map((at): ToolPlan => ({ tool: `rare_${at}`, chance: 0.005 * 20 ** random() }));
  const wordiness = between(random, 0.1, 1);
  return Array.from({ length: cases }, (_, at): Plan => {
    const own = new Set(shuffled(random, tools).slice(0, wholeBetween(random, 2, 6)));
    const steps: AgentPlan["steps"] = tools
      .filter((tool) => own.has(tool))
      .map((tool, place) => (place > 1 && has(0.6) ? { ...tool, chance: between(random, 0.1, 0.98) } : { ...tool }));
    for (const tool of rare) steps.splice(wholeBetween(random, 0, steps.length), 0, { ...tool });
    if (random() < 0.3) steps.push({ agent: "specialist", model: "small", steps: [{ ...pick(random, tools) }] });
    return { case: `case-${at}`, wordiness, agents: [{ agent: "assistant", model: "large", steps }] };
  });
}

/** One session of each case. In one run of five, a twentieth of the model requests are refused and made again. */
export function simulateRun(random: Random, suite: Plan[]): SpanRow[] {
  const refused = random() < 0.2 ? 0.05 : 0;
  return suite.flatMap((plan) => simulate(random, { ...plan, refused }));
}
