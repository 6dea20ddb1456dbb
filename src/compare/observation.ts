import { compareText, ensure, groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { readSessions } from "../behaviour/read-sessions.ts";
import { numberIn, type RunCall, type RunSession, textIn } from "../behaviour/run.ts";
import { GraphIndex } from "../graph/graph-index.ts";
import type { AnyKg } from "../graph/types.ts";
import { unrecordedIn } from "../graph/unrecorded.ts";
import { type ArgumentDigests, digestArguments, type ToolArguments } from "./arguments.ts";
import { CaseCollector, type CaseRecord, type Examples, joinRecords } from "./case-record.ts";
import { sourcesOf } from "./sources.ts";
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

/** Some sessions, and their graph for a side whose nodes and edges are counted. */
interface Observed {
  sessions: RunSession[];
  graph(): AnyKg;
}

export interface ObserverOptions {
  name: string;
  toolArguments: ToolArguments;
  /** Whether to count nodes and edges by type, for which the graph must be built. */
  countsTypes: boolean;
  /** `false` leaves out where arguments came from. */
  lineage?: boolean;
  /** Whether measures keep the id of their session, so that a page can link to it. */
  namesSessions?: boolean;
}

/** What was seen in some of a run's sessions. */
export interface PartialObservation extends Observation {
  calls: number;
  /** The first of the sessions that have no case. */
  caseless?: string;
}

/** Reads a run, a part at a time. */
export class Observer {
  private readonly seen: PartialObservation;
  private readonly cases = new Map<string | undefined, CaseCollector>();
  private readonly lineage: boolean;
  private readonly namesSessions: boolean;
  private readonly toolArguments: Map<string, string[]>;

  constructor({ name, toolArguments, countsTypes, lineage = true, namesSessions = false }: ObserverOptions) {
    this.namesSessions = namesSessions;
    this.lineage = lineage;
    this.seen = { ...emptyObservation(name), calls: 0, types: countsTypes ? new TypeCounts() : undefined };
    this.toolArguments = new Map(Object.entries(toolArguments));
  }

  add(part: Observed): void {
    const { seen } = this;
    seen.types?.add(new GraphIndex(part.graph()));
    for (const session of part.sessions) {
      const { node, calls } = session;
      const [caseId, sessionId = ""] = [textIn(node.caseId), textIn(node.sessionId)];
      seen.calls += calls.length;
      seen.invalidRows += numberIn(node.invalidRowCount) ?? 0;
      seen.lacksOtherNames ||= calls.some(
        (call) => call.node.spanIds !== undefined && call.node.mergeEvidence === undefined,
      );
      seen.caseKey ??= textIn(node.caseKey);
      seen.scoreKey ??= textIn(node.scoreKey);
      const marked = [session, ...calls].filter((each) => each.node.unrecorded !== undefined);
      for (const what of marked.length > 0 ? unrecordedIn(marked.map((each) => each.node)) : [])
        seen.unrecorded.add(what);
      if (caseId === undefined && sessionId <= (seen.caseless ?? sessionId)) seen.caseless = sessionId;
      const trial = trialOf(session, this.digestsOf(calls), this.lineage ? sourcesOf(session) : {});
      if (this.namesSessions) trial.measures.session = sessionId;
      ensure(this.cases, caseId, () => new CaseCollector()).addTrial(trial, session);
    }
  }

  finish(): PartialObservation {
    return { ...this.seen, cases: [...this.cases].map(([id, own]) => own.finish(id, this.seen.examples)) };
  }

  private digestsOf(calls: RunCall[]): Map<RunCall, ArgumentDigests> {
    const digests = new Map<RunCall, ArgumentDigests>();
    for (const call of this.toolArguments.size > 0 ? calls : []) {
      const paths = call.kind === "tool" ? this.toolArguments.get(call.name) : undefined;
      const input = paths && !call.node.inputIncomplete ? call.input : undefined;
      if (paths && input === undefined) this.seen.lackingArguments.add(call.name);
      if (!paths || input === undefined) continue;
      const own = digestArguments(input, paths);
      for (const path of own.found) this.seen.foundArguments.add(`${call.name}:${path}`);
      digests.set(call, own);
    }
    return digests;
  }
}

export function observeParts(parts: Iterable<Observed>, options: ObserverOptions): PartialObservation {
  const observer = new Observer(options);
  for (const part of parts) observer.add(part);
  return observer.finish();
}

/** Throws for a run without calls, and for a session without its case. Only a single part can have counted types. */
export function joinObservations(all: PartialObservation[]): Observation {
  const first = all.find(({ cases }) => cases.length > 0) ?? (all[0] as PartialObservation);
  const { name, caseKey } = first;
  if (all.every(({ calls }) => calls === 0))
    throw new InputError(`${name} is empty: it holds no call, so there is nothing to compare`);
  const byCase = groupBy(
    all.flatMap(({ cases }) => cases),
    (record) => record.case ?? null,
  );
  const [caseless] = all.flatMap((each) => each.caseless ?? []).sort();
  if ((caseKey !== undefined || byCase.size > 1) && caseless !== undefined)
    throw new InputError(`session ${quoted(caseless)} of ${name} has no attribute ${quoted(caseKey)} to name its case`);
  const examples: Examples = new Map(all.flatMap((each) => [...each.examples]));
  const cases = [...byCase.values()].map((own) =>
    own.length === 1
      ? (own[0] as CaseRecord)
      : joinRecords(
          own[0]?.case,
          own.map((record) => ({ record, runOf: Number })),
          examples,
        ),
  );
  const union = (key: "lackingArguments" | "foundArguments"): Set<string> =>
    new Set(all.flatMap((each) => [...each[key]]));
  const [lackingArguments, foundArguments] = [union("lackingArguments"), union("foundArguments")];
  return {
    ...first,
    cases: cases.sort((a, b) => compareText(a.case, b.case)),
    examples,
    lackingArguments,
    foundArguments,
  };
}

export function observe(graph: AnyKg, name: string, toolArguments: ToolArguments, lineage?: boolean): Observation {
  const part = { sessions: readSessions(graph), graph: () => graph };
  return joinObservations([observeParts([part], { name, toolArguments, countsTypes: true, lineage })]);
}

/** Throws unless the run's cases, or its scores, come from the attribute `wanted`, or both are absent. */
export function assertKey(run: Observation, what: "case" | "score", wanted: string | undefined): void {
  const own = run[`${what}Key`];
  if (own === wanted) return;
  const words = (key: string | undefined): string =>
    key === undefined ? `no ${what} key` : `the ${what} key ${quoted(key)}`;
  throw new InputError(
    `${run.name} was normalized with ${words(own)}, where the comparison uses ${words(wanted)}; normalize all sides alike, with the same ${what}Key or --${what}-key`,
  );
}
