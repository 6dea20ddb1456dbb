/** Follows a session call by call, and notes on each value where it has stood. */
import { ensure, increment } from "../../base/collections.ts";
import { namesOf, type RunCall, type RunSession } from "../run.ts";
import { truncatedCalls, unknownsOf } from "../unknowns.ts";
import { History, TextSet } from "./history.ts";
import type { Piece } from "./prompt.ts";
import { UnseenResults } from "./results.ts";
import type { Texts } from "./texts.ts";
import type { Value, Values } from "./values.ts";

/** Within other text, a shorter result is only recognised in a prompt of the agent that called the tool. */
const MIN_QUOTED_RESULT = 12;

/** The steps that fetch data, where any other may only pass on what it was given. */
const FETCHES = /retriev|rerank|memory|search/i;

/** Many tools return their error, in a span that has not failed. */
const ERROR_RESULT =
  /^[\s"]{0,9}(?:\w{0,40}(?:error|exception) ?:|an error occurred)|^\s{0,9}\{\s{0,9}["']error["']: ?["'{t]|["']is_?error["']: ?true|["']status["']: ?["']error/i;
const ERROR_HEAD = 400;

/** Text that a program put together repeats what models and tools said, and is no new source of that. */
const isNew = (value: Value): boolean => !value.written && !value.sources;

const markWritten = (value: Value): void => {
  value.written = true;
};
const markContext = (value: Value): void => {
  value.inContext ||= isNew(value);
};

/** A result in a prompt is mostly the tool's own JSON without its spaces, and comparing is faster than searching. */
function differInSpacesAtMost(compact: string, spaced = ""): boolean {
  if (compact === spaced) return true;
  let matched = 0;
  for (let at = 0; at < spaced.length; at++) {
    const code = spaced.charCodeAt(at);
    if (code === compact.charCodeAt(matched)) matched++;
    else if (code > 0x20) return false;
  }
  return matched === compact.length;
}

function reportsFailure({ node }: RunCall, result = ""): boolean {
  return node.success === false || ERROR_RESULT.test(result.slice(0, ERROR_HEAD));
}

export class Sources {
  /** A value of some arguments stood in a tool message whose call has no span. */
  usesResultWithoutSpan = false;
  private readonly values: Values;
  private readonly texts: Texts;
  private readonly unseen: UnseenResults;
  private readonly truncated: Set<RunCall>;
  private readonly session: RunSession;
  /** These two are worked out when first needed, which for a session without text is never. */
  private positions: Map<RunCall, number> | undefined;
  private mayLackCalls: boolean | undefined;
  private readonly owners: Set<RunCall | undefined>;
  private readonly histories = new Map<string, History>();
  /** These were read as the models' outputs, and need not be read again in the history. */
  private readonly answers = new Set<string | undefined>();
  private readonly toolMessages = new TextSet();
  private readonly lastWithId = new Map<unknown, RunCall>();
  private readonly delegated = new Set<RunCall | undefined>();
  private readonly withModel = new Set<RunCall | undefined>();
  private readonly runningTools = new Map<RunCall | undefined, number>();
  private readonly ended = new Set<RunCall>();
  /** The calls that are done, and whose result is not known. */
  private readonly missing = new Set<RunCall>();
  /** The calls whose span lacks the result, and a prompt has it. */
  private readonly recovered = new Set<RunCall>();
  private hasGap = false;
  private hasPrompt = false;

  constructor(session: RunSession, values: Values, texts: Texts) {
    const { calls } = session;
    this.values = values;
    this.texts = texts;
    this.truncated = new Set(truncatedCalls(session));
    this.session = session;
    this.owners = new Set(calls.map(({ owner }) => owner));
    const results = new Map<RunCall, string>();
    for (const call of calls) {
      const result = call.kind === "tool" ? (texts.output(call) ?? texts.error(call)) : undefined;
      if (result !== undefined) results.set(call, result);
    }
    this.unseen = new UnseenResults(results);
  }

  /** Whether all that a model could have read so far is recorded. */
  get isComplete(): boolean {
    if (!this.hasPrompt || this.hasGap || this.missing.size > 0) return false;
    this.mayLackCalls ??= unknownsOf(this.session).some(({ hides }) => hides === "calls");
    return !this.mayLackCalls;
  }

  /** Whether a call gave a result that is not known whole. */
  lacksResult(call: RunCall): boolean {
    if (!this.givesResult(call)) return false;
    if (call.node.outputIncomplete === true) return true;
    if (this.texts.output(call) !== undefined || this.recovered.has(call)) return false;
    return call.node.interrupted !== true && (call.node.success !== false || this.truncated.has(call));
  }

  start(call: RunCall): void {
    const { kind, owner, node } = call;
    if (kind === "tool") {
      increment(this.runningTools, owner);
      this.lastWithId.set(node.toolCallId, call);
    }
    if (kind === "tool" || kind === "processing") return;
    const isInTool = call.ranIn !== undefined || (this.runningTools.get(owner) ?? 0) > 0;
    const isTask = kind === "agent" && this.withModel.has(owner);
    if (isInTool || isTask || node.evaluates === true || this.delegated.has(owner)) this.delegated.add(call);
    const { prompt, offered, isPartial } = this.texts.prompt(call);
    for (const chain of [offered, prompt?.system, prompt?.history]) this.readChain(chain, call);
    if (kind !== "model" || node.evaluates === true) return;
    this.withModel.add(owner);
    // A request that failed wrote nothing, so what it was given does not matter.
    if (node.success === false && !prompt) return;
    this.hasPrompt = true;
    if (!prompt?.history || isPartial || node.inputIncomplete === true || this.truncated.has(call)) this.hasGap = true;
  }

  end(call: RunCall): void {
    if (this.ended.has(call)) return;
    this.ended.add(call);
    if (call.kind === "tool") {
      increment(this.runningTools, call.owner, -1);
      this.unseen.add(call);
    }
    const output = this.texts.output(call);
    if (call.kind === "model") {
      this.answers.add(output);
      this.values.search(output, markWritten);
    } else if (this.givesResult(call)) {
      this.readResult(output, call);
      this.readResult(this.texts.error(call), call);
      // A retrieval's documents reach a model only in its prompt, where they are read.
      if (call.kind === "tool" && this.lacksResult(call)) this.missing.add(call);
    } else if (call.kind === "processing")
      this.values.search(output, (value) => isNew(value) && !value.isSourced && this.addSource(value, call));
  }

  /** What a call has made exists from then on, whether or not its result says so. */
  readCreated(name: string, call: RunCall): void {
    if (reportsFailure(call, this.texts.output(call))) return;
    this.values.search(name, (value) => {
      value.inContext = true;
    });
  }

  /** An agent whose own calls are recorded only passes on what they gave. */
  private givesResult(call: RunCall): boolean {
    if (call.kind === "agent") return !this.owners.has(call) && !call.ranIn;
    return call.kind === "tool" || (call.kind === "processing" && FETCHES.test(call.name));
  }

  private readResult(text: string | undefined, call: RunCall): void {
    const hasFailed = reportsFailure(call, text);
    this.values.search(text, (value) => {
      // An error that repeats an invented id does not make it real.
      if (!hasFailed || value.isSourced || !value.written) this.addSource(value, call);
    });
  }

  private addSource(value: Value, call: RunCall): void {
    const key = call.node.otherNames || call.node.server ? `${call.node.server} ${namesOf(call)}` : call.name;
    value.sources ??= new Map();
    const known = value.sources.get(key);
    this.positions ??= new Map(this.session.calls.map((each, at) => [each, at]));
    if (!known || (this.positions.get(known) as number) < (this.positions.get(call) as number))
      value.sources.set(key, call);
  }

  private readChain(last: Piece | undefined, call: RunCall): void {
    if (!last) return;
    // One message means one thing to the agent that the user talks to, and another to one that it is passed on to.
    const reader = `${call.kind} ${this.delegated.has(call)} ${call.node.evaluates}`;
    const history = ensure(this.histories, reader, () => new History());
    const unread = history.unread(last);
    for (const piece of unread) {
      if (piece.kind === "result") this.readToolMessage(piece, history, call);
      else this.readMessage(piece, call, history.placeOf(piece).isReply, history.placeOf(last).hasRequests);
    }
  }

  private readMessage({ kind, text }: Piece, call: RunCall, isReply: boolean, keepsResults: boolean): void {
    if (kind === "assistant" && this.answers.has(text)) return;
    if (kind === "media") this.hasGap = true;
    const holdsResult = this.seeQuoted(text, call);
    if (kind === "assistant") {
      // Many programs keep only the answers of earlier turns, and drop the results that those drew on.
      const isInherited = !this.hasPrompt && !keepsResults;
      this.values.search(text, (value) => {
        value.written = true;
        value.inherited ||= isInherited;
      });
    } else if (kind === "user" && !this.delegated.has(call)) {
      // Only a reply is surely the user's own words. An opening message may be a program's, or another agent's answer.
      const isOwn = isReply && !holdsResult;
      this.values.search(text, (value) => {
        value.fromUser ||= isOwn || isNew(value);
      });
    } else this.values.search(text, markContext);
  }

  private readToolMessage(piece: Piece, history: History, call: RunCall): void {
    const { text, id } = piece;
    const isOfModel = call.kind === "model" && call.node.evaluates !== true;
    const isFirst = this.toolMessages.add(text, `${isOfModel} ${id}`);
    const tool = isOfModel ? this.toolOf(piece, call, isFirst ? history.toolNameOf(piece) : undefined) : undefined;
    if (tool) {
      this.see(tool, call);
      this.recovered.add(tool);
      if (!this.lacksResult(tool)) this.missing.delete(tool);
      if (!differInSpacesAtMost(text, this.texts.output(tool))) this.readResult(text, tool);
    } else if (isFirst) {
      // A result without its request: the history began earlier, and is kept elsewhere.
      if (!history.placeOf(piece).hasRequests && !this.hasPrompt) this.hasGap = true;
      this.values.search(text, (value) => {
        markContext(value);
        this.usesResultWithoutSpan ||= isOfModel;
      });
    }
  }

  private toolOf({ text, id }: Piece, model: RunCall, name: string | undefined): RunCall | undefined {
    // A prompt that holds the result shows that the call is done, where the clocks have the two overlap.
    const started = id === undefined ? undefined : this.lastWithId.get(id);
    if (started && (started.node.endTime as number) < (model.node.endTime as number)) this.end(started);
    const fits = ({ node }: RunCall): boolean => id === undefined || node.toolCallId === undefined;
    return (
      this.unseen.takeById(id, text) ?? this.unseen.takeByText(text, fits, 1)[0] ?? this.unseen.takeByName(name, id)
    );
  }

  /** Some frameworks hand a result to the model within a message of another role. */
  private seeQuoted(text: string, model: RunCall): boolean {
    if (model.kind !== "model" || model.node.evaluates === true) return false;
    const fits = (tool: RunCall, result: string): boolean =>
      tool.owner === model.owner || result.length >= MIN_QUOTED_RESULT;
    const tools = this.unseen.takeByText(text, fits, Number.POSITIVE_INFINITY);
    for (const tool of tools) this.see(tool, model);
    return tools.length > 0;
  }

  private see(tool: RunCall, model: RunCall): void {
    model.sawResultOf ??= [];
    model.sawResultOf.push(tool);
  }
}
