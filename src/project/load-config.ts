import { dirname, resolve } from "node:path";
import * as z from "zod";
import { checkOptions, describeIssue, parse, pathOfIssue } from "../base/check.ts";
import { InputError, OptionsError } from "../base/errors.ts";
import { type FileName, fileNameSchema, openSource } from "../base/source.ts";
import { readYaml } from "../base/yaml.ts";
import type { CompareOptions } from "../compare/options.ts";
import { loadOntology } from "../graph/load-ontology.ts";
import type { Handler } from "../normalize/handlers/handler.ts";
import type { NormalizeOptions } from "../normalize/normalizer.ts";
import { importHandlers } from "../normalize/portable-handlers.ts";
import { dataHandlerSchema, either } from "../normalize/read/rows.ts";
import { findConfig } from "./find-config.ts";
import { configSchema, moduleSchema } from "./schema.ts";

/** A project file, with its modules and its ontology loaded and its paths absolute. It can be passed to `normalize` as it is. */
export interface Config
  extends Pick<NormalizeOptions, "handlers" | "keep" | "sessionKeys" | "caseKey" | "scoreKey" | "ontology" | "prices"> {
  shapes?: string[];
  rules?: string;
  gate?: CompareOptions;
}

/** Reads a project file: by default `otel-kg.yaml` of the working folder, and `{}` if there is none. */
export async function loadConfig(name: FileName | undefined = findConfig()): Promise<Config> {
  if (name === undefined) return {};
  const source = await openSource(checkOptions(fileNameSchema, name, "loadConfig"));
  const { value, lineOf } = await readYaml(source, { mayBeEmpty: true });
  const refuse = (problem: string, path: PropertyKey[]): InputError =>
    new InputError(`not a valid project file: ${problem}`, { file: source.file, line: lineOf(path) });
  const entries = z.array(either("module", moduleSchema, dataHandlerSchema)).optional();
  const { data, error } = parse(configSchema.extend({ handlers: entries }), value ?? {});
  if (error) throw refuse(describeIssue(error.issues[0]), pathOfIssue(error.issues[0]));
  const { $schema: _, handlers: given, shapes, ontology, rules, ...settings } = data;
  const pathOf = (relative: string): string => resolve(dirname(source.file), relative);
  const handlers: Handler[] = [];
  for (const [at, entry] of (given ?? []).entries()) {
    try {
      handlers.push(...("module" in entry ? await importHandlers(pathOf(entry.module)) : [entry]));
    } catch (cause) {
      throw cause instanceof OptionsError ? refuse(cause.message, ["handlers", at]) : cause;
    }
  }
  return {
    ...settings,
    ...(given && { handlers }),
    ...(shapes && { shapes: [shapes].flat().map(pathOf) }),
    ...(ontology && { ontology: await loadOntology([ontology].flat().map(pathOf)) }),
    ...(rules && { rules: pathOf(rules) }),
  };
}
