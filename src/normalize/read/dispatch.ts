import { ensure } from "../../base/collections.ts";
import type { Attributes } from "../../spans/row.ts";
import { NO_ATTRIBUTES, type Span } from "../../spans/span.ts";
import type { Additions } from "../handlers/additions.ts";
import { agentWorkIn, isNamedLikeWrapper, modelCall, toolCall } from "../handlers/general.ts";
import {
  type CodeHandler,
  type Dialect,
  type Handler,
  RECORD_KINDS,
  type Reading,
  type RecordKind,
} from "../handlers/handler.ts";
import { DIALECTS, isWrapperName } from "../handlers/index.ts";
import { definitionsOf } from "./definitions.ts";
import { type Facts, type GraphState, graphStateOf, toFacts } from "./facts.ts";
import { keyOf, type Lookup, lookupsOf, readFields } from "./fields.ts";
import { HistoryReader } from "./histories.ts";
import { restoreLongIntegers } from "./long-integers.ts";
import { type Outcome, readOutcome } from "./outcome.ts";
import { planner } from "./plans.ts";
import { PromptReader } from "./prompts.ts";
import { asCode, callersRow, matches } from "./rows.ts";
import { asBoolean, asText } from "./values.ts";

export const APPLICATION_KEYS = ["application_id", "application.id"];

/** Some frameworks write this where the caller gave no conversation id. */
export const NO_CONVERSATION = "default";

/** The attributes that name a session, in the order in which they are tried. */
export function sessionKeysWith(callers: readonly string[]): string[] {
  return [
    ...callers,
    "session.id",
    "execution.id",
    "gen_ai.conversation.id",
    ...DIALECTS.flatMap((dialect) => dialect.sessionKeys ?? []),
  ];
}

export type SpanRole = "unplaced" | "evaluator";

export interface SpanRecord {
  facts?: Facts;
  /** What the row that matched said. */
  reading?: Reading;
  /** Of a framework's span that is no call: how it went. */
  wrapperOutcome?: Outcome;
  /** Of such a span, in case it turns out to be a prebuilt agent's graph. */
  wrapperState?: GraphState;
  role?: SpanRole;
  /** What holds instead if no call lies below the span. */
  alone?: { facts?: Facts; role?: SpanRole };
}

const HOUSEKEEPING = DIALECTS.flatMap((dialect) => dialect.housekeeping ?? []);

function roleOf({ judges, unplaced }: Reading): SpanRole | undefined {
  return asBoolean(unplaced) ? "unplaced" : asBoolean(judges) ? "evaluator" : undefined;
}

const factsIn = ({ facts, alone }: SpanRecord): Facts | undefined => facts ?? alone?.facts;

/** The rows and look-ups that can apply to a span with certain attributes. */
interface Plan {
  rows: (CodeHandler & { dialect: string; byScope: Map<string, string> })[];
  lookups: { [Kind in RecordKind]?: Lookup[] };
}

/** The handler table: the caller's rows, each dialect's, then the general one. The first row that matches and answers decides. */
export class Dispatcher {
  private readonly planFor: (attributes: Attributes) => Plan;
  private readonly sessionKeys: string[];
  private readonly histories: HistoryReader;

  constructor(handlers: readonly Handler[], sessionKeys: readonly string[], keepText: boolean, lineage = false) {
    const dialects: Dialect[] = [{ name: "custom", handlers: handlers.map(callersRow) }, ...DIALECTS];
    const rows = dialects.flatMap(({ name: dialect, handlers = [] }) =>
      handlers.map((handler) => ({ ...asCode(handler), dialect, byScope: new Map() })),
    );
    const sources = RECORD_KINDS.flatMap((kind) => lookupsOf(kind, () => true)).flatMap(({ sources }) => sources);
    this.planFor = planner(new Set([...rows.map(({ match }) => match.attribute), ...sources.map(keyOf)]), (has) => ({
      rows: rows.filter(({ match }) => has(match.attribute)),
      lookups: {},
    }));
    this.sessionKeys = sessionKeysWith(sessionKeys);
    this.histories = new HistoryReader(keepText, lineage ? new PromptReader() : undefined);
  }

  /** Appends to `additions` what the caller's rows add in their own terms. */
  read(span: Span, additions: Additions[]): SpanRecord {
    const record = this.dispatch(span, additions, this.histories);
    const facts = factsIn(record);
    if (facts && this.histories.keepText)
      restoreLongIntegers(facts, span, (marked) => factsIn(this.dispatch(marked, [], new HistoryReader(true))));
    return record;
  }

  private dispatch(span: Span, additions: Additions[], histories: HistoryReader): SpanRecord {
    const plan = this.planFor(span.attributes);
    for (const row of plan.rows) {
      const reading = matches(row.match, span) ? row.read(span) : undefined;
      if (reading?.properties || reading?.nodes) additions.push(reading);
      if (!reading?.kind) continue;
      const instrumentation = ensure(row.byScope, span.scope, () => `${row.dialect} ${span.scope}`);
      const facts = this.factsOf(span, histories, reading, instrumentation, plan);
      if (facts) return { facts, reading, role: roleOf(reading) };
      return { reading, ...this.readSkipped(span, histories, reading, instrumentation) };
    }
    return HOUSEKEEPING.some((match) => matches(match, span)) ? {} : this.readUnknown(span, histories);
  }

  private readSkipped(span: Span, histories: HistoryReader, reading: Reading, instrumentation: string): SpanRecord {
    const wraps = reading.kind === "agent" || asBoolean(reading.wraps);
    const tool = wraps ? toolCall(span) : undefined;
    if (tool)
      return { facts: this.factsOf(span, histories, tool, instrumentation), role: roleOf(tool) ?? roleOf(reading) };
    const model = wraps ? modelCall(span, true) : undefined;
    return {
      wrapperOutcome: readOutcome(span, { success: asBoolean(reading.success) }, false),
      wrapperState: wraps && histories.keepText ? this.stateOfWrapper(span) : undefined,
      role: roleOf(reading),
      alone: model && { facts: this.factsOf(span, histories, model, instrumentation) },
    };
  }

  /** A prebuilt agent's graph has a name of its own, and messages in its state. */
  private stateOfWrapper(span: Span): GraphState | undefined {
    if (isWrapperName(span.name) || span.name.startsWith("Runnable")) return undefined;
    const lookups = this.lookupsFor(span, "agent").filter(({ field }) => field === "input" || field === "output");
    const state = graphStateOf(readFields(span, { kind: "agent" }, lookups));
    return state.input?.includes("messages") || state.output?.includes("messages") ? state : undefined;
  }

  private lookupsFor(span: Span, kind: RecordKind, { lookups }: Plan = this.planFor(span.attributes)): Lookup[] {
    lookups[kind] ??= lookupsOf(kind, (key) => key === undefined || key in span.attributes);
    return lookups[kind];
  }

  private readUnknown(span: Span, histories: HistoryReader): SpanRecord {
    const call = toolCall(span) ?? modelCall(span, false);
    const facts = call && this.factsOf(span, histories, call, `general ${span.scope}`);
    if (call && (call.kind === "tool" || !isNamedLikeWrapper(span))) return { facts, role: roleOf(call) };
    if (facts) return { alone: { facts } };
    const work = agentWorkIn(span);
    return work === "step" ? { role: "unplaced" } : work === "run" ? { alone: { role: "unplaced" } } : {};
  }

  private factsOf(
    span: Span,
    histories: HistoryReader,
    reading: Reading,
    instrumentation: string,
    plan?: Plan,
  ): Facts | undefined {
    if (reading.kind === "skip") return undefined;
    const lookups = this.lookupsFor(span, reading.kind, plan);
    const facts = toFacts(span, reading.kind, instrumentation, readFields(span, reading, lookups), histories);
    const { prompts } = histories;
    if (prompts && facts?.offeredTools) facts.offered = prompts.offered(definitionsOf(span, reading, lookups));
    return facts;
  }

  sessionOf({ attributes, resource }: Span): string | undefined {
    for (const holder of resource === NO_ATTRIBUTES ? [attributes] : [attributes, resource]) {
      for (const key of this.sessionKeys) {
        const id = asText(holder[key]);
        if (id !== undefined && (id !== NO_CONVERSATION || key === "session.id")) return id;
      }
    }
    return undefined;
  }

  applicationOf({ attributes, resource }: Span): string | undefined {
    for (const key of APPLICATION_KEYS) {
      const name = asText(attributes[key]) ?? asText(resource[key]);
      if (name !== undefined) return name;
    }
    return undefined;
  }
}
