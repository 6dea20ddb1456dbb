/** The recorded text that lineage reads. */
import { ensure } from "../../base/collections.ts";
import { messagesIn } from "../content.ts";
import { namesOf, type RunCall, textIn } from "../run.ts";
import { lacksSystemPrompt, newPiece, type Piece, type Prompt, promptIn } from "./prompt.ts";

export interface Texts {
  /** Of a tool call. */
  input(call: RunCall): string | undefined;
  output(call: RunCall): string | undefined;
  error(call: RunCall): string | undefined;
  /** Of a model or agent call. `offered` holds the definitions of its tools. */
  prompt(call: RunCall): { prompt?: Prompt; offered?: Piece; isPartial?: boolean };
}

/** The result of a retrieval that records its documents and no output. Ids alone are not the whole of it. */
export function textOfDocuments(documents: { id?: string; text?: string }[] | undefined): string | undefined {
  if (!documents?.some(({ text }) => text !== undefined)) return undefined;
  return documents.map(({ id = "", text = "" }) => `${id}\n${text}`).join("\n");
}

/** What the working model itself holds. */
export const CONTENT: Texts = {
  input: (call) => call.input,
  output: (call) => call.output ?? textOfDocuments(call.documents),
  error: (call) => textIn(call.node.errorMessage),
  prompt: ({ input, node: { systemPromptDigest } }) => {
    const prompt = input === undefined ? undefined : promptIn(input, systemPromptDigest, newPiece);
    return { prompt, isPartial: prompt && lacksSystemPrompt(prompt, systemPromptDigest) };
  },
};

/** By call id, and by name where a response asks for that tool once. */
function requestsIn(response: string | undefined): Map<unknown, unknown> {
  const requests = new Map<unknown, unknown>();
  for (const { type, id, name, arguments: args } of messagesIn(response)?.flatMap(({ parts }) => parts) ?? []) {
    if (type !== "tool_call") continue;
    for (const key of [id, name]) if (key !== undefined) requests.set(key, requests.has(key) ? undefined : args);
  }
  return requests;
}

/** Gives the arguments that a model's response asked for, for the tool calls whose own spans record none. */
export function requestedArguments(texts: Texts): (tool: RunCall) => string | undefined {
  const byModel = new Map<RunCall, Map<unknown, unknown>>();
  return (tool) => {
    const model = tool.requestedBy;
    if (!model || model.node.outputIncomplete) return undefined;
    const requests = ensure(byModel, model, () => requestsIn(texts.output(model)));
    const args = [tool.node.toolCallId, ...namesOf(tool)].map((key) => requests.get(key)).find(Boolean);
    return typeof args === "string" ? args : JSON.stringify(args);
  };
}
