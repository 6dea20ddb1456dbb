/** `sh:sparql` against Apache Jena's SHACL on the Turtle export: Debian's libapache-jena-java, or JENA_CLASSPATH. */
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Parser, Store } from "n3";
import { expect, test } from "vitest";
import { loadOtelExport, normalize, toTurtle } from "../src/index.ts";
import { projectionOf } from "../src/rdf/json-ld.ts";
import { loadShapes } from "../src/verify/shacl/load-shapes.ts";
import { SH } from "../src/verify/shacl/shapes-graph.ts";
import { damagedGraph } from "../test/support/arbitraries.ts";
import { file, folder } from "../test/support/files.ts";
import { smallRun } from "../test/support/spans.ts";
import { nestedQuery, SPARQL_PREFIXES, sparql } from "../test/support/sparql-shapes.ts";
import { CONSTRAINTS } from "./jena-constraints.ts";

const JARS = `jena-arq jena-base jena-cmds jena-core jena-iri jena-shacl commons-cli commons-codec commons-compress
  commons-csv commons-io commons-lang3 dexx.collection gson guava httpclient httpcore jackson-core jackson-databind
  jsonld-java jakarta.json-api protobuf slf4j-api slf4j-nop thrift titanium-json-ld`.split(/\s+/);
const CLASSPATH =
  process.env.JENA_CLASSPATH ?? [folder, ...JARS.map((name) => `/usr/share/java/${name}.jar`)].join(":");

// Debian's 4.5.0 cannot start without these error messages, which its jar has under another path. None is needed.
mkdirSync(join(folder, "xerces/impl/xpath/regex"), { recursive: true });
file("", "xerces/impl/xpath/regex/message.properties");

/** Numbers go by value, since `oxigraph` keeps no other spelling, and a path that is no IRI by its kind. */
function shown(term) {
  if (term?.termType !== "Literal") return term?.termType === "NamedNode" ? term.value : "-";
  return `${/#(integer|decimal|double)$/.test(term.datatype.value) ? Number(term.value) : term.value} ${term.datatype.value}`;
}

const asLines = (rows) => [...new Set(rows.map((row) => row.map(shown).join(" | ")))].sort();

/** A result's message is the number of its shape. */
async function compare(graph, shapes: (string | string[])[]) {
  const numbered = (shape, n) => `ex:S${n} ${shape.replace('""" ;', `""" ; sh:message "${n}" ;`)} .\n`;
  const [turtle, forJena] = [0, -1].map(
    (side) => SPARQL_PREFIXES + shapes.map((shape, n) => numbered([shape].flat().at(side), n)).join(""),
  );
  const files = ["--shapes", file(forJena, "shapes.ttl"), "--data", file(await toTurtle(graph), "data.ttl")];
  const command = ["-XX:TieredStopAtLevel=1", "-cp", CLASSPATH, "shacl.shacl", "validate", ...files];
  const report = new Store(new Parser().parse(execFileSync("java", command, { encoding: "utf8", maxBuffer: 2 ** 28 })));
  const theirs = report
    .getObjects(null, `${SH}result`, null)
    .map((result) =>
      ["resultMessage", "focusNode", "value", "resultPath", "resultSeverity"].map(
        (name) => report.getObjects(result, SH + name, null)[0],
      ),
    );
  const { all } = await loadShapes([turtle]);
  const ours = all
    .runSparql(projectionOf(graph, "test"))
    .map(({ sparql, focusNode, value, path, severity }) => [
      all.one(sparql.constraint, "message"),
      focusNode,
      value,
      path,
      severity,
    ]);
  expect(asLines(ours)).toEqual(asLines(theirs));
  expect(ours.length).toBeGreaterThan(shapes.length);
}

test.each(["travel-desk", "support-desk"])("agrees on the graph of %s", async (name) =>
  compare(normalize(await loadOtelExport(`fixtures/${name}.jsonl`)), CONSTRAINTS),
);

test.each(fc.sample(damagedGraph, { seed: 15, numRuns: 4 }))("agrees on damaged graph %#", (graph) =>
  compare(graph, CONSTRAINTS),
);

test("agrees on queries of nested groups", () => {
  // Jena 4.5 loses solutions where an inner BIND reads a variable that is unbound in its own group.
  const queries = fc.sample(nestedQuery, { seed: 15, numRuns: 300 }).filter((query) => !/BIND \(\?/.test(query));
  return compare(
    normalize(smallRun()),
    queries.map((query) => `sh:targetClass mas:AgentCall ; ${sparql(query)}`),
  );
});
