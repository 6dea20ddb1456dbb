import type { Quad } from "@rdfjs/types";
import { causeOf, ShapesError } from "../../base/errors.ts";
import { jsonLdOf } from "../../rdf/json-ld.ts";
import type { Projection } from "../../rdf/projection.ts";
import { viewOf } from "../../rdf/view.ts";
import type { Result } from "./result.ts";
import { screen } from "./screen.ts";
import type { ShapesGraph } from "./shapes-graph.ts";
import { nodeCheckerFor, validatorFor } from "./validator.ts";

export type Engine = (shapes: ShapesGraph, projection: Projection) => Promise<Result[]>;

/** The validators of the screened route. Making one takes longer than screening a part of a graph. */
const checkers = new WeakMap<ShapesGraph, ReturnType<typeof nodeCheckerFor>>();

/** The screen, then the library on what is left, over a lazy view. A clean graph never loads the library. */
const screened: Engine = async (shapes, projection) => {
  const view = viewOf(projection);
  const doubts = screen(shapes, projection, view);
  if (doubts.length === 0) return [];
  if (!checkers.has(shapes)) checkers.set(shapes, nodeCheckerFor(shapes));
  return (await (checkers.get(shapes) as ReturnType<typeof nodeCheckerFor>))(view, doubts);
};

/** The quads that the `jsonld` library reads from the projection. It may drop nothing, and fetch nothing. */
export async function readJsonLd(projection: Projection): Promise<Quad[]> {
  const { default: jsonld } = await import("jsonld");
  const documentLoader = (url: string): Promise<never> => Promise.reject(new Error(`refused to fetch ${url}`));
  return (await jsonld.toRDF(jsonLdOf(projection) as object, { safe: true, documentLoader } as object)) as Quad[];
}

/** Graph, JSON-LD, `jsonld`, an `n3` store, and the library on all of it. */
const standard: Engine = async (shapes, projection) => {
  const { Store } = await import("n3");
  const store = new Store(await readJsonLd(projection));
  return (await (await validatorFor(shapes)).validate(store)).results;
};

const ENGINES = { screen: screened, standard };

export type EngineName = keyof typeof ENGINES;

export async function validate(engine: EngineName, shapes: ShapesGraph, projection: Projection): Promise<Result[]> {
  try {
    return (await ENGINES[engine](shapes, projection)).concat(shapes.runSparql?.(projection) ?? []);
  } catch (error) {
    if (error instanceof ShapesError) throw error;
    throw new ShapesError(`the shapes cannot be run: ${causeOf(error)}`, { cause: error });
  }
}
