/** Retrieved documents and evaluation results, as facts of the call or session that has them. */
import { append } from "../../base/collections.ts";
import { figure, shown } from "../../base/text.ts";
import { textIn } from "../../behaviour/run.ts";
import type { AnyKg, AnyNode } from "../../graph/types.ts";
import { pageText } from "./content.ts";
import type { PageArtifact } from "./data.ts";

/** Of one kind, for one call. */
const MAX_ARTIFACTS = 20;

/** By the id of the call or session. */
export type Artifacts = Map<unknown, PageArtifact[]>;

const scoreOf = ({ score }: AnyNode): string[] =>
  typeof score === "number" ? [`score ${Number(score.toPrecision(4))}`] : [];

const KINDS = {
  retrieved: {
    label: "retrieved",
    words: (node: AnyNode) => [shown(node.documentId ?? `document ${shown(node.rank)}`), ...scoreOf(node)],
    text: (node: AnyNode) => node.content,
  },
  hasEvaluation: {
    label: "evaluation",
    words: (node: AnyNode) => [shown(node.name), ...[node.scoreLabel ?? []].flat().map(shown), ...scoreOf(node)],
    text: (node: AnyNode) => node.explanation,
  },
};

export function artifactsIn({ nodes, edges }: AnyKg, withContent: boolean): Artifacts {
  const artifacts: Artifacts = new Map();
  const byId = new Map(
    nodes
      .filter(({ node_type }) => node_type === "RetrievedDocument" || node_type === "EvaluationResult")
      .map((node) => [node.id, node]),
  );
  if (byId.size === 0) return artifacts;
  for (const [type, { label, words, text }] of Object.entries(KINDS)) {
    const held = new Map<unknown, AnyNode[]>();
    for (const { edge_type, from_id, to_id } of edges) {
      const node = edge_type === type && byId.get(to_id);
      if (node) append(held, from_id, node);
    }
    for (const [holder, all] of held) {
      for (const node of all.sort((a, b) => Number(a.rank) - Number(b.rank) || 0).slice(0, MAX_ARTIFACTS)) {
        const recorded = withContent ? textIn(text(node)) : undefined;
        append(artifacts, holder, { label, words: words(node).join(", "), text: recorded && pageText(recorded) });
      }
      if (all.length > MAX_ARTIFACTS)
        append(artifacts, holder, { label, words: `and ${figure(all.length - MAX_ARTIFACTS)} more` });
    }
  }
  return artifacts;
}
