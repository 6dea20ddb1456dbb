/** Step traces as files hold them: our own, and the `trace.json` of the DataAgent-Bench starter kit. */
import * as z from "zod";
import { checkInput } from "../base/check.ts";
import { InputError } from "../base/errors.ts";
import { isObject, type JsonObject, mayHaveLongIntegers, quoteLongIntegers } from "../base/json.ts";
import { parseItem, readJsonItems } from "../base/json-items.ts";
import type { Source } from "../base/source.ts";
import { answerSchema, type StepTrace, traceSchema } from "./step-trace.ts";

const kitSchema = z.lazy(() =>
  z.looseObject({
    task_id: z.string().min(1, "is empty"),
    answer: answerSchema,
    succeeded: z.boolean(),
    e2e_elapsed_seconds: z.number().nonnegative().nullish(),
    steps: z.array(
      z.looseObject({
        step_index: z.int(),
        thought: z.string().nullish(),
        action: z.string().nullish(),
        ok: z.boolean(),
      }),
    ),
  }),
);

/** The kit has one agent, and gives it no name. */
function fromStarterKit(record: JsonObject): JsonObject {
  const { answer, succeeded, e2e_elapsed_seconds, steps, ...rest } = checkInput(kitSchema, record, "starter kit trace");
  return {
    ...{ run_id: null, agent_type: null, question: null, difficulty: null },
    ...rest,
    success: succeeded,
    final_answer: answer,
    duration_seconds: e2e_elapsed_seconds ?? null,
    steps: steps
      .toSorted((a, b) => a.step_index - b.step_index)
      .map(({ step_index: _, thought, action, ok, ...others }, at) => ({
        ...{ step_id: at + 1, agent: "agent", agent_role: null, action_input: null, observation: null },
        ...others,
        thought: thought ?? null,
        action: action || null,
        tool_success: ok,
      })),
  };
}

/** Throws `InputError` with the field that is wrong. */
export function toStepTrace(record: unknown): StepTrace {
  const isKit = isObject(record) && !("final_answer" in record) && ["succeeded", "answer"].some((key) => key in record);
  const trace = isKit ? fromStarterKit(record) : record;
  checkInput(traceSchema, trace, "step trace");
  return trace as StepTrace;
}

const OPENS_A_TRACE =
  /^[\s[]*\{\s*"(run_id|task_id|task_type|trial|agent_type|question|difficulty|success|succeeded|score|answer|final_answer|duration_seconds|steps)"/;

/** By the keys of its first record. A file that opens otherwise is still read, as spans. */
export function holdsStepTraces({ head }: Source): boolean {
  const start = head.toString("latin1", 0, 1024);
  return (
    /^[\s[]*\{\s*("run_id":[^,]*,\s*)?"task_id"/.test(start) ||
    (OPENS_A_TRACE.test(start) &&
      /[{,]\s*"final_answer"\s*:/.test(head.toString("latin1")) &&
      head.includes('"task_id"'))
  );
}

/** With `onInvalid`, a trace that cannot be read is passed to it and left out. */
export async function readStepTraces(source: Source, onInvalid?: (error: InputError) => void): Promise<StepTrace[]> {
  const { file } = source;
  const traces: StepTrace[] = [];
  await readJsonItems(source, [], ({ text, line }) => {
    try {
      const value = parseItem({ text: mayHaveLongIntegers(text) ? quoteLongIntegers(text) : text, line }, file);
      for (const record of [value].flat()) traces.push(toStepTrace(record));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!onInvalid) throw error.at({ file, line });
      onInvalid(error.at({ file, line }));
    }
  });
  return traces;
}
