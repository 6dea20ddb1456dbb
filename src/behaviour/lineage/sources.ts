/** Follows a session call by call, and notes on each value where it has stood. */
import { ensure, increment } from "../../base/collections.ts";
import { namesOf, type RunCall, type RunSession } from "../run.ts";
import { truncatedCalls, unknownsOf } from "../unknowns.ts";
import type { Piece } from "./prompt.ts";
import { UnseenResults } from "./results.ts";
import type { Texts } from "./texts.ts";
import type { Value, Values } from "./values.ts";

/** What stands in a history up to a piece. */
interface Place {
  depth: number;
  /** The model has spoken. */
  isReply: boolean;
  hasRequests: boolean;
}

const OPENING: Place = { depth: 0, isReply: false, hasRequests: false };

/** Within other text, a shorter result is only recognised in a prompt of the agent that called the tool. */
const MIN_QUOTED_RESULT = 12;

/** The steps that fetch data, where any other may only pass on what it was given. */
const FETCHES = /retriev|rerank|memory|search/i;

/** Text that a program put together repeats what models and tools said, and is no new source of that. */
const isNew = (value: Value): boolean => !value.written && !value.sources;

const markWritten = (value: Value): void => {
  value.written = true;
};
const markContext = (value: Value): void => {
  value.inContext ||= isNew(value);
};

export class Sources {
  private readonly values: Values;
  private readonly texts: Texts;
  private readonly unseen: UnseenResults;
  private readonly truncated: Set<RunCall>;
  private readonly positions: Map<RunCall, number>;
  private readonly owners: Set<RunCall | undefined>;
  private readonly places = new Map<Piece | undefined, Place>();
  /** By text: as what it has stood in prompts. */
  private readonly read = new Map<string, Set<string>>();
  private readonly requestedNames = new Map<string | undefined, string>();
  private readonly delegated = new Set<RunCall | undefined>();
  private readonly withModel = new Set<RunCall | undefined>();
  private readonly runningTools = new Map<RunCall | undefined, number>();
  private readonly ended = new Set<RunCall>();
  /** The calls that are done, and whose result is not known. */
  private readonly missing = new Set<RunCall>();
  /** The calls whose span lacks the result, and a prompt has it. */
  private readonly recovered = new Set<RunCall>();
  private hasGap: boolean;
  private hasPrompt = false;

  constructor(session: RunSession, values: Values, texts: Texts) {
    const { calls } = session;
    this.values = values;
    this.texts = texts;
    this.truncated = new Set(truncatedCalls(session));
    this.hasGap = unknownsOf(session).some(({ hides }) => hides === "calls");
    this.positions = new Map(calls.map((call, at) => [call, at]));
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
    return this.hasPrompt && !this.hasGap && this.missing.size === 0;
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
      this.unseen.add(call);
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
    if (call.kind === "tool") increment(this.runningTools, call.owner, -1);
    const output = this.texts.output(call);
    if (call.kind === "model") this.values.search(output, markWritten);
    else if (this.givesResult(call)) {
      this.readResult(output, call);
      this.readResult(this.texts.error(call), call);
      // A retrieval's documents reach a model only in its prompt, where they are read.
      if (call.kind === "tool" && this.lacksResult(call)) this.missing.add(call);
    } else if (call.kind === "processing")
      this.values.search(output, (value) => isNew(value) && !value.isSourced && this.addSource(value, call));
  }

  /** An agent whose own calls are recorded only passes on what they gave. */
  private givesResult(call: RunCall): boolean {
    if (call.kind === "agent") return !this.owners.has(call) && !call.ranIn;
    return call.kind === "tool" || (call.kind === "processing" && FETCHES.test(call.name));
  }

  private readResult(text: string | undefined, call: RunCall): void {
    const hasFailed = call.node.success === false;
    this.values.search(text, (value) => {
      // An error that repeats an invented id does not make it real.
      if (!hasFailed || value.isSourced || !value.written) this.addSource(value, call);
    });
  }

  private addSource(value: Value, call: RunCall): void {
    const key = call.node.otherNames || call.node.server ? `${call.node.server} ${namesOf(call)}` : call.name;
    value.sources ??= new Map();
    const known = value.sources.get(key);
    if (!known || (this.positions.get(known) as number) < (this.positions.get(call) as number))
      value.sources.set(key, call);
  }

  /** Reads the pieces that no earlier prompt had. Whether prompts share their pieces changes only the time that it takes. */
  private readChain(last: Piece | undefined, call: RunCall): void {
    const unread: Piece[] = [];
    for (let piece = last; piece && !this.places.has(piece); piece = piece.before) unread.push(piece);
    const placed = unread.reverse().map((piece) => {
      const { depth, isReply, hasRequests } = this.places.get(piece.before) ?? OPENING;
      const isRequest = piece.kind === "request";
      const place = {
        depth: depth + 1,
        isReply: isReply || isRequest || piece.kind === "assistant",
        hasRequests: hasRequests || isRequest,
      };
      this.places.set(piece, place);
      return place;
    });
    const keepsResults = this.places.get(last)?.hasRequests === true;
    unread.forEach((piece, at) => {
      this.readPiece(piece, placed[at] as Place, call, keepsResults);
    });
  }

  private isFirst(text: string, role: string): boolean {
    const roles = ensure(this.read, text, () => new Set<string>());
    return roles.size < roles.add(role).size;
  }

  private readPiece(piece: Piece, place: Place, call: RunCall, keepsResults: boolean): void {
    const { kind, text, id } = piece;
    if (kind === "request") {
      if (id !== undefined) this.requestedNames.set(id, text);
    } else if (kind === "result") this.readToolMessage(piece, place, call);
    else if (this.isFirst(text, `${call.kind} ${kind}`)) {
      if (kind === "media") this.hasGap = true;
      const holdsResult = this.seeQuoted(text, call);
      if (kind === "user") this.readUser(text, call, place.isReply && !holdsResult);
      else if (kind !== "assistant") this.values.search(text, markContext);
      else {
        // Many programs keep only the answers of earlier turns, and drop the results that those drew on.
        const isInherited = !this.hasPrompt && !keepsResults;
        this.values.search(text, (value) => {
          value.written = true;
          value.inherited ||= isInherited;
        });
      }
    }
  }

  /** Only a reply in the outermost conversation is surely the user's own words. Any other may be a program's or a model's. */
  private readUser(text: string, call: RunCall, isReply: boolean): void {
    if (this.delegated.has(call)) this.values.search(text, markContext);
    else
      this.values.search(text, (value) => {
        value.fromUser ||= isReply || isNew(value);
      });
  }

  private readToolMessage(piece: Piece, { depth, hasRequests }: Place, call: RunCall): void {
    const { text, id } = piece;
    // The same result may come twice, at two places of one history.
    if (!this.isFirst(text, `${call.kind} ${depth} ${id}`)) return;
    const isFirst = this.isFirst(text, `${call.kind} result ${id}`);
    const tool = call.kind === "model" && call.node.evaluates !== true ? this.toolOf(piece, isFirst) : undefined;
    if (tool) {
      this.see(tool, call);
      this.recovered.add(tool);
      if (!this.lacksResult(tool)) this.missing.delete(tool);
      if (text !== this.texts.output(tool)) this.readResult(text, tool);
    } else if (isFirst) {
      // A result without its request: the history began earlier, and is kept elsewhere.
      if (!hasRequests && !this.hasPrompt) this.hasGap = true;
      this.values.search(text, markContext);
    }
  }

  private toolOf({ text, id, before }: Piece, isFirst: boolean): RunCall | undefined {
    const fits = ({ node }: RunCall): boolean => id === undefined || node.toolCallId === undefined;
    const name = this.requestedNames.get(id) ?? (before?.kind === "request" ? before.text : undefined);
    return (
      this.unseen.takeById(id) ??
      this.unseen.takeByText(text, fits, 1)[0] ??
      (isFirst ? this.unseen.takeByName(name, id) : undefined)
    );
  }

  /** Some frameworks hand a result to the model within a message of another role. */
  private seeQuoted(text: string, model: RunCall): boolean {
    if (model.kind !== "model" || model.node.evaluates === true) return false;
    const fits = (tool: RunCall, result: string): boolean =>
      this.ended.has(tool) && (tool.owner === model.owner || result.length >= MIN_QUOTED_RESULT);
    const tools = this.unseen.takeByText(text, fits, Number.POSITIVE_INFINITY);
    for (const tool of tools) this.see(tool, model);
    return tools.length > 0;
  }

  /** A prompt that holds the result shows that the call is done, whatever the clocks say. */
  private see(tool: RunCall, model: RunCall): void {
    this.end(tool);
    model.sawResultOf ??= [];
    model.sawResultOf.push(tool);
  }
}
