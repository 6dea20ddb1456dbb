/** Holds what a handler adds to the caller's ontology, and reads each value as its property's datatype. */
import { closest } from "fastest-levenshtein";
import { OptionsError } from "../../base/errors.ts";
import { parseIfJson } from "../../base/json.ts";
import { quoted } from "../../base/text.ts";
import { ANY_LITERAL, fitsDatatype } from "../../graph/datatypes.ts";
import type { Ontology, PropertyInfo, Terms } from "../../graph/ontology.ts";
import { isUserTerm, ONTOLOGY_ADVICE } from "../../graph/user-terms.ts";
import type { Additions, NodeReading } from "../handlers/additions.ts";
import { asBoolean, asNumber, asText } from "./values.ts";

export interface AddedProperty {
  key: string;
  domain: string[];
  /** A list, if the property is one. */
  value: unknown;
}

export interface AddedNode extends Added {
  type: string;
  name?: string;
  layer?: string;
  level?: string;
  edge: string;
  /** Of the edge. */
  domain: string[];
}

export interface Added {
  properties: AddedProperty[];
  nodes: AddedNode[];
}

/** It stands for a value that is not of its datatype. So verification fails on it, and no recorded text gets in that way. */
const NOT_READABLE = "(not readable)";

const NOUNS = { classes: "class", properties: "property", edges: "edge" };

type InfoOf<Table extends keyof Terms> = NonNullable<ReturnType<Terms[Table]["get"]>>;

function termOf<Table extends keyof Terms>(given: string, table: Table, ontology: Ontology): [string, InfoOf<Table>] {
  const name = ontology.aliases.get(given) ?? given;
  const info = isUserTerm(name) ? ontology[table].get(name) : undefined;
  if (info) return [name, info as InfoOf<Table>];
  const own = [...ontology[table].keys()].filter(isUserTerm);
  const advice = own.length > 0 ? `the nearest is ${quoted(closest(given, own))}` : ONTOLOGY_ADVICE;
  throw new OptionsError(
    `a handler gives the ${NOUNS[table]} ${quoted(given)}, which is not in your ontology; ${advice}`,
  );
}

function asDatatype(value: unknown, datatype: string): unknown {
  if (value instanceof Date)
    return asDatatype(value.toJSON()?.slice(0, datatype === "date" ? 10 : undefined), datatype);
  const text =
    typeof value === "object" && ["string", ANY_LITERAL].includes(datatype) ? JSON.stringify(value) : undefined;
  const readings = [value, text, asText(value), asNumber(value), asBoolean(value)];
  return readings.find((each) => fitsDatatype(each, datatype)) ?? NOT_READABLE;
}

const isRecorded = (value: unknown): boolean => value !== undefined && value !== null && value !== "";

function readValue(given: unknown, { datatype, list }: PropertyInfo): unknown {
  if (!list) return asDatatype(given, datatype);
  const parsed = typeof given === "string" ? parseIfJson(given) : given;
  return (Array.isArray(parsed) ? parsed : [given]).filter(isRecorded).map((each) => asDatatype(each, datatype));
}

function readNode(given: NodeReading, ontology: Ontology, keepText: boolean): AddedNode {
  const [type, { layer, level, abstract }] = termOf(given.type, "classes", ontology);
  const [edge, { domain }] = termOf(given.edge, "edges", ontology);
  const node = {
    type,
    name: asText(given.name),
    layer,
    level,
    edge,
    domain,
    ...readAdditions([given], ontology, keepText),
  };
  const refuse = (reason: string): never => {
    throw new OptionsError(`a handler gives a node of the class ${quoted(type)}, ${reason}`);
  };
  if (abstract) refuse("which is abstract");
  if (layer === "execution" || layer === "trajectory")
    refuse(`which is part of the ${layer}. Only spans make those nodes; give the call a property instead`);
  if (layer === "structural" && node.nodes.some((inner) => inner.layer !== layer))
    refuse("which all sessions share, with a node inside it that belongs to one session");
  return node;
}

/** Throws `OptionsError` for a term that the ontology lacks. */
export function readAdditions(all: Additions[], ontology: Ontology, keepText: boolean): Added {
  const properties = all.flatMap((each) => Object.entries(each.properties ?? {}));
  return {
    properties: properties.flatMap(([given, value]) => {
      const [key, info] = termOf(given, "properties", ontology);
      const isKept = isRecorded(value) && (keepText || !info.recordedText);
      return isKept ? { key, domain: info.domain, value: readValue(value, info) } : [];
    }),
    nodes: all.flatMap(({ nodes = [] }) => nodes).map((node) => readNode(node, ontology, keepText)),
  };
}
