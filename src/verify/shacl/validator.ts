/** `rdf-validate-shacl`, with our own reading of the constraints on which it departs from the specification. */
import factory from "@rdfjs/data-model";
import type { DatasetCore, Term } from "@rdfjs/types";
import type SHACLValidator from "rdf-validate-shacl";
import { ensure } from "../../base/collections.ts";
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

export async function validatorFor(shapes: ShapesGraph): Promise<SHACLValidator> {
  const { default: Validator } = await import("rdf-validate-shacl");
  const { default: Components } = await import("rdf-validate-shacl/src/shapes-graph.js");
  // By default the library stops reporting on a node that it has checked 50 times.
  const validator = new Validator(shapes.quads as unknown as DatasetCore, { maxNodeChecks: 0 } as object);
  for (const [component, holds] of Object.entries(corrections(validator, shapes))) {
    validator.validators.set(factory.namedNode(`${SH}${component}ConstraintComponent`), {
      validate: (_context, _focus, value, constraint) =>
        holds(value, (name) => constraint.getParameterValue(factory.namedNode(SH + name))),
    });
  }
  // The library binds its validators when it reads the components.
  validator.shapesGraph = new Components(validator);
  return validator;
}
