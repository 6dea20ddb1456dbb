/** The constraints that the screen knows. Each may only say that it certainly holds. */
import factory from "@rdfjs/data-model";
import type { Term } from "@rdfjs/types";
import { ensure } from "../../base/collections.ts";
import { isA, type Ontology } from "../../graph/ontology.ts";
import { literalOf, type Projection, termKey } from "../../rdf/projection.ts";
import { DATATYPES, datatypeOf, declaredDatatype, lexicalOf, termIri, termName } from "../../rdf/terms.ts";
import type { Path } from "./paths.ts";
import type { ShapesGraph } from "./shapes-graph.ts";
import { compilePattern, lengthOf } from "./strings.ts";

/** Whether a node certainly conforms. `false` only means that the validator must look. */
export type Clears = (position: number) => boolean;

/** The same for one constraint, given what its path reaches from `focus`. */
export type Test = (links: readonly number[], values: readonly unknown[], focus: number) => boolean;

export interface Context {
  path: Path;
  shapes: ShapesGraph;
  projection: Projection;
  compile(shape: Term): Clears;
}

type Compiler = (parameter: Term, context: Context) => Test | undefined;

function everyValue(holds: (value: unknown) => boolean): Test {
  return (links, values) => links.length === 0 && (values.length === 1 ? holds(values[0]) : values.every(holds));
}

function everyLink(holds: Clears): Test {
  return (links, values) =>
    values.length === 0 && (links.length === 1 ? holds(links[0] as number) : links.every(holds));
}

function termOf(value: unknown, { key }: Path, ontology: Ontology): Term {
  return key === undefined ? factory.namedNode(termIri(value as string, ontology)) : literalOf(value, key, ontology);
}

/** The number that the validator will read from a value's literal, or NaN. */
function numberReader(key: string | undefined, { ontology }: Projection): (value: unknown) => number {
  const declared = key === undefined ? undefined : declaredDatatype(key, ontology);
  return (value) => {
    if (typeof value !== "number" || !Number.isFinite(value)) return Number.NaN;
    // A double's literal has 16 digits, so only a value with more is changed by it.
    const short = Math.abs(value) < 1e9 && Math.round(value * 1e6) / 1e6 === value;
    const rounds = !short && datatypeOf(value, declared) === DATATYPES.double;
    return rounds ? Number(lexicalOf(value, DATATYPES.double)) : value;
  };
}

function numberIn(term: Term): number {
  const numeric: string[] = [DATATYPES.integer, DATATYPES.decimal, DATATYPES.double];
  const valid = term.termType === "Literal" && numeric.includes(term.datatype.value);
  return valid && (term.datatype.value !== DATATYPES.integer || /^[+-]?\d+$/.test(term.value))
    ? Number.parseFloat(term.value)
    : Number.NaN;
}

function bound(holds: (value: number, limit: number) => boolean): Compiler {
  return (parameter, { path, projection }) => {
    const [limit, numberOf] = [numberIn(parameter), numberReader(path.key, projection)];
    return everyValue((value) => holds(numberOf(value), limit));
  };
}

function text(compile: (parameter: string) => (value: string) => boolean): Compiler {
  return (parameter, { path }) => {
    if (path.key === undefined) return undefined;
    const holds = compile(parameter.value);
    return everyValue((value) => typeof value === "string" && holds(value));
  };
}

function isAmong(terms: Term[], { path, projection }: Context): (value: unknown) => boolean {
  const keys = new Set(terms.map(termKey));
  const answers = new Map<unknown, boolean>();
  return (value) => ensure(answers, value, () => keys.has(termKey(termOf(value, path, projection.ontology))));
}

/** The constraints that see only how many values there are and of which datatype, and those that see the focus node. */
export const SEE_NO_VALUE: readonly string[] = ["minCount", "maxCount", "datatype"];
export const SEE_FOCUS: readonly string[] = ["lessThanOrEquals"];

export const CONSTRAINTS: ReadonlyMap<string, Compiler> = new Map(
  Object.entries<Compiler>({
    // Repeats count once in RDF, so the lower bound counts only what is surely distinct.
    minCount(parameter) {
      const least = numberIn(parameter);
      return (links, values) =>
        (links.length > 1 && least > 1 ? new Set(links).size : links.length) + Math.min(values.length, 1) >= least;
    },
    maxCount(parameter) {
      const most = numberIn(parameter);
      return (links, values) => links.length + values.length <= most;
    },
    datatype({ termType, value: wanted }, { path: { key }, projection: { ontology } }) {
      if (key === undefined || termType !== "NamedNode") return undefined;
      const declared = declaredDatatype(key, ontology);
      return everyValue((value) => datatypeOf(value, declared) === wanted);
    },
    class({ termType, value }, { projection }) {
      const { ontology } = projection;
      const wanted = termType === "NamedNode" ? termName(value, ontology) : undefined;
      const types = new Set(
        [...ontology.classes.keys()].filter((type) => wanted !== undefined && isA(type, wanted, ontology)),
      );
      const typeAt = projection.index.types;
      return everyLink((position) => types.has(typeAt[position] as string));
    },
    minInclusive: bound((value, limit) => value >= limit),
    minExclusive: bound((value, limit) => value > limit),
    maxInclusive: bound((value, limit) => value <= limit),
    maxExclusive: bound((value, limit) => value < limit),
    // A code point takes one or two units, which settles most lengths without counting.
    minLength: text((least) => (value) => value.length >= 2 * Number(least) || lengthOf(value) >= Number(least)),
    maxLength: text((most) => (value) => value.length <= Number(most) || lengthOf(value) <= Number(most)),
    pattern: text((pattern) => {
      const compiled = compilePattern(pattern);
      return (value) => compiled.test(value);
    }),
    lessThanOrEquals({ termType, value: iri }, { path, projection }) {
      const key = termType === "NamedNode" ? termName(iri, projection.ontology) : undefined;
      if (key === undefined) return undefined;
      const [limitsAt, linksAt] = [projection.values(key), projection.links(key)];
      const [numberOf, limitOf] = [numberReader(path.key, projection), numberReader(key, projection)];
      return (links, values, focus) =>
        links.length + linksAt(focus).length === 0 &&
        values.every((value) => limitsAt(focus).every((limit) => numberOf(value) <= limitOf(limit)));
    },
    in: (parameter, context) => everyValue(isAmong(context.shapes.list(parameter) ?? [], context)),
    // Only the negation of a bare sh:in: for any other shape, the screen cannot tell that a value breaks it.
    not(parameter, context) {
      const { shapes } = context;
      const list = shapes.parameters(parameter).length === 1 ? shapes.one(parameter, "in") : undefined;
      if (!list) return undefined;
      const isRefused = isAmong(shapes.list(list) ?? [], context);
      return everyValue((value) => !isRefused(value));
    },
    hasValue(parameter, context) {
      const isWanted = isAmong([parameter], context);
      return (_links, values) => values.some(isWanted);
    },
    node: (parameter, { compile }) => everyLink(compile(parameter)),
    property: (parameter, { compile }) => everyLink(compile(parameter)),
    or(parameter, { shapes, compile }) {
      const options = (shapes.list(parameter) ?? []).map(compile);
      return everyLink((position) => options.some((clears) => clears(position)));
    },
  }),
);
