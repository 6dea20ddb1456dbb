import { nodeId } from "../../graph/ids.ts";
import type { Micros } from "../../spans/time.ts";
import { sameText, type Text } from "../read/payload.ts";

/** States that become one form a tree, and its root stands for them all. */
export class State {
  /** When its call starts or ends. */
  readonly time: Micros;
  text: Text | undefined;
  /** How many links leave it and reach it, while the calls of one container are joined. */
  leaving = 0;
  arriving = 0;
  /** What its id derives from. */
  private readonly source: { key: string };
  private readonly suffix: string;
  private knownId: string | undefined;
  private same: State | undefined;

  constructor(source: { key: string }, suffix: string, time: Micros, text?: Text) {
    this.source = source;
    this.suffix = suffix;
    this.time = time;
    this.text = text;
  }

  get id(): string {
    this.knownId ??= nodeId("state", this.source.key + this.suffix);
    return this.knownId;
  }

  get root(): State {
    let root: State = this;
    while (root.same) {
      root.same = root.same.same ?? root.same;
      root = root.same;
    }
    return root;
  }

  /** Becomes one with `next` if they are equal, or if one has no recorded content and the join is one to one. */
  tryToJoin(next: State): boolean {
    const a = this.root;
    const b = next.root;
    if (a === b) return true;
    const oneToOne = this.leaving === 1 && next.arriving === 1;
    if (!sameText(a.text, b.text) && !(oneToOne && (!a.text || !b.text))) return false;
    b.same = a;
    a.text ??= b.text;
    return true;
  }
}

/** The States before and after an execution. */
export interface Step {
  initial: State;
  final: State;
}
