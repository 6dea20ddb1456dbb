import type { Span } from "../../spans/span.ts";
import { toMicros } from "../../spans/time.ts";
import {
  type Dialect,
  type FieldSource,
  type Fields,
  RECORD_KINDS,
  type Reading,
  type RecordKind,
} from "../handlers/handler.ts";
import { asFinishReason, asProvider } from "./spellings.ts";
import { asBoolean, asCount, asNumber, asText, asTexts } from "./values.ts";

type Reader<T> = (value: unknown) => T | undefined;

const asAnything: Reader<unknown> = (value) => (value === "" || value === null ? undefined : value);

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
  provider: asProvider,
  responseModel: asText,
  responseId: asText,
  temperature: asNumber,
  finishReason: asFinishReason,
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

type Lookup = [field: keyof Fields, sources: FieldSource[]];

/** Types a handler's reading, and fills what it leaves out from the names of all dialects, in their order. */
export class FieldReader {
  private readonly lookups: Map<RecordKind, Lookup[]>;

  constructor(dialects: readonly Dialect[]) {
    const sourcesOf = (kind: RecordKind, field: keyof Fields): FieldSource[] =>
      dialects.flatMap(({ fields }) => [
        ...(fields?.[kind]?.[field] ?? []),
        ...((CALL_KINDS.includes(kind) && fields?.call?.[field]) || []),
      ]);
    const lookupsOf = (kind: RecordKind): Lookup[] =>
      FIELD_NAMES.map((field): Lookup => [field, sourcesOf(kind, field)]).filter(([, sources]) => sources.length > 0);
    this.lookups = new Map(RECORD_KINDS.map((kind) => [kind, lookupsOf(kind)]));
  }

  read(span: Span, reading: Reading): Partial<Fields> {
    const fields: Record<string, unknown> = {};
    for (const key in reading) {
      if (key !== "kind") fields[key] = READERS[key as keyof Fields](reading[key as keyof Fields]);
    }
    for (const [field, sources] of this.lookups.get(reading.kind) ?? []) {
      if (fields[field] !== undefined || reading[field] === null) continue;
      for (const source of sources) {
        const raw = typeof source === "string" ? span.attributes[source] : source(span);
        const value = raw === undefined ? undefined : READERS[field](raw);
        if (value === undefined) continue;
        fields[field] = value;
        break;
      }
    }
    return fields;
  }
}
