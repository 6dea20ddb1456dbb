import { readFile } from "node:fs/promises";
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { append } from "../base/collections.ts";
import { causeOf, InputError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { fileNameSchema, pathOf } from "../base/source.ts";
import { isTurtleText, localNameOf } from "./namespaces.ts";
import { BUILT_IN, namesByIri, type Ontology, type Terms } from "./ontology.ts";

/** The path or URL of a Turtle file, or Turtle text. */
export type OntologySource = string | URL;

/** What the option `ontology` takes: Turtle files or text, or what `loadOntology` made of them. */
export type OntologyOption = OntologySource | readonly OntologySource[] | Ontology;

const isOntology = (value: unknown): value is Ontology => isObject(value) && value.aliases instanceof Map;

export const loadedOntologySchema = z.custom<Ontology>(isOntology, "expected what `await loadOntology(files)` gives");

export const ontologySchema = z.union(
  [fileNameSchema, z.array(fileNameSchema), loadedOntologySchema],
  "expected a path, Turtle text, an array of them, or what loadOntology gives",
);

async function readSource(source: OntologySource): Promise<{ file: string; text: string }> {
  if (isTurtleText(source)) return { file: "ontology", text: source };
  const file = pathOf(source);
  try {
    return { file, text: await readFile(source, "utf8") };
  } catch (error) {
    throw new InputError(`cannot be read (${causeOf(error)})`, { file });
  }
}

/** A user's term also goes by its IRI, and by its local name where no other term has that. */
function aliasesOf(terms: Terms): Map<string, string> {
  const aliases = new Map<string, string>();
  const byLocalName = new Map<string, string[]>([["node_type", ["node_type"]]]);
  for (const [iri, name] of namesByIri(terms)) {
    append(byLocalName, localNameOf(iri), name);
    if (!BUILT_IN.names.has(iri) && iri !== name) aliases.set(iri, name);
  }
  for (const [local, [name = "", other]] of byLocalName)
    if (other === undefined && name.includes(":")) aliases.set(local, name);
  return aliases;
}

/**
 * The built-in terms with those of a user's Turtle files. `owl:imports` is not followed. Throws `InputError`, with file
 * and line, for a faulty file. An ontology that is loaded already is given back, and no file gives the built-in one.
 */
export async function loadOntology(sources: OntologyOption = []): Promise<Ontology> {
  checkOptions(ontologySchema, sources, "loadOntology");
  if (isOntology(sources)) return sources;
  const read = await Promise.all([sources].flat().map(readSource));
  if (read.length === 0) return BUILT_IN;
  const [{ parseTurtle }, { readTerms }] = await Promise.all([import("./turtle-file.ts"), import("./read-terms.ts")]);
  const files = read.map(({ text, file }) => parseTurtle(text, file));
  const terms = readTerms(files, BUILT_IN);
  const names = namesByIri(terms);
  if (names.size === BUILT_IN.names.size) {
    const file = read.map((each) => each.file).join(", ");
    throw new InputError("defines no owl:Class, owl:ObjectProperty or owl:DatatypeProperty of its own", { file });
  }
  return { ...terms, names, aliases: aliasesOf(terms), texts: read.map(({ text }) => `${text}\n`) };
}
