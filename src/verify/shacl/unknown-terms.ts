/** Finds the terms of a shapes file that mean nothing where they stand. A constraint on one could never fail. */
import type { Quad, Term } from "@rdfjs/types";
import { closest } from "fastest-levenshtein";
import { BUILT_IN, type Ontology } from "../../graph/ontology.ts";
import { ONTOLOGY_ADVICE } from "../../graph/user-terms.ts";
import { DERIVED } from "../../rdf/derived.ts";
import { NODE_PREFIX, PREFIXES, RDF_TYPE, SUBCLASS_OF } from "../../rdf/terms.ts";
import { localName } from "./paths.ts";
import { SH, type ShapesGraph, shaclName } from "./shapes-graph.ts";
import * as names from "./vocabulary.ts";

const NAMESPACES = Object.entries({ ...PREFIXES, sh: SH });

/** The terms that may stand in one kind of place. */
interface Role {
  noun: string;
  iris: string[];
  /** The terms of an ontology that may stand there too. */
  terms?(ontology: Ontology): string[];
}

const within = (namespace: string, locals: Iterable<string>): string[] => [...locals].map((name) => namespace + name);
const irisOf = (table: ReadonlyMap<string, { iri: string }>): string[] => [...table.values()].map(({ iri }) => iri);

const CLASS: Role = { noun: "class of the ontology", iris: [], terms: ({ classes }) => irisOf(classes) };
const VALUE: Role = { ...CLASS, noun: `class of the ontology and no node in <${NODE_PREFIX}>` };
const PROPERTY: Role = {
  noun: "property of the ontology",
  iris: [...irisOf(DERIVED), RDF_TYPE, SUBCLASS_OF],
  terms: ({ properties, edges }) => [...irisOf(properties), ...irisOf(edges)],
};
const DATATYPE: Role = {
  noun: "datatype",
  iris: [...within(PREFIXES.xsd, names.XSD_TYPES), ...within(PREFIXES.rdf, names.RDF_TYPES)],
};
const NODE_KIND: Role = { noun: "node kind", iris: within(SH, names.NODE_KINDS) };
const SEVERITY: Role = { noun: "severity", iris: within(SH, names.SEVERITIES) };
const PARAMETER: Role = { noun: "parameter of SHACL Core", iris: within(SH, names.CORE) };
const ANY: Role = {
  noun: "term that an ontology defines",
  iris: [
    ...[PARAMETER, PROPERTY, DATATYPE, NODE_KIND, SEVERITY].flatMap(({ iris }) => iris),
    ...within(SH, names.CORE_TYPES),
    ...within(PREFIXES.rdf, names.RDF_TERMS),
    ...within(PREFIXES.rdfs, names.RDFS_TERMS),
    `${PREFIXES.okg}code`,
  ],
  terms: ({ names }) => [...names.keys()],
};

const each = (role: Role, parameters: string[]): [string, Role][] => parameters.map((name) => [name, role]);

/** What each parameter takes. The members of a list, and so the steps of a path, have the role of the list. */
const ROLES = new Map([
  ...each(CLASS, ["targetClass", "class"]),
  ...each(PROPERTY, ["path", ...names.PATHS, "targetSubjectsOf", "targetObjectsOf", "ignoredProperties"]),
  ...each(PROPERTY, ["equals", "disjoint", "lessThan", "lessThanOrEquals"]),
  ...each(VALUE, ["in", "hasValue", "targetNode"]),
  ...each(DATATYPE, ["datatype"]),
  ...each(NODE_KIND, ["nodeKind"]),
  ...each(SEVERITY, ["severity"]),
]);

const namespaceOf = (iri: string): [string, string] | undefined => NAMESPACES.find(([, at]) => iri.startsWith(at));

const allowedAs = ({ iris, terms }: Role, ontology: Ontology): string[] => [...(terms?.(ontology) ?? []), ...iris];

function written(iri: string, { prefixes }: Ontology): string {
  const [prefix, start] = namespaceOf(iri) ?? [...prefixes].find(([, at]) => iri.startsWith(at)) ?? [];
  return start === undefined ? `<${iri}>` : `${prefix}:${iri.slice(start.length)}`;
}

/** Nearness goes by local name, so that a term under the wrong prefix finds its own. */
function complaint(term: Term, role: Role, ontology: Ontology): string {
  const iris = allowedAs(role, ontology);
  const locals = iris.map((value) => localName({ value }));
  const nearest = iris[locals.indexOf(closest(localName(term), locals))] as string;
  const shown = term.termType === "Literal" ? `the text "${term.value}"` : written(term.value, ontology);
  const advice = role.terms && shown.startsWith("<") ? ` (if it is your own, ${ONTOLOGY_ADVICE})` : "";
  return `${shown} is no ${role.noun}${advice}; the nearest is ${written(nearest, ontology)}`;
}

function fits(term: Term, role: Role, shapes: ShapesGraph, ontology: Ontology): boolean {
  if (term.termType === "BlankNode") return role === PROPERTY && shapes.has(term);
  if (term.termType === "Literal") return role === VALUE;
  if (role === VALUE && term.value.startsWith(NODE_PREFIX)) return true;
  return allowedAs(role, ontology).includes(term.value) || (role === SEVERITY && shapes.has(term));
}

type Place = [term: Term, role: Role];

/** The terms of a triple whose place gives them a role. */
function* placesOf({ subject, predicate, object }: Quad, all: ShapesGraph): Iterable<Place> {
  const name = shaclName(predicate.value);
  const role = ROLES.get(name ?? "");
  const takesList = name === "path" || [...names.LISTS, ...names.PATHS].includes(name ?? "");
  if (role) {
    const pending: Term[] = [object];
    for (const term of pending) {
      const members = takesList ? all.list(term) : undefined;
      if (members) pending.push(...members.filter((member) => !pending.includes(member)));
      else yield [term, role];
    }
  }
  for (const { term, kind } of all.targetsOf(subject)) {
    if (kind === "targetClass" && term.equals(subject)) yield [term, CLASS];
  }
  // Another vocabulary may annotate a shape, but not under the name of a constraint, or in a namespace like SHACL's.
  const local = localName(predicate);
  const isMeantForShacl =
    /\/ns\/shacl/i.test(predicate.value) || (names.CORE.has(local) && !names.NOTES.includes(local));
  if (isMeantForShacl) yield [predicate, PARAMETER];
  if (object.termType === "Literal") yield [object.datatype, DATATYPE];
}

/** The terms of a triple that are in a namespace which we know, and not of its vocabulary. */
function* strangersIn({ subject, predicate, object }: Quad, all: ShapesGraph, builtIn: ShapesGraph): Iterable<Place> {
  // A user may name a shape in one of our namespaces. One that nothing uses is a misspelt built-in shape.
  const isShape = (term: Term): boolean =>
    builtIn.has(term) ||
    (all.has(term) && (all.targetsOf(term).length > 0 || all.quads.some((quad) => quad.object.equals(term))));
  for (const term of [subject, predicate, object]) {
    const namespace = term.termType === "NamedNode" ? namespaceOf(term.value)?.[1] : undefined;
    // A shape may be annotated with any term of PROV-O.
    if (namespace === undefined || namespace === PREFIXES.prov || term.value === namespace) continue;
    if (BUILT_IN.names.has(term.value) || ANY.iris.includes(term.value) || isShape(term)) continue;
    const shapes = builtIn.subjects.filter(({ termType }) => termType === "NamedNode").map(({ value }) => value);
    yield [term, term === subject ? { ...ANY, iris: [...ANY.iris, ...shapes] } : ANY];
  }
}

/** What is wrong with the first such term, and the nearest term that would fit. A role gives the better advice. */
export function unknownTermIn(
  quads: Quad[],
  all: ShapesGraph,
  builtIn: ShapesGraph,
  ontology: Ontology = BUILT_IN,
): string | undefined {
  for (const find of [placesOf, strangersIn]) {
    for (const quad of quads) {
      const [term, role] = [...find(quad, all, builtIn)].find((place) => !fits(...place, all, ontology)) ?? [];
      if (!term || !role) continue;
      return term.termType === "BlankNode"
        ? `${written(quad.predicate.value, ontology)} needs a ${role.noun}`
        : complaint(term, role, ontology);
    }
  }
  return undefined;
}
