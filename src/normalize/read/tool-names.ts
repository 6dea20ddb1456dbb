/** The names in a list of tool definitions, in any provider's form. */
import { dig, isObject } from "../../base/json.ts";
import { cachedByText } from "./cached.ts";
import { asJson, asText, asTexts } from "./values.ts";

const NONE: readonly string[] = [];

/** A list that a length limit has cut gives no names, since some of them would pass for all. */
const namesInText = cachedByText((text): readonly string[] => {
  const parsed = asJson(text);
  if (parsed !== undefined) return namesIn(parsed);
  const isPythonList = /^\['['\w.:/, -]*\]$/.test(text as string);
  return isPythonList || /^(?!__)[\w.:/-]{1,128}$/.test(text as string) ? (asTexts(text) ?? NONE) : NONE;
});

function namesIn(value: unknown): readonly string[] {
  if (typeof value === "string") return namesInText(value);
  if (Array.isArray(value)) return value.flatMap(namesIn);
  if (!isObject(value)) return NONE;
  // Gemini groups its functions.
  const group = value.function_declarations ?? value.functionDeclarations;
  if (group) return namesIn(group);
  const name = asText(value.name ?? dig(value.function ?? value.toolSpec ?? value.custom, "name"));
  // A provider's own tool, such as `web_search`, has only a type.
  const type = value.type === "function" || value.type === "object" ? undefined : asText(value.type);
  return (name ?? type) === undefined ? NONE : [(name ?? type) as string];
}

/** Each name once, in the order of the list. */
export const asToolNames = cachedByText((value): string[] | undefined => {
  const names = namesIn(typeof value === "string" ? value : asJson(value));
  return names.length > 0 ? [...new Set(names)] : undefined;
});
