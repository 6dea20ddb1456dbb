import { dig, type JsonObject } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import { asJson } from "../read/values.ts";
import type { Additions, AttributeKeys, DataNode } from "./additions.ts";
import type { Fields } from "./fields.ts";

export const RECORD_KINDS = ["agent", "llm", "tool", "processing", "handoff", "graph", "session", "skip"] as const;

export type RecordKind = (typeof RECORD_KINDS)[number];

/**
 * What a handler says of one span. Values may be passed as the attributes hold them: one that cannot be read as its
 * field's type counts as not recorded. A field left out is looked up under every dialect's names; `null` prevents that.
 */
export type Reading = { kind: RecordKind } & { [Field in keyof Fields]?: unknown } & Additions;

/** All the conditions that are given must hold. Without any, every span matches. */
export interface Match {
  name?: string;
  prefix?: string;
  suffix?: string;
  /** An attribute that the span has. */
  attribute?: string;
  /** With `attribute`: its value, or a list of values. They are compared as text. */
  equals?: string | number | boolean | readonly (string | number | boolean)[];
}

/** A row of the handler table. It sees one span, and never the graph. */
export type Handler = CodeHandler | DataHandler;

export interface DataHandler {
  match: Match;
  /** Without it, the row only adds `properties` and `nodes`, and the rows below say what the span is. */
  kind?: RecordKind;
  /** For each field, the attribute that holds it, or several of which the first that the span has counts. */
  fields?: { [Field in keyof Fields]?: AttributeKeys };
  /** For each property of your ontology, the attribute that holds it. */
  properties?: Record<string, AttributeKeys>;
  nodes?: readonly DataNode[];
}

export interface CodeHandler {
  match: Match;
  /** A result without a `kind`, or none at all, passes the span on to the rows below. */
  read(span: Span): Reading | (Additions & { kind?: undefined }) | undefined;
}

/** An attribute's key, or a function for what takes more than a look-up. One with a `key` is asked only of spans that have it. */
export type FieldSource = string | (((span: Span) => unknown) & { key?: string });

export type FieldSources = { [Field in keyof Fields]?: FieldSource[] };

export interface Opened {
  value: unknown;
  toolCallId?: string;
  failed?: boolean;
}

/** One instrumentation family's names and quirks. Dialects mix on one span, so `fields` serves every dialect's rows. */
export interface Dialect {
  name: string;
  handlers?: Handler[];
  /** Under "call", the fields of agents, models, tools, processing and handoffs alike. */
  fields?: { [Kind in RecordKind | "call"]?: FieldSources };
  /** Where it keeps the documents of a retrieval, if not in its output, and results of evaluations, on any span. */
  artifacts?: Pick<FieldSources, "documents" | "evaluations">;
  sessionKeys?: string[];
  /** The start of an exception that stops a call without failing it: of its type's last segment, or of its printed form. */
  interruptions?: RegExp;
  /** Finds an exception's type in a message that comes without one. */
  errorTypeIn?(message: string): string | undefined;
  /** What it writes in a provider's name, in lower case, that is no part of it: its own name, or an API's. */
  notProvider?: RegExp;
  /** Names that it gives to what only wraps a run, or puts where it knows no agent. */
  wrapperNames?: RegExp;
  /** Each takes arguments or a result out of what the framework wraps them in, so that two records of one call agree. */
  envelopes?: ((value: JsonObject) => Opened | undefined)[];
  /** Spans that no row reads, and that are no agent work whatever they look like. */
  housekeeping?: Match[];
}

export const SKIP: Reading = Object.freeze({ kind: "skip" });

export const WRAPPER: Reading = Object.freeze({ kind: "skip", wraps: true });

export const EVALUATOR: Reading = Object.freeze({ kind: "skip", wraps: true, judges: true });

export const GUARDRAIL: Reading = Object.freeze({ kind: "processing", name: "guardrail", judges: true });

export const UNNAMED_AGENT = "unnamed-agent";

/** What `read` makes of an attribute, on the spans that have it. */
export function from(key: string, read: (value: unknown, span: Span) => unknown): FieldSource {
  return Object.assign((span: Span) => read(span.attributes[key], span), { key });
}

/** The value at a path in an attribute's JSON. */
export function json(key: string, ...path: (string | number)[]): FieldSource {
  return from(key, (value) => dig(asJson(value), ...path));
}

/** The cost of a call that is recorded as that of its input and that of its output. */
export function costInParts(input: string, output: string): FieldSource {
  return from(input, (value, { attributes }) => ({ input: value, output: attributes[output] }));
}

/** The values of `PREFIX0SUFFIX`, `PREFIX1SUFFIX` and so on, without a look at the span's other attributes. */
export function numbered(prefix: string, suffix: string): FieldSource {
  const keys = [`${prefix}0${suffix}`];
  return from(keys[0] as string, (_first, { attributes }) => {
    const values: unknown[] = [];
    for (let at = 0; ; at++) {
      keys[at] ??= prefix + at + suffix;
      const value = attributes[keys[at] as string];
      if (value === undefined) return values;
      values.push(value);
    }
  });
}

/** True of a span that has the attribute. */
export function flag(key: string): FieldSource {
  return from(key, (value) => (value === undefined || value === "" ? undefined : true));
}

const OTHER_CONVENTIONS = [
  "db.system",
  "db.system.name",
  "http.method",
  "http.request.method",
  "rpc.system",
  "rpc.system.name",
  "messaging.system",
  "messaging.operation",
];

/** A database, HTTP, RPC or messaging span. Its name can happen to look like a call's. */
export function followsOtherConventions({ attributes }: Span): boolean {
  return OTHER_CONVENTIONS.some((key) => key in attributes);
}

/** Vectors are no text, so an embedding's output is not kept. */
export function embedding(model?: unknown): Reading {
  return { kind: "processing", name: "embeddings", model, output: null };
}
