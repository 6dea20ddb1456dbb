/** A graph document a session at a time, for exports whose graph would not fit in memory. */
import { inPieces } from "../../base/json.ts";
import { type StoredTexts, TextStore } from "../../base/text-store.ts";
import { Summary, type SummaryData } from "../../behaviour/summary.ts";
import { documentOf } from "../../graph/document.ts";
import { mergeKg } from "../../graph/merge.ts";
import type { AnyKg } from "../../graph/types.ts";
import { Catalog } from "../../normalize/catalog.ts";
import type { DescribedSession } from "../../normalize/describe.ts";
import { inSessionOrder, type SessionPlace } from "../../normalize/session.ts";
import { writeSession } from "../../normalize/session-graph.ts";
import type { Part } from "../parts.ts";

export interface WrittenSessions {
  texts: StoredTexts;
  sessions: (SessionPlace & Record<keyof AnyKg, number[]>)[];
  structure: AnyKg;
  size: Record<keyof AnyKg, number>;
  summary: SummaryData;
  /** In place of all that, where the input is a graph document itself. */
  document?: AnyKg;
}

/** `held` characters may wait in memory until the sessions are in order. */
export function writeParts(parts: Iterable<Part>, { held }: { held: number }): WrittenSessions {
  const [store, catalog, summary] = [new TextStore(held), new Catalog(), new Summary()];
  const [sessions, size] = [[] as WrittenSessions["sessions"], { nodes: 0, edges: 0 }];
  const put = (graph: AnyKg, list: keyof AnyKg): number[] => {
    size[list] += graph[list].length;
    return Array.from(inPieces(graph[list], ",\n"), (text) => store.add(text));
  };
  let document: AnyKg | undefined;
  for (const part of parts) {
    if (part.isDocument) document = part.graph();
    else summary.add(part.sessions);
    for (const session of document ? [] : (part.sessions as DescribedSession[])) {
      const [graph, { start, label, key }] = [{ nodes: [], edges: [] }, session.source];
      writeSession(session, catalog, graph);
      sessions.push({ start, label, key, nodes: put(graph, "nodes"), edges: put(graph, "edges") });
    }
  }
  return {
    texts: store.share(),
    sessions,
    structure: catalog.structure.toGraph(),
    size,
    summary: summary.toData(),
    document,
  };
}

/** The same bytes as the document of the whole graph, and how many nodes and edges it has. */
export function joinDocument(all: WrittenSessions[]): { text: Iterable<string>; size: WrittenSessions["size"] } {
  const structure = mergeKg(all.map((each) => each.structure));
  const sessions = all
    .flatMap(({ texts, sessions }) => sessions.map((session) => ({ ...session, texts })))
    .sort(inSessionOrder);
  function* textsOf(list: keyof AnyKg): Generator<string> {
    for (const session of sessions) for (const piece of session[list]) yield TextStore.read(session.texts, piece);
    yield* inPieces(structure[list], ",\n");
  }
  const count = (list: keyof AnyKg): number =>
    all.reduce((total, { size }) => total + size[list], structure[list].length);
  return {
    text: documentOf(textsOf("nodes"), textsOf("edges")),
    size: { nodes: count("nodes"), edges: count("edges") },
  };
}
