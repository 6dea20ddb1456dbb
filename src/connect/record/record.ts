import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { isatty } from "node:tty";
import { OptionsError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { environmentFor } from "./environment.ts";
import { startReceiver } from "./receiver.ts";
import { SpanFile } from "./span-file.ts";

interface Ending {
  /** The command's exit code, or the signal that ended it. */
  exit: number | NodeJS.Signals;
  /** The signal that the recording itself got. */
  interruptedBy?: NodeJS.Signals;
}

export interface Recording extends Ending {
  spans: number;
  /** Those that were kept. */
  logRecords: number;
  /** Why each export that was not stored failed. */
  losses: string[];
}

export interface RecordOptions {
  env?: NodeJS.ProcessEnv;
  /** The descriptor that gets the command's standard output. */
  stdout?: 1 | 2;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Signals are passed on and the command is awaited, so that what it exports while it shuts down is still recorded. */
async function runToEnd([program = "", ...args]: string[], env: NodeJS.ProcessEnv, stdout: 1 | 2): Promise<Ending> {
  let child: ChildProcess | undefined;
  let interruptedBy: NodeJS.Signals | undefined;
  const passOn = (signal: NodeJS.Signals): void => {
    // A terminal has sent its Ctrl-C to the command too, and a second one might cut the command's last export short.
    if (signal !== "SIGINT" || !isatty(0) || interruptedBy) child?.kill(signal);
    interruptedBy = signal;
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  try {
    child = spawn(program, args, { stdio: [0, stdout, 2], env });
    const [code, signal] = await once(child, "exit");
    return { exit: code ?? signal, interruptedBy };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const advice = /[\s=]/.test(program)
      ? "; it runs without a shell, so give each word apart, and variables as env NAME=VALUE"
      : "";
    throw new OptionsError(
      `the command ${quoted(program)} cannot be started (${code === "ENOENT" ? "not found" : code})${advice}`,
    );
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
  }
}

/** Runs a command and writes the spans and messages that it exports over OTLP to `path`, each before it is acknowledged. */
export async function record(
  command: string[],
  path: string,
  { env = process.env, stdout = 1 }: RecordOptions = {},
): Promise<Recording> {
  const file = await SpanFile.open(path);
  const losses: string[] = [];
  try {
    const receiver = await startReceiver({
      store: (rows, signal) => file.append(rows, signal),
      onLoss: (reason) => losses.push(reason),
    });
    const ending = await runToEnd(command, environmentFor(receiver.url, env), stdout).finally(receiver.close);
    return { ...ending, spans: file.spans, logRecords: file.logRecords, losses };
  } finally {
    await file.close();
  }
}
