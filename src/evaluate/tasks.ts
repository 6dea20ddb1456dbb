import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { checkInput, checkOptions } from "../base/check.ts";
import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { inBatches, isFolder, listFolder } from "../base/folder.ts";
import { isObject } from "../base/json.ts";
import { parseItem, readJsonItems } from "../base/json-items.ts";
import { type FileName, fileNameSchema, openSource, pathOf } from "../base/source.ts";
import { quoted } from "../base/text.ts";
import { readYaml } from "../base/yaml.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { referencePath } from "./grounding/reference-path.ts";

/** What is known of a task besides its gold answer. Further keys are kept for a scorer or classifier. */
export interface Task {
  task_id: string;
  question?: string | null;
  difficulty?: string | null;
  /** The kind of question, such as "lookup" or "join". */
  task_type?: string | null;
  /** Totals or units in its gold file are part of the answer. */
  gold_as_is?: boolean | null;
  /** The files or tables that a right answer needs. */
  sources?: string[] | null;
  /** How many steps a good run takes. */
  reference_steps?: number | null;
  /** Of a diagnosis task: by artifact, those that it is made from. */
  dependencies?: Record<string, string[]>;
  symptom?: string;
  root_cause?: string;
  /** Tasks that share one are drawn together for an interval. */
  environment?: string;
  [key: string]: unknown;
}

const name = z.string().min(1, "is empty");
const label = z.union([z.string(), z.number().transform(String)], { error: "expected text" }).nullish();

export const taskSchema: z.ZodType<Task> = z.looseObject({
  task_id: z.union([name, z.int().transform(String)], {
    error: ({ input }) => (input === undefined ? "received undefined" : "expected text"),
  }),
  question: z.string().nullish(),
  difficulty: label,
  task_type: label,
  gold_as_is: z.boolean().nullish(),
  sources: z.array(name).nullish(),
  reference_steps: z.int().positive().nullish(),
  dependencies: z.record(name, z.array(name)).optional(),
  symptom: name.optional(),
  root_cause: name.optional(),
  environment: name.optional(),
});

type Entry = [value: unknown, line: number | undefined];

/** A list of tasks, which may stand under `tasks`, or a single one. JSON may also have one a line. */
async function readEntries(file: string): Promise<Entry[]> {
  const source = await openSource(file);
  const listIn = (value: unknown): unknown[] => [isObject(value) && "tasks" in value ? value.tasks : value].flat();
  if (!/^\s*[[{]\s*["{\]]/.test(source.head.toString("latin1", 0, 4096))) {
    const { value, lineOf } = await readYaml(source);
    return listIn(value).map((task, at) => [task, lineOf(Array.isArray(value) ? [at] : ["tasks", at])]);
  }
  const entries: Entry[] = [];
  await readJsonItems(source, ["tasks"], (item) => {
    for (const task of listIn(parseItem(item, source.file))) entries.push([task, item.line]);
  });
  return entries;
}

function toTask(value: unknown): Task {
  const task = checkInput(taskSchema, value, "task");
  const { dependencies, symptom, root_cause } = task;
  if (dependencies && symptom && root_cause) referencePath(dependencies, symptom, root_cause);
  return task;
}

/** Reads tasks from a YAML, JSON or JSON Lines file, or from a folder of `TASK/task.json`. */
export async function loadTasks(fileOrFolder: FileName): Promise<Task[]> {
  const path = pathOf(checkOptions(fileNameSchema, fileOrFolder, "loadTasks"));
  const files = (await isFolder(path))
    ? (await listFolder(path)).map((task) => join(path, task, "task.json")).filter(existsSync)
    : [path];
  const tasks = new Map<string, Task>();
  for (const [at, entries] of (await inBatches(files, readEntries)).entries()) {
    for (const [value, line] of entries) {
      try {
        const task = toTask(value);
        if (tasks.has(task.task_id)) throw new InputError(`task ${quoted(task.task_id)} stands twice`);
        tasks.set(task.task_id, task);
      } catch (error) {
        throw error instanceof InputError ? error.at({ file: files[at], line }) : error;
      }
    }
  }
  if (tasks.size === 0) throw new InputError("there are no tasks", { file: path });
  return [...tasks.values()];
}

/** Each task's trials. Throws if none is of a wanted task, because that is a mistake of naming and not a score of 0. */
export function tracesByTask(traces: readonly StepTrace[], wanted: string[]): Map<string, StepTrace[]> {
  const byTask = groupBy(traces, ({ task_id }) => task_id);
  if (wanted.some((task) => byTask.has(task))) return byTask;
  if (!traces[0]) throw new InputError("the run has no trace of any task");
  throw new InputError(
    `the run has no trace of any task, such as ${quoted(wanted[0])}; its traces have ids such as ${quoted(traces[0].task_id)}. ` +
      "Set eval.task.id on the spans, or name the attribute with --case-key",
  );
}
