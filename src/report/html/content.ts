/** A call's recorded text as the page shows it: as a conversation where it is one, without encoded media, and cut to size. */
import { hash } from "node:crypto";
import { leavesOf, parseIfJson } from "../../base/json.ts";
import { markLongIntegers, unmarkLongIntegers } from "../../base/long-integers.ts";
import { counted, labelOf } from "../../base/text.ts";
import { messagesIn } from "../../behaviour/content.ts";
import { openState } from "../../behaviour/graph-state.ts";
import type { Message, Part } from "../../behaviour/messages.ts";
import { type RunCall, textIn } from "../../behaviour/run.ts";
import type { PageContent, PageGap, PageMessage, PagePart, PageText } from "./content-data.ts";
import { PLACEHOLDERS, textWithoutMedia, withoutMedia } from "./media.ts";

/** Of one text, and of one conversation. */
const MAX_CHARACTERS = 20_000;
const MAX_MESSAGES = 40;
const MAX_SYSTEM_MESSAGES = 5;

function cut(text: string): PageText {
  if (text.length <= MAX_CHARACTERS) return text;
  // Neither end may hold half of a surrogate pair.
  const start = text.slice(0, MAX_CHARACTERS / 2).replace(/[\ud800-\udbff]$/, "");
  const end = text.slice(-MAX_CHARACTERS / 2).replace(/^[\udc00-\udfff]/, "");
  return { start, leftOut: `${counted(text.length - start.length - end.length, "character")} left out`, end };
}

/** An error message, a document or any other text that is shown as it stands. */
export function pageText(text: string): PageText {
  return cut(textWithoutMedia(text));
}

/** `value` is parsed from text whose long integers were marked. */
function readable(value: unknown): PageText {
  const light = withoutMedia(value);
  return cut(unmarkLongIntegers(typeof light === "string" ? light : (JSON.stringify(light, null, 2) ?? "")));
}

const data = (value: unknown, label?: string): PagePart => ({ label, text: readable(value), form: "data" });

function otherPart(part: Part): PagePart {
  const { type, ...rest } = part;
  const leaves = leavesOf(withoutMedia(rest));
  const media = leaves.filter((leaf) => leaf.replace(PLACEHOLDERS, "") === "" && leaf !== "");
  // Beside the bytes there are only labels, unless the part also has a transcript or other long text.
  if (media.length === 0 || leaves.some((leaf) => leaf.length > 120))
    return data(typeof part.content === "string" && media.length === 0 ? part.content : rest, labelOf(type ?? "data"));
  const names = leaves.filter((leaf) => /^[^/]+\.[a-z]\w{1,4}$/i.test(leaf));
  return { text: readable([...media, ...names].join(" ")), form: "media" };
}

function partOf(part: Part): PagePart {
  if (part.type === "text")
    return typeof part.content === "string" ? { text: readable(part.content), form: "prose" } : data(part.content);
  if (part.type === "tool_call") return data(part.arguments, `asks for ${labelOf(part.name)}`);
  if (part.type === "tool_call_response") return data(part.response, "result");
  return otherPart(part);
}

/** The system prompt, the user's first and latest questions, and as many of the latest messages as there is room for. */
function keptOf(messages: Message[]): Set<number> {
  const opening = messages.slice(0, MAX_SYSTEM_MESSAGES).flatMap(({ role }, at) => (role === "system" ? at : []));
  const isUsers = ({ role }: Message): boolean => role === "user";
  const kept = new Set([0, ...opening, messages.findIndex(isUsers), messages.findLastIndex(isUsers)]);
  kept.delete(-1);
  for (let at = messages.length - 1; at >= 0 && kept.size < MAX_MESSAGES; at--) kept.add(at);
  return kept;
}

function conversation(messages: Message[]): (PageMessage | PageGap)[] {
  const kept = [...keptOf(messages)].sort((a, b) => a - b);
  return kept.flatMap((at, place) => {
    const { role, parts } = messages[at] as Message;
    const skipped = at - (kept[place - 1] ?? -1) - 1;
    const message = { role: labelOf(role), parts: parts.map(partOf) };
    return skipped > 0 ? [{ leftOut: `${counted(skipped, "message")} left out` }, message] : [message];
  });
}

/** The graph stores a lone message as its text. An input that is a system prompt alone is known by its digest. */
function speakerOf(side: "input" | "output", text: string, promptDigests: Set<unknown>): string {
  if (side === "output") return "assistant";
  return promptDigests.has(hash("sha1", text).slice(0, 12)) ? "system" : "user";
}

/** `promptDigests` are those of the system prompts in the call's session. */
export function pageContent(
  call: RunCall,
  side: "input" | "output",
  promptDigests: Set<unknown>,
): PageContent | undefined {
  const recorded = call[side] ?? textIn(call.node[side === "input" ? "graphInput" : "graphOutput"]);
  if (recorded === undefined) return undefined;
  const text = markLongIntegers(recorded);
  const messages = messagesIn(text);
  if (messages) return conversation(messages);
  const value = parseIfJson(text) ?? text;
  if (call.kind !== "agent" && call.kind !== "model") return readable(value);
  const role = speakerOf(side, recorded, promptDigests);
  if (call.kind === "model" && side === "output" && typeof value !== "string") return [{ role, parts: [data(value)] }];
  const state = openState(value);
  if (state) {
    const rest = Object.keys(state.rest).length > 0 ? [{ role: "other fields", parts: [data(state.rest)] }] : [];
    return [...conversation(state.messages), ...rest];
  }
  // What opens as JSON and does not parse is data that a limit has cut.
  const isProse = typeof value === "string" && !/^\s*(\{\s*["']|\[\s*[{"[])/.test(value);
  return isProse ? [{ role, parts: [{ text: readable(value), form: "prose" }] }] : readable(value);
}
