/** The conversation within the state of a LangGraph graph, or within a command that changes the state. */
import { asText, isObject, type JsonObject } from "../base/json.ts";
import { type Message, toMessages } from "./messages.ts";

/** Besides its serialised classes, LangChain has pairs of role and content, and messages that name their class or type. */
function withRole(item: unknown): unknown {
  if (typeof item === "string") return { role: "user", content: item };
  if (Array.isArray(item)) return item.length === 2 && isRole(item[0]) ? { role: item[0], content: item[1] } : item;
  if (!isObject(item) || item.role !== undefined) return item;
  const role = asText(item.type)
    ?.replace(/Message(Chunk)?$/, "")
    .toLowerCase();
  return isRole(role) ? { ...(isObject(item.data) ? item.data : item), role } : item;
}

const isRole = (word: unknown): boolean => /^(system|human|user|ai|assistant|tool)$/.test(asText(word) ?? "");

const withoutNulls = (object: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));

/** `rest` is the state without its messages. `undefined` where the value holds no messages of a known form. */
export function openState(state: unknown): { messages: Message[]; rest: JsonObject } | undefined {
  if (!isObject(state)) return undefined;
  const { messages: listed, ...rest } = state;
  // A string may also be Python's print of a message, whose role is not known.
  const items = Array.isArray(listed) ? listed : [listed];
  const isPrinted = items.some((item) => typeof item === "string" && /^(content=|\[?\w+Message\()/.test(item));
  const messages = isPrinted ? undefined : toMessages(items.map(withRole));
  if (messages) return { messages, rest };
  // A command has its state in `update`, and OpenLLMetry wraps a state in `inputs` or `outputs`.
  for (const key of ["update", "inputs", "outputs"]) {
    const inner = openState(state[key]);
    if (!inner) continue;
    const left = Object.keys(inner.rest).length > 0 ? inner.rest : null;
    return { messages: inner.messages, rest: withoutNulls({ ...state, [key]: left }) };
  }
  return undefined;
}
