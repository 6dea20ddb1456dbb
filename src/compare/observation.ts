import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { allSessions, numberIn, type Run, readRun, textIn } from "../behaviour/run.ts";
import type { Kg } from "../graph/types.ts";
import { unrecordedIn } from "../graph/unrecorded.ts";
import type { ToolArguments } from "./labels.ts";
import { Profile } from "./profile.ts";
import { TypeCounts } from "./type-counts.ts";

/** One session of a suite. */
export interface CaseRun {
  caseId: string;
  sessionId: string;
  start: number;
  profile: Profile;
}

/** All that a comparison needs of one run. */
export interface Observation {
  /** What messages call it. */
  name: string;
  whole: Profile;
  types: TypeCounts;
  legacy: boolean;
  invalidRows: number;
  /** The attribute that its sessions' cases were read from. */
  caseKey: string | undefined;
  cases: CaseRun[];
}

/** Reads a run, a part of its graph at a time. */
export class Observer {
  private readonly seen: Observation;
  private readonly toolArguments: ToolArguments;
  private caseless: string | undefined;

  constructor(name: string, toolArguments: ToolArguments) {
    const [whole, types] = [new Profile(toolArguments), new TypeCounts()];
    this.seen = { name, whole, types, legacy: false, invalidRows: 0, caseKey: undefined, cases: [] };
    this.toolArguments = toolArguments;
  }

  add(run: Run): void {
    const { seen } = this;
    seen.types.add(run.index);
    seen.legacy ||= unrecordedIn(run.graph.nodes).length > 0;
    seen.whole.sessions += run.sessions.length;
    for (const session of allSessions(run)) {
      const { node } = session;
      const [caseId, sessionId] = [textIn(node.caseId), textIn(node.sessionId) ?? ""];
      seen.whole.add(run, session);
      seen.invalidRows += numberIn(node.invalidRowCount) ?? 0;
      seen.caseKey ??= textIn(node.caseKey);
      if (caseId === undefined) this.caseless ??= sessionId;
      else {
        const profile = new Profile(this.toolArguments);
        profile.sessions = 1;
        profile.add(run, session);
        seen.cases.push({ caseId, sessionId, start: numberIn(node.startTime) ?? 0, profile });
      }
    }
  }

  /** Throws for a run without calls, and for a session without its case. */
  finish(): Observation {
    const { name, whole, caseKey } = this.seen;
    if (whole.calls === 0) throw new InputError(`${name} is empty: it holds no call, so there is nothing to compare`);
    if (caseKey !== undefined && this.caseless !== undefined)
      throw new InputError(
        `session ${quoted(this.caseless)} of ${name} has no attribute ${quoted(caseKey)} to name its case`,
      );
    return this.seen;
  }
}

export function observe(parts: Iterable<Kg>, name: string, toolArguments: ToolArguments): Observation {
  const observer = new Observer(name, toolArguments);
  for (const part of parts) observer.add(readRun(part));
  return observer.finish();
}

/** Throws unless the run's cases come from `caseKey`, or both are absent. */
export function assertCaseKey({ name, caseKey: own }: Observation, caseKey: string | undefined): void {
  if (own === caseKey) return;
  const words = (key: string | undefined): string =>
    key === undefined ? "no case key" : `the case key ${quoted(key)}`;
  throw new InputError(
    `${name} was normalized with ${words(own)}, where the comparison uses ${words(caseKey)}; normalize all sides alike`,
  );
}
