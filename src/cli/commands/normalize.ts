import { extname } from "node:path";
import { type Command, Option } from "commander";
import { MIB } from "../../base/limits.ts";
import { counted, printable } from "../../base/text.ts";
import { replaceFile } from "../../base/write-file.ts";
import { readSessions } from "../../behaviour/read-sessions.ts";
import { Summary } from "../../behaviour/summary.ts";
import { documentText } from "../../graph/document.ts";
import type { Ontology } from "../../graph/ontology.ts";
import type { AnyKg } from "../../graph/types.ts";
import type { Coverage } from "../../normalize/coverage.ts";
import { joinDocument } from "../../pipeline/reducers/document.ts";
import { jsonLdText } from "../../rdf/json-ld.ts";
import { rdfText } from "../../rdf/serialize.ts";
import { paragraphs } from "../../report/lines.ts";
import { toMermaid } from "../../report/mermaid.ts";
import { coverageLines, runLines } from "../../report/run-text.ts";
import { assertNotAnInput, outputFile } from "../destination.ts";
import { graphOf, type InputFlags, readInput, reduceFiles } from "../input.ts";
import {
  type ContentFlag,
  contentOption,
  FILES_HELP,
  scoreKeyOption,
  shardOption,
  threadsOption,
  withAnalysisOptions,
  withExamples,
  withInputOptions,
} from "../options.ts";
import { print, tell } from "../output.ts";

const FORMATS = {
  json: documentText,
  jsonld: jsonLdText,
  turtle: (kg: AnyKg, ontology?: Ontology) => rdfText(kg, "Turtle", undefined, ontology),
  nquads: (kg: AnyKg, ontology?: Ontology) => rdfText(kg, "N-Quads", undefined, ontology),
  mermaid: (kg: AnyKg) => [toMermaid(kg)],
};

const ENDINGS: Record<string, keyof typeof FORMATS> = {
  ".jsonld": "jsonld",
  ".ttl": "turtle",
  ".nq": "nquads",
  ".mmd": "mermaid",
};

interface Flags extends InputFlags, ContentFlag {
  output?: string;
  format?: keyof typeof FORMATS;
}

/** The characters of a document that may wait in memory until its sessions are in order. */
const HELD_TEXT = 4 * MIB;

interface Written {
  text: Iterable<string> | Promise<Iterable<string>>;
  size: Record<keyof AnyKg, number>;
  summary: Summary;
  coverage?: Coverage;
}

/** A graph document of spans is made a session at a time. Anything else needs the whole graph. */
async function write(files: string[], format: keyof typeof FORMATS, flags: Flags): Promise<Written> {
  const summary = new Summary();
  const whole = async (graph: AnyKg, coverage?: Coverage): Promise<Written> => {
    summary.add(readSessions(graph));
    return {
      text: await FORMATS[format](graph, flags.ontology),
      size: { nodes: graph.nodes.length, edges: graph.edges.length },
      summary,
      coverage,
    };
  };
  if (format !== "json") {
    const input = await readInput(files, flags, format === "mermaid" ? "none" : flags.content);
    return whole(graphOf(input, flags), input.normalizer?.coverage);
  }
  const { data, coverage } = await reduceFiles(files, flags, flags.content, "document", { held: HELD_TEXT });
  const document = data[0]?.document;
  if (document) return whole(graphOf({ document }, flags));
  for (const each of data) summary.addData(each.summary);
  return { ...joinDocument(data), summary, coverage };
}

async function run(files: string[], flags: Flags): Promise<void> {
  const { output = "-" } = flags;
  const format = flags.format ?? ENDINGS[extname(output)] ?? "json";
  await assertNotAnInput([output], files);
  const { text, size, summary, coverage } = await write(files, format, flags);
  if (output === "-") return print(await text);
  await replaceFile(output, await text);
  const written = `Wrote ${counted(size.nodes, "node")} and ${counted(size.edges, "edge")} to ${printable(output)}`;
  tell(paragraphs(runLines(summary), coverageLines(coverage), [written]));
}

export function addNormalize(program: Command): void {
  const command = program
    .command("normalize")
    .description("turn spans into a graph")
    .argument("<file...>", FILES_HELP)
    .option("-o, --output <file>", "write the graph there instead of to standard output", outputFile)
    .addOption(
      new Option("--format <format>", "how to write the graph (default: by the output's ending, else json)").choices(
        Object.keys(FORMATS),
      ),
    )
    .addOption(contentOption("full"))
    .addOption(scoreKeyOption())
    .addOption(shardOption())
    .addOption(threadsOption())
    .action(run);
  withExamples(
    withInputOptions(withAnalysisOptions(command)),
    "otel-kg normalize spans.jsonl --content none -o baseline/kg.json",
    "otel-kg normalize spans.jsonl.gz --format turtle > run.ttl",
  );
}
