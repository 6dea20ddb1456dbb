import { join } from "node:path";
import { groupBy } from "../base/collections.ts";
import { OptionsError } from "../base/errors.ts";
import { isSameFolder, listFolder } from "../base/folder.ts";
import { quoted } from "../base/text.ts";
import { TraceStore } from "../evaluate/steps/store.ts";
import { TRACES_FOLDER } from "../spans/run-files.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { assertNotAnInput } from "./destination.ts";

/** Saves traces unless the folder would then be taken for a run that it is not. `whole` says that they are all of their run. */
export async function saveRun(folder: string, traces: StepTrace[], inputs: string[], whole: boolean): Promise<void> {
  const store = new TraceStore(folder);
  const stored = await store.list();
  const names = await listFolder(join(folder, TRACES_FOLDER), { mayLack: true });
  await assertNotAnInput(
    names.map((name) => join(folder, TRACES_FOLDER, name)),
    inputs,
  );
  if ((await Promise.all(inputs.map((input) => isSameFolder(input, folder)))).includes(true))
    throw new OptionsError(
      `${folder} is the run itself, and copies of its traces there would hide later changes; write to another folder`,
    );
  const own = groupBy(traces, ({ task_id }) => task_id);
  const stale = whole ? stored.find((task) => !own.has(task)) : undefined;
  if (stale !== undefined)
    throw new OptionsError(
      `${folder} holds a trace of task ${quoted(stale)}, which this run lacks; write to another folder`,
    );
  for (const task of stored) {
    const count = own.get(task)?.length;
    // A damaged file has no trials to lose.
    const before = count && (await store.loadTrials(task).catch(() => [])).length;
    if (before && before > count)
      throw new OptionsError(
        `${folder} holds ${before} trials of task ${quoted(task)}, and this run has only ${count}; write to another folder`,
      );
  }
  await store.save(traces);
}
