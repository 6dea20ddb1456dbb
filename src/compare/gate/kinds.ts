/** The kinds of feature that a session's row holds, and how each is judged. */
import type { Direction } from "../../statistics/permutation.ts";
import type { CheckName } from "../result.ts";

/**
 * Breaks of habits that share one estimate of how often they happen by chance, in the order in which they get a part of
 * the false-alarm budget.
 */
export const HABIT_CLASSES = [
  "far larger prompt",
  "call missing",
  "failure",
  "loop",
  "order",
  // Rare tools are the commonest of all that references miss.
  "call added",
  "argument",
  "score",
  "tokens",
  "exchange",
  "count",
  "recovered failure",
  "other",
] as const;

export type HabitClass = (typeof HABIT_CLASSES)[number];

/** How far past the references' extreme a value must lie to break a habit. */
export type Margin = "any" | "range" | "loop" | "far";

export interface Kind {
  /** The check that reports it. Without one, the coverage check of its label does. */
  check?: CheckName;
  /** The directions that are regressions. */
  directions: readonly Direction[];
  /** A count is 0 in a row that lacks it. Anything else then has no value. */
  scale: "count" | "value" | "tokens" | "share";
  /** Whether references that agree on it must all do so for the agent to be steady. */
  behaviour: boolean;
  /** Whether the permutation test looks at it. */
  shifts: boolean;
  habits?: [HabitClass, Margin, Direction][];
  /** Whether it rests on the order of calls, which the modes that match paths judge in their own way. */
  ordered?: boolean;
  /** What a side must record for it. */
  needs?: "owners" | "outcomes" | "tokens" | "other names" | "lineage";
}

const BOTH = [1, -1] as const;
const presence: Kind["habits"] = [
  ["call added", "any", 1],
  ["call missing", "any", -1],
];
const either = (habit: HabitClass, margin: Margin): Kind["habits"] =>
  BOTH.map((direction) => [habit, margin, direction]);
const count = { directions: BOTH, scale: "count", behaviour: true, shifts: true } as const;
const path = { ...count, check: "trajectory", ordered: true, needs: "owners" } as const;
const fault = { ...count, check: "failures", directions: [1], needs: "outcomes" } as const;
const source = { ...count, check: "unsourced_arguments", directions: [1], behaviour: false, needs: "lineage" } as const;
const tokens: Kind = {
  check: "token_usage",
  directions: [1],
  scale: "tokens",
  behaviour: false,
  shifts: true,
  habits: [["tokens", "range", 1]],
  needs: "tokens",
};

/** Worst first: of the changes to one tool or agent, a report names the first. */
export const KINDS = {
  use: { ...count, habits: presence },
  /** The calls of a tool with one unsourced argument, and the unsourced arguments of all tools. */
  unsourced: { ...source, habits: [["failure", "range", 1]] },
  anyUnsourced: source,
  /** Those two have a value only where this is set: for a tool whose calls could be traced, or for all tools. */
  traced: { ...source, directions: [], shifts: false },
  unrecovered: { ...fault, habits: [["failure", "any", 1]] },
  crash: { ...fault, habits: [["failure", "any", 1]] },
  stop: { ...fault, habits: [["failure", "range", 1]] },
  failed: { ...fault, habits: [["recovered failure", "range", 1]] },
  interrupted: { ...fault, habits: [["failure", "range", 1]] },
  unanswered: { ...count, check: "tool_coverage", directions: [1], habits: [["call added", "any", 1]] },
  otherName: { ...count, directions: [1], habits: [["call added", "any", 1]], needs: "other names" },
  score: {
    check: "score",
    directions: [-1],
    scale: "value",
    behaviour: false,
    shifts: true,
    habits: [["score", "range", -1]],
  },
  link: { ...count, check: "delegation_topology", habits: presence, needs: "owners" },
  argument: { ...count, check: "trajectory", habits: either("argument", "any") },
  calls: { ...count, check: "node_distribution" },
  /** Calls without the failed attempts before them, whose number has a long tail. */
  attempts: {
    ...count,
    check: "node_distribution",
    behaviour: false,
    shifts: false,
    habits: [["loop", "loop", 1], ...(either("count", "range") ?? [])],
    needs: "owners",
  },
  order: { ...path, scale: "value", behaviour: false, habits: either("order", "any") },
  lastOrder: { ...path, scale: "value", behaviour: false, shifts: false, habits: either("other", "any") },
  exchange: { ...path, scale: "value", habits: either("exchange", "range") },
  /** The most steps in a row that repeat those just before them: ending with one label, and with any. */
  streak: { ...path, ordered: false, check: "node_distribution", directions: [1], behaviour: false, shifts: false },
  repeat: { ...path, ordered: false, check: "node_distribution", directions: [1], behaviour: false },
  follows: { ...path, behaviour: false },
  handoff: { ...count, check: "delegation_topology", habits: either("other", "any"), needs: "owners" },
  depth: { ...count, check: "call_depth", habits: either("other", "range"), needs: "owners" },
  turns: { ...count, check: "node_distribution", habits: [["other", "loop", 1]], needs: "owners" },
  actions: { ...count, check: "node_distribution", behaviour: false, needs: "owners" },
  unmeasured: { ...count, check: "token_usage", directions: [1], habits: [["failure", "range", 1]], needs: "tokens" },
  firstPrompt: {
    ...tokens,
    habits: [
      ["far larger prompt", "far", 1],
      ["tokens", "range", 1],
    ],
  },
  input: tokens,
  output: tokens,
  total: { ...tokens, shifts: false },
  meanPrompt: tokens,
  cache: { ...tokens, directions: [-1], scale: "share", habits: [["tokens", "range", -1]] },
} as const satisfies Record<string, Kind>;

export type KindName = keyof typeof KINDS;
