import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI } from "../support/files.ts";

// Node 21, and Node 22 before 22.12, cannot `require` an ES module.
test("the command requires no package that is only an ES module", () => {
  const chunks = join(CLI, "../../chunks");
  const code = readdirSync(chunks)
    .filter((file) => file.endsWith(".cjs"))
    .map((file) => readFileSync(join(chunks, file), "utf8"));
  const calls = new Set(code.join().match(/\brequire\("[^."][^"]*"\)/g));
  expect(calls).toContain('require("n3")');
  const args = ["--no-experimental-require-module", "-e", [...calls].join(";")];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: chunks, encoding: "utf8" });
  expect(status, stderr).toBe(0);
});
