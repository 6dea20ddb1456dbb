import * as z from "zod";
import { checkInput, checkOptions } from "../base/check.ts";
import { InputError } from "../base/errors.ts";
import { isObject, isShallow } from "../base/json.ts";
import { parseItem, readJsonItems } from "../base/json-items.ts";
import { type FileName, fileNameSchema, openSource, type Source } from "../base/source.ts";
import { replaceFile } from "../base/write-file.ts";
import { fromLegacy, hasOwnIds, isLegacy } from "./legacy.ts";
import type { AnyKg, Kg, KgDocument } from "./types.ts";

const FORMAT_VERSION = 1;

/** Only the outline is checked here. What is wrong inside a node or an edge is for `verifyKg` to report. */
const isElement = (value: unknown): boolean => isObject(value) && isShallow(value);
const element = z.custom(isElement, "expected a flat object");
const elements = z.custom<never[]>(
  (list) => Array.isArray(list) && list.every(isObject),
  "expected an array of objects",
);
const graphSchema = z.object({ nodes: elements, edges: elements });
const versionSchema = z.object({ formatVersion: z.int().positive().optional() });
const documentSchema = z.object({ nodes: z.array(element), edges: z.array(element) });

/** For a caller that takes a graph as it is, as verification does. */
export function checkGraph(kg: AnyKg, caller: string): void {
  checkOptions(graphSchema, kg, caller);
}

/** A graph that a caller of the library gives, in today's terms also where `norm` wrote it. */
export function checkedGraph(kg: AnyKg, caller: string): AnyKg {
  checkGraph(kg, caller);
  return fromLegacy(kg);
}

/** Tells a graph document from spans by which of their keys comes first. */
export function isGraphDocument({ head }: Source): boolean {
  const key =
    /(?<!\\)"(?:(formatVersion|nodes|edges)|SpanId|SpanName|SpanAttributes|span_id|spanI[dD]|attributes|steps|final_answer)"\s*:/;
  return key.exec(head.toString("latin1", 0, 2 ** 20))?.[1] !== undefined;
}

/** The graph of a document, in today's terms also where `norm` wrote it. */
export async function readDocument(source: Source): Promise<AnyKg> {
  return fromLegacy(await parseDocument(source));
}

async function parseDocument(source: Source): Promise<KgDocument> {
  const { file } = source;
  const streamed: Record<string, unknown[]> = { nodes: [], edges: [] };
  let document: KgDocument | undefined;
  await readJsonItems(source, Object.keys(streamed), (item) => {
    const value = parseItem(item, file);
    try {
      if (document) throw new InputError("more follows after the end of the graph document");
      if (item.list) streamed[item.list]?.push(checkInput(element, value, `entry of "${item.list}"`));
      else document = completeDocument(value, streamed);
    } catch (error) {
      throw error instanceof InputError ? error.at({ file, line: item.line }) : error;
    }
  });
  if (!document) throw new InputError("the file holds no graph document", { file });
  return document;
}

function completeDocument(outline: unknown, streamed: Record<string, unknown[]>): KgDocument {
  const { formatVersion } = checkInput(versionSchema, outline, "graph document");
  if (formatVersion !== undefined && formatVersion > FORMAT_VERSION) {
    throw new InputError(`the graph has formatVersion ${formatVersion}, newer than ${FORMAT_VERSION}; upgrade otel-kg`);
  }
  const { nodes, edges } = checkInput(documentSchema, outline, "graph document");
  const graph = { nodes: nodes.concat(streamed.nodes), edges: edges.concat(streamed.edges) } as Kg;
  return { formatVersion: formatVersion ?? (hasOwnIds(graph) ? FORMAT_VERSION : 0), ...graph };
}

/** Reads a graph document as it stands, gzipped or not. "-" is standard input. */
export async function readKgJson(file: FileName): Promise<KgDocument> {
  const source = await openSource(checkOptions(fileNameSchema, file, "readKgJson"));
  if (isGraphDocument(source)) return parseDocument(source);
  await source.close();
  throw new InputError('not a graph document, which has "nodes" and "edges"; read spans with loadOtelExport', source);
}

/** One element a line, so that a document streams and version control shows what changed. */
export function* eachAsLine(elements: Iterable<unknown>): Generator<string> {
  for (const element of elements) yield JSON.stringify(element);
}

/** A JSON array of texts that each hold one or more lines. */
export function* arrayOf(lines: Iterable<string>): Generator<string> {
  let separator = "[\n";
  for (const text of lines) {
    yield separator + text;
    separator = ",\n";
  }
  yield separator === "[\n" ? "[]" : "\n]";
}

export function* documentOf(nodes: Iterable<string>, edges: Iterable<string>, legacy = false): Generator<string> {
  yield legacy ? '{"nodes":' : `{"formatVersion":${FORMAT_VERSION},"nodes":`;
  yield* arrayOf(nodes);
  yield ',"edges":';
  yield* arrayOf(edges);
  yield "}\n";
}

export function documentText(kg: AnyKg): Iterable<string> {
  return documentOf(eachAsLine(kg.nodes), eachAsLine(kg.edges), isLegacy(kg));
}

/** Writes a graph document. If that fails, an existing file stays as it was. */
export async function writeKgJson(kg: AnyKg, file: FileName): Promise<void> {
  checkGraph(kg, "writeKgJson");
  await replaceFile(checkOptions(fileNameSchema, file, "writeKgJson"), documentText(kg));
}
