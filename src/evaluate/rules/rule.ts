import { groupBy } from "../../base/collections.ts";
import type { Pricing } from "../../behaviour/cost/index.ts";
import { type CallKind, namesOf, type RunCall, type RunSession } from "../../behaviour/run.ts";
import { type Unknown, unknownsOf } from "../../behaviour/unknowns.ts";
import type { NameTest } from "./names.ts";

export function isNamed(call: RunCall, test: NameTest): boolean {
  return namesOf(call).some(test);
}

/** One session, as the rules look at it. */
export class Subject {
  readonly session: RunSession;
  readonly unknowns: Unknown[];
  readonly pricing: Pricing;
  private readonly byKind: Map<CallKind, RunCall[]>;

  constructor(session: RunSession, pricing: Pricing, unknowns = unknownsOf(session)) {
    this.session = session;
    this.pricing = pricing;
    this.unknowns = unknowns;
    this.byKind = groupBy(session.calls, ({ kind }) => kind);
  }

  calls(kind: CallKind): RunCall[] {
    return this.byKind.get(kind) ?? [];
  }

  /** Why there may be more of something than the spans show. */
  hidden(...what: Unknown["hides"][]): string | undefined {
    return this.unknowns.find(({ hides }) => what.includes(hides))?.reason;
  }

  /** The tool calls that may have run without a span, of all or of some names. */
  unseenTools(test: NameTest = () => true): Unknown[] {
    return this.unknowns.filter(({ hides, tool }) => hides === "tool" && (tool === undefined || test(tool)));
  }

  /** Why there may be calls of a kind, or of some names, that the spans do not show. */
  blindTo(kind: CallKind, test?: NameTest): string | undefined {
    const unseen = kind === "tool" ? this.unseenTools(test)[0]?.reason : undefined;
    const none = kind !== "tool" && this.calls(kind).length === 0 ? `no ${kind} call is recorded` : undefined;
    return unseen ?? this.hidden("calls") ?? none;
  }
}

/** How one session stands to a rule. */
export type Standing =
  | { kind: "kept" }
  | { kind: "broken"; reason: string; call?: RunCall }
  /** The spans do not record what the rule needs. */
  | { kind: "unknown"; reason: string }
  /** The rule is about something that did not happen. Some session must give it something to judge. */
  | { kind: "idle"; reason: string };

export interface Rule {
  /** As the rules spell it, such as `limits.turns: 3`. */
  name: string;
  /** It says how well the task is done, so a pass rate covers it. Every session must keep any other rule. */
  isGoal?: boolean;
  judge(subject: Subject): Standing;
}

export function broken(reason: string, call?: RunCall): Standing {
  return { kind: "broken", reason, call };
}

export function keptUnless(unknown?: string): Standing {
  return unknown === undefined ? { kind: "kept" } : { kind: "unknown", reason: unknown };
}

/** A standing that rests on calls being absent holds only where none can be hidden. */
export function unless(unknown: string | undefined, standing: Standing): Standing {
  return unknown === undefined ? standing : keptUnless(unknown);
}
