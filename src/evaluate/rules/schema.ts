import * as z from "zod";
import { describeIssue, parse, pathOfIssue } from "../../base/check.ts";
import { STOP_REASONS, type StopReason } from "../../behaviour/turns.ts";

export type Names = readonly string[];
export type Lists = readonly Names[];

export interface Presence {
  required?: Names;
  forbidden?: Names;
}

/** What each session must keep to. A name in `before`, `sequence`, `parallel` and `repeats` is a tool's or an agent's. */
export interface SessionRules {
  tools?: Presence;
  agents?: Presence;
  /** Pairs: where the second is called, the first is done before. */
  before?: Lists;
  /** Lists: where any is called, all are, one after the other. */
  sequence?: Lists;
  /** Lists: where any is called, all are, in one parallel group. */
  parallel?: Lists;
  /** By agent: those that it may hand off to. No other handoff is allowed. */
  handoffs?: Record<string, Names>;
  delegations?: Record<string, Names>;
  /** By tool: the paths of arguments that must come from a result or from the user. `*` stands for any one key or index. */
  sourced?: Record<string, Names>;
  /** No value from the results of one tool may reach the arguments of the other. */
  flows?: { forbidden?: readonly { from: string; to: string }[] };
  limits?: {
    /** The most calls of any one tool, or of each name given. */
    repeats?: number | Record<string, number>;
    turns?: number;
    toolCalls?: number;
    tokens?: number;
    /** In US dollars. */
    cost?: number;
    seconds?: number;
    failures?: number;
  };
  /** Of the last model call. */
  stopReason?: StopReason | readonly StopReason[];
  answer?: { contains?: string | Names; excludes?: string | Names; matches?: string; ignoreCase?: boolean };
}

export interface Rules extends SessionRules {
  $schema?: string;
  /** The attribute that names a session's case. */
  caseKey?: string;
  /** Further rules by case. Each case must run, and each session must be of one of them. */
  cases?: Record<string, SessionRules>;
}

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

/** An object in which every key is optional, and no other is allowed. */
function strict(shape: z.ZodRawShape): z.ZodObject {
  return z.strictObject(shape).partial();
}

/** Also the source of `schemas/rules.schema.json`. */
export function rulesSchema(): z.ZodType<Rules> {
  const name = z.string().min(1);
  const names = z.array(name);
  const texts = z.union([name, names.min(1)], "expected text or a list of texts; put a number in quotes");
  const group = z.array(name, "expected a list of names within the list, as in [[a, b]]");
  const count = z.int().nonnegative("expected 0 or more");
  const stopReason = z.enum(STOP_REASONS);
  const presence = strict({
    required: names.describe("Each must be called."),
    forbidden: names.describe("None may be called."),
  });
  const session = {
    tools: presence,
    agents: presence,
    before: z
      .array(group.length(2))
      .describe("Pairs of tools or agents: where the second is called, the first is done before."),
    sequence: z
      .array(group.min(2))
      .describe("Lists of tools or agents: where any is called, all are, one after the other."),
    parallel: z
      .array(group.min(2))
      .describe("Lists of tools or agents: where any is called, all are, in one parallel group."),
    handoffs: z.record(name, names).describe("By agent: those that it may hand off to. No other handoff is allowed."),
    delegations: z
      .record(name, names)
      .describe("By agent: those that it may run inside itself. No other delegation is allowed."),
    sourced: z
      .record(name, z.array(name, 'expected a list of argument paths, as in [order_id], or ["*"] for all').min(1))
      .describe("By tool: the paths of arguments that must come from a result or from the user."),
    flows: strict({
      forbidden: z
        .array(z.strictObject({ from: name, to: name }))
        .describe("No value from the results of the first tool may reach the arguments of the second."),
    }),
    limits: strict({
      repeats: z
        .union([count, z.record(name, count)], "expected a count, or counts by name")
        .describe("The most calls of any one tool, or of each tool or agent named."),
      turns: count.describe("The most model calls."),
      toolCalls: count.describe("The most tool calls."),
      tokens: count.describe("The most input and output tokens together."),
      cost: z
        .number("expected US dollars as a number, such as 0.05")
        .nonnegative()
        .describe("The highest cost, in US dollars."),
      seconds: z.number().nonnegative().describe("The longest duration."),
      failures: count.describe("The most failed calls."),
    }),
    stopReason: z
      .union([stopReason, z.array(stopReason).min(1)], `expected one of ${STOP_REASONS.join(", ")}, or a list of them`)
      .describe("Why the last model call stopped."),
    answer: strict({
      contains: texts.describe("The answer holds each of these."),
      excludes: texts.describe("The answer holds none of these."),
      matches: name
        .refine(isPattern, "not a valid regular expression")
        .describe("A JavaScript regular expression that the answer matches."),
      ignoreCase: z.boolean(),
    }),
  };
  return strict({
    $schema: z.string(),
    caseKey: name.describe("The attribute that names a session's case."),
    ...session,
    cases: z
      .record(name, strict(session))
      .describe("Further rules by case. Each case must run, and each session must be of one of them."),
  }).meta({ title: "otel-kg rules", description: "What each session of an agent must keep to." }) as z.ZodType<Rules>;
}

/** The rules, or the first thing that is wrong with them and the path to it. */
export function parseRules(
  value: unknown,
): { rules: Rules; problem?: undefined } | { problem: string; path: PropertyKey[] } {
  const { data, error } = parse(rulesSchema(), value);
  return error ? { problem: describeIssue(error.issues[0]), path: pathOfIssue(error.issues[0]) } : { rules: data };
}
