import { isObject } from "../../base/json.ts";
import { asJson, asText } from "./values.ts";

const FLAG = /is_?error/i;
/** The keys under which instrumentations wrap a result. What stands under any other is the tool's own data. */
const WRAPPING_KEYS = [
  "result",
  "response",
  "output",
  "outputs",
  "value",
  "content",
  "parts",
  "artifact",
  "kwargs",
  "data",
];
const MAX_WRAPPINGS = 6;

/** Python's printed form of a result ends with the flag. JSON that was cut may still begin with it. */
function saysError(text: string): boolean {
  return (
    /^\s*\{\s*["']is_?error["']: ?true/i.test(text) ||
    (/\bcontent(?:=|': )\[/.test(text) &&
      /\bis_?error(?:=|': )True(?:, '[^']*': \w+)*[)}]?\s*$/i.test(text.slice(-120)))
  );
}

/** Whether a tool's result carries MCP's `isError` or Anthropic's `is_error`, bare or in any envelope. */
export function isFailedResult(result: unknown, depth = MAX_WRAPPINGS): boolean {
  if (depth === 0) return false;
  if (typeof result === "string") {
    if (!FLAG.test(result)) return false;
    const parsed = asJson(result);
    return parsed === undefined ? saysError(result) : isFailedResult(parsed, depth - 1);
  }
  if (Array.isArray(result)) {
    const isEnvelope = (item: unknown): boolean =>
      isObject(item) && (item.role !== undefined || /^tool[_-]/.test(asText(item.type) ?? ""));
    return result.some((item) => isEnvelope(item) && isFailedResult(item, depth - 1));
  }
  if (!isObject(result)) return false;
  if (result.isError === true || result.is_error === true) return true;
  return WRAPPING_KEYS.some((key) => isFailedResult(result[key], depth - 1));
}
