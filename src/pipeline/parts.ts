import { readSessions } from "../behaviour/read-sessions.ts";
import type { RunSession } from "../behaviour/run.ts";
import type { AnyKg } from "../graph/types.ts";
import { describe } from "../normalize/describe.ts";
import type { Session } from "../normalize/session.ts";
import { graphOf } from "../normalize/session-graph.ts";

/** Some whole sessions. Their graph is built only for those who ask, with the structural nodes that they mention. */
export interface Part {
  sessions: RunSession[];
  graph(): AnyKg;
  isDocument?: true;
}

/** Enough to share the cost of a part, and few enough to be gone before the garbage collector moves them. */
const CALLS_PER_PART = 500;
/** So much recorded text takes about the memory of one call. */
const CHARACTERS_PER_CALL = 2000;

/** A session's size in calls, with its text counted too. */
function sizeOf({ calls }: Session): number {
  let characters = 0;
  for (const { facts } of calls) characters += (facts.input?.text?.length ?? 0) + (facts.output?.text?.length ?? 0);
  return (calls.length || 1) + Math.floor(characters / CHARACTERS_PER_CALL);
}

export function partOfGraph(graph: AnyKg): Part {
  return { sessions: readSessions(graph), graph: () => graph, isDocument: true };
}

/** There is at least one part, which may be empty. */
export function* partsOfSessions(all: Iterable<Session>, callsPerPart = CALLS_PER_PART): Generator<Part> {
  const partOf = (sources: Session[]): Part => {
    const sessions = sources.map(describe);
    let graph: AnyKg | undefined;
    return { sessions, graph: () => (graph ??= graphOf(sessions)) };
  };
  let [waiting, calls] = [[] as Session[], 0];
  for (const session of all) {
    if (calls >= callsPerPart) {
      yield partOf(waiting);
      [waiting, calls] = [[], 0];
    }
    waiting.push(session);
    calls += sizeOf(session);
  }
  yield partOf(waiting);
}
