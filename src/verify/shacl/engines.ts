import type { Quad, Term } from "@rdfjs/types";
import { causeOf, ShapesError } from "../../base/errors.ts";
import { jsonLdOf } from "../../rdf/json-ld.ts";
import type { Projection } from "../../rdf/projection.ts";
import { viewOf } from "../../rdf/view.ts";
import { screen } from "./screen.ts";
import type { ShapesGraph } from "./shapes-graph.ts";
import { validatorFor } from "./validator.ts";

/** One `sh:ValidationResult`. */
export interface Result {
  focusNode: Term;
  sourceShape: Term;
  sourceConstraintComponent: Term;
  severity: Term;
  path: Term | null;
  value: Term | null;
}

export type Engine = (shapes: ShapesGraph, projection: Projection) => Promise<Result[]>;

function copyOf({ focusNode, sourceShape, sourceConstraintComponent, severity, path, value }: Result): Result {
  return { focusNode, sourceShape, sourceConstraintComponent, severity, path, value };
}

/** The screen, then the library on what is left, over a lazy view. A clean graph never loads the library. */
const screened: Engine = async (shapes, projection) => {
  const view = viewOf(projection);
  const doubts = screen(shapes, projection, view);
  if (doubts.length === 0) return [];
  const validator = await validatorFor(shapes);
  const results: Result[] = [];
  for (const { focus, shape } of doubts) {
    // The library keeps its results from one call to the next.
    validator.validationEngine.initReport();
    for (const result of (await validator.validateNode(view, focus, shape)).results) results.push(copyOf(result));
  }
  return results;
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
  return (await (await validatorFor(shapes)).validate(store)).results.map(copyOf);
};

const ENGINES = { screen: screened, standard };

export type EngineName = keyof typeof ENGINES;

export async function validate(engine: EngineName, shapes: ShapesGraph, projection: Projection): Promise<Result[]> {
  try {
    return await ENGINES[engine](shapes, projection);
  } catch (error) {
    throw new ShapesError(`the shapes cannot be run: ${causeOf(error)}`, { cause: error });
  }
}
