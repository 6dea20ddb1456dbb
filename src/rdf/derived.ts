/** The properties that only RDF has. They are worked out from a graph, and are in no graph document. */

import { append } from "../base/collections.ts";
import type { GraphIndex, Neighbours } from "../graph/graph-index.ts";
import { PREFIXES } from "../graph/namespaces.ts";
import { isA, type Ontology } from "../graph/ontology.ts";
import type { AnyNode } from "../graph/types.ts";

interface Derived {
  iri: string;
  /** The local name of the XSD datatype of its values. Without one it links nodes. */
  datatype?: string;
  reader?(index: GraphIndex, ontology: Ontology): (node: AnyNode) => string | undefined;
  links?(index: GraphIndex, inverse: boolean): Neighbours;
}

const YEAR_10000 = 253402300800;
const NONE: readonly never[] = [];

/** 0 is what `norm` and some SDKs write for a time that they do not know. */
const isTime = (seconds: unknown): seconds is number =>
  typeof seconds === "number" && seconds > 0 && seconds < YEAR_10000;

function dateTimeOf(seconds: number): string {
  // The fraction is taken off first: the product of the whole time and a million would be rounded twice.
  const micros = Math.round((seconds % 1) * 1e6);
  const second = new Date((Math.floor(seconds) + Math.floor(micros / 1e6)) * 1000).toISOString().slice(0, 19);
  return `${second}.${String(micros % 1e6).padStart(6, "0")}Z`;
}

/** The times of a bridge, or of a session from a step trace, were read from no clock. */
function timeReader(key: "startTime" | "endTime"): Derived["reader"] {
  return ({ nodes }) => {
    const madeUp = new Set(nodes.filter((node) => node.syntheticTimes === true).map((node) => node.sessionId));
    return (node) => {
      const { [key]: time, startTime, endTime } = node;
      if (!isTime(time) || node.synthetic === true || madeUp.has(node.sessionId)) return undefined;
      return isTime(startTime) && isTime(endTime) && endTime < startTime ? undefined : dateTimeOf(time);
    };
  };
}

const CALL_KINDS = Object.entries({ LLMCall: "llm", ToolCall: "tool", ProcessingCall: "processing" });

const callKind: Derived["reader"] = (_index, ontology) => (node) =>
  node.synthetic === true ? undefined : CALL_KINDS.find(([type]) => isA(node.node_type, type, ontology))?.[1];

function inferredHandoffs({ edges, edgesByType, from, to }: GraphIndex, inverse: boolean): Neighbours {
  const [near, far] = inverse ? [to, from] : [from, to];
  const ends = new Map<number, number[]>();
  for (const edge of edgesByType.get("handsOffTo") ?? [])
    if (edges[edge]?.inferred === true) append(ends, near[edge] as number, far[edge] as number);
  return (position) => ends.get(position) ?? NONE;
}

/** By key. A key has its prefix, so that it is no key of a graph document. */
export const DERIVED: ReadonlyMap<string, Derived> = new Map(
  Object.entries<Derived>({
    "prov:startedAtTime": {
      iri: `${PREFIXES.prov}startedAtTime`,
      datatype: "dateTime",
      reader: timeReader("startTime"),
    },
    "prov:endedAtTime": { iri: `${PREFIXES.prov}endedAtTime`, datatype: "dateTime", reader: timeReader("endTime") },
    "okg:callKind": { iri: `${PREFIXES.okg}callKind`, datatype: "string", reader: callKind },
    "okg:inferredHandoffTo": { iri: `${PREFIXES.okg}inferredHandoffTo`, links: inferredHandoffs },
  }),
);
