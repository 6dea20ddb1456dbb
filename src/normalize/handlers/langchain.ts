/** What LangChain leaves in the spans of any instrumentation. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import { fromLangChain } from "../../behaviour/messages.ts";
import { asText } from "../read/values.ts";
import type { Dialect, Opened } from "./handler.ts";

/** What LangChain's callbacks get at the start of a tool or a chain. */
function langChainStart({ input_str, inputs, kwargs }: JsonObject): Opened | undefined {
  if (input_str === undefined && (inputs === undefined || !isObject(kwargs))) return undefined;
  return { value: inputs ?? input_str, toolCallId: asText(dig(kwargs, "tool_call_id")) };
}

function toolMessage(value: unknown): Opened | undefined {
  const message = isObject(value) ? (fromLangChain(value) ?? (isObject(value.data) ? value.data : value)) : undefined;
  if (message?.tool_call_id === undefined || message.content === undefined) return undefined;
  return { value: message.content, toolCallId: asText(message.tool_call_id), failed: message.status === "error" };
}

/** What they get at the end. */
function langChainEnd({ output, outputs, kwargs }: JsonObject): Opened | undefined {
  const value = output ?? outputs;
  return toolMessage(value) ?? (value !== undefined && isObject(kwargs) ? { value } : undefined);
}

/** LangChain for JavaScript writes a message and then its stack, which opens with the type and the message again. */
function typeInStack(message: string): string | undefined {
  const [, type, repeated] = /\n\n(\w+): (.+)/.exec(message) ?? [];
  return repeated !== undefined && message.startsWith(repeated) ? type : undefined;
}

export const langChain: Dialect = {
  name: "langchain",
  envelopes: [langChainStart, langChainEnd, toolMessage],
  errorTypeIn: typeInStack,
  notProvider: /^langchain$/,
};
