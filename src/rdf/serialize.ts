import type { Quad } from "@rdfjs/types";
import type { AnyKg } from "../graph/types.ts";
import { projectionOf } from "./json-ld.ts";
import { CLASS_QUADS, type Projection } from "./projection.ts";
import { PREFIXES } from "./terms.ts";

/** The text of a graph in an RDF syntax, a node at a time. `quadsAt` may choose among a node's triples. */
export async function rdfText(
  kg: AnyKg,
  format: "Turtle" | "N-Quads",
  quadsAt = (projection: Projection, position: number): Quad[] => projection.quadsAt(position),
): Promise<Iterable<string>> {
  const projection = projectionOf(kg, format === "Turtle" ? "toTurtle" : "toNQuads");
  const { Writer } = await import("n3");
  return (function* (): Generator<string> {
    const pieces: string[] = [];
    const sink = {
      write(piece: string, _encoding: string, done?: () => void): void {
        pieces.push(piece);
        done?.();
      },
    };
    const writer = new Writer(sink, { format, prefixes: { ...PREFIXES }, end: false });
    for (const position of projection.subjects()) {
      writer.addQuads(quadsAt(projection, position));
      if (pieces.length > 0) yield pieces.splice(0).join("");
    }
    writer.addQuads([...CLASS_QUADS]);
    writer.end();
    yield pieces.join("");
  })();
}

/** The triples of `toJsonLd`, as Turtle. */
export async function toTurtle(kg: AnyKg): Promise<string> {
  return [...(await rdfText(kg, "Turtle"))].join("");
}

/** The triples of `toJsonLd`, as N-Quads in the default graph. */
export async function toNQuads(kg: AnyKg): Promise<string> {
  return [...(await rdfText(kg, "N-Quads"))].join("");
}
