import { ensure } from "../../base/collections.ts";
import type { Span } from "../../spans/span.ts";
import { toMicros } from "../../spans/time.ts";
import type { Dialect, FieldSource, Fields, Reading, RecordKind } from "../handlers/handler.ts";
import { DIALECTS } from "../handlers/index.ts";
import { asFinishReason, spellProvider } from "./spellings.ts";
import { asBoolean, asCount, asNumber, asText, asTexts } from "./values.ts";

type Reader<T> = (value: unknown) => T | undefined;

const asAnything: Reader<unknown> = (value) => (value === "" || value === null ? undefined : value);

function asProvider(value: unknown): string | undefined {
  const written = asText(value)?.toLowerCase() ?? "";
  return spellProvider(DIALECTS.reduce((name, { notProvider }) => name.replace(notProvider ?? "", ""), written));
}

/** For the few short words that most spans repeat. */
function memoized<T>(read: Reader<T>): Reader<T> {
  const known = new Map<unknown, T | undefined>();
  return (value) => {
    if (typeof value !== "string" || value.length > 100) return read(value);
    if (known.size > 1000) known.clear();
    return known.get(value) ?? ensure(known, value, () => read(value));
  };
}

const READERS: { [Field in keyof Fields]: Reader<Fields[Field]> } = {
  name: asText,
  defaultName: asText,
  description: asText,
  input: asAnything,
  output: asAnything,
  instructions: asAnything,
  success: asBoolean,
  interrupted: asBoolean,
  errorType: asText,
  errorMessage: asText,
  verbatim: asBoolean,
  role: asText,
  phase: asText,
  extra: asText,
  judges: asBoolean,
  unplaced: asBoolean,
  wraps: asBoolean,
  provider: memoized(asProvider),
  responseModel: asText,
  responseId: asText,
  temperature: asNumber,
  finishReason: memoized(asFinishReason),
  inputTokens: asCount,
  outputTokens: asCount,
  totalTokens: asCount,
  cacheReadTokens: asCount,
  cacheWriteTokens: asCount,
  reasoningTokens: asCount,
  inputExcludesCache: asBoolean,
  model: asText,
  toolCallId: asText,
  ownerSpanId: asText,
  ownerTraceId: asText,
  ownerNames: asTexts,
  handoffSpanIds: asTexts,
  fromAgent: asText,
  toAgent: asText,
  tentative: asBoolean,
  genericName: asBoolean,
  detached: asBoolean,
  declaredAgents: asTexts,
  ends: asBoolean,
  endedAt: toMicros,
};

export const FIELD_NAMES = Object.keys(READERS) as (keyof Fields)[];

const CALL_KINDS: readonly RecordKind[] = ["agent", "llm", "tool", "processing", "handoff"];

export interface Lookup {
  field: keyof Fields;
  read: Reader<unknown>;
  source: FieldSource;
  /** The attribute without which the source gives nothing. */
  key: string | undefined;
}

/** Where the dialects keep the fields of a kind of record, in the order in which they are tried. */
export function lookupsOf(kind: RecordKind, dialects: readonly Dialect[]): Lookup[] {
  return FIELD_NAMES.flatMap((field) =>
    dialects
      .flatMap(({ fields }) => [fields?.[kind], CALL_KINDS.includes(kind) ? fields?.call : undefined])
      .flatMap((sources) => sources?.[field] ?? [])
      .map((source) => ({
        field,
        read: READERS[field],
        source,
        key: typeof source === "string" ? source : source.key,
      })),
  );
}

/** Types a handler's reading, and fills in what it leaves out. */
export function readFields(span: Span, reading: Reading, lookups: Lookup[]): Partial<Fields> {
  const fields: Record<string, unknown> = {};
  for (const key in reading) {
    if (key !== "kind") fields[key] = READERS[key as keyof Fields](reading[key as keyof Fields]);
  }
  let settled: string | undefined;
  let tried: string | undefined;
  for (const { field, read, source } of lookups) {
    if (field !== tried && (fields[field] !== undefined || reading[field] === null)) settled = field;
    tried = field;
    if (field === settled) continue;
    const raw = typeof source === "string" ? span.attributes[source] : source(span);
    const value = raw === undefined ? undefined : read(raw);
    if (value === undefined) continue;
    fields[field] = value;
    settled = field;
  }
  return fields;
}
