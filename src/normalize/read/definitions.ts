/** The definitions of the tools that a call was offered, as they are recorded. Their enums and examples are sources of values. */
import type { Span } from "../../spans/span.ts";
import type { Reading } from "../handlers/handler.ts";
import type { Lookup } from "./fields.ts";
import { asJson } from "./values.ts";

/** OpenLLMetry spreads each definition over several attributes, of which `offeredTools` reads only the name. */
const SPREAD = "llm.request.functions.";

export function definitionsOf(span: Span, reading: Reading, lookups: Lookup[]): unknown[] {
  const { attributes } = span;
  const sources = lookups.find(({ field }) => field === "offeredTools")?.sources ?? [];
  const found = sources.map((source) => (typeof source === "string" ? attributes[source] : source(span)));
  if (`${SPREAD}0.name` in attributes)
    for (const key in attributes) if (key.startsWith(SPREAD)) found.push(attributes[key]);
  return [reading.offeredTools, ...found].flat().map((each) => (typeof each === "string" ? each : asJson(each)));
}
