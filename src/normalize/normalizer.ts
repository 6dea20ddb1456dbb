import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { InputError } from "../base/errors.ts";
import { counted, quoted } from "../base/text.ts";
import { type CostOptions, Pricing, pricesSchema } from "../behaviour/cost/index.ts";
import { loadedOntologySchema } from "../graph/load-ontology.ts";
import { BUILT_IN, type Ontology } from "../graph/ontology.ts";
import type { Kg } from "../graph/types.ts";
import { isLogRow } from "../spans/log-row.ts";
import type { Span } from "../spans/span.ts";
import { type Coverage, CoverageCounter } from "./coverage.ts";
import { describe } from "./describe.ts";
import type { Additions } from "./handlers/additions.ts";
import type { Handler } from "./handlers/handler.ts";
import { type LabelKeys, LabelReader } from "./labels.ts";
import { logEntryOf } from "./log-entry.ts";
import { OTHER_NAMES } from "./name-counts.ts";
import { Proposal } from "./proposal.ts";
import { readAdditions } from "./read/additions.ts";
import { readArtifacts } from "./read/artifacts.ts";
import { Dispatcher } from "./read/dispatch.ts";
import { handlerSchema } from "./read/rows.ts";
import { asCount } from "./read/values.ts";
import { isInShard, isSelected, type Selection, type Shard } from "./selection.ts";
import { inSessionOrder, type Session, type SessionPlace, toSession } from "./session.ts";
import { graphOf } from "./session-graph.ts";
import type { Entry } from "./span-entry.ts";
import type { SpanGroup } from "./span-groups.ts";

export interface NormalizeOptions extends CostOptions {
  /** Rows for the handler table. They are tried before the built-in ones. */
  handlers?: readonly Handler[];
  /** Attributes that name a span's session. They are tried before the built-in ones. */
  sessionKeys?: readonly string[];
  /** An attribute that names each session's test case. Graphs made with it are compared case by case. */
  caseKey?: string;
  /** An attribute that holds each session's score: a number, or a boolean for 1 and 0. */
  scoreKey?: string;
  /** Attributes to keep on sessions and calls, as `keptAttributes`. They stay whatever `content` says. */
  keep?: readonly string[];
  /** "none" leaves out prompts, answers, arguments, results and error messages, and changes nothing else. */
  content?: "full" | "none";
  /** Adds where the values in the arguments of tool calls came from. That is read from the text, and holds none. */
  lineage?: boolean;
  /** Gives each call that has one its `cost` in US dollars. */
  cost?: boolean;
  /** The terms that your handlers add to the graph, from `loadOntology`. */
  ontology?: Ontology;
  /** How many unreadable rows were left out of the spans. The graph keeps the count, and verification warns of it. */
  invalidRows?: number;
}

export interface NormalizeResult extends Kg {
  coverage: Coverage;
}

const optionsSchema = z.strictObject({
  handlers: z.array(handlerSchema).optional(),
  sessionKeys: z.array(z.string().min(1)).optional(),
  caseKey: z.string().min(1).optional(),
  scoreKey: z.string().min(1).optional(),
  keep: z.array(z.string().min(1)).optional(),
  content: z.enum(["full", "none"]).optional(),
  lineage: z.boolean().optional(),
  cost: z.boolean().optional(),
  prices: pricesSchema.optional(),
  ontology: loadedOntologySchema.optional(),
  // The rest of a project file, so that one can be passed as it is.
  ...{ shapes: z.unknown().optional(), rules: z.unknown().optional(), gate: z.unknown().optional() },
  invalidRows: z.int().nonnegative().optional(),
});

export function nothingRecognised(
  coverage: Coverage,
  isSelection = false,
  examples = coverage.skipped,
  proposal: string[] = [],
): InputError {
  if (coverage.spans === 0) return new InputError(isSelection ? "no session matches" : "there are no spans");
  const names = Object.keys(examples)
    .filter((name) => name !== OTHER_NAMES)
    .slice(0, 3);
  return new InputError(
    `none of the ${counted(coverage.spans, "span")} is recognised as an agent, model or tool call ` +
      `(they have names such as ${names.map(quoted).join(", ")}); ` +
      "check that the agent framework is instrumented, or add a handler for these spans to otel-kg.yaml" +
      (proposal.length > 0 ? ". Here is a start:" : ""),
    {},
    proposal,
  );
}

/** Reduces spans to entries, and groups of entries to sessions. */
export class Normalizer {
  invalidRows: number;
  /** Where the spans came from, for an error that concerns them all. */
  origin: string | undefined;
  /** Set before the sessions are taken, these narrow them and the coverage. A shard may have none. */
  selection: Selection | undefined;
  shard: Shard | undefined;
  /** Gets the number of sessions so far. */
  onSession: ((sessions: number) => void) | undefined;
  /** Known once the sessions have been taken. */
  earliest: SessionPlace | undefined;
  private readonly keepText: boolean;
  private readonly lineage: true | undefined;
  private readonly ontology: Ontology;
  private readonly pricing: Pricing | undefined;
  private readonly labelKeys: LabelKeys;
  private readonly dispatcher: Dispatcher;
  private readonly labels: LabelReader;
  /** Only until a span is recognised. */
  private proposal: Proposal | undefined = new Proposal();
  readonly counter = new CoverageCounter();

  constructor(options: NormalizeOptions = {}) {
    checkOptions(optionsSchema, options, "normalize");
    const { handlers = [], sessionKeys = [], content = "full", invalidRows = 0 } = options;
    this.labelKeys = { caseKey: options.caseKey, scoreKey: options.scoreKey };
    this.lineage = options.lineage || undefined;
    this.dispatcher = new Dispatcher(handlers, sessionKeys, content === "full", this.lineage);
    this.labels = new LabelReader(this.labelKeys, content === "full", options.keep);
    this.keepText = content === "full";
    this.ontology = options.ontology ?? BUILT_IN;
    this.pricing = options.cost ? new Pricing(options.prices) : undefined;
    this.invalidRows = invalidRows;
    this.counter.keepsNames = content === "full";
  }

  entryOf(span: Span): Entry {
    if (isLogRow(span.row)) {
      const evaluations = readArtifacts(span, undefined, this.keepText)?.evaluations;
      return { ...logEntryOf(span, span.row.Log, this.keepText), lineage: this.lineage, evaluations };
    }
    const additions: Additions[] = [];
    const { facts, reading, wrapperOutcome, wrapperState, role, alone } = this.dispatcher.read(span, additions);
    if (facts) this.proposal = undefined;
    this.proposal?.add(span);
    return {
      traceId: span.traceId,
      spanId: span.spanId,
      parentSpanId: span.parentSpanId,
      name: span.name,
      service: span.service,
      start: span.start,
      durationNanos: span.durationNanos,
      session: this.dispatcher.sessionOf(span),
      application: this.dispatcher.applicationOf(span),
      labels: this.labels.read(span),
      facts,
      artifacts: readArtifacts(span, reading, this.lineage ?? this.keepText),
      added: additions.length > 0 ? readAdditions(additions, this.ontology, this.keepText) : undefined,
      wrapperOutcome,
      wrapperState,
      truncated: (asCount(span.row.DroppedAttributesCount) ?? 0) > 0,
      role,
      alone,
      droppedEvents: (asCount(span.row.DroppedEventsCount) ?? 0) > 0,
      unfinished: span.row.Unfinished === true,
      conflicting: false,
      repeats: 0,
      parent: undefined,
      brokenParent: undefined,
    };
  }

  /** Complete once the sessions have been taken. */
  get coverage(): Coverage {
    return this.counter.toCoverage(this.invalidRows);
  }

  /** Each session as it is worked out, except that the earliest comes last. Throws if there is none. */
  *sessions(groups: Iterable<SpanGroup>): Generator<Session> {
    let first: { session: Session; own: boolean } | undefined;
    let count = 0;
    for (const group of groups) {
      if (this.selection && !isSelected(group, this.selection)) continue;
      const own = isInShard(group, this.shard);
      // Rows that were left out are noted on the earliest session of all, so then each shard of a file must find that one.
      if (!own && this.invalidRows === 0) continue;
      const session = toSession(group, this.labelKeys);
      if (own) this.counter.count(group, session);
      if (!session) continue;
      if (this.lineage) session.lineage = { keepText: this.keepText };
      session.pricing = this.pricing;
      const place = { start: session.start, label: session.label, key: session.key };
      if (own && (!this.earliest || inSessionOrder(place, this.earliest) < 0)) this.earliest = place;
      let next: typeof first = { session, own };
      if (!first || inSessionOrder(session, first.session) < 0) [next, first] = [first, next];
      if (next?.own) yield next.session;
      this.onSession?.(++count);
    }
    if (!this.shard && (!first || this.coverage.used === 0))
      throw nothingRecognised(
        this.coverage,
        this.selection !== undefined,
        this.counter.examples.toRecord(),
        this.proposal?.lines(),
      ).at({
        file: this.origin,
      });
    if (first?.own) yield { ...first.session, invalidRows: this.invalidRows };
    else if (first) this.invalidRows = 0;
  }
}

export function wholeGraphOf(sessions: Iterable<Session>): Kg {
  return graphOf(
    (function* () {
      for (const session of [...sessions].sort(inSessionOrder)) yield describe(session);
    })(),
  ) as Kg;
}
