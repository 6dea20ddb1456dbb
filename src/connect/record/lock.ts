import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { OutputError } from "../../base/errors.ts";

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // Containers give the same process id again and again.
    return pid === process.pid;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Claims a file for this process, and gives the function that frees it. The claim of a killed process is taken over. */
export function lock(target: string): () => void {
  const path = join(dirname(target), `.${basename(target)}.lock`);
  const unlock = (): void => rmSync(path, { force: true });
  try {
    writeFileSync(path, String(process.pid), { flag: "wx" });
    return unlock;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") {
      unlock();
      throw error;
    }
  }
  const holder = Number(readFileSync(path, "utf8"));
  if (!(holder > 0 && hasEnded(holder)))
    throw new OutputError(
      `${target}: another recording is writing there; use another file, or if none runs, delete ${path}`,
    );
  unlock();
  return lock(target);
}
