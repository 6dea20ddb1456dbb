import { hasHiddenText } from "../../base/hidden-text.ts";
import { asJson } from "../../base/json.ts";
import type { Prompt } from "../../behaviour/lineage/prompt.ts";
import type { Span } from "../../spans/span.ts";
import { type Fields, PLAIN_FIELDS } from "../handlers/fields.ts";
import { type RecordKind, UNNAMED_AGENT } from "../handlers/handler.ts";
import { isWrapperName } from "../handlers/index.ts";
import { isFailedResult } from "./failed-result.ts";
import type { HistoryReader } from "./histories.ts";
import { type Outcome, readOutcome } from "./outcome.ts";
import { argumentDigests, readConversation, readData, type Text, type ToolRequest, toText } from "./payload.ts";
import { type ServerTool, serverToolsIn } from "./server-tools.ts";
import { withoutGeneratedId } from "./spellings.ts";
import { readUsage, type Usage } from "./usage.ts";

/** What a graph or one of its nodes was given and gave back, as recorded. No decision rests on it. */
export interface GraphState {
  input?: string;
  output?: string;
}

export function graphStateOf({ input, output }: Partial<Fields>): GraphState {
  const recorded = (value: unknown): string | undefined =>
    typeof value === "string" ? value : JSON.stringify(asJson(value));
  return { input: recorded(input), output: recorded(output) };
}

/** All that is kept of a recognised span, in one form for every dialect. */
export interface Facts extends Partial<Pick<Fields, keyof typeof PLAIN_FIELDS>> {
  kind: Exclude<RecordKind, "skip">;
  /** Equal for the spans of one instrumentation. */
  instrumentation: string;
  outcome: Outcome;
  name?: string;
  input?: Text;
  output?: Text;
  extra?: string;
  graphState?: GraphState;
  usage?: Usage;
  /** Of a tool call: see `argumentDigests`. */
  arguments?: string[];
  /** Of a model call: the tools that its response asks for. */
  requests?: ToolRequest[];
  /** Of a model call. */
  systemPromptDigest?: string;
  /** Of a model call: the tools that the provider ran itself, and that only the response records. */
  serverTools?: Facts[];
  /** Of a model or agent call, until its lineage is traced: the definitions of its tools. */
  offered?: Prompt;
  /** Of an agent call: the caller's record of it, which the callee's may repeat. */
  client?: boolean;
}

function serverToolFacts(tool: ServerTool, instrumentation: string, histories: HistoryReader): Facts {
  const { name, id, input, output, failed } = tool;
  const facts: Facts = { kind: "tool", instrumentation, name, toolCallId: id, outcome: { success: !failed } };
  if (addContent(facts, { input, output }, histories)) facts.outcome = { success: false };
  return facts;
}

/** Says whether a tool's result is one of failure. */
function addContent(facts: Facts, fields: Partial<Fields>, histories: HistoryReader): boolean {
  if ((fields.input ?? fields.output ?? fields.instructions ?? fields.extra) === undefined) return false;
  const { keepText, prompts } = histories;
  const talks = facts.kind === "llm" || facts.kind === "agent";
  const keepOutput = keepText || prompts !== undefined;
  const keepInput = facts.kind === "tool" ? keepOutput : keepText;
  const input = talks ? histories.read(fields.input, fields.instructions) : readData(fields.input, keepInput);
  const output = talks ? readConversation(fields.output, keepOutput) : readData(fields.output, keepOutput);
  const verbatim = (value: unknown, keep: boolean): Text | undefined =>
    typeof value === "string"
      ? { ...toText(value, keep), ...(hasHiddenText(value) && { opaque: "hidden" as const }) }
      : undefined;
  facts.input = fields.verbatim ? verbatim(fields.input, keepInput) : input.text;
  facts.output = fields.verbatim ? verbatim(fields.output, keepOutput) : output.text;
  if (prompts && talks && fields.verbatim && facts.input)
    facts.input.prompt = prompts.read({ recorded: fields.input as string });
  if (keepText && fields.extra) facts.extra = fields.extra;
  if (facts.kind === "llm" && output.requests?.length) facts.requests = output.requests;
  if (facts.kind === "llm" && input.systemPromptDigest) facts.systemPromptDigest = input.systemPromptDigest;
  const serverTools = facts.kind === "llm" && output.parts ? serverToolsIn(output.parts) : [];
  if (serverTools.length > 0)
    facts.serverTools = serverTools.map((tool) => serverToolFacts(tool, facts.instrumentation, histories));
  if (facts.kind !== "tool") return false;
  facts.arguments = argumentDigests(input);
  facts.toolCallId ??= input.toolCallId ?? output.toolCallId;
  return !fields.verbatim && (output.failed === true || isFailedResult(fields.output));
}

/** Where a span records its instructions and no messages, its input is those alone. */
function isOnlyPrompt({ input, systemPromptDigest }: Facts): boolean {
  return input !== undefined && Buffer.from(input.digest, "base64").toString("hex", 0, 6) === systemPromptDigest;
}

/** Adds content that was recorded apart from the span. What the span itself records stays. */
export function addMissingContent(facts: Facts, fields: Partial<Fields>, histories: HistoryReader): void {
  const more: Facts = { kind: facts.kind, instrumentation: facts.instrumentation, outcome: facts.outcome };
  const failed = addContent(more, fields, histories);
  const fill = <Key extends keyof Facts>(key: Key): void => {
    if (more[key] !== undefined) facts[key] ??= more[key];
  };
  if (more.input && (!facts.input || isOnlyPrompt(facts))) {
    facts.input = more.input;
    fill("arguments");
  }
  if (more.output && !facts.output) {
    facts.output = more.output;
    if (failed && facts.outcome.success) facts.outcome = { success: false };
  }
  for (const key of ["requests", "serverTools", "systemPromptDigest", "toolCallId"] as const) fill(key);
}

function nameOf(
  kind: Facts["kind"],
  { name, defaultName, responseModel, verbatim }: Partial<Fields>,
): string | undefined {
  if (kind === "llm") return name ?? (responseModel ? undefined : defaultName);
  if (kind !== "agent" || verbatim || (name ?? defaultName) === undefined) return name ?? defaultName;
  return withoutGeneratedId(name) ?? withoutGeneratedId(defaultName) ?? UNNAMED_AGENT;
}

/** `undefined` for an agent span that only wraps a run. */
export function toFacts(
  span: Span,
  kind: Facts["kind"],
  instrumentation: string,
  fields: Partial<Fields>,
  histories: HistoryReader,
): Facts | undefined {
  const { keepText, prompts } = histories;
  const name = nameOf(kind, fields);
  if (kind === "agent" && (name === undefined || (isWrapperName(name) && !fields.verbatim))) return undefined;
  const facts: Facts = {
    kind,
    instrumentation,
    name,
    outcome: readOutcome(span, fields, keepText || prompts !== undefined),
  };
  for (const key in fields) {
    const value = fields[key as keyof Fields];
    if (value !== undefined && key in PLAIN_FIELDS) (facts as unknown as Record<string, unknown>)[key] = value;
  }
  if (!keepText && facts.description !== undefined) facts.description = undefined;
  // Any other processing only sums up the calls below it.
  const usesModel = kind === "processing" && (name === "embeddings" || name === "rerank");
  if (kind === "llm" || kind === "agent" || usesModel) facts.usage = readUsage(fields);
  if (kind === "agent") facts.client = span.isClient;
  if (fields.holdsGraphState && keepText) facts.graphState = graphStateOf(fields);
  const content = fields.holdsGraphState ? { ...fields, input: undefined, output: undefined } : fields;
  if (addContent(facts, content, histories) && facts.outcome.success) facts.outcome = { success: false };
  return facts;
}
