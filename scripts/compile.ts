/** Compiles src into a fresh dist: types by tsc, code by rolldown. */
import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build, type InputOptions } from "rolldown";

const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** Loading a hundred small modules takes as long as Node's own start, so ours are joined, and these with them. */
const JOINED = ["zod", "commander", "@rdfjs/data-model", "markdown-table", "fastest-levenshtein"];
const APART = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !JOINED.includes(name));

const optionsFor = (...entries: string[]): InputOptions => ({
  input: Object.fromEntries(entries.map((entry) => [entry, `src/${entry}.ts`])),
  external: (id) => APART.some((name) => id === name || id.startsWith(`${name}/`)),
  platform: "node",
  transform: { target: "node20.19" },
  // One entry loads a module on demand that another always needs.
  checks: { ineffectiveDynamicImport: false },
});

rmSync("dist", { recursive: true, force: true });
execSync("tsc --emitDeclarationOnly", { stdio: "inherit" });
await build({
  ...optionsFor(
    "index",
    "live",
    "matchers",
    "vitest",
    "queue",
    "store",
    "connect/queue/processor",
    "pipeline/threads/stages",
  ),
  output: { dir: "dist", format: "esm", chunkFileNames: "chunks/[name]-[hash].js", comments: { jsdoc: false } },
});
// The command is CommonJS, which Node loads much sooner than ES modules. Its threads run the library's code.
await build({
  ...optionsFor("cli/main"),
  output: {
    dir: "dist",
    format: "cjs",
    strict: true,
    charset: "ascii",
    chunkFileNames: "chunks/[name]-[hash].cjs",
    // What `verify` imports is one file, and most of what any command needs. The watcher must load without it.
    codeSplitting: {
      groups: [
        { name: "watcher", test: /src[\\/]cli[\\/]memory[\\/]/, priority: 1 },
        { name: "program", test: /src[\\/](cli[\\/]program|(cli[\\/]commands|pipeline[\\/]reducers)[\\/]verify)\.ts$/ },
      ],
    },
    minify: { compress: false, mangle: false },
  },
});
writeFileSync("dist/cli/package.json", '{ "type": "commonjs" }\n');
chmodSync("dist/cli/main.js", 0o755);
// Besides the joined code, the build holds prices from the last package.
for (const name of [...JOINED, "@pydantic/genai-prices"]) {
  const licence = readdirSync(`node_modules/${name}`).find((file) => /^licen[cs]e/i.test(file));
  copyFileSync(`node_modules/${name}/${licence}`, `dist/chunks/${name.replace(/^@/, "").replace("/", "-")}.LICENSE`);
}
