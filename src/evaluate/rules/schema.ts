import * as z from "zod";
import { describeIssue, parse, pathOfIssue } from "../../base/check.ts";
import { STOP_REASONS, type StopReason } from "../../behaviour/turns.ts";

export type Names = readonly string[];
export type Lists = readonly Names[];

export interface Presence {
  required?: Names;
  forbidden?: Names;
  /** No other may be called. */
  allowed?: Names;
}

export type ArgumentValue = string | number | boolean;

/** A value of an earlier call that succeeded: at a path of its arguments, or of its result. */
export interface SameAs {
  tool: string;
  argument?: string;
  result?: string;
}

/** What must hold of the value at one path, or of each item if it is a list. */
export interface ArgumentConditions {
  /** Text is for a number that has too many digits for JavaScript. */
  atMost?: number | string;
  atLeast?: number | string;
  equals?: ArgumentValue;
  oneOf?: readonly ArgumentValue[];
  notOneOf?: readonly ArgumentValue[];
  /** A JavaScript regular expression. */
  matches?: string;
  sameAs?: SameAs;
  /** With `false`, a call may leave the argument out. */
  required?: boolean;
}

export interface Limits {
  /** The most calls of any one tool, or of each name given. */
  repeats?: number | Record<string, number>;
  turns?: number;
  toolCalls?: number;
  tokens?: number;
  /** In US dollars. */
  cost?: number;
  seconds?: number;
  failures?: number;
}

/** What each session must keep to. A name in `before`, `sequence`, `parallel` and `repeats` is a tool's or an agent's. */
export interface SessionRules {
  tools?: Presence;
  agents?: Presence;
  models?: { allowed?: Names; forbidden?: Names };
  /** By tool, and then by the path of an argument. */
  arguments?: Record<string, Record<string, ArgumentConditions>>;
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
  /** Of the whole session, and under `perExchange` of each exchange of a conversation. */
  limits?: Limits & { perExchange?: Limits };
  /** Of the last model call. */
  stopReason?: StopReason | readonly StopReason[];
  answer?: { contains?: string | Names; excludes?: string | Names; matches?: string; ignoreCase?: boolean };
  /** The least share of a case's sessions that must keep its rules. Rules that forbid something still hold for every session. */
  passRate?: number;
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

/** An object in which every key is optional, and no other is allowed. `wrongType` is said of a value that is no object. */
function strict(shape: z.ZodRawShape, wrongType?: string): z.ZodObject {
  return z.strictObject(shape, { error: ({ code }) => (code === "invalid_type" ? wrongType : undefined) }).partial();
}

/** A forbidden name that can match nothing would pass for ever. `.*` is allowed, because names may hold dots. */
const REGULAR_EXPRESSION = /^\^|\$$|\\[dws][+*]|^\(?[\w.*-]+(\|[\w.*-]+)+\)?$/;

const SHARE = "expected a share above 0 and up to 1, such as 0.8";

const isNotEmpty = (value: object): boolean => Object.keys(value).length > 0;

function hasCondition({ required, ...others }: ArgumentConditions): boolean {
  return required === true || Object.values(others).some((value) => value !== undefined);
}

function conditionsSchema(): z.ZodType {
  const path = z.string().min(1);
  const isExact = (value: unknown): boolean => typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  const tooLong = "this number has too many digits to be read exactly; put it in quotes";
  const digits = z.string().regex(/^-?\d+(\.\d+)?$/, "expected a number, such as 1500 or 99.5");
  const bound = z.union([z.number(), digits], "expected a number, such as 1500 or 99.5").refine(isExact, tooLong);
  const value = z
    .union([z.string(), z.number(), z.boolean()], "expected a text, a number, true or false")
    .refine(isExact, tooLong);
  const oneSource = "expected a tool with either argument or result, as in { tool: check_order, argument: order_id }";
  const sameAs = z
    .strictObject(
      { tool: path, argument: path.optional(), result: path.optional() },
      { error: ({ code }) => (code === "invalid_type" ? oneSource : undefined) },
    )
    .refine(({ argument, result }) => (argument === undefined) !== (result === undefined), oneSource);
  const expected = "expected a condition, as in { atMost: 100 } or { equals: USD }";
  const layout = `${expected}, under the tool and then the argument: issue_refund: { amount: { atMost: 100 } }`;
  return strict(
    {
      atMost: bound,
      atLeast: bound,
      equals: value,
      oneOf: z.array(value).min(1),
      notOneOf: z.array(value).min(1).describe("Texts match in any letter case."),
      matches: path.refine(isPattern, "not a valid regular expression").describe("A JavaScript regular expression."),
      sameAs: sameAs.describe("It equals an argument, or a field of the result, of an earlier call that succeeded."),
      required: z.boolean().describe("With false, a call may leave the argument out. The default is true."),
    },
    layout,
  ).refine(hasCondition, expected);
}

/** Also the source of `schemas/rules.schema.json`. */
export function rulesSchema(): z.ZodType<Rules> {
  const name = z.string().min(1);
  const aList = "expected a list of names, as in [a, b]";
  const names = z.array(name, aList);
  const forbiddenName = name.refine(
    (given) => !REGULAR_EXPRESSION.test(given),
    'expected a name or a pattern such as "delete_*" or "{delete,drop}_*", and not a regular expression',
  );
  const forbiddenNames = z.array(forbiddenName, aList);
  const texts = z.union([name, names.min(1)], "expected text or a list of texts; put a number in quotes");
  const group = z.array(name, "expected a list of names within the list, as in [[a, b]]");
  const count = z.int().nonnegative("expected 0 or more");
  const stopReason = z.enum(STOP_REASONS);
  const presence = strict(
    {
      required: names.describe("Each must be called."),
      forbidden: forbiddenNames.describe("None may be called."),
      allowed: names.describe("No other may be called. An empty list allows none."),
    },
    "expected required, forbidden or allowed, as in { allowed: [a, b] }",
  );
  const limits = {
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
  };
  const session = {
    tools: presence,
    agents: presence,
    models: strict(
      {
        allowed: names.describe("No other model may be used. An empty list allows none."),
        forbidden: forbiddenNames.describe("None may be used."),
      },
      "expected allowed or forbidden, as in { allowed: [gpt-4o] }",
    ),
    arguments: z
      .record(
        name,
        z
          .record(name, conditionsSchema())
          .refine(isNotEmpty, "expected the path of an argument, as in amount: { atMost: 100 }"),
      )
      .describe("By tool, and then by the path of an argument: what must hold of its value in every call."),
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
        .array(z.strictObject({ from: name, to: forbiddenName }))
        .describe("No value from the results of the first tool may reach the arguments of the second."),
    }),
    limits: strict({
      ...limits,
      perExchange: strict(limits).describe("The same limits, for each exchange of a conversation."),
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
    passRate: z
      .number(SHARE)
      .gt(0, SHARE)
      .lte(1, SHARE)
      .describe(
        "The least share of a case's sessions that must keep its rules. Rules that forbid something still hold for every session.",
      ),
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
