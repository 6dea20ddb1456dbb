/**
 * V8 ends a process whose heap is full with a dump on descriptor 2, and no code of that process can prevent it. So the
 * command runs in a child whose descriptor 2 is a pipe, and which has the real standard error under another number.
 */
import type { StdioOptions } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { fstatSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { Writable } from "node:stream";
import { isatty, WriteStream } from "node:tty";
import { setFlagsFromString } from "node:v8";
import { EXIT } from "../exit.ts";
import { outOfMemory } from "./estimate.ts";

const STDERR_VARIABLE = "OTEL_KG_WATCHED_STDERR";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const DUMP = /out of memory|allocation failed|invalid (size error|array length|table size)|bad_alloc/i;

/** What the watcher needs if the command dies: a text for standard output in place of the result, its message, or a file to remove. */
interface Notice {
  lastWords?: string;
  reason?: string;
  draft?: string;
}

let notify: (notice: Notice) => void = () => {};

export const leaveLastWords = (lastWords: string): void => notify({ lastWords, reason: outOfMemory() });

export const isWatched = (): boolean => STDERR_VARIABLE in process.env && process.connected === true;

function streamOf(fd: number): Writable {
  if (isatty(fd)) return new WriteStream(fd);
  const stats = fstatSync(fd);
  if (stats.isFIFO() || stats.isSocket()) return new Socket({ fd, readable: false });
  return new Writable({
    write(chunk, _, done) {
      try {
        writeFileSync(fd, chunk);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
}

/** In the child: takes up the real standard error, and ends when the watcher is killed. */
export function joinWatcher(): void {
  const descriptor = Number(process.env[STDERR_VARIABLE]);
  delete process.env[STDERR_VARIABLE];
  Object.defineProperty(process, "stderr", { value: streamOf(descriptor) });
  notify = (notice) => process.send?.(notice, () => {});
  subscribe("otel-kg:draft", (draft) => notify({ draft: draft as string }));
  process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
  process.channel?.unref();
  // With all cores at work, each thread's optimizing compiler takes its time from them. Inlining less saves a tenth.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  // V8 would let each thread's heap grow to four times what is in use, which for a large input is most of the memory.
  setFlagsFromString("--heap-growing-percent=50");
}

/** The descriptors that arguments such as /dev/fd/63 name. */
function descriptorsIn(args: string[]): number[] {
  return args.flatMap((arg) => {
    const name = /\/(?:dev|dev\/fd|proc\/self\/fd)\/(stderr|\d{1,4})$/.exec(arg)?.[1];
    return name === undefined ? [] : name === "stderr" ? 2 : Number(name);
  });
}

function writeIfPossible(descriptor: number, text: string): void {
  try {
    writeFileSync(descriptor, text);
  } catch {
    // The exit code still tells.
  }
}

/** Runs the command in a child and ends as that does. False if it could not be run that way. */
export async function runWatched(args: string[]): Promise<boolean> {
  const { spawn } = await import("node:child_process");
  const named = descriptorsIn(args);
  if (named.includes(2)) return false;
  const passed = Array.from({ length: Math.max(2, ...named) - 2 }, (_, at) =>
    named.includes(at + 3) ? at + 3 : "ignore",
  );
  const stdio: StdioOptions = [0, 1, "pipe", ...passed, 2, "ipc"];
  const env = { ...process.env, [STDERR_VARIABLE]: String(passed.length + 3) };
  const passOn = (signal: NodeJS.Signals): unknown => child.kill(signal);
  let child: ReturnType<typeof spawn>;
  try {
    child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
      stdio,
      env,
    });
    await once(child, "spawn");
  } catch {
    return false;
  }
  for (const signal of SIGNALS) process.on(signal, passOn);
  let [dump, lastWords, reason] = ["", "", outOfMemory()];
  const drafts: string[] = [];
  child.stderr?.setEncoding("utf8").on("data", (text) => {
    dump += text;
  });
  child.on("message", (notice: Notice) => {
    lastWords = notice.lastWords ?? lastWords;
    reason = notice.reason ?? reason;
    if (notice.draft) drafts.push(notice.draft);
  });
  const [code, signal] = await once(child, "close");
  for (const each of SIGNALS) process.off(each, passOn);
  const hasDied = code === null || code > EXIT.couldNotEvaluate;
  if (hasDied) for (const draft of drafts) rmSync(draft, { force: true });
  if (hasDied && DUMP.test(dump)) {
    writeIfPossible(2, `${isatty(2) ? "\r\x1b[K" : ""}otel-kg: ${reason}\n`);
    writeIfPossible(1, lastWords);
    process.exitCode = EXIT.couldNotEvaluate;
  } else {
    writeIfPossible(2, dump);
    process.exitCode = code ?? EXIT.couldNotEvaluate;
    if (signal) process.kill(process.pid, signal);
  }
  return true;
}
