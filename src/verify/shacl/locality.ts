import type { Term } from "@rdfjs/types";
import { isA, type Ontology } from "../../graph/ontology.ts";
import { termName } from "../../rdf/terms.ts";
import { SH, type ShapesGraph } from "./shapes-graph.ts";

/** Whether a class has members that sessions share. A user's class may have, unless it is under one of a session's. */
const isShared = (name: string, ontology: Ontology): boolean =>
  !["ExecutionElement", "TrajectoryElement", "Artifact"].some((ofSession) => isA(name, ofSession, ontology));

function staysInSession(term: Term, ontology: Ontology): boolean {
  const edge = ontology.edges.get(termName(term.value, ontology) ?? "");
  return edge !== undefined && ![...edge.domain, ...edge.range].some((name) => isShared(name, ontology));
}

/**
 * Whether a user's shapes give the same findings on a graph's sessions one by one. They do if they start only at calls
 * and States, and can reach nothing that sessions share: no structural node, and no value or class by an inverse step.
 */
export function isSessionLocal(quads: ShapesGraph["quads"], ontology: Ontology): boolean {
  return quads.every(({ subject, predicate, object }) => {
    const name = termName(object.value, ontology) ?? "";
    if (predicate.value === `${SH}targetClass`) return ontology.classes.has(name) && !isShared(name, ontology);
    if (predicate.value.startsWith(`${SH}target`) || object.value.endsWith("#Class")) return false;
    // A built-in shape that is given a new target or constraint may follow any edge.
    if ([subject, object].some(({ value }) => /Shape$|Executes$/.test(termName(value) ?? ""))) return false;
    if (predicate.value === `${SH}inversePath`) return staysInSession(object, ontology);
    return !ontology.edges.has(name) || staysInSession(object, ontology);
  });
}
