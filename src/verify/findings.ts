import { compareText } from "../base/collections.ts";
import { quoted, shown } from "../base/text.ts";
import { type GraphIndex, hasId } from "../graph/graph-index.ts";
import { BUILT_IN, type Ontology } from "../graph/ontology.ts";
import { type FindingCode, REMEDIES } from "./codes.ts";
import type { Finding } from "./report.ts";

const NOUNS = new Map([
  ["MAS", "application"],
  ["Agent", "agent"],
  ["LLM", "model"],
  ["Tool", "tool"],
  ["Session", "session"],
  ["MASCall", "application call"],
  ["AgentCall", "agent call"],
  ["LLMCall", "model call"],
  ["ToolCall", "tool call"],
  ["ProcessingCall", "processing call"],
]);

/** The ways from a node without a span to a nearby one that has one: edge types, and whether to follow them backwards. */
const TOWARDS_A_SPAN: [type: string, backwards: boolean][] = [
  ["hasMASCall", false],
  ["hasAgentCall", false],
  ["hasDirectCall", false],
  ["correspondsToTransition", true],
  ["hasInitialState", true],
  ["hasFinalState", true],
  ["executesAgent", true],
  ["executesLLM", true],
  ["executesTool", true],
  ["executesSession", true],
  ["hasProcessingCall", true],
];

const MAX_HOPS = 4;

export interface FindingDetails {
  severity?: Finding["severity"];
  property?: string;
  spanId?: string;
}

/** Makes findings that speak of a graph's agents, tools and spans. */
export class FindingWriter {
  private readonly index: GraphIndex;
  private readonly ontology: Ontology;
  private readonly nearestSpans = new Map<number, string | undefined>();

  constructor(index: GraphIndex, ontology: Ontology = BUILT_IN) {
    this.ontology = ontology;
    this.index = index;
  }

  /** A node in words. The name of a State, or of a node of unknown type, could be recorded text, and is not used. */
  describe(position: number): string {
    const node = this.index.nodes[position];
    if (!node) return `the missing node ${quoted(this.index.danglingIds[position - this.index.nodes.length])}`;
    const lineage = this.ontology.classes.get(node.node_type)?.lineage;
    const noun = NOUNS.get(lineage?.find((type) => NOUNS.has(type)) ?? "");
    if (noun && typeof node.name === "string") return `${noun} ${quoted(node.name)}`;
    if (noun && typeof node.spanId === "string") return `the ${noun} in span ${shown(node.spanId)}`;
    const kind = noun ?? (lineage ? node.node_type : "node");
    return hasId(node.id) ? `${kind} ${quoted(node.id)}` : `${kind} number ${position + 1}`;
  }

  finding(code: Finding["code"], position: number | undefined, message: string, details: FindingDetails = {}): Finding {
    const remedy = Object.hasOwn(REMEDIES, code) ? REMEDIES[code as FindingCode] : REMEDIES.custom_shape;
    const finding: Finding = { code, severity: details.severity ?? "violation", message, remedy };
    const id = position === undefined ? undefined : this.index.nodes[position]?.id;
    const spanId = details.spanId ?? (position === undefined ? undefined : this.spanNear(position, MAX_HOPS));
    if (hasId(id)) finding.node_id = id;
    if (details.property !== undefined) finding.property = details.property;
    if (spanId !== undefined) finding.span_id = spanId;
    return finding;
  }

  private spanNear(position: number, hops: number): string | undefined {
    const spanId = this.index.nodes[position]?.spanId;
    if (hasId(spanId) || hops === 0) return hasId(spanId) ? spanId : undefined;
    const key = position * (MAX_HOPS + 1) + hops;
    if (!this.nearestSpans.has(key)) {
      const { index } = this;
      const around = TOWARDS_A_SPAN.flatMap(([type, back]) =>
        (back ? index.sources(type) : index.targets(type))(position),
      );
      // The least id, so that the order of the edges does not show.
      const least = (further: number): string | undefined =>
        around.flatMap((next) => this.spanNear(next, further) ?? []).sort()[0];
      this.nearestSpans.set(key, least(0) ?? least(hops - 1));
    }
    return this.nearestSpans.get(key);
  }
}

const SORT_KEYS = ["code", "node_id", "property", "span_id", "message", "severity"] as const;

function compareFindings(a: Finding, b: Finding): number {
  for (const key of SORT_KEYS) {
    const order = compareText(a[key], b[key]);
    if (order !== 0) return order;
  }
  return 0;
}

/** Each finding once, in an order that does not depend on how they were found. */
export function sortAndDedupe(findings: Finding[]): Finding[] {
  return findings
    .sort(compareFindings)
    .filter((finding, at) => at === 0 || compareFindings(finding, findings[at - 1] as Finding) !== 0);
}
