/** `rdf-validate-shacl`, with our own reading of the constraints on which it departs from the specification. */
import factory from "@rdfjs/data-model";
import type { DatasetCore, Term } from "@rdfjs/types";
import type SHACLValidator from "rdf-validate-shacl";
import { ensure } from "../../base/collections.ts";
import type { Result } from "./result.ts";
import type { Doubt } from "./screen.ts";
import { SH, type ShapesGraph } from "./shapes-graph.ts";
import { compilePattern, lengthOf } from "./strings.ts";

/** Whether one value meets a constraint, whose parameters go by name. */
type Holds = (value: Term, parameter: (name: string) => Term | undefined) => boolean;

function corrections(validator: SHACLValidator, shapes: ShapesGraph): Record<string, Holds> {
  const patterns = new Map<string, RegExp>();
  return {
    And: (value, parameter) =>
      (shapes.list(parameter("and") as Term) ?? []).every((shape) => validator.nodeConformsToShape(value, shape)),
    MinLength: ({ value }, parameter) => lengthOf(value) >= Number(parameter("minLength")?.value),
    MaxLength: ({ value }, parameter) => lengthOf(value) <= Number(parameter("maxLength")?.value),
    Pattern({ value }, parameter) {
      const [pattern, flags] = [(parameter("pattern") as Term).value, parameter("flags")?.value ?? ""];
      return ensure(patterns, `${flags}/${pattern}`, () => compilePattern(pattern, flags)).test(value);
    },
  };
}

export async function validatorFor(shapes: ShapesGraph, more: Record<string, Holds> = {}): Promise<SHACLValidator> {
  const { default: Validator } = await import("rdf-validate-shacl");
  const { default: Components } = await import("rdf-validate-shacl/src/shapes-graph.js");
  // The library throws on sh:sparql, which is run apart.
  const core = shapes.quads.filter(({ predicate }) => predicate.value !== `${SH}sparql`);
  // By default the library stops reporting on a node that it has checked 50 times.
  const validator = new Validator(core as unknown as DatasetCore, { maxNodeChecks: 0 } as object);
  for (const [component, holds] of Object.entries({ ...corrections(validator, shapes), ...more })) {
    validator.validators.set(factory.namedNode(`${SH}${component}ConstraintComponent`), {
      validate: (_context, _focus, value, constraint) =>
        holds(value, (name) => constraint.getParameterValue(factory.namedNode(SH + name))),
    });
  }
  // The library binds its validators when it reads the components.
  validator.shapesGraph = new Components(validator);
  return validator;
}

/** The library's verdicts on single nodes, without its report as an RDF graph, which takes nine tenths of its time. */
export async function nodeCheckerFor(shapes: ShapesGraph): Promise<(data: DatasetCore, doubts: Doubt[]) => Result[]> {
  const validator: SHACLValidator = await validatorFor(shapes, {
    // The library reads the list anew from a dataset for every node.
    Or: (value, parameter) =>
      (shapes.list(parameter("or") as Term) ?? []).some((shape) => validator.nodeConformsToShape(value, shape)),
  });
  const engine = validator.validationEngine;
  const results: Result[] = [];
  engine.clone = () => engine;
  engine.validateValueNodeAgainstConstraint = (focusNode, valueNode, { shape, component, validate }) => {
    const output = validate?.(focusNode, valueNode as Term);
    if (output === true) return false;
    const outputs = Array.isArray(output) ? output : [output];
    const failures = outputs
      .map((each) => engine.normalizeValidationResult(each, valueNode))
      .filter((each) => each !== null);
    // Deeper failures only decide a constraint such as sh:or.
    for (const { path, value } of validator.depth === 1 ? failures : []) {
      results.push({
        focusNode,
        sourceShape: shape.shapeNode,
        sourceConstraintComponent: component.node,
        severity: shape.severity,
        path: path ?? shape.path?.term ?? null,
        value: value ?? valueNode,
      });
    }
    return failures.length > 0;
  };
  return (data, doubts) => {
    results.length = 0;
    validator.$data = validator.factory.clownface({ dataset: data });
    for (const { focus, shape } of doubts) validator.nodeConformsToShape(focus, shape);
    return results.splice(0);
  };
}
