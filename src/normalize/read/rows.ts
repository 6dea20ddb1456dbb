/** The rows of the handler table in one form, whether they are data or code, ours or a caller's. */

import * as z from "zod";
import { checkOptions, parse } from "../../base/check.ts";
import { causeOf, InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Attributes } from "../../spans/row.ts";
import type { Span } from "../../spans/span.ts";
import type { AttributeKeys, DataNode, NodeReading } from "../handlers/additions.ts";
import { type CodeHandler, type Handler, type Match, RECORD_KINDS, type Reading } from "../handlers/handler.ts";
import { safeSpanName } from "../safe-names.ts";
import { FIELD_NAMES } from "./fields.ts";

const text = z.string().min(1);
const value = z.union([z.string(), z.number(), z.boolean()]);

const matchSchema = z.lazy(() =>
  z
    .strictObject({
      name: text.optional(),
      prefix: text.optional(),
      suffix: text.optional(),
      attribute: text.optional(),
      equals: z.union([value, z.array(value).min(1)]).optional(),
    })
    .refine(({ attribute, equals }) => equals === undefined || attribute !== undefined, "equals needs attribute"),
);

const keys = z.union([text, z.array(text).min(1)]);

const dataNodeSchema: z.ZodType<DataNode> = z.lazy(() =>
  z.strictObject({
    type: text,
    edge: text,
    name: keys.optional(),
    properties: z.record(text, keys).optional(),
    nodes: z.lazy(() => z.array(dataNodeSchema)).optional(),
  }),
);

export const dataHandlerSchema = z.lazy(() =>
  z
    .strictObject({
      match: matchSchema,
      kind: z.enum(RECORD_KINDS).optional(),
      fields: z.partialRecord(z.enum(FIELD_NAMES), keys).optional(),
      properties: z.record(text, keys).optional(),
      nodes: z.array(dataNodeSchema).optional(),
    })
    .refine(({ kind, fields, properties, nodes }) => kind ?? (!fields && (properties ?? nodes)), {
      error: `expected one of ${RECORD_KINDS.join(", ")}`,
      path: ["kind"],
    }),
);

const codeHandlerSchema = z.object({
  match: matchSchema,
  read: z.custom((value) => typeof value === "function", "expected a function"),
});

/** Holds a value to one of two schemas by a key, so that a message is about the form that was meant. */
export function either<A, B>(key: string, withKey: z.ZodType<A>, without: z.ZodType<B>): z.ZodType<A | B> {
  return z.custom<A | B>().superRefine((given, context) => {
    const schema: z.ZodType<A | B> = Object(given)[key] === undefined ? without : withKey;
    for (const issue of parse(schema, given).error?.issues ?? []) context.addIssue({ ...issue });
  });
}

export const handlerSchema = either("read", codeHandlerSchema, dataHandlerSchema);

const additionsShape = {
  properties: z.record(z.string(), z.unknown()).optional(),
  nodes: z.lazy((): z.ZodType => z.array(nodeReadingSchema)).optional(),
};

const nodeReadingSchema = z.lazy(() =>
  z.strictObject({ type: text, edge: text, name: z.unknown().optional(), ...additionsShape }),
);

const readingSchema = z.lazy(() =>
  z
    .strictObject({
      kind: z.enum(RECORD_KINDS).optional(),
      ...Object.fromEntries(FIELD_NAMES.map((field) => [field, z.unknown().optional()])),
      ...additionsShape,
    })
    .refine(
      ({ kind, properties, nodes, ...fields }) => kind ?? ((properties ?? nodes) && Object.keys(fields).length === 0),
      {
        error: `expected one of ${RECORD_KINDS.join(", ")}`,
        path: ["kind"],
      },
    )
    .optional(),
);

function isAmong(found: string, wanted: NonNullable<Match["equals"]>): boolean {
  return Array.isArray(wanted) ? wanted.some((each) => `${each}` === found) : `${wanted}` === found;
}

export function matches({ name, prefix, suffix, attribute, equals }: Match, span: Span): boolean {
  const found = attribute === undefined ? true : span.attributes[attribute];
  return (
    found !== undefined &&
    (name === undefined || span.name === name) &&
    (suffix === undefined || span.name.endsWith(suffix)) &&
    (prefix === undefined || span.name.startsWith(prefix)) &&
    (equals === undefined || (typeof found !== "object" && isAmong(`${found}`, equals)))
  );
}

function valueAt(keys: AttributeKeys, attributes: Attributes): unknown {
  const has = (key: string): boolean => Object.hasOwn(attributes, key) && attributes[key] !== "";
  const key = typeof keys === "string" ? keys : keys.find(has);
  return key !== undefined && has(key) ? attributes[key] : undefined;
}

function valuesAt(table: Record<string, AttributeKeys | undefined>, attributes: Attributes): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const name in table) {
    const value = valueAt(table[name] ?? [], attributes);
    if (value !== undefined) values[name] = value;
  }
  return values;
}

function nodesAt(rows: readonly DataNode[], attributes: Attributes): NodeReading[] {
  return rows.flatMap(({ type, edge, name: keys, properties: table, nodes = [] }) => {
    const [name, properties] = [keys && valueAt(keys, attributes), valuesAt(table ?? {}, attributes)];
    const isRecorded = keys ? name !== undefined : !table || Object.keys(properties).length > 0;
    return isRecorded ? { type, edge, name, properties, nodes: nodesAt(nodes, attributes) } : [];
  });
}

export function asCode(handler: Handler): CodeHandler {
  // Matches of one shape are faster to test.
  const { name, prefix, suffix, attribute, equals } = handler.match;
  const match = { name, prefix, suffix, attribute, equals };
  if ("read" in handler) return { match, read: (span) => handler.read(span) };
  const { kind, fields = {}, properties, nodes } = handler;
  const read = ({ attributes }: Span): Reading =>
    ({
      kind,
      ...valuesAt(fields, attributes),
      ...(properties && { properties: valuesAt(properties, attributes) }),
      ...(nodes && { nodes: nodesAt(nodes, attributes) }),
    }) as Reading;
  return { match, read };
}

/** A handler's failure is none of the row's, so `--skip-invalid` does not leave it out. */
function failure(error: unknown, at: number, span: Span): Error {
  const where = `span ${span.spanId} (${quoted(safeSpanName(span.name))}) of trace ${span.traceId}`;
  return new InputError(`handler ${at + 1} failed on ${where}: ${causeOf(error)}`);
}

/** A caller's row names a call after what its prefix or suffix leaves of the span's name. */
export function callersRow(handler: Handler, at: number): CodeHandler {
  const { match, read } = asCode(handler);
  const { prefix = "", suffix = "" } = match;
  const attempt = (span: Span): unknown => {
    try {
      return read(span) ?? undefined;
    } catch (error) {
      throw Object.assign(failure(error, at, span), { cause: error });
    }
  };
  return {
    match,
    read(span) {
      const reading = checkOptions(readingSchema, attempt(span), "a handler's result") as ReturnType<typeof read>;
      if (!reading?.kind || reading.kind === "llm") return reading;
      return { defaultName: span.name.slice(prefix.length, span.name.length - suffix.length) || span.name, ...reading };
    },
  };
}
