/** The members of a record, found however their keys are spelled. */
import { memoized } from "../../../base/collections.ts";
import { isObject, type JsonObject } from "../../../base/json.ts";

/** By key in lower case without punctuation: `span_id`, `spanID` and `_spanId` are all `spanid`. No value is null. */
export type Fields = ReadonlyMap<string, unknown>;

const fold = memoized((key: string): string => key.toLowerCase().replace(/^otel_|[_.@ -]/g, ""));

/** Objects whose members count as the record's own, so that `context: { span_id }` reads as `context.span_id`. */
const GROUP = /^((parent)?(span)?context|trace|parent|status|scope|instrumentation(scope|library|info)|resource)$/;

export function fieldsOf(record: JsonObject): Fields {
  const fields = new Map<string, unknown>();
  const add = (key: string, value: unknown): void => {
    if (value !== null && value !== undefined && value !== "" && !fields.has(key)) fields.set(key, value);
  };
  for (const key in record) {
    const [folded, value] = [fold(key), record[key]];
    add(folded, value);
    if (isObject(value) && GROUP.test(folded)) for (const inner in value) add(folded + fold(inner), value[inner]);
  }
  return fields;
}

/** The value of the first of these keys that has one. */
export function first(fields: Fields, keys: readonly string[]): unknown {
  for (const key of keys) if (fields.has(key)) return fields.get(key);
  return undefined;
}

export function firstText(fields: Fields, keys: readonly string[]): string | undefined {
  return keys.map((key) => fields.get(key)).find((value) => typeof value === "string");
}
