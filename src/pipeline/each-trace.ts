import type { Source } from "../base/source.ts";
import { traceOf } from "../evaluate/steps/to-steps.ts";
import { holdsStepTraces, readStepTraces } from "../spans/step-files.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { type InputOptions, type Origins, openInput, partsOf, sourcesOf } from "./input.ts";

/** The step traces of an input, in no order. Those that are stored as such would come back unchanged, and so are not normalized. */
export async function* eachTrace(origins: Origins, options: InputOptions): AsyncGenerator<StepTrace> {
  const others: Source[] = [];
  for await (const source of sourcesOf(Array.isArray(origins) ? origins : [])) {
    if (!options.shard && holdsStepTraces(source)) yield* await readStepTraces(source, options.onInvalid);
    else others.push(source);
  }
  const rest = Array.isArray(origins) ? others.length > 0 && others : origins;
  for (const { sessions } of rest ? partsOf(await openInput(rest, { ...options, content: "full" })) : [])
    yield* sessions.map(traceOf);
}
