/** Tells which tool call's result a piece of a prompt is. */
import { ensure } from "../../base/collections.ts";
import { namesOf, type RunCall, textIn } from "../run.ts";
import { PhraseSearch, UNBOUNDED } from "./search.ts";
import { withoutBackslashEscapes, withoutPercentEscapes } from "./words.ts";

/** A result is recognised in other text by this many of its first characters. */
const HEAD = 200;

function headOf(result: string): string {
  const head = withoutBackslashEscapes(withoutPercentEscapes(result.slice(0, HEAD)));
  // The last word, or an escape before it, may be cut.
  return result.length > HEAD
    ? head.replace(/(?:[\\%]+\w*|(?<![\p{L}\p{N}])[\p{L}\p{N}]+(?:[\\%]+\w*)?)$/u, "") || head
    : head;
}

/** Calls in the order of their ends. */
class Queue {
  private readonly calls: RunCall[] = [];
  private next = 0;

  add(call: RunCall): void {
    this.calls.push(call);
  }

  get mayHaveSeveral(): boolean {
    return this.calls.length - this.next > 1;
  }

  /** Drops the calls before it. */
  first(waiting: Set<RunCall>): RunCall | undefined {
    while (this.next < this.calls.length && !waiting.has(this.calls[this.next] as RunCall)) this.next++;
    return this.calls[this.next];
  }
}

const newQueue = (): Queue => new Queue();

/** The tool calls that are done, and whose results no prompt has held yet. */
export class UnseenResults {
  private readonly waiting = new Set<RunCall>();
  private readonly byId = new Map<string | undefined, Queue>();
  private readonly byName = new Map<string | undefined, Queue>();
  private readonly withoutIdByName = new Map<string | undefined, Queue>();
  private readonly results: Map<RunCall, string>;
  private byText: { search: PhraseSearch<Queue>; queues: Map<RunCall, Queue | undefined> } | undefined;

  /** `results` are those of all of the session's tool calls that recorded one. */
  constructor(results: Map<RunCall, string>) {
    this.results = results;
  }

  add(call: RunCall): void {
    const id = textIn(call.node.toolCallId);
    this.waiting.add(call);
    if (id !== undefined) ensure(this.byId, id, newQueue).add(call);
    for (const name of namesOf(call)) {
      ensure(this.byName, name, newQueue).add(call);
      if (id === undefined) ensure(this.withoutIdByName, name, newQueue).add(call);
    }
    this.byText?.queues.get(call)?.add(call);
  }

  /** Mock models and some providers use an id again. The text then decides. */
  takeById(id: string | undefined, text: string): RunCall | undefined {
    const queue = this.byId.get(id);
    if (!queue?.first(this.waiting)) return undefined;
    const [byText] = queue.mayHaveSeveral ? this.takeByText(text, ({ node }) => node.toolCallId === id, 1) : [];
    return byText ?? this.take(queue);
  }

  /** Two ids that differ are of two calls. */
  takeByName(name: string | undefined, id: string | undefined): RunCall | undefined {
    return this.take((id === undefined ? this.byName : this.withoutIdByName).get(name));
  }

  /** Up to `limit` calls that `fit`, and whose results stand in a text. */
  takeByText(text: string, fits: (call: RunCall, result: string) => boolean, limit: number): RunCall[] {
    if (this.waiting.size === 0) return [];
    const found: Queue[] = [];
    this.textIndex().search(text, (queue) => found.push(queue));
    const taken: RunCall[] = [];
    const lengthOf = (queue: Queue): number => this.results.get(queue.first(this.waiting) as RunCall)?.length ?? 0;
    // A short result may also stand within a longer one.
    if (limit < found.length) found.sort((a, b) => lengthOf(b) - lengthOf(a));
    for (const queue of found) {
      const call = queue.first(this.waiting);
      if (call && taken.length < limit && fits(call, this.results.get(call) ?? ""))
        taken.push(this.take(queue) as RunCall);
    }
    return taken;
  }

  private take(queue: Queue | undefined): RunCall | undefined {
    const call = queue?.first(this.waiting);
    if (call) this.waiting.delete(call);
    return call;
  }

  /** Most sessions have ids, and never need it. */
  private textIndex(): PhraseSearch<Queue> {
    if (this.byText) return this.byText.search;
    const search = new PhraseSearch<Queue>();
    const queues = new Map(
      Array.from(this.results, ([call, text]) => [call, search.add(headOf(text), UNBOUNDED, newQueue)]),
    );
    for (const call of this.waiting) queues.get(call)?.add(call);
    this.byText = { search, queues };
    return search;
  }
}
