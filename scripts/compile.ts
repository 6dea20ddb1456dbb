/** Compiles src into a fresh dist: types by tsc, code by esbuild. */
import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync, rmSync } from "node:fs";
import { buildSync } from "esbuild";

const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
execSync("tsc --emitDeclarationOnly", { stdio: "inherit" });
// Loading a hundred small modules would take as long as Node's own start, so ours are joined, and with them what
// we use of zod, which has as many. The other dependencies stay apart.
buildSync({
  entryPoints: [
    "src/index.ts",
    "src/live.ts",
    "src/matchers.ts",
    "src/vitest.ts",
    "src/queue.ts",
    "src/store.ts",
    "src/connect/queue/processor.ts",
    "src/pipeline/threads/stages.ts",
    "src/cli/main.ts",
  ],
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => name !== "zod"),
  format: "esm",
  platform: "node",
  target: "node20.19",
});
copyFileSync("node_modules/zod/LICENSE", "dist/chunks/zod.LICENSE");
chmodSync("dist/cli/main.js", 0o755);
