/**
 * A filter in front of the validator. It compiles the simple constraints into closures that can only say "this node
 * certainly conforms to this shape". What they cannot clear is for the validator to judge, so it decides every finding.
 */
import type { DatasetCore, Term } from "@rdfjs/types";
import { append, groupBy } from "../../base/collections.ts";
import { isA } from "../../graph/ontology.ts";
import { type Projection, termKey } from "../../rdf/projection.ts";
import { termName } from "../../rdf/terms.ts";
import { type Clears, CONSTRAINTS, type Test } from "./constraints.ts";
import { compilePath, SELF } from "./paths.ts";
import type { ShapesGraph, Target } from "./shapes-graph.ts";
import { ANNOTATIONS } from "./vocabulary.ts";

export interface Doubt {
  focus: Term;
  shape: Term;
}

/** A part of a shape that the validator can check by itself. */
interface Unit {
  shape: Term;
  clears: OfProperty;
}

/** A check that only a node with this property can fail. */
interface OfProperty extends Clears {
  key?: string;
}

class Screen {
  private readonly shapes: ShapesGraph;
  private readonly projection: Projection;
  private readonly compiled = new Map<string, Clears>();

  constructor(shapes: ShapesGraph, projection: Projection) {
    this.shapes = shapes;
    this.projection = projection;
  }

  /** A node shape comes apart into its property shapes and the rest, so that one fault costs the validator little. */
  unitsOf(shape: Term): Unit[] {
    if (this.shapes.one(shape, "path")) return [{ shape, clears: this.compile(shape) }];
    const parameters = this.constraintsOf(shape);
    const rest = parameters.filter(([name]) => name !== "property");
    const units = parameters.flatMap(([name, value]) =>
      name === "property" ? [{ shape: value, clears: this.compile(value) }] : [],
    );
    return rest.length > 0 ? [...units, { shape, clears: this.compileParts(shape, rest) }] : units;
  }

  private constraintsOf(shape: Term): [string, Term][] {
    return this.shapes.isDeactivated(shape)
      ? []
      : this.shapes.parameters(shape).filter(([name]) => !ANNOTATIONS.has(name));
  }

  private readonly compile = (shape: Term): Clears => {
    const clears = this.compiled.get(termKey(shape)) ?? this.compileParts(shape, this.constraintsOf(shape));
    this.compiled.set(termKey(shape), clears);
    return clears;
  };

  private compileParts(shape: Term, constraints: [string, Term][]): Clears {
    const { shapes, projection, compile } = this;
    const pathTerm = shapes.one(shape, "path");
    const path = pathTerm ? compilePath(pathTerm, shapes, projection) : SELF;
    if (!path) return () => false;
    const tests = constraints.map(([name, parameter]) =>
      CONSTRAINTS.get(name)?.(parameter, { path, shapes, projection, compile }),
    );
    if (!tests.every((test): test is Test => test !== undefined)) return () => false;
    const { links: linksAt, values: valuesAt, known } = path;
    const holdsFor: Test = (links, values, focus) => {
      for (const test of tests) {
        if (!test(links, values, focus)) return false;
      }
      return true;
    };
    // Most optional properties are absent, and with nothing to look at the answer is the same for every node.
    const holdsForNothing = holdsFor([], [], -1);
    const clears: OfProperty = (position) => {
      if (known && !known(position)) return false;
      const links = linksAt(position);
      const values = valuesAt(position);
      return links.length + values.length === 0 && holdsForNothing ? true : holdsFor(links, values, position);
    };
    const isPlain =
      pathTerm?.termType === "NamedNode" && path.key !== undefined && !projection.edgeKeys.includes(path.key);
    if (isPlain && holdsForNothing) clears.key = path.key;
    return clears;
  }
}

/** The focus nodes of a target other than a class. */
function focusTerms({ kind, term }: Target, view: DatasetCore): Term[] {
  if (kind === "targetNode") return [term];
  return [...view.match(null, term)].map((quad) => (kind === "targetSubjectsOf" ? quad.subject : quad.object));
}

/** The pairs of focus node and shape that the screen cannot clear. */
export function screen(shapes: ShapesGraph, projection: Projection, view: DatasetCore): Doubt[] {
  const compiler = new Screen(shapes, projection);
  const doubts: Doubt[] = [];
  const check = (position: number, units: Unit[]): void => {
    for (const { shape, clears } of units) {
      if (!clears(position)) doubts.push({ focus: projection.termAt(position), shape });
    }
  };
  const byType = new Map<string, number[]>();
  for (const position of projection.subjects()) {
    for (const type of projection.typesAt(position)) append(byType, type, position);
  }
  const unitsByType = new Map([...byType.keys()].map((type) => [type, new Set<Unit>()]));

  for (const shape of shapes.subjects) {
    const targets = shapes.isDeactivated(shape) ? [] : shapes.targetsOf(shape);
    const units = targets.length > 0 ? compiler.unitsOf(shape) : [];
    for (const target of targets) {
      if (target.kind === "targetClass") {
        const wanted = termName(target.term.value);
        for (const [type, all] of unitsByType) {
          if (wanted !== undefined && isA(type, wanted)) for (const unit of units) all.add(unit);
        }
        continue;
      }
      for (const focus of new Map(focusTerms(target, view).map((term) => [termKey(term), term])).values()) {
        const position = projection.positionOf(focus);
        if (position === undefined) doubts.push({ focus, shape });
        else check(position, units);
      }
    }
  }
  for (const [type, positions] of byType) {
    const units = [...(unitsByType.get(type) ?? [])];
    // A node has few of the properties that it may have, so it is cheaper to go by those.
    const byKey = groupBy(units, ({ clears }) => clears.key);
    const others = units.filter(({ clears }) => clears.key === undefined);
    const { nodes, twins } = projection.index;
    for (const position of positions) {
      const hasTwins = twins.size > 0 && twins.has(position);
      check(position, hasTwins ? units : others);
      for (const key in hasTwins ? undefined : nodes[position]) {
        const ofKey = byKey.get(key);
        if (ofKey) check(position, ofKey);
      }
    }
  }
  return doubts;
}
