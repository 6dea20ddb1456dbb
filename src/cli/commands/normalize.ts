import { extname } from "node:path";
import { type Command, Option } from "commander";
import { MIB } from "../../base/limits.ts";
import { counted, printable } from "../../base/text.ts";
import { TextStore } from "../../base/text-store.ts";
import { replaceFile } from "../../base/write-file.ts";
import { readRun } from "../../behaviour/run.ts";
import { Summary } from "../../behaviour/summary.ts";
import type { Input } from "../../connect/input.ts";
import { documentText } from "../../graph/document.ts";
import type { Kg } from "../../graph/types.ts";
import { storeDocument } from "../../normalize/stream.ts";
import { jsonLdText } from "../../rdf/json-ld.ts";
import { rdfText } from "../../rdf/serialize.ts";
import { paragraphs } from "../../report/lines.ts";
import { toMermaid } from "../../report/mermaid.ts";
import { coverageLines, runLines } from "../../report/run-text.ts";
import { assertNotAnInput, outputFile } from "../destination.ts";
import { graphOf, type InputFlags, readInput } from "../input.ts";
import {
  type ContentFlag,
  contentOption,
  FILES_HELP,
  scoreKeyOption,
  shardOption,
  withExamples,
  withInputOptions,
} from "../options.ts";
import { print, tell } from "../output.ts";

const FORMATS = {
  json: documentText,
  jsonld: jsonLdText,
  turtle: (kg: Kg) => rdfText(kg, "Turtle"),
  nquads: (kg: Kg) => rdfText(kg, "N-Quads"),
  mermaid: (kg: Kg) => [toMermaid(kg)],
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

/** A graph document is made a session at a time. The RDF formats need the whole graph. */
async function textOf(
  input: Input,
  format: keyof typeof FORMATS,
  { content }: Flags,
  see: (part: Kg) => void,
): Promise<Iterable<string>> {
  if (input.builder && format === "json") return storeDocument(input.builder, new TextStore(HELD_TEXT), see);
  const graph = graphOf(input, content);
  see(graph);
  return FORMATS[format](graph);
}

async function run(files: string[], flags: Flags): Promise<void> {
  const { output = "-", content } = flags;
  const format = flags.format ?? ENDINGS[extname(output)] ?? "json";
  await assertNotAnInput([output], files);
  const input = await readInput(files, flags, format === "mermaid" ? "none" : content);
  if (output === "-") return print(await textOf(input, format, flags, () => {}));
  const summary = new Summary();
  const size = { nodes: 0, edges: 0 };
  const see = (part: Kg): void => {
    summary.add(readRun(part));
    size.nodes += part.nodes.length;
    size.edges += part.edges.length;
  };
  await replaceFile(output, await textOf(input, format, flags, see));
  const written = `Wrote ${counted(size.nodes, "node")} and ${counted(size.edges, "edge")} to ${printable(output)}`;
  tell(paragraphs(runLines(summary), coverageLines(input.builder?.coverage), [written]));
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
    .action(run);
  withExamples(
    withInputOptions(command),
    "otel-kg normalize spans.jsonl --content none -o baseline/kg.json",
    "otel-kg normalize spans.jsonl.gz --format turtle > run.ttl",
  );
}
