import { compareText, ensure } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { inputOf } from "../behaviour/content.ts";
import { allSessions, numberIn, type Run, type RunCall, readRun, textIn } from "../behaviour/run.ts";
import type { Kg } from "../graph/types.ts";
import { unrecordedIn } from "../graph/unrecorded.ts";
import { type ArgumentDigests, digestArguments, type ToolArguments } from "./arguments.ts";
import { CaseCollector, type CaseRecord, type Examples } from "./case-record.ts";
import { trialOf } from "./trial.ts";
import { TypeCounts } from "./type-counts.ts";

/** All that a comparison needs of one run. */
export interface Observation {
  /** What messages call it. */
  name: string;
  /** The attributes that its sessions' cases and scores were read from. */
  caseKey?: string;
  scoreKey?: string;
  /** By name. One entry where there is no case key. */
  cases: CaseRecord[];
  examples: Examples;
  types?: TypeCounts;
  /** Its sessions are those of a baseline, so a case that the references lack is a change and needs no judging. */
  isBaseline?: boolean;
  invalidRows: number;
  /** What its graph says that it does not record, such as "owners". */
  unrecorded: Set<string>;
  /** It has merged calls, and was stored before those kept their other names. */
  lacksOtherNames?: boolean;
  /** Tools whose arguments were asked for and are not recorded whole. */
  lackingArguments: Set<string>;
  /** `tool:path` for each argument that was asked for and found. */
  foundArguments: Set<string>;
}

export function emptyObservation(name: string): Observation {
  const [unrecorded, lackingArguments, foundArguments] = [new Set<string>(), new Set<string>(), new Set<string>()];
  return { name, cases: [], examples: new Map(), invalidRows: 0, unrecorded, lackingArguments, foundArguments };
}

/** Reads a run, a part of its graph at a time. */
export class Observer {
  private readonly seen: Observation;
  private readonly cases = new Map<string | undefined, CaseCollector>();
  private readonly toolArguments: Map<string, string[]>;
  private calls = 0;
  private caseless: string | undefined;

  constructor(name: string, toolArguments: ToolArguments) {
    this.seen = { ...emptyObservation(name), types: new TypeCounts() };
    this.toolArguments = new Map(Object.entries(toolArguments));
  }

  add(run: Run): void {
    const { seen } = this;
    seen.types?.add(run.index);
    for (const session of allSessions(run)) {
      const { node, calls } = session;
      const caseId = textIn(node.caseId);
      this.calls += calls.length;
      seen.invalidRows += numberIn(node.invalidRowCount) ?? 0;
      seen.lacksOtherNames ||= calls.some(
        (call) => call.node.spanIds !== undefined && call.node.mergeEvidence === undefined,
      );
      seen.caseKey ??= textIn(node.caseKey);
      seen.scoreKey ??= textIn(node.scoreKey);
      for (const what of unrecordedIn([node, ...calls.map((call) => call.node)])) seen.unrecorded.add(what);
      if (caseId === undefined) this.caseless ??= textIn(node.sessionId) ?? "";
      const trial = trialOf(session, this.digestsOf(run, calls));
      ensure(this.cases, caseId, () => new CaseCollector()).addTrial(trial, calls, numberIn(node.startTime) ?? 0);
    }
  }

  /** Throws for a run without calls, and for a session without its case. */
  finish(): Observation {
    const { name, caseKey, examples } = this.seen;
    if (this.calls === 0) throw new InputError(`${name} is empty: it holds no call, so there is nothing to compare`);
    if ((caseKey !== undefined || this.cases.size > 1) && this.caseless !== undefined)
      throw new InputError(
        `session ${quoted(this.caseless)} of ${name} has no attribute ${quoted(caseKey)} to name its case`,
      );
    const cases = [...this.cases].sort(([a], [b]) => compareText(a, b)).map(([id, own]) => own.finish(id, examples));
    return { ...this.seen, cases };
  }

  private digestsOf(run: Run, calls: RunCall[]): Map<RunCall, ArgumentDigests> {
    const digests = new Map<RunCall, ArgumentDigests>();
    for (const call of this.toolArguments.size > 0 ? calls : []) {
      const paths = call.kind === "tool" ? this.toolArguments.get(call.name) : undefined;
      const input = paths && !call.node.inputIncomplete ? inputOf(run, call) : undefined;
      if (paths && input === undefined) this.seen.lackingArguments.add(call.name);
      if (!paths || input === undefined) continue;
      const own = digestArguments(input, paths);
      for (const path of own.found) this.seen.foundArguments.add(`${call.name}:${path}`);
      digests.set(call, own);
    }
    return digests;
  }
}

export function observe(parts: Iterable<Kg>, name: string, toolArguments: ToolArguments): Observation {
  const observer = new Observer(name, toolArguments);
  for (const part of parts) observer.add(readRun(part));
  return observer.finish();
}

/** Throws unless the run's cases, or its scores, come from the attribute `wanted`, or both are absent. */
export function assertKey(run: Observation, what: "case" | "score", wanted: string | undefined): void {
  const own = run[`${what}Key`];
  if (own === wanted) return;
  const words = (key: string | undefined): string =>
    key === undefined ? `no ${what} key` : `the ${what} key ${quoted(key)}`;
  throw new InputError(
    `${run.name} was normalized with ${words(own)}, where the comparison uses ${words(wanted)}; normalize all sides alike`,
  );
}
