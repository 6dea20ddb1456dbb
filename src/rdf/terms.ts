/** The one mapping from ids, keys and values to RDF terms. */
import { isShallow } from "../base/json.ts";
import { ANY_LITERAL, fitsDatatype } from "../graph/datatypes.ts";
import { PREFIXES } from "../graph/namespaces.ts";
import { BUILT_IN, type Ontology } from "../graph/ontology.ts";
import { DERIVED } from "./derived.ts";

export { PREFIXES };

export const NODE_PREFIX = "urn:otel-kg:node:";
/** For a node without an id, which is known only by its position. */
export const UNNAMED_PREFIX = "urn:otel-kg:unnamed:";
export const RDF_TYPE = `${PREFIXES.rdf}type`;
export const SUBCLASS_OF = `${PREFIXES.rdfs}subClassOf`;

export const DATATYPES = {
  string: `${PREFIXES.xsd}string`,
  boolean: `${PREFIXES.xsd}boolean`,
  integer: `${PREFIXES.xsd}integer`,
  decimal: `${PREFIXES.xsd}decimal`,
  double: `${PREFIXES.xsd}double`,
  json: `${PREFIXES.rdf}JSON`,
} as const;

const PLAIN_NAME = /^[\w-]*$/;

/** Any text as the end of an IRI. The JSON step keeps lone surrogates, which percent-encoding cannot hold. */
export function encodeName(name: string): string {
  return PLAIN_NAME.test(name) ? name : encodeURIComponent(JSON.stringify(name).slice(1, -1));
}

/** The name that `encodeName` turned into the part of `iri` after `prefix`. */
export function decodeName(iri: string, prefix: string): string | undefined {
  if (!iri.startsWith(prefix)) return undefined;
  const encoded = iri.slice(prefix.length);
  if (PLAIN_NAME.test(encoded)) return encoded;
  try {
    const name: string = JSON.parse(`"${decodeURIComponent(encoded)}"`);
    return encodeName(name) === encoded ? name : undefined;
  } catch {
    return undefined;
  }
}

/** The IRI of a class, property or edge type. One that the ontology lacks is taken for another of SCOPE's. */
export function termIri(name: string, { properties, edges, classes }: Ontology = BUILT_IN): string {
  const term = properties.get(name) ?? edges.get(name) ?? classes.get(name) ?? DERIVED.get(name);
  return term?.iri ?? PREFIXES.mas + encodeName(name);
}

/** The key or type that `termIri` turns into `iri`. */
export function termName(iri: string, ontology: Ontology = BUILT_IN): string | undefined {
  const name =
    ontology.names.get(iri) ?? [...DERIVED].find(([, term]) => term.iri === iri)?.[0] ?? decodeName(iri, PREFIXES.mas);
  return name !== undefined && termIri(name, ontology) === iri ? name : undefined;
}

/** The datatype that the ontology declares for a property. */
export function declaredDatatype(key: string, { properties }: Ontology = BUILT_IN): string | undefined {
  const name = (properties.get(key) ?? DERIVED.get(key))?.datatype;
  if (name === undefined || name === ANY_LITERAL) return undefined;
  return DATATYPES[name as keyof typeof DATATYPES] ?? PREFIXES.xsd + name;
}

const COMMON = new Set<string | undefined>([undefined, ...Object.values(DATATYPES)]);

/** The declared datatype where the value is of it, and else the value's own, so that the shapes see the mismatch. */
export function datatypeOf(value: unknown, declared: string | undefined): string {
  if (!COMMON.has(declared) && fitsDatatype(value, (declared as string).slice(PREFIXES.xsd.length)))
    return declared as string;
  if (typeof value === "string") return DATATYPES.string;
  if (typeof value === "boolean") return DATATYPES.boolean;
  if (typeof value !== "number" || !Number.isFinite(value)) return DATATYPES.json;
  if (declared === DATATYPES.decimal || declared === DATATYPES.double) return declared;
  return Number.isInteger(value) ? DATATYPES.integer : DATATYPES.double;
}

/** Integers and decimals allow no exponent. */
function withoutExponent(value: number): string {
  if (Number.isSafeInteger(value)) return String(value);
  const [digits = "", exponent] = String(value).split("e");
  if (exponent === undefined) return digits;
  if (Number(exponent) > 0) return BigInt(value).toString();
  return `${value < 0 ? "-" : ""}0.${"0".repeat(-Number(exponent) - 1)}${digits.replace(/[-.]/g, "")}`;
}

export function lexicalOf(value: unknown, datatype: string): string {
  // JSON-LD processors rewrite every double into this form (JSON-LD API, "Data Round Tripping").
  if (datatype === DATATYPES.double) {
    const rounded = Math.min(Math.max(value as number, -1.797693134862315e308), 1.797693134862315e308);
    return rounded.toExponential(15).replace(/(\d)0*e\+?/, "$1E");
  }
  if (datatype === DATATYPES.json) return (isShallow(value) && JSON.stringify(value)) || "null";
  return typeof value === "number" ? withoutExponent(value) : String(value);
}
