/** Tool arguments are recorded text, so only digests of them are kept. */
import { hash } from "node:crypto";
import * as z from "zod";
import { sortedRecord } from "../base/collections.ts";
import { dig, isObject, parseIfJson, sortedJson } from "../base/json.ts";

/** By tool: the dotted paths of the arguments to compare. "." is all of them. */
export type ToolArguments = Record<string, string[]>;

/** Sorted, so that two spellings of one request are equal. */
export const toolArgumentsSchema = z
  .record(z.string(), z.array(z.string().min(1)).min(1))
  .transform((byTool) =>
    sortedRecord(new Map(Object.entries(byTool).map(([tool, paths]) => [tool, [...new Set(paths)].sort()]))),
  );

/** A key of this form is a parameter's name. Any other could be data. */
const PARAMETER = /^[A-Za-z_]{1,40}\d?$/;

const digestOf = (value: unknown): string => hash("sha256", sortedJson(value)).slice(0, 12);

export interface ArgumentDigests {
  /** Of the values at all the paths. */
  whole: string;
  /** Of each value that is there. "." is taken apart into its parameters, so that a change can be named. */
  byPath: [path: string, digest: string][];
  /** Those of the paths that lead to a value. */
  found: string[];
}

export function digestArguments(input: string, paths: string[]): ArgumentDigests {
  const all = parseIfJson(input) ?? input;
  const values = paths.map((path) => (path === "." ? all : dig(all, ...path.split("."))));
  const parameters = isObject(all) && Object.keys(all).every((key) => PARAMETER.test(key)) ? all : { ".": all };
  const entries = paths.flatMap((path, at): [string, unknown][] =>
    path === "." ? Object.entries(parameters) : [[path, values[at]]],
  );
  return {
    whole: digestOf(values),
    byPath: entries.flatMap(([path, value]) =>
      value === undefined ? [] : [[path, digestOf([value])] as [string, string]],
    ),
    found: paths.filter((_, at) => values[at] !== undefined),
  };
}
