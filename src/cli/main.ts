#!/usr/bin/env node
/** The entry. It loads little, because it may only be there to watch the process that does the work. */
import { couldFillHeap } from "./memory/estimate.ts";
import { isWatched, joinWatcher, runWatched } from "./memory/watcher.ts";

async function main(args: string[]): Promise<void> {
  if (isWatched()) joinWatcher();
  else if (couldFillHeap(args) && (await runWatched(args))) process.exit();
  await (await import("./program.ts")).runProgram();
}

// The command is built as CommonJS, which has no `await` at the top level.
void main(process.argv.slice(2));
