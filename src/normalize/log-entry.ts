/** A log record from when it is read until its trace is whole, and then joins its span. */
import type { JsonObject } from "../base/json.ts";
import { partsOf, toMessages } from "../behaviour/messages.ts";
import type { LogColumn } from "../spans/log-row.ts";
import type { Span } from "../spans/span.ts";
import { toNanos } from "../spans/time.ts";
import type { Evaluation } from "./read/artifacts.ts";
import { addMissingContent, type Facts } from "./read/facts.ts";
import { HistoryReader } from "./read/histories.ts";
import { type Logged, readLogged } from "./read/log-messages.ts";
import { inEmittedOrder } from "./read/log-order.ts";
import { PromptReader } from "./read/prompts.ts";
import { asFinishReason } from "./read/spellings.ts";
import { asCount } from "./read/values.ts";

export interface LogEntry {
  traceId: string;
  spanId: string;
  /** Unix nanoseconds. */
  time: string;
  position: number | undefined;
  /** A `Logged` as JSON. A digest is of all of a call's messages, so their text is needed up to the join in any case. */
  logged: string;
  /** Whether the text outlasts the join. */
  keepText: boolean;
  lineage?: true;
  evaluations?: Evaluation[];
}

export function logEntryOf(span: Span, { Body, Position }: LogColumn, keepText: boolean): LogEntry {
  return {
    traceId: span.traceId,
    spanId: span.spanId,
    time: String(toNanos(span.row.Timestamp)),
    position: asCount(Position),
    logged: JSON.stringify(readLogged(span.name, span.attributes, Body)),
    keepText,
  };
}

/** With content capture off, a request's records still name roles and tools. That is no input. */
function hasContent(messages: JsonObject[]): boolean {
  return partsOf(toMessages(messages) ?? []).some(({ type, arguments: args, response }) =>
    type === "tool_call" ? args !== undefined : type !== "tool_call_response" || response !== undefined,
  );
}

/** A tool's arguments, or its result, are the content of one message. */
function dataIn(messages: JsonObject[]): unknown {
  const [first] = partsOf(toMessages(messages) ?? []);
  return messages.length === 1 ? (messages[0]?.content ?? first?.arguments ?? first?.response) : undefined;
}

/** Gives a call what its span does not record and its log records do. */
export function joinLogs(facts: Facts, entries: LogEntry[]): void {
  const records = entries.map(({ time, position, logged }) => ({
    time: BigInt(time),
    position,
    logged: JSON.parse(logged) as Logged,
  }));
  const request = inEmittedOrder(records.filter(({ logged }) => logged.input ?? logged.instructions));
  const response = inEmittedOrder(records.filter(({ logged }) => logged.output)).ordered.sort(
    (a, b) => (a.index ?? 0) - (b.index ?? 0),
  );
  const asked = request.ordered.flatMap(({ input }) => input ?? []);
  const output = response.flatMap(({ output }) => output ?? []);
  const keepText = entries.every((entry) => entry.keepText);
  const histories = new HistoryReader(keepText, entries[0]?.lineage && new PromptReader());
  if (facts.kind === "tool") addMissingContent(facts, { input: dataIn(asked), output: dataIn(output) }, histories);
  if (facts.kind !== "llm" && facts.kind !== "agent") return;
  const input = request.isKnown ? asked : asked.filter(({ role }) => role === "system");
  const fields = {
    input: hasContent(input) ? input : undefined,
    output: toMessages(output) && output,
    instructions: request.ordered.find(({ instructions }) => instructions)?.instructions,
  };
  const own = facts.input;
  addMissingContent(facts, fields, histories);
  // Without an order there is no input, but the system prompt is still known.
  if (!request.isKnown) facts.input = own;
  const finishReason =
    facts.kind === "llm" ? asFinishReason(response.find((each) => each.finishReason)?.finishReason) : undefined;
  if (finishReason !== undefined) facts.finishReason ??= finishReason;
}
