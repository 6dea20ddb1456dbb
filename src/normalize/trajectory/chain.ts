import { groupBy, maxBy } from "../../base/collections.ts";
import type { Interval } from "../../behaviour/clock.ts";
import { type Junction, sequence } from "../../behaviour/sequence.ts";
import { keyOf } from "../../graph/ids.ts";
import type { Call } from "../calls/call.ts";
import { State, type Step } from "./states.ts";

/** A synthetic step between two States that follow one another and differ. */
export interface Bridge extends Step, Interval {
  key: string;
  /** Absent at the top level. */
  owner: Call | undefined;
}

/** The top-level call that ends last. `top` is the order of the top-level calls, where that is known already. */
export function lastCall(
  calls: Call[],
  top = sequence(calls.filter((call) => !call.host && !call.owner)),
): Call | undefined {
  return maxBy(top.at(-1)?.from.toReversed() ?? [], (call) => call.end);
}

/** The States of a session's calls, joined into one path from its beginning to its end. */
export class Trajectory {
  readonly steps = new Map<Call, Step>();
  readonly bridges: Bridge[] = [];
  readonly states: State[] = [];
  /** The step of the Session and its MASCall. */
  readonly whole: Step;
  readonly last: Call;

  /** `calls` are in the order of their starts, and there is at least one. */
  constructor(calls: Call[]) {
    for (const call of calls) {
      const initial = new State(call, "-in", call.start, call.facts.input);
      const final = new State(call, "-out", call.end, call.facts.output);
      this.steps.set(call, { initial, final });
      this.states.push(initial, final);
    }
    const children = groupBy(calls, (call) => call.host ?? call.owner ?? null);
    for (const [container, inside] of children) {
      if (!container) continue;
      this.chain(sequence(inside), this.stepOf(container), container.kind === "agent" ? container : container.owner);
    }
    const top = sequence(children.get(null) as Call[]);
    this.last = lastCall(calls, top) as Call;
    this.whole = { initial: this.stepOf(top[0]?.to[0] as Call).initial, final: this.stepOf(this.last).final };
    this.chain(top, this.whole, undefined);
  }

  private stepOf(call: Call): Step {
    return this.steps.get(call) as Step;
  }

  private chain(junctions: Junction<Call>[], around: Step, owner: Call | undefined): void {
    const links: Step[] = [];
    const link = (initial: State, final: State): void => {
      initial.leaving++;
      final.arriving++;
      links.push({ initial, final });
    };
    for (const { from, to } of junctions) {
      let ends = from.length > 0 ? from.map((call) => this.stepOf(call).final) : [around.initial];
      const starts = to.length > 0 ? to.map((call) => this.stepOf(call).initial) : [around.final];
      // Where many lead to many, they meet in a State of their own, which keeps the links linear.
      if (ends.length > 1 && starts.length > 1) {
        const { time } = maxBy(ends, (state) => state.time) as State;
        const hub = new State({ key: keyOf("hub", starts[0]?.id) }, "", time);
        this.states.push(hub);
        for (const end of ends) link(end, hub);
        ends = [hub];
      }
      for (const end of ends) for (const start of starts) link(end, start);
    }
    for (const { initial, final } of links) {
      if (initial.tryToJoin(final)) continue;
      const [start, end] = [initial.time, Math.max(initial.time, final.time)];
      this.bridges.push({ key: keyOf(initial.id, final.id), initial, final, start, end, owner });
    }
    for (const { initial, final } of links) initial.leaving = final.arriving = 0;
  }
}
