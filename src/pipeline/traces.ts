import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { compareNatural, groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { inBatches, isFolder } from "../base/folder.ts";
import { readTable } from "../evaluate/score/csv.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { eachTrace } from "./each-trace.ts";
import type { InputOptions, Origins } from "./input.ts";

/** The step traces of an input, by their task. */
export async function readTraces(origins: Origins, options: InputOptions): Promise<StepTrace[]> {
  const traces: StepTrace[] = [];
  for await (const trace of eachTrace(origins, options)) traces.push(trace);
  return traces.sort((a, b) => compareNatural(a.task_id, b.task_id));
}

/**
 * Gives each trace without an answer that of `TASK/prediction.csv` in its run, or of one beside a run's only trace.
 * A task with several trials gets none, because the file does not say which trial wrote it.
 */
export async function withPredictions(traces: StepTrace[], run: string): Promise<StepTrace[]> {
  const folder = (await isFolder(run)) ? run : dirname(run);
  const trials = groupBy(traces, ({ task_id }) => task_id);
  return inBatches(traces, async (trace) => {
    if (trace.final_answer !== null || run === "-" || trials.get(trace.task_id)?.length !== 1) return trace;
    const places = [
      ...(/^\.\.?$/.test(trace.task_id) || basename(trace.task_id) !== trace.task_id ? [] : [trace.task_id]),
      ...(traces.length === 1 ? [""] : []),
    ];
    const file = places.map((place) => join(folder, place, "prediction.csv")).find(existsSync);
    try {
      return file ? { ...trace, final_answer: await readTable(file) } : trace;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // The agent wrote that file, so it is the agent's failure.
      return { ...trace, failure_reason: trace.failure_reason ?? `prediction.csv cannot be read: ${error.reason}` };
    }
  });
}
