/** `npm run bench [-- NAME…]` measures the speed goals as ratios taken in one run. */
import { cpus } from "node:os";
import { cluster } from "./cluster.ts";
import { evaluation } from "./evaluation.ts";
import { diffSpeed, fixedShapes, randomShapes, reruns } from "./gate.ts";
import { containers, growth, memory, shacl, startUp, wholeExport } from "./goals.ts";
import { interfaces } from "./interfaces.ts";
import { page } from "./page.ts";

const BENCHES = {
  gate: fixedShapes,
  "gate-random": randomShapes,
  "gate-reruns": reruns,
  "gate-speed": diffSpeed,
  evaluation,
  shacl,
  export: wholeExport,
  growth,
  memory,
  startup: startUp,
  containers,
  interfaces,
  page,
  cluster,
};

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !Object.hasOwn(BENCHES, name));
if (unknown) throw new Error(`no bench is called ${unknown}; there are ${Object.keys(BENCHES).join(", ")}`);

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}\n`);
console.log("| what | measured | goal | |\n|---|---|---|---|");
for (const [name, bench] of Object.entries(BENCHES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  for await (const { what, measured, goal = "", met } of bench()) {
    console.log(`| ${what} | ${measured} | ${goal} | ${met === undefined ? "" : met ? "met" : "missed"} |`);
  }
}
