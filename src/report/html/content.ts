import { parseIfJson } from "../../base/json.ts";
import { figure, labelOf } from "../../base/text.ts";
import { type Message, messagesIn } from "../../behaviour/content.ts";
import type { PageContent, PageMessage } from "./content-data.ts";

/** Of one text, and of one conversation. */
const MAX_CHARACTERS = 20_000;
const MAX_MESSAGES = 40;

export function cut(text: string): string {
  const rest = text.length - MAX_CHARACTERS;
  return rest > 0 ? `${text.slice(0, MAX_CHARACTERS)}\n… and ${figure(rest)} more characters` : text;
}

function readable(value: unknown): string {
  return cut(typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? ""));
}

function partOf(part: Message["parts"][number]): PageMessage["parts"][number] {
  const { type, ...rest } = part;
  if (type === "text") return { text: readable(part.content) };
  if (type === "tool_call") return { label: `asks for ${labelOf(part.name)}`, text: readable(part.arguments) };
  if (type === "tool_call_response") return { label: "result", text: readable(part.response) };
  return { label: labelOf(type ?? "data"), text: readable(part.content ?? rest) };
}

export function pageContent(content: string | undefined): PageContent | undefined {
  if (content === undefined) return undefined;
  const messages = messagesIn(content);
  if (!messages) return readable(parseIfJson(content) ?? content);
  const earlier = messages.length - MAX_MESSAGES;
  const gap = { role: "…", parts: [{ type: "text", content: `${figure(earlier)} earlier messages are left out` }] };
  const kept = earlier > 0 ? [messages[0] as Message, gap, ...messages.slice(1 - MAX_MESSAGES)] : messages;
  return kept.map(({ role, parts }) => ({ role, parts: parts.map(partOf) }));
}
