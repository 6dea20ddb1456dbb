#!/usr/bin/env node
/** The entry. It loads little, because it may only be there to watch the process that does the work. */
import { couldFillHeap } from "./memory/estimate.ts";
import { isWatched, joinWatcher, runWatched } from "./memory/watcher.ts";

const args = process.argv.slice(2);
if (isWatched()) joinWatcher();
else if (couldFillHeap(args) && (await runWatched(args))) process.exit();
await (await import("./program.ts")).runProgram();
