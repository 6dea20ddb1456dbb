import { join } from "node:path";
import { checkOptions } from "../../base/check.ts";
import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { inBatches, listFolder } from "../../base/folder.ts";
import { readJson } from "../../base/json-items.ts";
import { type FileName, fileNameSchema, openSource, pathOf } from "../../base/source.ts";
import { replaceFile } from "../../base/write-file.ts";
import { TRACES_FOLDER } from "../../spans/run-files.ts";
import {
  checkedTrace,
  identityOf,
  type StepTrace,
  type TraceValidation,
  validateTrace,
} from "../../spans/step-trace.ts";

/** A task id is text, and never a path: what a file name cannot hold is written as `%XX`. */
function fileNameOf(taskId: string): string {
  return `${taskId.replace(/^\.|[\p{Cc}%/\\:*?"<>|]/gu, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`)}.json`;
}

function taskIdOf(fileName: string): string {
  return fileName
    .slice(0, -".json".length)
    .replace(/%([\da-f]{2})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Trials that nothing else tells apart get a `trial` number, so that each stays a session when the file is read as spans. */
function toldApart(trials: StepTrace[]): StepTrace[] {
  const areDistinct = new Set(trials.map(identityOf)).size === trials.length;
  return areDistinct ? trials : trials.map((trace, at) => ({ ...trace, trial: at + 1 }));
}

/** A task's file holds its trace, or a list of the traces of its trials. */
const trialsIn = (value: unknown): unknown[] => (Array.isArray(value) && value.length > 0 ? value : [value]);

function validateTrials(value: unknown): TraceValidation {
  const trials = trialsIn(value);
  const errors = trials.flatMap((trace, at) =>
    validateTrace(trace).errors.map((error) => (trials.length > 1 ? `trial ${at + 1}: ${error}` : error)),
  );
  return { valid: errors.length === 0, errors };
}

/** A run's folder, which holds `normalized_traces/<task_id>.json` for each task. */
export class TraceStore {
  private readonly folder: string;

  constructor(runFolder: FileName) {
    this.folder = join(pathOf(checkOptions(fileNameSchema, runFolder, "TraceStore")), TRACES_FOLDER);
  }

  /** The task ids, sorted. A run without a folder has none yet. */
  async list(): Promise<string[]> {
    const names = await listFolder(this.folder, { mayLack: true });
    return names
      .filter((name) => name.endsWith(".json"))
      .map(taskIdOf)
      .sort();
  }

  /** The trace of a task that has one trial. Throws `InputError` if it has several. */
  async load(taskId: string): Promise<StepTrace> {
    const trials = await this.loadTrials(taskId);
    if (trials.length === 1) return trials[0] as StepTrace;
    throw new InputError(`the task has ${trials.length} trials; read them with loadTrials`, {
      file: this.pathOf(taskId),
    });
  }

  /** In the order in which they were saved. Throws `InputError`, with the file and the field, for one that is not valid. */
  async loadTrials(taskId: string): Promise<StepTrace[]> {
    return readJson(await openSource(this.pathOf(taskId)), (value) => trialsIn(value).map(checkedTrace));
  }

  /** Every trial of every task. */
  async loadAll(): Promise<StepTrace[]> {
    return (await inBatches(await this.list(), (taskId) => this.loadTrials(taskId))).flat();
  }

  /** Replaces each task's file with all the given trials of that task. If any trace is not valid, nothing is written. */
  async save(traces: StepTrace | readonly StepTrace[]): Promise<void> {
    const byTask = groupBy([traces].flat().map(checkedTrace), ({ task_id }) => task_id);
    await inBatches([...byTask], ([taskId, trials]) =>
      replaceFile(this.pathOf(taskId), [
        JSON.stringify(trials.length > 1 ? toldApart(trials) : trials[0], null, 2),
        "\n",
      ]),
    );
  }

  /** By task id. A file that is not JSON is not valid either. */
  async validateAll(): Promise<Record<string, TraceValidation>> {
    const validate = async (taskId: string): Promise<[string, TraceValidation]> => {
      try {
        return [taskId, await readJson(await openSource(this.pathOf(taskId)), validateTrials)];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return [taskId, { valid: false, errors: [error.message] }];
      }
    };
    return Object.fromEntries(await inBatches(await this.list(), validate));
  }

  private pathOf(taskId: string): string {
    return join(this.folder, fileNameOf(taskId));
  }
}
