/** Where a command may write. */
import { fstatSync, type Stats, statSync } from "node:fs";
import { InvalidArgumentError } from "commander";
import { OptionsError } from "../base/errors.ts";
import { descriptorOf } from "../base/write-file.ts";
import { filesOfRun } from "../spans/run-files.ts";

/** Follows links. "-" is the given descriptor. A name that is no file, such as a query, has none. */
function statsOf(path: string, descriptor: 0 | 1): Stats | undefined {
  try {
    return path === "-" ? fstatSync(descriptor) : statSync(path);
  } catch {
    return undefined;
  }
}

const identityOf = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** Parses `-o FILE`. Every name of standard output becomes "-", so that it is written to and never opened again. */
export function outputFile(path: string): string {
  const [named, standard] = [statsOf(path, 1), statsOf("-", 1)];
  const isSame = named && standard && !named.isCharacterDevice() && identityOf(named) === identityOf(standard);
  return isSame || descriptorOf(path) === 1 ? "-" : path;
}

export function outputFolder(path: string): string {
  if (outputFile(path) === "-") throw new InvalidArgumentError("Give a folder; --format json prints the result.");
  return path;
}

/** Throws if an output is one of the inputs, under any name. Of a folder, those are the files that spans are read from. */
export async function assertNotAnInput(outputs: string[], inputs: (string | undefined)[]): Promise<void> {
  const existing = new Map<string, string>();
  for (const output of outputs) {
    const stats = statsOf(output, 1);
    if (stats?.isFile()) existing.set(identityOf(stats), output === "-" ? "standard output" : output);
  }
  if (existing.size === 0) return;
  for (const input of inputs) {
    for (const file of input === undefined ? [] : await filesOfRun(input)) {
      const stats = statsOf(file, 0);
      const output = stats && existing.get(identityOf(stats));
      if (output) throw new OptionsError(`${output} is an input too; writing there would destroy it`);
    }
  }
}
