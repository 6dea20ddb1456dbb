import { join } from "node:path";
import { checkOptions } from "../../base/check.ts";
import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { inBatches, listFolder } from "../../base/folder.ts";
import { readJson } from "../../base/json-items.ts";
import { type FileName, fileNameSchema, openSource, pathOf } from "../../base/source.ts";
import { quoted } from "../../base/text.ts";
import { replaceFile } from "../../base/write-file.ts";
import { TRACES_FOLDER } from "../../spans/run-files.ts";
import { checkedTrace, type StepTrace, type TraceValidation, validateTrace } from "../../spans/step-trace.ts";

/** A task id is text, and never a path: what a file name cannot hold is written as `%XX`. */
function fileNameOf(taskId: string): string {
  return `${taskId.replace(/^\.|[\p{Cc}%/\\:*?"<>|]/gu, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`)}.json`;
}

function taskIdOf(fileName: string): string {
  return fileName
    .slice(0, -".json".length)
    .replace(/%([\da-f]{2})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

export function assertOneTraceEach(traces: readonly StepTrace[]): void {
  const twice = [...groupBy(traces, ({ task_id }) => task_id)].find(([, { length }]) => length > 1);
  if (twice)
    throw new InputError(`task ${quoted(twice[0])} has ${twice[1].length} traces, and a run has one for each task`);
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

  /** Throws `InputError`, with the file and the field, for a trace that is not valid. */
  async load(taskId: string): Promise<StepTrace> {
    return readJson(await openSource(this.pathOf(taskId)), checkedTrace);
  }

  async loadAll(): Promise<StepTrace[]> {
    return inBatches(await this.list(), (taskId) => this.load(taskId));
  }

  /** Replaces each task's file. If any trace is not valid, nothing is written. */
  async save(traces: StepTrace | readonly StepTrace[]): Promise<void> {
    const all = [traces].flat().map(checkedTrace);
    assertOneTraceEach(all);
    await inBatches(all, (trace) => replaceFile(this.pathOf(trace.task_id), [JSON.stringify(trace, null, 2), "\n"]));
  }

  /** By task id. A file that is not JSON is not valid either. */
  async validateAll(): Promise<Record<string, TraceValidation>> {
    const validate = async (taskId: string): Promise<[string, TraceValidation]> => {
      try {
        return [taskId, await readJson(await openSource(this.pathOf(taskId)), validateTrace)];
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
