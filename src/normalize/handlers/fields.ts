/** What a span can record, each with the type that it is read as. */

/** The fields that pass unchanged from a reading into its facts. */
export const PLAIN_FIELDS = {
  description: "text",
  /** Labels for step traces. Calls within an agent take its role and phase. */
  role: "text",
  phase: "text",
  provider: "provider",
  responseModel: "text",
  responseId: "text",
  temperature: "number",
  finishReason: "finishReason",
  /** In US dollars, on a model, processing or agent call: a number, or an object of parts. 0 counts as not recorded. */
  cost: "dollars",
  /** On a model or agent call: the tools that it could choose from, as names or as definitions in any provider's form. */
  offeredTools: "toolNames",
  /** Of the prompt template. */
  promptName: "text",
  promptVersion: "text",
  agentVersion: "text",
  serviceVersion: "text",
  /** The model of a processing call. */
  model: "text",
  toolCallId: "text",
  /** The stable name of the server that has the tool. One name on two servers is two tools. */
  server: "text",
  /** The span of the agent that made the call. */
  ownerSpanId: "text",
  ownerTraceId: "text",
  /** Names that the agent which made the call may have, best first. */
  ownerNames: "texts",
  /** On an agent: the spans of the agents that it takes over from. */
  handoffSpanIds: "texts",
  /** On a handoff: the agents' names. On a tool, `toAgent` makes it a handoff if that agent runs afterwards. */
  fromAgent: "text",
  toAgent: "text",
  /** On an agent: it is one only if it calls a model that no other agent owns. */
  tentative: "boolean",
  /** On a tentative agent: its name is a framework's, so a tentative agent or a named wrapper around it is preferred. */
  genericName: "boolean",
  /** On an agent: when it runs as a tool, its span is not below the tool's. */
  detached: "boolean",
  /** On an agent: its tokens are counted over its whole life, earlier sessions included. */
  cumulativeUsage: "boolean",
  /** On a model call: the span is only the end of the request, so the call starts with the record around it. */
  partial: "boolean",
  /** On a graph: the agents that it lists. */
  declaredAgents: "texts",
  /** On a graph: its edges, each `[from, to]` or `{ source, target }`. They lead on through nodes that are no agents. */
  declaredRoutes: "routes",
  /** On a session: this span marks the end, at `endedAt` (any form of a `Timestamp`) if that is given. */
  ends: "boolean",
  endedAt: "time",
} as const;

export const FIELDS = {
  ...PLAIN_FIELDS,
  /** Of the agent, the tool, the kind of processing, or the model that was asked for. */
  name: "text",
  /** The name to use where no attribute gives one. */
  defaultName: "text",
  /** Text, JSON, or messages in any provider's form. */
  input: "anything",
  output: "anything",
  /** A system prompt that is recorded apart from the input. */
  instructions: "anything",
  /** On a call: the documents that it retrieved, best first, each `{ id, score, content }`. */
  documents: "anything",
  /**
   * On any span: one or a list of `{ name, score, label, explanation }`, or a bare score. Each judges the nearest call at
   * or above the span, unless it has `spanId`, `responseId` or `ofSession`.
   */
  evaluations: "anything",
  /** Without it, the span's status decides. */
  success: "boolean",
  /** It waits for approval, or was cancelled, routed on or closed early. This outranks `success`. */
  interrupted: "boolean",
  errorType: "text",
  errorMessage: "text",
  /** `name`, `input` and `output` are kept as they are: no envelope is opened, and no name is taken for a wrapper's. */
  verbatim: "boolean",
  /** On an agent: `input` and `output` are a graph's state. They are kept for reading, and its States come from its calls. */
  holdsGraphState: "boolean",
  /** As JSON, the fields of a step that no other field holds. */
  extra: "text",
  /** What runs below the span judges or guards the agent, and gives no answer of the agent's. */
  judges: "boolean",
  /** The span is agent work, and does not say which. */
  unplaced: "boolean",
  /** On a skipped span: it runs other calls. It is still a call if it names a tool, or has the only record of a model's. */
  wraps: "boolean",
  inputTokens: "count",
  outputTokens: "count",
  totalTokens: "count",
  cacheReadTokens: "count",
  cacheWriteTokens: "count",
  reasoningTokens: "count",
  /** The emitter counts cached tokens apart from `inputTokens`. */
  inputExcludesCache: "boolean",
} as const;

export type FieldTypes = Record<"text" | "provider" | "finishReason", string> &
  Record<"number" | "count" | "time" | "dollars", number> &
  Record<"texts" | "toolNames", string[]> & { boolean: boolean; routes: [string, string][]; anything: unknown };

export type Fields = { -readonly [Field in keyof typeof FIELDS]: FieldTypes[(typeof FIELDS)[Field]] };
