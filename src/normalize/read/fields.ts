import { memoized } from "../../base/collections.ts";
import type { Span } from "../../spans/span.ts";
import { toMicros } from "../../spans/time.ts";
import { FIELDS, type Fields, type FieldTypes } from "../handlers/fields.ts";
import type { FieldSource, Reading, RecordKind } from "../handlers/handler.ts";
import { DIALECTS, NAME_ORDER } from "../handlers/index.ts";
import { asDollars } from "./dollars.ts";
import { asFinishReason, spellProvider } from "./spellings.ts";
import { asToolNames } from "./tool-names.ts";
import { asBoolean, asCount, asNumber, asRoutes, asText, asTexts } from "./values.ts";

type Reader<T> = (value: unknown) => T | undefined;

const asAnything: Reader<unknown> = (value) => (value === "" || value === null ? undefined : value);

function asProvider(value: unknown): string | undefined {
  const written = asText(value)?.toLowerCase() ?? "";
  return spellProvider(DIALECTS.reduce((name, { notProvider }) => name.replace(notProvider ?? "", ""), written));
}

const READERS: { [Type in keyof FieldTypes]: Reader<FieldTypes[Type]> } = {
  text: asText,
  anything: asAnything,
  boolean: asBoolean,
  provider: memoized(asProvider),
  number: asNumber,
  finishReason: memoized(asFinishReason),
  count: asCount,
  dollars: asDollars,
  texts: asTexts,
  toolNames: asToolNames,
  routes: asRoutes,
  time: toMicros,
};

export const FIELD_NAMES = Object.keys(FIELDS) as (keyof Fields)[];

const CALL_KINDS: readonly RecordKind[] = ["agent", "llm", "tool", "processing", "handoff"];

export type Lookup = { field: keyof Fields; sources: FieldSource[]; read: Reader<unknown> };

/** The attribute without which a source gives nothing. */
export const keyOf = (source: FieldSource): string | undefined => (typeof source === "string" ? source : source.key);

const allLookupsOf = memoized((kind: RecordKind): Lookup[] => {
  const tables = NAME_ORDER.flatMap(({ fields }) => [
    fields?.[kind],
    CALL_KINDS.includes(kind) ? fields?.call : undefined,
  ]);
  return FIELD_NAMES.flatMap((field) => {
    const sources = tables.flatMap((table) => table?.[field] ?? []);
    return sources.length > 0 ? { field, sources, read: READERS[FIELDS[field]] } : [];
  });
});

/** Where the dialects keep the fields of a kind of record, in the order in which they are tried. */
export function lookupsOf(kind: RecordKind, has: (key?: string) => boolean): Lookup[] {
  return allLookupsOf(kind)
    .map((lookup) => ({ ...lookup, sources: lookup.sources.filter((source) => has(keyOf(source))) }))
    .filter(({ sources }) => sources.length > 0);
}

/** Types a handler's reading, and fills in what it leaves out. */
export function readFields(span: Span, reading: Reading, lookups: Lookup[]): Partial<Fields> {
  const fields: Record<string, unknown> = {};
  for (const key in reading) {
    if (key in FIELDS) fields[key] = READERS[FIELDS[key as keyof Fields]](reading[key as keyof Fields]);
  }
  for (const { field, sources, read } of lookups) {
    if (field in reading && (fields[field] !== undefined || reading[field] === null)) continue;
    let value: unknown;
    for (let at = 0; value === undefined && at < sources.length; at++) {
      const source = sources[at] as FieldSource;
      const raw = typeof source === "string" ? span.attributes[source] : source(span);
      if (raw !== undefined) value = read(raw);
    }
    if (value !== undefined) fields[field] = value;
  }
  return fields;
}
