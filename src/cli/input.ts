import type { InputError } from "../base/errors.ts";
import type { Source } from "../base/source.ts";
import { counted } from "../base/text.ts";
import { annotate } from "../behaviour/annotate.ts";
import { originsOf } from "../connect/clickhouse/feed.ts";
import type { Needs } from "../graph/analyses.ts";
import { withoutRecordedText } from "../graph/ontology.ts";
import type { AnyKg } from "../graph/types.ts";
import type { NormalizeOptions } from "../normalize/normalizer.ts";
import type { Shard } from "../normalize/selection.ts";
import { type Input, type InputOptions, type Origins, openInput, wholeGraph } from "../pipeline/input.ts";
import { reduceInput } from "../pipeline/reduce.ts";
import type { ArgumentsOf, DataOf, ReducerName, Reduction } from "../pipeline/reducers/index.ts";
import { progress, say } from "./output.ts";

/** The options of every command that reads spans. */
export interface InputFlags
  extends Pick<NormalizeOptions, "handlers" | "keep" | "ontology" | "lineage" | "cost" | "prices"> {
  skipInvalid?: boolean;
  sessionKey?: string[];
  caseKey?: string;
  scoreKey?: string;
  shard?: Shard;
  threads?: number;
}

const ERRORS_SHOWN = 3;

/** Reads files, or the query among them, with the options that the flags give, and says what is left out. */
export async function readWith<T>(
  files: (string | Source)[],
  flags: InputFlags,
  read: (origins: Origins, options: InputOptions) => Promise<T>,
): Promise<T> {
  let invalid = 0;
  const onInvalid = (error: InputError): void => {
    if (++invalid <= ERRORS_SHOWN) say(`warning: left out ${error.message}`);
  };
  const input = await read(originsOf(files), {
    handlers: flags.handlers,
    keep: flags.keep,
    ontology: flags.ontology,
    lineage: flags.lineage,
    cost: flags.cost,
    prices: flags.prices,
    sessionKeys: flags.sessionKey,
    caseKey: flags.caseKey,
    scoreKey: flags.scoreKey,
    onInvalid: flags.skipInvalid ? onInvalid : undefined,
    shard: flags.shard,
    onProgress: (count, of) => progress(`${of === "row" ? "read" : "worked out"} ${counted(count, of)}`),
  });
  progress("");
  if (invalid > ERRORS_SHOWN) say(`warning: left out ${counted(invalid, "unreadable row")} in all`);
  return input;
}

export function readInput(
  files: (string | Source)[],
  flags: InputFlags,
  content: NormalizeOptions["content"],
): Promise<Input> {
  return readWith(files, flags, (origins, options) => openInput(origins, { ...options, content }));
}

export function reduceFiles<Name extends ReducerName>(
  files: (string | Source)[],
  flags: InputFlags,
  content: NormalizeOptions["content"],
  name: Name,
  args: ArgumentsOf<Name>,
): Promise<Reduction<DataOf<Name>>> {
  return readWith(files, flags, (origins, options) =>
    reduceInput(origins, { ...options, content, threads: flags.threads }, name, args),
  );
}

/** A graph document may lack what the flags ask for, and may hold recorded text that is not wanted. */
export function graphOf(input: Input, flags: InputFlags & Pick<NormalizeOptions, "content"> & Partial<Needs>): AnyKg {
  if (!input.document) return wholeGraph(input);
  const { nodes, edges } = annotate(input.document, flags);
  const hidesText = flags.content === "none";
  return { nodes: hidesText ? nodes.map((node) => withoutRecordedText(node, flags.ontology)) : nodes, edges };
}
