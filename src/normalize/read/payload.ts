import { createHash, type Hash, hash } from "node:crypto";
import { hasHiddenText, isCutJson } from "../../base/hidden-text.ts";
import { isObject, sortedJson } from "../../base/json.ts";
import type { Prompt } from "../../behaviour/lineage/prompt.ts";
import { type Message, opensWithResponse, type Part, partsOf, toMessages, toParts } from "../../behaviour/messages.ts";
import type { Opened } from "../handlers/handler.ts";
import { DIALECTS } from "../handlers/index.ts";
import { instructionsText, isText, joinPrompts, openingLength, openingText, requestText } from "./system-prompt.ts";
import { asJson, asText } from "./values.ts";

/** Recorded text. All decisions rest on the digest, so they are the same whether or not the text is kept. */
export interface Text {
  digest: string;
  text?: string;
  /** It is JSON that a limit has cut, or holds a mark where text was left out, or only looks like JSON. It equals nothing. */
  opaque?: "cut" | "hidden" | "unparsed";
  /** Of the input of a model or an agent, until its lineage is traced. */
  prompt?: Prompt;
}

export interface ToolRequest {
  id?: string;
  name?: string;
}

/** The input or output of a call, and what it tells besides. */
export interface Payload extends Partial<Opened> {
  text?: Text;
  requests?: ToolRequest[];
  /** Of messages. */
  parts?: Part[];
  messages?: Message[];
  /** Of what is a lone text or no messages: its text, kept or not. */
  recorded?: string;
  /** A system prompt that the text leaves out. */
  promptApart?: string;
  /** 12 hex digits. */
  systemPromptDigest?: string;
  /** Of messages past the system prompt: the state from which the digest of a longer history goes on. */
  hash?: Hash;
}

function digestOf(text: string): string {
  return hash("sha1", text, "base64");
}

/** `canonical` is the spelling that two records of one value share. */
export function toText(text: string, keep: boolean, canonical = text): Text {
  const digest = digestOf(canonical);
  return keep ? { digest, text } : { digest };
}

export function sameText(a: Text | undefined, b: Text | undefined): boolean {
  return a !== undefined && a.digest === b?.digest && !a.opaque;
}

function serialize(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/**
 * Equal for equal messages, as their JSON is, and far cheaper to make: lengths stand in for the escaping of long texts,
 * and `openingDigest` for the text of the system messages at the start, which is then hashed only once.
 */
function spelling(messages: Message[], opening: number, openingDigest = ""): string {
  let spelt = openingDigest;
  for (const { role, parts } of messages) {
    const hashed = opening-- > 0;
    spelt += `\0${role.length}:${role}`;
    for (const part of parts) {
      const { type, id, response } = part;
      if (isText(part)) spelt += `t${part.content.length}:${hashed ? "" : part.content}`;
      else if (type === "tool_call_response" && typeof response === "string")
        spelt += `r${JSON.stringify(id)}${response.length}:${response}`;
      else spelt += JSON.stringify(part);
    }
  }
  return spelt;
}

/** A lone text message is its text; anything else is a JSON list of GenAI messages. */
function fromMessages(messages: Message[], keep: boolean, openingDigest: string | undefined): Payload {
  const parts = partsOf(messages);
  const [only] = parts;
  if (!only) return {};
  const lone = parts.length === 1 && only.type === "text" ? asText(only.content) : undefined;
  const opening = openingLength(messages);
  const spelt = lone ?? spelling(messages, opening, openingDigest);
  const goesOn = messages.length > 1 && parts.length > 1 && opening < messages.length;
  const hash = goesOn ? createHash("sha1").update(spelt) : undefined;
  const digest = hash?.copy().digest("base64") ?? digestOf(spelt);
  const requests = parts
    .filter((part) => part.type === "tool_call")
    .map(({ id, name }) => ({ id, name }) as ToolRequest);
  const text: Text = keep ? { digest, text: lone ?? serialize(messages) } : { digest };
  if (hasHiddenText(parts)) text.opaque = "hidden";
  return { text, requests, parts, messages, recorded: lone, hash };
}

/** What `readConversation` gives for a history with further messages. It uses up `hash`. */
export function withMessages({ text: before, systemPromptDigest }: Payload, hash: Hash, more: Message[]): Payload {
  const text: Text = { digest: hash.update(spelling(more, 0)).copy().digest("base64") };
  if (before?.text) text.text = `${before.text.slice(0, -1)},${serialize(more).slice(1)}`;
  if (before?.opaque || hasHiddenText(partsOf(more))) text.opaque = "hidden";
  return { text, systemPromptDigest, hash };
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === "";
}

const ENVELOPES = DIALECTS.flatMap(({ envelopes }) => envelopes ?? []);

function openEnvelope(value: unknown): Opened {
  if (!isObject(value)) return { value };
  for (const open of ENVELOPES) {
    const opened = open(value);
    if (opened) return { ...opened, value: asJson(opened.value) ?? opened.value };
  }
  return { value };
}

function fromValue(raw: unknown, parsed: unknown, keep: boolean): Payload {
  const { value, toolCallId, failed } = openEnvelope(parsed ?? (typeof raw === "object" ? undefined : raw));
  if (isBlank(value)) return { toolCallId, failed };
  const canonical = serialize(value);
  const unchanged = typeof raw === "string" && value === parsed && typeof value !== "string";
  const recorded = unchanged ? raw : canonical;
  const text = toText(recorded, keep, canonical);
  const looksLikeJson = typeof value === "string" && /^\s*(\{|\[\s*["[{])/.test(value);
  if (looksLikeJson && isCutJson(value)) text.opaque = "cut";
  else if (hasHiddenText(value)) text.opaque = "hidden";
  else if (looksLikeJson) text.opaque = "unparsed";
  return { text, value, recorded, toolCallId, failed };
}

/** Arguments, results and other data. */
export function readData(raw: unknown, keep: boolean): Payload {
  return isBlank(raw) ? {} : fromValue(raw, asJson(raw), keep);
}

function digestOfPrompt(text: string): string | undefined {
  return text === "" ? undefined : digestOf(text);
}

function withPrompt(payload: Payload, digest: string | undefined): Payload {
  if (digest) payload.systemPromptDigest = Buffer.from(digest, "base64").toString("hex", 0, 6);
  return payload;
}

/** What may be chat messages. `instructions` become a first, system message. */
export function readConversation(raw: unknown, keep: boolean, instructions?: unknown): Payload {
  const parsed = asJson(raw);
  const messages = toMessages(parsed) ?? (isBlank(raw) ? [] : undefined);
  const given = isBlank(instructions) ? undefined : asJson(instructions);
  const apart = isBlank(instructions) ? "" : instructionsText(instructions, given);
  if (!messages) {
    const payload = fromValue(raw, parsed, keep);
    if (apart) payload.promptApart = apart;
    return withPrompt(payload, digestOfPrompt(apart || requestText(parsed)));
  }
  const prompt = joinPrompts(apart, openingText(messages));
  if (!isBlank(instructions) && messages[0]?.role !== "system")
    messages.unshift({
      role: "system",
      parts: toParts(typeof instructions === "string" ? instructions : given, given),
    });
  const opening = openingText(messages);
  const openingDigest = digestOfPrompt(opening);
  const payload = fromMessages(messages, keep, openingDigest);
  if (opensWithResponse(parsed)) payload.hash = undefined;
  if (prompt !== opening) payload.promptApart = apart;
  return withPrompt(payload, prompt === opening ? openingDigest : digestOfPrompt(prompt));
}

/**
 * A digest of each argument's value, sorted. Names are left out because one instrumentation records by position, or
 * only the value of a single argument, what another records by name.
 */
export function argumentDigests({ text, value }: Payload): string[] | undefined {
  if (!text || text.opaque) return undefined;
  const digestOfValue = (item: unknown): string => digestOf(typeof item === "object" ? sortedJson(item) : String(item));
  return (isObject(value) ? Object.values(value) : [value]).map(digestOfValue).sort();
}
