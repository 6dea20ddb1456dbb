/** The recorded text of calls. */
import { maxBy } from "../base/collections.ts";
import { isObject, parseIfJson } from "../base/json.ts";
import { numberIn, type RunCall } from "./run.ts";

export interface Message {
  role: string;
  parts: Record<string, unknown>[];
}

/** The messages in a content. One that is a lone text, or any other data, has none. */
export function messagesIn(content: string | undefined): Message[] | undefined {
  const value = parseIfJson(content);
  const isMessage = (item: unknown): boolean =>
    isObject(item) && typeof item.role === "string" && Array.isArray(item.parts) && item.parts.every(isObject);
  return Array.isArray(value) && value.length > 0 && value.every(isMessage) ? value : undefined;
}

/** What the last message of a role says, without its tool calls and reasoning. Content that is no messages stays whole. */
export function saidBy(role: "user" | "assistant", content: string | undefined): string | undefined {
  const messages = messagesIn(content);
  if (!messages) return content;
  const parts = messages.findLast((message) => message.role === role)?.parts ?? [];
  const texts = parts.flatMap(({ type, content }) => (type === "text" && typeof content === "string" ? content : []));
  return texts.length > 0 ? texts.join("\n") : undefined;
}

export function lastToEnd(calls: RunCall[]): RunCall | undefined {
  return maxBy(calls.toReversed(), ({ node }) => numberIn(node.endTime) ?? 0);
}
