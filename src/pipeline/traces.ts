import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { compareNatural } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { inBatches, isFolder } from "../base/folder.ts";
import type { Source } from "../base/source.ts";
import { readTable } from "../evaluate/score/csv.ts";
import { traceOf } from "../evaluate/steps/to-steps.ts";
import { holdsStepTraces, readStepTraces } from "../spans/step-files.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { type InputOptions, type Origins, openInput, partsOf, sourcesOf } from "./input.ts";

/** The step traces of an input. Those that are stored as such would come back unchanged, and so are not normalized. */
export async function readTraces(origins: Origins, options: InputOptions): Promise<StepTrace[]> {
  const [traces, others] = [[] as StepTrace[][], [] as Source[]];
  for await (const source of sourcesOf(Array.isArray(origins) ? origins : [])) {
    if (!options.onInvalid && !options.shard && holdsStepTraces(source)) traces.push(await readStepTraces(source));
    else others.push(source);
  }
  const rest = Array.isArray(origins) ? others.length > 0 && others : origins;
  for (const { sessions } of rest ? partsOf(await openInput(rest, { ...options, content: "full" })) : [])
    traces.push(sessions.map(traceOf));
  return traces.flat().sort((a, b) => compareNatural(a.task_id, b.task_id));
}

/** Gives each trace without an answer that of `TASK/prediction.csv` in its run, or of one beside a run's only trace. */
export async function withPredictions(traces: StepTrace[], run: string): Promise<StepTrace[]> {
  const folder = (await isFolder(run)) ? run : dirname(run);
  return inBatches(traces, async (trace) => {
    if (trace.final_answer !== null || run === "-") return trace;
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
