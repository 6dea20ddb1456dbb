/** A prompt as chains of pieces, which the prompts that repeat one history can share. */
import { hash } from "node:crypto";
import { messagesIn } from "../content.ts";
import { textIn } from "../run.ts";

/** "context" is what a program gave the model, and "media" what the model got that is no text. */
export type PieceKind = "context" | "user" | "assistant" | "request" | "result" | "media";

export interface Piece {
  kind: PieceKind;
  /** Of a request: the tool's name. */
  text: string;
  /** Of a request or a result: the tool call's. */
  id: string | undefined;
  before: Piece | undefined;
}

/** Makes the piece that follows `before`, or finds an equal one. */
export type Extend = (before: Piece | undefined, kind: PieceKind, text: string, id?: string) => Piece;

export const newPiece: Extend = (before, kind, text, id) => ({ kind, text, id, before });

/** The last pieces of two chains. They are apart because many programs change the system prompt on every call. */
export class Prompt {
  readonly system: Piece | undefined;
  readonly history: Piece | undefined;

  constructor(system: Piece | undefined, history: Piece | undefined) {
    this.system = system;
    this.history = history;
  }

  /** As JSON, each prompt would repeat all that it shares. Whoever stores prompts writes their pieces. */
  toJSON(): undefined {
    return undefined;
  }
}

type Part = Record<string, unknown>;

const MEDIA = /^(?:input_)?(?:blob|uri|file|image|audio|video|document|binary|media)/;
const MEDIA_KEYS = ["inline_data", "inlineData", "file_data", "fileData", "image", "image_url", "document", "media"];

function asString(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

function withPart(before: Piece | undefined, role: string, part: Part, extend: Extend): Piece {
  const { type, content } = part;
  if (type === "tool_call_response") return extend(before, "result", asString(part.response), textIn(part.id));
  if (type === "tool_call") return extend(before, "request", textIn(part.name) ?? "", textIn(part.id));
  const kind = role === "user" || role === "assistant" ? role : role === "tool" ? "result" : "context";
  if (type === "text" && typeof content === "string") return extend(before, kind, content);
  if (MEDIA.test(textIn(type) ?? "") || MEDIA_KEYS.some((key) => part[key]))
    return extend(before, "media", asString(part).replace(/[\w+/=]{200,}/g, ""));
  // What a provider's own tools found stands in the model's message.
  const isFound = /(?:_result|_response|_output|_call)$/.test(textIn(type) ?? "") && type !== "server_tool_call";
  return extend(before, isFound ? "context" : kind, asString(part));
}

export function withMessages(
  { system, history }: Prompt,
  messages: { role: string; parts: Part[] }[],
  extend: Extend,
): Prompt {
  for (const { role, parts } of messages) {
    for (const part of parts) {
      if (role === "system" && !history) system = withPart(system, role, part, extend);
      else history = withPart(history, role, part, extend);
    }
  }
  return new Prompt(system, history);
}

export const NO_PROMPT = new Prompt(undefined, undefined);

/** A whole request or a graph's state holds more than the user's words. */
const HOLDS_MESSAGES = /"(?:messages|contents|system|tools)"\s*:/;

function isDigestOf(text: string, digest: unknown): boolean {
  return typeof digest === "string" && hash("sha1", text).startsWith(digest);
}

/** The prompt that a call's content stands for. */
export function promptIn(content: string, systemPromptDigest: unknown, extend: Extend): Prompt {
  const messages = messagesIn(content);
  if (messages) return withMessages(NO_PROMPT, messages, extend);
  if (isDigestOf(content, systemPromptDigest)) return new Prompt(extend(undefined, "context", content), undefined);
  const isState = /^\s*[[{]/.test(content) && HOLDS_MESSAGES.test(content);
  return new Prompt(undefined, extend(undefined, isState ? "context" : "user", content));
}

/** Whether a call had a system prompt that its content leaves out, as it does beside a prompt that is no messages. */
export function lacksSystemPrompt({ system, history }: Prompt, systemPromptDigest: unknown): boolean {
  if (systemPromptDigest === undefined || (!system && history?.kind === "context")) return false;
  const texts: string[] = [];
  for (let piece = system; piece; piece = piece.before) texts.push(piece.text);
  return !isDigestOf(texts.reverse().join("\n"), systemPromptDigest);
}
