/** The rows of the handler table in one form, whether they are data or code, ours or a caller's. */
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { causeOf, InputError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Span } from "../../spans/span.ts";
import { type CodeHandler, type Handler, type Match, RECORD_KINDS, type Reading } from "../handlers/handler.ts";
import { safeSpanName } from "../safe-names.ts";
import { FIELD_NAMES } from "./fields.ts";

const text = z.string().min(1);
const value = z.union([z.string(), z.number(), z.boolean()]);

const matchSchema = z
  .strictObject({
    name: text.optional(),
    prefix: text.optional(),
    suffix: text.optional(),
    attribute: text.optional(),
    equals: z.union([value, z.array(value).min(1)]).optional(),
  })
  .refine(({ attribute, equals }) => equals === undefined || attribute !== undefined, "equals needs attribute");

export const dataHandlerSchema = z.strictObject({
  match: matchSchema,
  kind: z.enum(RECORD_KINDS),
  fields: z.partialRecord(z.enum(FIELD_NAMES), z.union([text, z.array(text).min(1)])).optional(),
});

const codeHandlerSchema = z.object({
  match: matchSchema,
  read: z.custom((value) => typeof value === "function", "expected a function"),
});

/** Holds a value to one of two schemas by a key, so that a message is about the form that was meant. */
export function either<A, B>(key: string, withKey: z.ZodType<A>, without: z.ZodType<B>): z.ZodType<A | B> {
  return z.custom<A | B>().superRefine((given, context) => {
    const schema = Object(given)[key] === undefined ? without : withKey;
    for (const issue of schema.safeParse(given).error?.issues ?? []) context.addIssue({ ...issue });
  });
}

export const handlerSchema = either("kind", dataHandlerSchema, codeHandlerSchema);

const readingSchema = z
  .strictObject({
    kind: z.enum(RECORD_KINDS),
    ...Object.fromEntries(FIELD_NAMES.map((field) => [field, z.unknown().optional()])),
  })
  .optional();

export function matches({ name, prefix, suffix, attribute, equals }: Match, span: Span): boolean {
  const found = attribute === undefined ? true : span.attributes[attribute];
  return (
    found !== undefined &&
    (name === undefined || span.name === name) &&
    (suffix === undefined || span.name.endsWith(suffix)) &&
    (prefix === undefined || span.name.startsWith(prefix)) &&
    (equals === undefined || (typeof found !== "object" && [equals].flat().some((each) => `${each}` === `${found}`)))
  );
}

export function asCode(handler: Handler): CodeHandler {
  // Matches of one shape are faster to test.
  const { name, prefix, suffix, attribute, equals } = handler.match;
  const match = { name, prefix, suffix, attribute, equals };
  if ("read" in handler) return { match, read: (span) => handler.read(span) };
  const fields = Object.entries(handler.fields ?? {}).map(([field, keys]) => [field, [keys].flat()] as const);
  const read = ({ attributes }: Span): Reading => {
    const reading: Reading & Record<string, unknown> = { kind: handler.kind };
    for (const [field, keys] of fields) {
      const key = keys.find((each) => Object.hasOwn(attributes, each) && attributes[each] !== "");
      if (key !== undefined) reading[field] = attributes[key];
    }
    return reading;
  };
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
      const reading = checkOptions(readingSchema, attempt(span), "a handler's result") as Reading | undefined;
      if (!reading || reading.kind === "llm") return reading;
      return { defaultName: span.name.slice(prefix.length, span.name.length - suffix.length) || span.name, ...reading };
    },
  };
}
