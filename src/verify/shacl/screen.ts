/**
 * A filter in front of the validator. It compiles the simple constraints into closures that can only say "this node
 * certainly conforms to this shape". What they cannot clear is for the validator to judge, so it decides every finding.
 */
import type { DatasetCore, Term } from "@rdfjs/types";
import { ensure, groupBy } from "../../base/collections.ts";
import { hasId } from "../../graph/graph-index.ts";
import { isA, type Ontology } from "../../graph/ontology.ts";
import { type Projection, termKey } from "../../rdf/projection.ts";
import { RDF_TYPE, termName } from "../../rdf/terms.ts";
import { type Clears, CONSTRAINTS, SEE_FOCUS, SEE_NO_VALUE, type Test } from "./constraints.ts";
import { compilePath, SELF } from "./paths.ts";
import type { ShapesGraph, Target } from "./shapes-graph.ts";
import { ANNOTATIONS } from "./vocabulary.ts";

export interface Doubt {
  focus: Term;
  shape: Term;
}

type Constraints = [name: string, parameter: Term][];

/** A part of a shape that the validator can check by itself. */
interface Part {
  shape: Term;
  /** Only where it is not the whole shape. */
  constraints?: Constraints;
}

interface Unit {
  shape: Term;
  clears: OfProperty;
}

interface OfProperty extends Clears {
  /** Set where the answer depends on nothing but the node's value under `key`. */
  of?: { key: string; required: boolean; seesValue: boolean };
}

/** The parts that concern a type of node. A node has few of the properties that it may have, so they go by those. */
interface Plan {
  byKey: Map<string, Group>;
  required: Group[];
  others: Part[];
}

interface Group {
  /** Its place among the groups of its plan. */
  number: number;
  parts: Part[];
  required: boolean;
  seesValue: boolean;
}

const ANY_TEXT = Symbol("any text");

class Screen {
  private readonly shapes: ShapesGraph;
  private readonly projection: Projection;
  private readonly compiled = new Map<Term, Clears>();

  constructor(shapes: ShapesGraph, projection: Projection) {
    this.shapes = shapes;
    this.projection = projection;
  }

  /** A node shape comes apart into its property shapes and the rest, so that one fault costs the validator little. */
  partsOf(shape: Term): Part[] {
    if (this.shapes.one(shape, "path")) return [{ shape }];
    const parameters = this.constraintsOf(shape);
    const rest = parameters.filter(([name]) => name !== "property");
    const parts = parameters.filter(([name]) => name === "property").map(([, value]) => ({ shape: value }));
    return rest.length > 0 ? [...parts, { shape, constraints: rest }] : parts;
  }

  partsFor(type: string): Part[] {
    const { ontology } = this.projection;
    const targets = this.shapes.targets.filter(
      ({ kind, term }) => kind === "targetClass" && isA(type, termName(term.value, ontology) ?? term.value, ontology),
    );
    return [...new Set(targets.map(({ shape }) => shape))].flatMap((shape) => this.partsOf(shape));
  }

  readonly unitOf = ({ shape, constraints }: Part): Unit => ({
    shape,
    clears: constraints ? this.compileParts(shape, constraints) : this.compile(shape),
  });

  planFor(type: string): Plan {
    const all = this.partsFor(type).map((part) => ({ part, of: this.unitOf(part).clears.of }));
    const byKey = new Map<string, Group>();
    for (const [key, own] of groupBy(all, ({ of }) => of?.key)) {
      const some = (flag: "required" | "seesValue"): boolean => own.some(({ of }) => of?.[flag]);
      const parts = own.map(({ part }) => part);
      byKey.set(key, { number: byKey.size, parts, required: some("required"), seesValue: some("seesValue") });
    }
    const others = all.filter(({ of }) => !of).map(({ part }) => part);
    return { byKey, required: [...byKey.values()].filter(({ required }) => required), others };
  }

  private constraintsOf(shape: Term): Constraints {
    return this.shapes.isDeactivated(shape)
      ? []
      : this.shapes.parameters(shape).filter(([name]) => !ANNOTATIONS.has(name) && name !== "sparql");
  }

  private readonly compile = (shape: Term): Clears =>
    ensure(this.compiled, shape, () => this.compileParts(shape, this.constraintsOf(shape)));

  private compileParts(shape: Term, constraints: Constraints): Clears {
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
    const key = pathTerm?.value === RDF_TYPE ? "node_type" : pathTerm?.termType === "NamedNode" && path.key;
    if (key && projection.isPlain(key) && !constraints.some(([name]) => SEE_FOCUS.includes(name)))
      clears.of = {
        key,
        required: !holdsForNothing,
        seesValue: constraints.some(([name]) => !SEE_NO_VALUE.includes(name)),
      };
    return clears;
  }
}

/** The focus nodes of a target other than a class. */
export function focusTerms({ kind, term }: Target, view: DatasetCore): Term[] {
  if (kind === "targetNode") return [term];
  return [...view.match(null, term)].map((quad) => (kind === "targetSubjectsOf" ? quad.subject : quad.object));
}

/** A large input is screened in many parts, and a plan holds for all that have the same ontology and types of edge. */
const lastPlans = new WeakMap<ShapesGraph, { ontology: Ontology; edgeKeys: string; byType: Map<string, Plan> }>();

function plansFor(shapes: ShapesGraph, projection: Projection): Map<string, Plan> {
  const [{ ontology }, edgeKeys] = [projection, JSON.stringify([...projection.edgeKeys])];
  const last = lastPlans.get(shapes);
  if (last?.ontology === ontology && last.edgeKeys === edgeKeys) return last.byType;
  const byType = new Map<string, Plan>();
  lastPlans.set(shapes, { ontology, edgeKeys, byType });
  return byType;
}

/** The pairs of focus node and shape that the screen cannot clear. */
export function screen(shapes: ShapesGraph, projection: Projection, view: DatasetCore): Doubt[] {
  const compiler = new Screen(shapes, projection);
  const doubts: Doubt[] = [];
  const plans = plansFor(shapes, projection);
  const { nodes, types, twins } = projection.index;
  const check = (position: number, units: Unit[]): boolean => {
    const before = doubts.length;
    for (const { shape, clears } of units)
      if (!clears(position)) doubts.push({ focus: projection.termAt(position), shape });
    return doubts.length === before;
  };
  const unitsByType = new Map<string, Unit[]>();
  const unitsOf = (type: string): Unit[] =>
    ensure(unitsByType, type, () => compiler.partsFor(type).map(compiler.unitOf));
  /** A group is compiled when a node first has its property, and skipped where a node has the value that it cleared last. */
  const checkerOf = (type: string): ((position: number) => void) => {
    const { byKey, required, others } = ensure(plans, type, () => compiler.planFor(type));
    const always = others.map(compiler.unitOf);
    const compiled = new Array<Unit[] | undefined>(byKey.size).fill(undefined);
    const cleared = new Array<unknown>(byKey.size).fill({});
    const unitsIn = ({ number, parts }: Group): Unit[] => (compiled[number] ??= parts.map(compiler.unitOf));
    return (position) => {
      check(position, always);
      const node = nodes[position];
      let missing = required.length;
      for (const key in node) {
        const group = byKey.get(key);
        if (!group) continue;
        if (group.required) missing--;
        const value = !group.seesValue && hasId(node[key]) ? ANY_TEXT : node[key];
        if (value !== cleared[group.number] && check(position, unitsIn(group))) cleared[group.number] = value;
      }
      if (missing > 0) for (const group of required) check(position, unitsIn(group));
    };
  };
  const checkers = new Map<string, (position: number) => void>();
  for (let position = 0; position < nodes.length; position++) {
    const type = types[position];
    if (twins.size > 0 && twins.has(position)) check(position, projection.typesAt(position).flatMap(unitsOf));
    else if (typeof type === "string" && projection.isSubject(position)) {
      if (!checkers.has(type)) checkers.set(type, checkerOf(type));
      checkers.get(type)?.(position);
    }
  }
  for (const target of shapes.targets.filter(({ kind }) => kind !== "targetClass")) {
    const units = compiler.partsOf(target.shape).map(compiler.unitOf);
    for (const focus of new Map(focusTerms(target, view).map((term) => [termKey(term), term])).values()) {
      const position = projection.positionOf(focus);
      if (position === undefined) doubts.push({ focus, shape: target.shape });
      else check(position, units);
    }
  }
  return doubts;
}
