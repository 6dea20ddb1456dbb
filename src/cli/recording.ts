/** Runs the user's command and reads what it exports, for the commands that record runs themselves. */

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Option } from "commander";
import { InputError, OptionsError } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import type { ToolArguments } from "../compare/arguments.ts";
import type { Observation } from "../compare/observation.ts";
import { observeRun } from "./comparing.ts";
import { assertNotAnInput } from "./destination.ts";
import type { InputFlags } from "./input.ts";

export interface RecordingFlags extends InputFlags {
  recordings?: string;
}

export function recordingsOption(): Option {
  return new Option("--recordings <folder>", "keep the spans of each run in this folder, as run-1.jsonl and so on");
}

/** Runs the command once more. `cases` are given to it in OTEL_KG_CASES. */
export type RunCommand = (cases: readonly string[] | undefined) => Promise<Observation>;

/** A run that fails or loses spans is an error: what it recorded is not what the agent does. */
export function commandRunner(
  command: string[],
  flags: RecordingFlags,
  toolArguments: ToolArguments,
  baseline?: string,
): RunCommand {
  if (!command[0]) throw new OptionsError("give the command to run after --");
  let runs = 0;
  return async (cases) => {
    const { record } = await import("../connect/record/record.ts");
    const name = `run ${++runs} of the command`;
    const folder = flags.recordings ?? (await mkdtemp(join(tmpdir(), "otel-kg-")));
    try {
      const file = join(folder, `run-${runs}.jsonl`);
      await assertNotAnInput([file], [baseline]);
      const env = { ...process.env, OTEL_KG_CASES: cases && JSON.stringify(cases) };
      const { exit, interruptedBy, spans, losses } = await record(command, file, { env, stdout: 2 });
      if (interruptedBy) throw new InputError(`${name} was interrupted by ${interruptedBy}`);
      if (exit !== 0)
        throw new InputError(`${name} ${typeof exit === "number" ? "exited with" : "was ended by"} ${exit}`);
      if (losses.length > 0)
        throw new InputError(`${name} is incomplete, because ${counted(losses.length, "export")} failed: ${losses[0]}`);
      if (spans === 0) throw new InputError(`${name} sent no spans; it must export OTLP, and flush before it exits`);
      return await observeRun(file, flags, toolArguments, name);
    } finally {
      if (flags.recordings === undefined) await rm(folder, { recursive: true, force: true });
    }
  };
}
