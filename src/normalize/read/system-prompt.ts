/** Finds the text of a system prompt, however an instrumentation wraps it. Several pieces are joined by line ends. */
import { isObject } from "../../base/json.ts";
import { type Message, type Part, partsOf, toMessages, toParts } from "../../behaviour/messages.ts";
import { asJson } from "./values.ts";

export function isText(part: Part): part is Part & { content: string } {
  return part.type === "text" && typeof part.content === "string";
}

function textOf(parts: Part[]): string {
  return parts
    .filter(isText)
    .map(({ content }) => content)
    .join("\n");
}

/** How many system messages stand before the first other one. */
export function openingLength(messages: Message[]): number {
  const other = messages.findIndex(({ role }) => role !== "system");
  return other < 0 ? messages.length : other;
}

export function openingText(messages: Message[]): string {
  return textOf(partsOf(messages.slice(0, openingLength(messages))));
}

/** Instructions are text, a list of parts, or an object with `parts`. Other JSON in a string is the prompt itself. */
export function instructionsText(instructions: unknown, parsed: unknown = asJson(instructions)): string {
  const text = textOf(toParts(isObject(parsed) ? (parsed.parts ?? parsed) : parsed));
  return text === "" && typeof instructions === "string" && !Array.isArray(parsed) ? instructions : text;
}

/** Of an input that is a provider's whole request. */
export function requestText(request: unknown): string {
  if (!isObject(request)) return "";
  return joinPrompts(
    instructionsText(request.system ?? request.instructions),
    openingText(toMessages(request.messages) ?? []),
  );
}

/** Some instrumentations record one prompt both apart and as a message. Some frameworks send two. */
export function joinPrompts(apart: string, opening: string): string {
  if (apart === "" || apart === opening) return opening;
  return opening === "" ? apart : `${apart}\n${opening}`;
}
