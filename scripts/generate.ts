/** Derives TypeScript tables and types from the Turtle files, so that nothing parses them at run time. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Term } from "@rdfjs/types";
import { PREFIXES } from "../src/graph/namespaces.ts";
import { readTerms } from "../src/graph/read-terms.ts";
import { parseTurtle, type TurtleFile } from "../src/graph/turtle-file.ts";

const TS_TYPES: Record<string, string> = { string: "string", boolean: "boolean" };

function parseFolder(folder: string): TurtleFile[] {
  return readdirSync(folder)
    .sort()
    .map((file) => parseTurtle(readFileSync(`${folder}/${file}`, "utf8"), `${folder}/${file}`));
}

const files = parseFolder("ontology");
const { classes, properties, edges } = readTerms(files);
const comments = new Map(
  files
    .flatMap(({ quads }) => quads)
    .filter(({ predicate }) => predicate.value === `${PREFIXES.rdfs}comment`)
    .map(({ subject, object }) => [subject.value, object.value]),
);

const union = (names: string[]): string => names.map((name) => JSON.stringify(name)).join(" | ");
const data = (table: ReadonlyMap<string, unknown>): string => JSON.stringify(Object.fromEntries(table));
const members = [...properties].map(
  ([key, { iri, datatype, list }]) =>
    `  /** ${comments.get(iri)} */\n  ${key}?: ${TS_TYPES[datatype] ?? "number"}${list ? "[]" : ""};`,
);

writeFileSync(
  "src/graph/vocabulary.generated.ts",
  `// Generated from ontology/ by scripts/generate.ts.
export type NodeType = ${union([...classes.keys()].filter((name) => !classes.get(name)?.abstract))};
export type EdgeType = ${union([...edges.keys()])};
export interface NodeProperties {
${members.join("\n")}
}
export const CLASS_TABLE = ${data(classes)};
export const PROPERTY_TABLE = ${data(properties)};
export const EDGE_TABLE = ${data(edges)};
`,
);

const encode = (term: Term): string[] =>
  term.termType === "Literal" ? [term.termType, term.value, term.datatype.value] : [term.termType, term.value];
const triples = parseFolder("shapes")
  .flatMap(({ quads }) => quads)
  .map((quad) => [quad.subject, quad.predicate, quad.object].map((term) => JSON.stringify(encode(term))));
const terms = [...new Set(triples.flat())];
const shapes = `[[${terms}],${JSON.stringify(triples.map((triple) => triple.map((term) => terms.indexOf(term))))}]`;

writeFileSync(
  "src/verify/shacl/shapes.generated.ts",
  `// Generated from shapes/ by scripts/generate.ts: terms as [term type, value, datatype], and triples of their positions.
export const SHAPE_TRIPLES: string = ${JSON.stringify(shapes)};
`,
);
