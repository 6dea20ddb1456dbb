/** Reads a side of a strict comparison without holding its graph: the elements go into buckets by their ids. */
import { crc32 } from "node:zlib";
import { MIB } from "../base/limits.ts";
import { labelOf } from "../base/text.ts";
import { Elements } from "../compare/elements.ts";
import { joinObservations, type Observation, Observer, type ObserverOptions } from "../compare/observation.ts";
import { edgeId } from "../graph/ids.ts";
import { withStructureLast } from "../graph/structure.ts";
import type { AnyEdge, AnyKg, AnyNode } from "../graph/types.ts";
import { type Input, partsOf } from "./input.ts";
import { BUCKETS, BucketWriter, readBucket } from "./spill.ts";

const HELD_TEXT = 8 * MIB;

export interface StrictSide {
  run: Observation;
  elements: Elements;
}

export function readStrictSide(input: Input, options: ObserverOptions): StrictSide {
  const [observer, elements] = [new Observer(options), new Elements()];
  const [nodes, edges] = [new BucketWriter(HELD_TEXT), new BucketWriter(HELD_TEXT)];
  function* graphs(): Generator<AnyKg> {
    for (const part of partsOf(input)) {
      observer.add(part);
      yield part.graph();
    }
  }
  for (const graph of input.document ? graphs() : withStructureLast(graphs())) {
    elements.note(graph);
    for (const node of graph.nodes) nodes.add(crc32(labelOf(node.id)) % BUCKETS, node);
    for (const edge of graph.edges) edges.add(crc32(edgeId(edge)) % BUCKETS, edge);
  }
  const [allNodes, allEdges] = [[nodes.finish()], [edges.finish()]];
  elements.pieces = (function* () {
    for (let at = 0; at < BUCKETS; at++)
      yield { nodes: [...readBucket<AnyNode>(allNodes, at)], edges: [...readBucket<AnyEdge>(allEdges, at)] };
  })();
  return { run: joinObservations([observer.finish()]), elements };
}
