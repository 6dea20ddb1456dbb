import { type Command, Option } from "commander";
import { InputError, OptionsError } from "../../base/errors.ts";
import { openSource, readAll } from "../../base/source.ts";
import { printable } from "../../base/text.ts";
import { needsOfTerms } from "../../graph/analyses.ts";
import { BUILT_IN } from "../../graph/ontology.ts";
import { withStructureLast } from "../../graph/structure.ts";
import { assertOneStdin, graphsOf } from "../../pipeline/input.ts";
import { NAMED_QUERIES, sparqlOf } from "../../query/named.ts";
import type { QueryResult } from "../../query/query.ts";
import { termIri } from "../../rdf/terms.ts";
import { toCsv } from "../../report/csv.ts";
import { tableText } from "../../report/table.ts";
import { graphOf, type InputFlags, readInput } from "../input.ts";
import {
  type ContentFlag,
  choice,
  contentOption,
  FILES_HELP,
  withAnalysisOptions,
  withExamples,
  withInputOptions,
} from "../options.ts";
import { print, say } from "../output.ts";

const FORMATS = {
  table: ({ columns, rows }: QueryResult) =>
    `${tableText([columns, ...rows.map((row) => columns.map((name) => printable(String(row[name] ?? "–"))))])}\n`,
  csv: ({ columns, rows }: QueryResult) =>
    toCsv(
      rows.map((row) => columns.map((name) => row[name])),
      columns,
    ),
  json: ({ rows }: QueryResult) => `${JSON.stringify(rows, null, 2)}\n`,
};

interface Flags extends InputFlags, ContentFlag {
  sparql?: string;
  sparqlFile?: string;
  named?: string;
  format: keyof typeof FORMATS;
}

async function run(files: string[], flags: Flags): Promise<void> {
  const { sparqlFile: file, content, ontology = BUILT_IN } = flags;
  assertOneStdin([...files, file ?? ""]);
  const query = flags.named ?? flags.sparql ?? (file && (await readAll(await openSource(file))).toString());
  if (!query) throw new OptionsError("give a query with --named, --sparql or --sparql-file");
  const { prefixed, prefixesOf, termsIn, unknownTermsIn } = await import("../../query/words.ts");
  const terms = termsIn(sparqlOf(query), ontology);
  const text = terms.find((term) => ontology.properties.get(term)?.recordedText);
  if (text && content === "none")
    throw new OptionsError(
      `the query reads ${prefixed(termIri(text, ontology), prefixesOf(ontology))}, which is recorded text; add --content full`,
    );
  const { queryParts } = await import("../../query/query.ts");
  await queryParts([], query, ontology).catch((error) => {
    throw error instanceof InputError ? error.at({ file }) : error;
  });
  for (const [term, nearest] of unknownTermsIn(query, ontology))
    say(`warning: the ontology has no ${term}; the nearest is ${nearest}`);
  const needs = needsOfTerms(terms);
  const reading = { ...flags, ...needs, lineage: flags.lineage || needs.lineage, cost: flags.cost || needs.cost };
  const input = await readInput(files, reading, content);
  const parts = input.document ? [graphOf(input, reading)] : withStructureLast(graphsOf(input));
  await print([await FORMATS[flags.format](await queryParts(parts, query, ontology))]);
}

export function addQuery(program: Command): void {
  const named = Object.entries(NAMED_QUERIES).map(([name, { description }]) => `  ${name.padEnd(21)}${description}`);
  const command = program
    .command("query")
    .description("ask the graph a question, in SPARQL or by name")
    .argument("<file...>", FILES_HELP)
    .addOption(
      new Option("--named <name>", "one of the queries below")
        .choices(Object.keys(NAMED_QUERIES))
        .conflicts(["sparql", "sparqlFile"]),
    )
    .addOption(
      new Option(
        "--sparql <query>",
        "a query, in which mas:, okg:, prov:, rdf:, rdfs: and xsd: are declared",
      ).conflicts("sparqlFile"),
    )
    .option("--sparql-file <file>", "a file that holds the query")
    .addOption(contentOption("none"))
    .addOption(choice("--format <format>", "how to print the answer", Object.keys(FORMATS)))
    .addHelpText("after", `\nNamed queries:\n${named.join("\n")}`)
    .action(run);
  withExamples(
    withInputOptions(withAnalysisOptions(command)),
    "otel-kg query spans.jsonl --named tokens-by-agent",
    "otel-kg query spans.jsonl --sparql 'SELECT ?name { ?tool a mas:Tool ; mas:name ?name }' --format csv",
  );
}
